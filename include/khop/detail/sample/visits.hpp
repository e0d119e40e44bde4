// The nodes that each start's walks visit most, which PinSAGE takes as its neighbors. A thread
// counts one start's visits through a hash table, and keeps the best in a heap.
#pragma once

#include <cstring>

#include "khop/detail/portable/arithmetic.hpp"
#include "khop/detail/portable/heap.hpp"

namespace khop::detail {

/// The lesser has more visits, or as many and the lower id.
struct visited_node {
  std::size_t node;
  std::size_t visits;

  KHOP_HOST_DEVICE bool operator<(const visited_node& other) const {
    return visits + std::size_t{node < other.node} > other.visits;
  }
};

/// A call ranks several starts in turn, in scratch memory of its own.
template <class Node>
struct rank_visits {
  const Node* walks;
  std::size_t width;
  std::size_t walks_per_start;
  std::size_t stride;
  std::size_t starts;
  std::size_t per_call;
  std::size_t room;  ///< the most visits of a start
  visited_node* scratch;
  std::uint32_t* tables;
  std::size_t k;
  visited_node* best;
  std::int64_t* counts;

  KHOP_HOST_DEVICE void operator()(std::size_t call) const {
    visited_node* const nodes = scratch + call * room;
    for (std::size_t start = call * per_call; start < lesser((call + 1) * per_call, starts);
         ++start) {
      const std::size_t distinct = count(start, nodes, tables + call * 4 * room);
      const std::size_t kept = lesser(distinct, k);
      make_heap(nodes, kept);
      for (std::size_t i = kept; kept > 0 && i < distinct; ++i) {
        if (nodes[i] < nodes[0]) sift_down(nodes, kept, 0, nodes[i]);
      }
      sort_values(nodes, kept);
      for (std::size_t i = 0; i < kept; ++i) best[start * k + i] = nodes[i];
      counts[start] = static_cast<std::int64_t>(kept);
    }
  }

  /// Lists the distinct nodes. A vacant slot stands for the next entry, so that a new node and a
  /// known one take the same steps.
  KHOP_HOST_DEVICE std::size_t count(std::size_t start, visited_node* nodes,
                                     std::uint32_t* table) const {
    const std::size_t slots = 4 * room;
    memset(table, 0xFF, slots * sizeof(std::uint32_t));
    std::size_t size = 0;
    const Node* walk = walks + start * walks_per_start * width;
    for (std::size_t left = walks_per_start; left > 0; --left, walk += width) {
      for (std::size_t step = stride; step < width; step += stride) {
        if (walk[step] == static_cast<Node>(-1)) continue;
        const std::size_t node = as_size(walk[step]);
        nodes[size] = {node, 0};
        std::size_t slot = hash_slot(node, slots);
        while (nodes[lesser(table[slot], size)].node != node) slot = next_slot(slot, slots);
        const std::size_t entry = lesser(table[slot], size);
        table[slot] = static_cast<std::uint32_t>(entry);
        ++nodes[entry].visits;
        size += std::size_t{entry == size};
      }
    }
    return size;
  }
};

template <class Node>
struct write_visit {
  const visited_node* best;
  std::size_t k;
  const std::size_t* starts;
  Node* neighbors;
  std::int64_t* visits;

  KHOP_HOST_DEVICE void operator()(std::size_t start, std::size_t i) const {
    const visited_node found = best[start * k + (i - starts[start])];
    neighbors[i] = static_cast<Node>(found.node);
    visits[i] = static_cast<std::int64_t>(found.visits);
  }
};

}  // namespace khop::detail
