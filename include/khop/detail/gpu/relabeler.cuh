// Labels in order of first appearance, on any schedule. Each distinct id has a word that holds its
// label, or else a claim: the least position at which the id stands in this hop. Claims are greater
// than labels, so one atomic minimum keeps both. An id that finds its own claim is new, and a
// running sum over those gives the labels.
#pragma once

#include <algorithm>
#include <utility>

#include "khop/detail/gpu/tiles.cuh"
#include "khop/detail/primitives/job.hpp"

namespace khop::detail {

template <class Node>
struct label_words {
  static constexpr std::uint32_t claimed = 1U << 31;

  std::uint32_t* words;
  unsigned long long* keys;  ///< of a hash table's slots; null if the ids index the words
  std::size_t slots;
  const Node* nodes;
  bounded_size missing;  ///< how many of the first nodes have yet to be entered

  /// The id whose bits mean "vacant" has the word after the last slot.
  __device__ std::uint32_t* word_of(Node id) const {
    const std::size_t key = as_size(id);
    if (keys == nullptr) return words + key;
    if (key == unbounded) return words + slots;
    for (std::size_t slot = hash_slot(key, slots);; slot = next_slot(slot, slots)) {
      std::size_t holder = load_relaxed(keys + slot);
      if (holder == unbounded) holder = atomicCAS(keys + slot, unbounded, key);
      if (holder == unbounded || holder == key) return words + slot;
    }
  }

  __device__ void claim(Node id, std::size_t position) const {
    atomic_min(word_of(id), claimed | static_cast<std::uint32_t>(position));
  }

  /// For all threads of the launch that makes the claims.
  __device__ void enter_nodes() const {
    for (std::size_t i = thread_index(); i < missing.get();
         i += std::size_t{gridDim.x} * blockDim.x)
      atomic_min(word_of(nodes[i]), static_cast<std::uint32_t>(i));
  }
};

template <class Node>
__global__ void __launch_bounds__(threads_per_block)
    claim_kernel(job_record* record, label_words<Node> table, const Node* ids, bounded_size count) {
  if (record->failed()) return;
  table.enter_nodes();
  if (const std::size_t i = thread_index(); i < count.get()) table.claim(ids[i], i);
}

template <class Node>
struct ranking {
  static constexpr unsigned each = 4;  ///< ids for a thread

  label_words<Node> table;
  Node* ids;
  bounded_size count;
  bounded_size known;  ///< how many nodes there are
  Node* grown;
  std::size_t* added;
  std::size_t* total;
};

/// A repeat waits for the label of its first appearance, which is in this tile or an earlier one.
template <class Node>
__global__ void __launch_bounds__(threads_per_block, 1)
    rank_kernel(job_record* record, ranking<Node> hop, tile_chain chain) {
  constexpr unsigned each = ranking<Node>::each;
  constexpr std::uint32_t claimed = label_words<Node>::claimed;
  if (record->failed()) return;
  const std::size_t known = hop.known.get(), count = hop.count.get();
  for (std::size_t i = thread_index(); i < known; i += std::size_t{gridDim.x} * blockDim.x)
    hop.grown[i] = hop.table.nodes[i];
  const std::size_t tile = chain.take_tile();
  if (tile * each * threads_per_block > count) return;
  const std::size_t first = (tile * threads_per_block + threadIdx.x) * each;

  std::uint32_t* words[each]{};
  std::uint32_t labels[each]{};
  std::size_t fresh = 0;
  for (unsigned j = 0; j < each; ++j) {
    if (first + j < count) words[j] = hop.table.word_of(hop.ids[first + j]);
  }
  for (unsigned j = 0; j < each; ++j) {
    if (first + j < count) labels[j] = load_relaxed(words[j]);
    fresh += labels[j] == claimed + first + j ? 1 : 0;
  }
  const partial_sum in_tile = sum_over_block(fresh);
  std::size_t next = known + chain.sum_before(tile, in_tile.total) + in_tile.before;
  for (unsigned j = 0; j < each; ++j) {
    if (labels[j] != claimed + first + j) continue;
    hop.grown[next] = hop.ids[first + j];
    store_relaxed(words[j], labels[j] = static_cast<std::uint32_t>(next++));
  }
  if (first / each == count / each) *hop.added = (*hop.total = next) - known;
  __syncthreads();
  for (unsigned j = 0; j < each; ++j) {
    while (labels[j] >= claimed) labels[j] = load_relaxed(words[j]);
    if (first + j < count) hop.ids[first + j] = static_cast<Node>(labels[j]);
  }
}

template <class Node>
class gpu_relabeler {
 public:
  /// If the seeds do not fill their array, `exact` is where their number will be.
  gpu_relabeler(device_array<Node> seeds, std::size_t num_nodes, const std::size_t* exact = nullptr)
      : nodes_(std::move(seeds)), num_nodes_(num_nodes), seeds_(nodes_.size(), exact) {}

