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
/// `scores` has an entry for each row, on the host. The cache serves the contexts whose memory it
/// is in. It replaces any that the feature had, except that each GPU can have its own. Updates
/// through the feature reach them all.
///
/// Throws invalid_argument for a wrong number of scores, or while the feature is being read.
///
/// Cost: each row takes its own size and 16 bytes of index out of the budget. A GPU waits.
template <context Ctx, integer_range Scores>
void cache_rows(Ctx& ctx, const any_feature& table, byte_size budget, const Scores& scores) {
  const auto alone = table.table_to_change();
  auto hottest = detail::rows_to_cache(scores, table.num_rows(), table.table().row_bytes, budget);
  const int device = typename Ctx::job(ctx).device();
  std::erase_if(alone->caches.all,
                [&](const auto& old) {  // first, so that two never share the budget
                  return old->device == device || old->device < 0 || device < 0;
                });
  if (alone->caches.empty()) alone->caches = {};
  detail::add_cache(ctx, alone.value, budget.bytes, std::move(hottest));
}

/// Frees a feature's caches, if it has any.
inline void drop_cache(const any_feature& table) { table.table_to_change()->caches = {}; }

namespace detail {

inline void add_to_report(cache_report& report, const row_cache& cache) {
  const std::size_t reads = cache.reads;  // a read that is under way may have counted only its hits
  report.rows += cache.hottest.size();
  report.bytes += cache.rows.size + cache.hottest.size() * row_cache::index_bytes;
  report.reads += reads;
  report.hits += lesser(std::atomic_ref(*cache.hits()).load(), reads);
}

}  // namespace detail

/// Describes a feature's cache, or the total of those on several GPUs. Without one, every number is
/// 0.
[[nodiscard]] inline cache_report report_cache(const any_feature& table) {
  cache_report report;
  for (const auto& cache : table.table().caches.all) detail::add_to_report(report, *cache);
  return report;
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
