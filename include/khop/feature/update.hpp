// Changing a feature: some rows, or the whole table. Either keeps its cache right.
#pragma once

#include <cstddef>
#include <cstdint>
#include <utility>
#include <vector>

#include "khop/feature/table.hpp"

namespace khop::detail {

template <class Job>
void require_own_cache(const Job& job, const feature_table& table) {
  if (table.cache && !job.owns(table.cache->rows)) {
    fail("the feature has a cache in ", name_of(table.cache->rows.where),
         " memory: update it with that kind of context, on the same device");
  }
}

inline void require_live_file(const feature_table& table) {
  if (table.memory.backing != nullptr && table.memory.backing->is_gone()) {
    table.memory.backing->reject(
        "it has been replaced or deleted, so updates would be lost: open it again");
  }
}

/// Over a file or shared memory, another feature or process may have a cache that an update cannot
/// reach. After a fork, so may the other side's copy of this feature.
inline void require_no_other_cache(const feature_table& table) {
  if (table.memory.backing == nullptr) return;
  const bool ours_alone = table.cache && table.cache->forks == fork_safe_mutex::forks();
  if ((ours_alone ? *table.cache->claim : *table.memory.backing).claimed_by_others()) {
    fail(
        "another feature or process has a cache of these rows, which would go stale: call "
        "khop::drop_cache in each first");
  }
}

inline void require_rows_for(const feature_table& table, const shape& given, std::size_t ids) {
  const shape needed = table.row_shape.stacked(ids);
  if (given.size() == 1 ? given[0] != needed.elements() : given != needed) {
    fail("values has the shape ", to_string(given), ", but these ids need ", to_string(needed));
  }
}

inline void require_updatable(const feature_table& table) {
  if (!table.memory.writable)
    fail("the feature is read-only: map its file for writing, or copy it with khop::to_host");
  require_live_file(table);
  require_no_other_cache(table);
}

template <class Ctx, class Values, class Ids>
void update_rows(Ctx& ctx, feature_table& table, const Values& values, const Ids& ids) {
  using id = element_of<Ids>;
  const std::size_t count = list_size(ids, "ids");
  require_rows_for(table, shape_of(values), count);
  require_updatable(table);
  if (overlap(table.memory, bytes_of(values)) || overlap(table.memory, bytes_of(ids)))
    fail("the values or the ids overlap the feature");

  typename Ctx::job job(ctx);
  require_own_cache(job, table);
  job.check_readable(table.memory, "the feature");
  const id* const rows = job.input(ids);
  const auto* const from = reinterpret_cast<const std::byte*>(job.input(values));
  require_below(job, rows, count, table.num_rows, "ids");
  array<std::uint32_t, Ctx::memory> positions;
  if (table.cache)
    positions = find_all(job, table.cache->ids.view_for(job), listed_keys<id>{rows}, count);
  page_in(job, table.memory, row_source<id>{table.memory.data, table.row_bytes, rows, count});
  scatter(job,
          row_target<id>{table.memory.mutable_data(), table.row_bytes, rows, count, table.num_rows},
          from);
  if (table.cache) {
    // If this fails, for want of memory, the cache must not outlive the rows that it copied.
    auto cache = std::move(table.cache);
    scatter(job,
            row_target<std::uint32_t>{cache->rows.mutable_data(), table.row_bytes, positions.data(),
                                      count, cache->ids.size()},
            from);
    table.cache = std::move(cache);
  }
  job.wait();
}

/// Memory that others see is written. Any other is let go.
template <class Ctx>
void replace_table(Ctx& ctx, feature_table& table, feature_table next) {
  require_own_cache(typename Ctx::job(ctx), table);
  const placed_bytes values = next.memory;
  if (next.flat && values.size == table.memory.size) next = table;
  if (table.memory.backing != nullptr && table.memory.writable) {
    if (next.num_rows != table.num_rows || next.row_shape != table.row_shape) {
      fail(
          "the feature is a file mapped for writing or shared memory, whose shape cannot change: "
          "copy it with khop::to_host");
    }
    require_updatable(table);
    if (values.data == table.memory.data) return;
    typename Ctx::job job(ctx);
    job.copy(table.memory.mutable_data(), values);
    job.wait();
    next = table.over(table.memory);
  } else {
    next = next.over(copy_like(ctx, values, table.memory.where));
  }
  next.metadata = table.metadata;
  next.first_id = table.first_id;
  if (table.cache) {
    const auto old = table.cache;
    if (next.memory.data == table.memory.data) table.cache = nullptr;  // it is stale already
    const id_map_view cached = old->ids.view_for(typename Ctx::job(ctx));
    const auto hottest =
        to_host(ctx, view<const std::int64_t, Ctx::memory>(cached.keys, old->ids.size()));
    next.cache = fill_cache(ctx, next, old->budget, {hottest.begin(), hottest.end()});
  }
  table = std::move(next);
}

}  // namespace khop::detail