  frontier<Node> all() const { return {nodes_.data(), 0, size_}; }
  frontier<Node> latest() const { return {nodes_.data(), hop_start_, added_}; }
  device_array<Node> take_nodes() { return std::move(nodes_); }

  /// A table with room for so many more ids. One launch enters its nodes and claims those ids, and
  /// then `rank` ends the hop.
  label_words<Node> begin_hop(gpu_job& job, bounded_size count) {
    capacity_ = seeds_.bound + lesser(size_.bound - seeds_.bound + count.bound, num_nodes_);
    check_batch_size(capacity_);
    check_batch_size(count.bound);
    const bool serves =
        !memory_.empty() && (table_.keys == nullptr || 2 * capacity_ < table_.slots);
    if (!serves) make_table(job);
    table_.nodes = nodes_.data();
    table_.missing = serves ? 0 : size_;
    return table_;
  }

  void rank(gpu_job& job, Node* ids, bounded_size count) {
    auto grown = job.allocate<Node>(capacity_);
    const ranking<Node> hop{table_,         ids,           count, size_, grown.data(),
                            job.new_size(), job.new_size()};
    const std::size_t tiles =
        std::max(count.bound, size_.bound) / (hop.each * threads_per_block) + 1;
    job.launch(rank_kernel<Node>, tiles, threads_per_block, hop, tile_chain(job, tiles));
    nodes_ = std::move(grown);
    hop_start_ = std::exchange(size_, {capacity_, hop.total});
    added_ = {lesser(count.bound, num_nodes_), hop.added};
  }

  void relabel(gpu_job& job, Node* ids, bounded_size count) {
    const label_words<Node> table = begin_hop(job, count);
    job.launch(claim_kernel<Node>,
               std::max(count.bound, table.missing.bound) / threads_per_block + 1,
               threads_per_block, table, ids, count);
    rank(job, ids, count);
  }

 private:
  /// A word for each node if those are few enough to fill in microseconds, or a hash table is no
  /// smaller.
  void make_table(gpu_job& job) {
    const std::size_t cheap_words = lesser(std::size_t{16} << 20, job.max_bound_bytes()) / 4;
    const bool dense = num_nodes_ <= std::max(cheap_words, 8 * capacity_);
    const std::size_t slots = dense ? num_nodes_ : 2 * capacity_ + 1;
    const std::size_t keys = dense ? 0 : slots;
    memory_ = job.allocate<unsigned long long>(keys + slots / 2 + 1);
    job.fill_with_ones(memory_);
    table_.words = reinterpret_cast<std::uint32_t*>(memory_.data() + keys);
    table_.keys = dense ? nullptr : memory_.data();
    table_.slots = slots;
  }

  device_array<Node> nodes_;
  std::size_t num_nodes_;
  bounded_size seeds_;
  bounded_size size_ = seeds_;
  bounded_size hop_start_ = 0;
  bounded_size added_ = seeds_;
  std::size_t capacity_ = 0;
  device_array<unsigned long long> memory_;
  label_words<Node> table_{};
};

template <class Node>
gpu_relabeler<Node> relabeler(gpu_job& /*job*/, device_array<Node> seeds, std::size_t num_nodes,
                              const std::size_t* exact = nullptr) {
  return {std::move(seeds), num_nodes, exact};
}

/// A bound on the ids would cost a wait, so the GPU hashes them.
template <class Node>
std::size_t id_limit(gpu_job& /*job*/, const Node* /*ids*/, std::size_t /*count*/) {
  return unbounded;
}

template <class Node>
void relabel(gpu_job& job, gpu_relabeler<Node>& labels, Node* ids, bounded_size count) {
  labels.relabel(job, ids, count);
}

}  // namespace khop::detail
