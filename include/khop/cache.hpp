// Keeps the most used rows of a feature in faster memory: in RAM for a mapped file, or on the GPU
// for a pinned table.
#pragma once

#include <utility>

#include "khop/detail/feature/hottest.hpp"
#include "khop/feature.hpp"

namespace khop {

/// The size of a feature's cache, and how well it has served.
struct cache_report {
  std::size_t rows = 0;   ///< How many rows it holds.
  std::size_t bytes = 0;  ///< Its size, with the index.
  std::size_t reads = 0;  ///< How many rows were asked for since it was filled.
  std::size_t hits = 0;   ///< How many of those it held.

  /// Hits divided by reads, or 0 before any read.
  double hit_rate() const {
    return reads == 0 ? 0 : static_cast<double>(hits) / static_cast<double>(reads);
  }
};

/// Copies the rows with the highest scores into the context's memory, as many as fit the budget.
///
/// `scores` has an entry for each row, on the host. The cache replaces any that the feature had,
/// and serves the contexts whose memory it is in. Updates through the feature reach it.
///
/// Throws invalid_argument for a wrong number of scores, or while the feature is being read.
///
/// Cost: each row takes its own size and 16 bytes of index out of the budget. A GPU waits.
template <context Ctx, integer_range Scores>
void cache_rows(Ctx& ctx, const any_feature& table, byte_size budget, const Scores& scores) {
  const auto alone = table.table_to_change();
  auto hottest = detail::rows_to_cache(scores, table.num_rows(), table.table().row_bytes, budget);
  alone->cache = nullptr;  // first, so that two never share the budget
  alone->cache = detail::fill_cache(ctx, table.table(), budget.bytes, std::move(hottest));
}

/// Frees a feature's cache, if it has one.
inline void drop_cache(const any_feature& table) { table.table_to_change()->cache = nullptr; }

namespace detail {

inline cache_report report_of(const row_cache* cache) {
  if (cache == nullptr) return {};
  const std::size_t rows = cache->ids.size();
  const std::size_t hits = cache->hits;  // before the reads, which other threads count first
  return {rows, cache->rows.size + rows * id_map::bytes_per_id, cache->reads, hits};
}

}  // namespace detail

/// Describes a feature's cache. Without one, every number is 0.
[[nodiscard]] inline cache_report report_cache(const any_feature& table) {
  return detail::report_of(table.table().cache.get());
}

/// Counts how often each node is listed as a neighbor, modulo 2^32, as scores for cache_rows. In a
/// graph of incoming edges that is its out-degree. The result is on the host.
///
/// Cost: one pass over the edges. A GPU waits for the whole device.
template <context Ctx, class Node, class Offset>
[[nodiscard]] array<std::uint32_t> out_degrees(Ctx& ctx, const csc<Node, Offset>& graph) {
  typename Ctx::job job(ctx);
  auto counts = count_ids(job, graph.view_for(job).row, graph.num_edges(), graph.num_nodes());
  job.wait();
  if constexpr (Ctx::memory == place::host) {
    return counts;
  } else {
    return to_host(ctx, counts);
  }
}

}  // namespace khop
