// Changes a feature: some rows, or the whole table, while its cache stays right. Rows are added in
// two steps, so that a caller can make room in several tables before it changes any.
#pragma once

#include <algorithm>
#include <utility>

#include "khop/detail/feature/table.hpp"

namespace khop::detail {

template <class Ctx>
void require_own_cache(const Ctx& /*ctx*/, const feature_table& table) {
  for (const auto& cache : table.caches.all) {
    if (cache->rows.where != Ctx::memory)
      fail("the feature has a cache in ", name_of(cache->rows.where),
           " memory: update it with that kind of context");
  }
}

/// Calls work(context) with one that reaches the cache: this one, or a new one on another GPU.
template <class Ctx, class Work>
void with_context_of(Ctx& ctx, [[maybe_unused]] const row_cache& cache, const Work& work) {
  if constexpr (Ctx::memory == place::device) {
    if (cache.device != ctx.device()) {
      Ctx other({.device = cache.device});
      return work(other);
    }
  }
  work(ctx);
}

template <class Job, class Id>
void update_cache(Job& job, const row_cache& cache, std::size_t width, view<const Id> ids,
                  const std::byte* values) {
  const auto slots = cache.find_slots(job, ids.data(), ids.size());
  scatter(job,
          row_target<std::uint32_t>{cache.rows.mutable_data(), width, slots.data(), ids.size(),
                                    cache.hottest.size()},
          values);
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
  const bool ours_alone = table.caches.claim && table.caches.forks == fork_safe_mutex::forks();
  if ((ours_alone ? *table.caches.claim : *table.memory.backing).claimed_by_others()) {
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
  require_own_cache(ctx, table);
  job.check_readable(table.memory, "the feature");
  const id* const rows = job.input(ids);
  const auto* const from = reinterpret_cast<const std::byte*>(job.input(values));
  require_below(job, rows, count, table.num_rows, "ids");
  page_in(job, table.memory, row_source<id>{table.memory.data, table.row_bytes, rows, count});
  scatter(job,
          row_target<id>{table.memory.mutable_data(), table.row_bytes, rows, count, table.num_rows},
          from);
  job.wait();
  // If what follows fails, for want of memory, the caches must not outlive the rows that they
  // copied.
  row_caches caches = std::exchange(table.caches, {});
  for (const auto& cache : caches.all) {
    if (cache->device == job.device()) {
      update_cache(job, *cache, table.row_bytes, view(rows, count), from);
      job.wait();
    } else if constexpr (Ctx::memory == place::device) {
      const auto their_ids = to_host(ctx, ids);
      const auto their_values = to_host(ctx, values);
      with_context_of(ctx, *cache, [&](Ctx& other) {
        typename Ctx::job there(other);
        update_cache(there, *cache, table.row_bytes, view(there.input(their_ids), count),
                     reinterpret_cast<const std::byte*>(there.input(their_values)));
        there.wait();
      });
    }
  }
  table.caches = std::move(caches);
}

/// Memory that others see is written. Any other is let go.
template <class Ctx>
void replace_table(Ctx& ctx, feature_table& table, feature_table next) {
  require_own_cache(ctx, table);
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
  const row_caches old = table.caches;
  if (next.memory.data == table.memory.data) table.caches = {};  // they are stale already
  for (const auto& cache : old.all)
    with_context_of(ctx, *cache,
                    [&](Ctx& own) { add_cache(own, next, cache->budget, cache->hottest); });
  table = std::move(next);
}

/// How many of the table's rows an array of this shape holds. A flat one is cut into rows.
inline std::size_t count_rows(const feature_table& table, const shape& given) {
  const std::size_t size = table.row_shape.elements();
  if (given.size() == 1 && size > 0 && given[0] % size == 0) return given[0] / size;
  if (given.size() < 2 || given.row() != table.row_shape) {
    fail("the values have the shape ", to_string(given), ", but rows have the shape ",
         to_string(table.row_shape));
  }
  return given[0];
}

/// Half as much again. Pageable memory costs nothing until it is written, so there a table of
/// modest size gets more, and is copied less often; but no huge page that it would hardly use.
inline std::size_t spare_room(const placed_bytes& memory, std::size_t needed) {
  if (memory.where == place::device || memory.where == place::pinned) return memory.size / 2;
  if (needed < huge_page / 2) return lesser(7 * needed, huge_page - 1 - needed);
  return std::max(memory.size / 2, 7 * lesser(needed, std::size_t{32} << 20));
}

template <class Ctx>
void reserve_rows(Ctx& ctx, feature_table& table, std::size_t rows) {
  placed_bytes& memory = table.memory;
  const std::size_t bytes = checked_product(rows, table.row_bytes);
  if (bytes > memory.size && Ctx::memory != place::device && memory.where == place::device)
    fail("the feature is in device memory: grow it with a GPU context");
  if (bytes <= memory.size + table.spare_bytes) return;
  if (memory.backing != nullptr && memory.writable) {
    fail(
        "the feature is a file mapped for writing or shared memory, which cannot grow: copy it "
        "with khop::to_host");
  }
  typename Ctx::job job(ctx);
  placed_bytes larger = allocate_like(job, bytes + spare_room(memory, bytes), memory.where);
  expect_scan(memory);
  job.copy(larger.mutable_data(), memory);
  job.wait();
  table.spare_bytes = larger.size - memory.size;
  larger.size = memory.size;
  memory = std::move(larger);
}

/// Into room that has been reserved.
template <class Ctx>
void append_rows(Ctx& ctx, feature_table& table, const placed_bytes& values, std::size_t count) {
  typename Ctx::job job(ctx);
  job.copy(table.memory.mutable_data() + table.memory.size, values);
  job.wait();
  table.memory.size += values.size;
  table.spare_bytes -= values.size;
  table.num_rows += count;
}

}  // namespace khop::detail
