// How often each node occurs, for choosing the rows of a cache.
#pragma once

#include <utility>

#include "khop/detail/feature/hottest.hpp"
#include "khop/feature.hpp"

namespace khop {

struct cache_report {
  std::size_t rows = 0;
  std::size_t bytes = 0;  ///< the index included
  std::size_t reads = 0;  ///< of rows, since the cache was filled
  std::size_t hits = 0;

  double hit_rate() const {
    return reads == 0 ? 0 : static_cast<double>(hits) / static_cast<double>(reads);
  }
};

/// Gives `table` a cache in the context's memory, in place of any it had: the rows with the highest
/// scores, as many as fit the budget. There is a score for each row, on the host.
template <context Ctx, integer_range Scores>
void cache_rows(Ctx& ctx, const any_feature& table, byte_size budget, const Scores& scores) {
  const auto alone = table.table_to_change();
  auto hottest = detail::rows_to_cache(scores, table.num_rows(), table.table().row_bytes, budget);
  alone->cache = nullptr;  // first, so that two never share the budget
  alone->cache = detail::fill_cache(ctx, table.table(), budget.bytes, std::move(hottest));
}

inline void drop_cache(const any_feature& table) { table.table_to_change()->cache = nullptr; }

namespace detail {

inline cache_report report_of(const row_cache* cache) {
  if (cache == nullptr) return {};
  const std::size_t rows = cache->ids.size();
  const std::size_t hits = cache->hits;  // before the reads, which other threads count first
  return {rows, cache->rows.size + rows * id_map::bytes_per_id, cache->reads, hits};
}

}  // namespace detail

/// All zero for a feature without a cache.
[[nodiscard]] inline cache_report report_cache(const any_feature& table) {
  return detail::report_of(table.table().cache.get());
}

/// How many edges leave each node, modulo 2^32, on the host. Sampling reaches a node along these.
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
