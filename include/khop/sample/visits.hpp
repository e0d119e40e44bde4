// The nodes that each start's walks visit most, which PinSAGE takes as its neighbors. A thread
// counts one start's visits through a hash table, and keeps the best in a heap.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <tuple>

#include "khop/core/heap.hpp"
#include "khop/sample/walks.hpp"

namespace khop {

/// `neighbors` and `counts` are as sample_neighbors gives them, and so fit `reindex`.
template <class Node, place Place = place::host>
struct visit_sample {
  array<Node, Place> neighbors;  ///< the most visited first, then the lower id
  array<std::int64_t, Place> counts;
  array<std::int64_t, Place> visits;  ///< of each neighbor

  template <place Other>
  using at = visit_sample<Node, Other>;
  static auto fields(auto& self) { return std::tie(self.neighbors, self.counts, self.visits); }
};

struct visit_options {
  /// As the walks were made.
  std::size_t walks_per_start = 1;
  /// Count only every so many steps: a metapath's length counts the nodes of the starts' type.
  std::size_t stride = 1;
};

namespace detail {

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
  visit_options options;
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
    const Node* walk = walks + start * options.walks_per_start * width;
    for (std::size_t left = options.walks_per_start; left > 0; --left, walk += width) {
      for (std::size_t step = options.stride; step < width; step += options.stride) {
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

}  // namespace detail

/// Up to `k` for each start. A start counts if its walks come back to it.
template <context Ctx, class Node, class Offset, place Place, integer Count>
visit_sample<Node, Ctx::memory> most_visited(Ctx& ctx,
                                             const walk_sample<Node, Offset, Place>& walks, Count k,
                                             visit_options options = {}) {
  using namespace detail;
  const shape& dims = walks.nodes.shape();
  if (dims.size() != 2 || dims[1] == 0 || options.stride == 0 || options.walks_per_start == 0 ||
      dims[0] % options.walks_per_start != 0) {
    fail("walks of the shape ", to_string(dims), " do not fit ", options.walks_per_start,
         " for each start and a stride of ", options.stride);
  }
  const std::size_t count = dims[0] / options.walks_per_start;
  const std::size_t room = checked_product(options.walks_per_start, (dims[1] - 1) / options.stride);
  check_batch_size(room);
  typename Ctx::job job(ctx);
  const std::size_t most = lesser(checked_fanout(k), room);
  constexpr std::size_t most_calls = 65536;
  const std::size_t per_call =
      std::max(divide_up(Ctx::job::lockstep, 4), divide_up(count, most_calls));
  const std::size_t calls = room == 0 ? 0 : divide_up(count, per_call);
  auto scratch = job.template allocate<visited_node>({calls, room});
  auto tables = job.template allocate<std::uint32_t>({calls, 4 * room});
  auto best = job.template allocate<visited_node>({count, most});
  auto counts = job.template allocate<std::int64_t>(count);
  auto starts = job.template allocate<std::size_t>(count + 1);
  job.for_each(count, set_element<std::int64_t>{counts.data(), 0});
  job.for_each(calls,
               rank_visits<Node>{job.input(walks.nodes), dims[1], options, count, per_call, room,
                                 scratch.data(), tables.data(), most, best.data(), counts.data()},
               4 * per_call * room + 1);
  job.scan(count, count_at<std::int64_t>{counts.data()}, starts.data());
  const std::size_t total = exact_size(job, starts.data() + count);
  visit_sample<Node, Ctx::memory> out{job.template allocate<Node>(total), std::move(counts),
                                      job.template allocate<std::int64_t>(total)};
  job.for_each_edge(
      starts.data(), count, total,
      write_visit<Node>{best.data(), most, starts.data(), out.neighbors.data(), out.visits.data()});
  job.wait();
  return out;
}

}  // namespace khop
