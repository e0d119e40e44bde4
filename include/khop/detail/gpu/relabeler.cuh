// Labels in order of first appearance, on any schedule. The nodes so far and a hop's ids form one
// sequence. A hash table keeps, for each distinct id, the least position at which it stands; an id
// that finds its own position there is new, and a scan over those gives the labels.
#pragma once

#include <algorithm>
#include <utility>

#include "khop/detail/gpu/job.cuh"
#include "khop/detail/primitives/hash_table.hpp"
#include "khop/detail/primitives/job.hpp"

namespace khop::detail {

template <class Node>
struct relabel_state {
  const Node* nodes;
  bounded_size known;  ///< how many nodes
  Node* ids;
  bounded_size count;  ///< how many ids
  std::uint32_t* table;
  std::size_t slots;
  std::uint32_t* slot_of;  ///< for each id

  __device__ Node at(std::size_t position) const {
    return position < known.get() ? nodes[position] : ids[position - known.get()];
  }
  __device__ std::size_t first_position(std::size_t i) const { return table[slot_of[i]]; }
};

template <class Node>
struct claim_first : relabel_state<Node> {
  __device__ void operator()(std::size_t position) const {
    const std::size_t nodes_known = this->known.get();
    if (position >= nodes_known + this->count.get()) return;
    const std::size_t slot = claim_slot(this->table, this->slots, *this, position, shared_access{});
    if (position >= nodes_known) {
      this->slot_of[position - nodes_known] = static_cast<std::uint32_t>(slot);
    }
  }
};

template <class Node>
struct is_first : relabel_state<Node> {
  __device__ std::size_t operator()(std::size_t i) const {
    return this->first_position(i) == this->known.get() + i ? 1 : 0;
  }
};

template <class Node>
struct assign_labels : relabel_state<Node> {
  const std::size_t* ranks;
  Node* grown;
  std::size_t* added;
  std::size_t* total;

  __device__ void operator()(std::size_t i) const {
    const std::size_t nodes_known = this->known.get();
    if (i == 0) {
      *added = ranks[this->count.get()];
      *total = nodes_known + *added;
    }
    if (i < nodes_known) grown[i] = this->nodes[i];
    if (i >= this->count.get()) return;
    const std::size_t first = this->first_position(i);
    const std::size_t label =
        first < nodes_known ? first : nodes_known + ranks[first - nodes_known];
    if (first == nodes_known + i) grown[label] = this->ids[i];
    this->ids[i] = static_cast<Node>(label);
  }
};

template <class Node>
class gpu_relabeler {
 public:
  gpu_relabeler(device_array<Node> seeds, std::size_t num_nodes)
      : nodes_(std::move(seeds)), num_nodes_(num_nodes), seeds_(nodes_.size()) {}

  frontier<Node> all() const { return {nodes_.data(), 0, size_}; }
  frontier<Node> latest() const { return {nodes_.data(), hop_start_, added_}; }
  device_array<Node> take_nodes() { return std::move(nodes_); }

  void relabel(gpu_job& job, Node* ids, bounded_size count) {
    const std::size_t most_added = lesser(count.bound, num_nodes_);
    const std::size_t capacity = seeds_ + lesser(size_.bound - seeds_ + most_added, num_nodes_);
    check_batch_size(capacity);
    check_batch_size(count.bound);
    auto table = job.allocate<std::uint32_t>(2 * lesser(capacity, num_nodes_) + 1);
    auto slot_of = job.allocate<std::uint32_t>(count.bound);
    auto ranks = job.allocate<std::size_t>(count.bound + 1);
    auto grown = job.allocate<Node>(capacity);
    std::size_t* const added = job.new_size();
    std::size_t* const total = job.new_size();
    const relabel_state<Node> state{nodes_.data(), size_,        ids,           count,
                                    table.data(),  table.size(), slot_of.data()};
    job.fill_with_ones(table);
    job.for_each(size_.bound + count.bound, claim_first<Node>{state});
    job.scan(count, is_first<Node>{state}, ranks.data());
    job.for_each(std::max(size_.bound, count.bound) + 1,
                 assign_labels<Node>{state, ranks.data(), grown.data(), added, total});
    nodes_ = std::move(grown);
    hop_start_ = std::exchange(size_, {capacity, total});
    added_ = {most_added, added};
  }

 private:
  device_array<Node> nodes_;
  std::size_t num_nodes_;
  std::size_t seeds_;
  bounded_size size_ = seeds_;
  bounded_size hop_start_ = 0;
  bounded_size added_ = seeds_;
};

template <class Node>
gpu_relabeler<Node> relabeler(gpu_job& /*job*/, device_array<Node> seeds, std::size_t num_nodes) {
  return {std::move(seeds), num_nodes};
}

/// The GPU always hashes, so it has no use for a bound on the ids.
template <class Node>
std::size_t id_limit(gpu_job& /*job*/, const Node* /*ids*/, std::size_t /*count*/) {
  return unbounded;
}

template <class Node>
void relabel(gpu_job& job, gpu_relabeler<Node>& labels, Node* ids, bounded_size count) {
  labels.relabel(job, ids, count);
}

}  // namespace khop::detail
