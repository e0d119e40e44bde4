// Adding rows to a feature, in two steps, so that a caller can make room in several tables before
// it changes any. Room stays in the same kind of place.
#pragma once

#include <algorithm>
#include <cstddef>

#include "khop/feature/table.hpp"

namespace khop::detail {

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
