// What all handles of one feature share, and how a job finds its rows: in the table, in its cache,
// or on their way from the disk.
#pragma once

#include <fcntl.h>

#include <algorithm>
#include <atomic>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "khop/detail/io/file.hpp"
#include "khop/utilities.hpp"

namespace khop::detail {

using notes_type = std::map<std::string, std::string>;

/// Copies of some rows, in the memory of one backend. Row i is that of the id at position i.
struct row_cache {
  std::size_t budget;
  id_map ids;
  placed_bytes rows;
  std::unique_ptr<file> claim;  ///< on the table's file, so that no one else updates it
  unsigned forks = fork_safe_mutex::forks();
  std::atomic<std::size_t> reads = 0;
  std::atomic<std::size_t> hits = 0;
};

struct feature_table {
  placed_bytes memory;
  dtype type;
  std::size_t num_rows = 0;
  std::size_t first_id = 0;  ///< of row 0, once a temporal store has dropped events
  shape row_shape;
  std::size_t row_bytes = 0;
  bool flat = false;  ///< it came, and is saved, with one dimension
  notes_type metadata;
  std::optional<notes_type> file_metadata;  ///< what the file has, if it is mapped for writing
  std::shared_ptr<row_cache> cache;
  std::size_t spare_bytes = 0;  ///< owned, past the end of `memory`

  feature_table(dtype element, const shape& dims, std::size_t values) : type(element) {
    if (dims.size() == 0) fail("a feature needs rows, but the shape is ()");
    if (dims.elements() != values)
      fail("the shape ", to_string(dims), " does not fit ", values, " values");
    num_rows = dims[0];
    flat = dims.size() == 1;
    row_shape = flat ? shape(1) : dims.row();
    row_bytes = checked_product(row_shape.elements(), type.size);
  }

  /// The same table over other memory, with no cache.
  feature_table over(placed_bytes other) const {
    feature_table moved = *this;
    moved.memory = std::move(other);
    moved.cache = nullptr;
    if (moved.memory.backing != memory.backing) moved.file_metadata.reset();
    moved.spare_bytes = 0;
    return moved;
  }
};

/// Counts the hits too.
template <class Id>
struct locate_row {
  row_source<Id> uncached;
  const std::uint32_t* positions;
  const std::byte* cached_rows;
  const std::byte** addresses;

  KHOP_HOST_DEVICE std::size_t operator()(std::size_t i) const {
    const std::size_t hit = positions[i] != vacant_slot ? 1 : 0;
    const std::byte* const both[] = {uncached[i],
                                     cached_rows + positions[i] * hit * uncached.width};
    addresses[i] = both[hit];
    return hit;
  }
};

/// Checks the ids, calls use(row_source) to queue work on their rows, and waits. A cache serves the
/// device whose memory it is in.
template <class Job, class Id, class Use>
void use_rows(Job& job, const feature_table& table, const Id* ids, std::size_t count,
              const Use& use) {
  job.check_readable(table.memory, "the feature");
  require_below(job, ids, count, table.num_rows, "ids");
  row_cache* const cache = table.cache && job.owns(table.cache->rows) ? table.cache.get() : nullptr;
  row_source<Id> rows{table.memory.data, table.row_bytes, ids, count};
  auto addresses = job.template allocate<const std::byte*>(cache != nullptr ? count : 0);
  bounded_size hits;
  if (cache != nullptr) {
    const auto positions = find_all(job, cache->ids.view_for(job), listed_keys<Id>{ids}, count);
    hits = job.total(count,
                     locate_row<Id>{rows, positions.data(), cache->rows.data, addresses.data()});
    rows.addresses = addresses.data();
  }
  page_in(job, table.memory, rows);
  use(rows);
  job.wait();
  if (cache == nullptr) return;
  cache->reads += count;
  cache->hits += job.size(hits);
}

/// Into the front of `out`.
template <class Ctx, class Ids>
void read_rows(Ctx& ctx, const feature_table& table, const Ids& ids, placed_bytes out) {
  const std::size_t count = list_size(ids, "ids");
  if (checked_product(count, table.row_bytes) > out.size) {
    fail("out has room for ", out.size / table.type.size, " values, but ", count, " rows need ",
         count * table.row_shape.elements());
  }
  out.size = count * table.row_bytes;
  if (overlap(out, table.memory) || overlap(out, bytes_of(ids)))
    fail("out overlaps the feature or the ids");
  typename Ctx::job job(ctx);
  job.check_readable(table.memory, "the feature");
  job.check_readable(out, "out");
  use_rows(job, table, job.input(ids), count,
           [&](const auto& rows) { gather(job, rows, out.mutable_data()); });
}

/// A copy of `count` rows from `first` on, as an array of the shape `dims`.
template <class T, class Ctx>
array<T, Ctx::memory> slice_rows(Ctx& ctx, const feature_table& table, std::size_t first,
                                 std::size_t count, const shape& dims) {
  if (first > table.num_rows || count > table.num_rows - first) {
    fail(count, " rows from ", first, " on are not within the feature's ", table.num_rows);
  }
  typename Ctx::job job(ctx);
  auto rows = job.template allocate<T>(dims);
  expect_scan(table.memory);
  job.copy(rows.data(), {table.memory.data + first * table.row_bytes, count * table.row_bytes,
                         table.memory.where, nullptr});
  job.wait();
  return rows;
}

/// A cache of as many of `hottest`, from the front, as the table has and the budget holds.
template <class Ctx>
std::shared_ptr<row_cache> fill_cache(Ctx& ctx, feature_table table, std::size_t budget,
                                      std::vector<std::int64_t> hottest) {
  std::erase_if(hottest, [&](std::int64_t id) { return as_size(id) >= table.num_rows; });
  hottest.resize(std::min(hottest.size(), budget / (table.row_bytes + id_map::bytes_per_id)));
  table.cache = nullptr;
  std::unique_ptr<file> claim;
  if (table.memory.backing != nullptr) {
    claim = std::make_unique<file>(*table.memory.backing, O_RDONLY);
    claim->claim();
  }
  const placed_bytes rows = hold(
      typename Ctx::job(ctx).template allocate_once<std::byte>({hottest.size(), table.row_bytes}));
  read_rows(ctx, table, hottest, rows);
  return std::shared_ptr<row_cache>(
      new row_cache{budget, id_map(ctx, hottest), rows, std::move(claim)});
}

}  // namespace khop::detail
