// Gives global ids local ones, in order of first appearance, across the hops of one batch.
//
// The context's table is indexed by node id where that fits, and by hash elsewhere. Either way it
// holds only labels: a hashed slot's key is nodes[label]. The loops prefetch their slots and do not
// branch on whether an id is new, which no processor can predict.
#pragma once

#include <algorithm>
#include <bit>
#include <utility>

#include "khop/detail/cpu/hints.hpp"
#include "khop/detail/cpu/job.hpp"
#include "khop/detail/primitives/job.hpp"

namespace khop::detail {

template <class Node>
class cpu_relabeler {
 public:
  /// Every id is in [0, num_nodes), or anything if that is `unbounded`.
  cpu_relabeler(cpu_job& job, array<Node> seeds, std::size_t num_nodes)
      : job_(job),
        table_(job.labels()),
        nodes_(std::move(seeds)),
        num_nodes_(num_nodes),
        size_(nodes_.size()),
        hashed_(num_nodes > job.max_table_bytes() / sizeof(std::uint32_t)) {}

  /// All nodes so far, and those that the last hop added. Both stay valid during the next hop.
  frontier<Node> all() const { return {nodes_.data(), 0, size_}; }
  frontier<Node> latest() const { return {nodes_.data(), hop_start_, size_ - hop_start_}; }

  /// Has room for more than all().size nodes.
  array<Node> take_nodes() { return std::move(nodes_); }

  void begin_hop(std::size_t edges) {
    const std::size_t capacity = size_ + std::min(edges, num_nodes_);
    check_batch_size(capacity);
    previous_ = std::exchange(nodes_, job_.allocate<Node>(capacity + 1));
    std::copy_n(previous_.data(), size_, nodes_.data());
    hop_start_ = size_;
    const std::size_t slots = hashed_ ? std::bit_ceil(slots_per_node * capacity + 1) : num_nodes_;
    const bool rebuild = slots > slots_;
    if (rebuild) table_.restart(slots_ = slots);
    table_.reserve(capacity);
    if (rebuild) enter_nodes();
  }

  /// Replaces some of this hop's ids by their labels.
  void relabel(Node* ids, std::size_t count) {
    size_ = hashed_ ? relabel_by<true>(ids, count) : relabel_by<false>(ids, count);
  }

 private:
  static constexpr std::size_t slots_per_node = 4;
  static constexpr std::size_t lookahead = 96;

  template <bool Hashed>
  static std::size_t home(Node id, std::size_t slots) {
    return Hashed ? hash_slot(as_size(id), slots) : as_size(id);
  }

  /// Enters the nodes so far into a vacant table. A repeated seed keeps its first label.
  void enter_nodes() {
    std::uint32_t* const words = table_.words();
    const std::uint32_t base = table_.base();
    const auto slot_of = [&](std::size_t i) {
      return hashed_ ? home<true>(nodes_[i], slots_) : home<false>(nodes_[i], slots_);
    };
    for (std::size_t i = 0; i < size_; ++i) {
      if (i + lookahead < size_) prefetch(words + slot_of(i + lookahead));
      std::size_t slot = slot_of(i);
      while (words[slot] >= base && nodes_[words[slot] - base] != nodes_[i]) {
        slot = next_slot(slot, slots_);
      }
      if (words[slot] < base) words[slot] = base + static_cast<std::uint32_t>(i);
    }
  }

  template <bool Hashed>
  std::size_t relabel_by(Node* ids, std::size_t count) {
    std::uint32_t* const words = table_.words();
    const std::uint32_t base = table_.base();
    const std::size_t slots = slots_;
    Node* const nodes = nodes_.data();
    auto next = static_cast<std::uint32_t>(size_);
    const auto look_ahead = [&](std::size_t i) { prefetch(words + home<Hashed>(ids[i], slots)); };
    for (std::size_t i = 0; i < std::min(count, lookahead); ++i) look_ahead(i);
    for (std::size_t i = 0; i < count; ++i) {
      if (i + lookahead < count) look_ahead(i + lookahead);
      const Node id = ids[i];
      nodes[next] = id;
      // A vacant word is below the base, so its difference wraps around to more than any label.
      std::size_t slot = home<Hashed>(id, slots);
      std::uint32_t label = opaque(std::min(words[slot] - base, next));
      while (Hashed && nodes[label] != id) {
        slot = next_slot(slot, slots);
        label = opaque(std::min(words[slot] - base, next));
      }
      words[slot] = base + label;
      ids[i] = static_cast<Node>(label);
      next += label >= next ? 1U : 0U;
    }
    return next;
  }

  cpu_job& job_;
  label_table& table_;
  array<Node> nodes_;
  array<Node> previous_;
  std::size_t num_nodes_;
  std::size_t size_;
  std::size_t hop_start_ = 0;
  std::size_t slots_ = 0;
  bool hashed_;
};

template <class Node>
cpu_relabeler<Node> relabeler(cpu_job& job, array<Node> seeds, std::size_t num_nodes,
                              const std::size_t* /*exact*/ = nullptr) {
  return {job, std::move(seeds), num_nodes};
}

/// A power of two above all of these ids, or `unbounded`: a smaller table may then serve them.
template <class Node>
std::size_t id_limit(cpu_job& /*job*/, const Node* ids, std::size_t count) {
  Node bits = 0;
  std::size_t i = 0;
  for (; i + 16 <= count; i += 16) {
    for (std::size_t j = 0; j < 16; ++j) bits |= ids[i + j];
  }
  for (; i < count; ++i) bits |= ids[i];
  return as_size(bits) >> 62 != 0 ? unbounded : std::bit_ceil(as_size(bits) + 1);
}

/// One whole hop.
template <class Node>
void relabel(cpu_job& /*job*/, cpu_relabeler<Node>& labels, Node* ids, bounded_size count) {
  labels.begin_hop(count.get());
  labels.relabel(ids, count.get());
}

}  // namespace khop::detail
