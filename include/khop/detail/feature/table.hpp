// What all handles of one feature share, and how a job finds its rows: in the table, in its cache,
// or on their way from the disk.
#pragma once

#include <fcntl.h>

#include <algorithm>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "khop/detail/feature/row_cache.hpp"

namespace khop::detail {

using notes_type = std::map<std::string, std::string>;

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
  row_caches caches;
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
    moved.caches = {};
    if (moved.memory.backing != memory.backing) moved.file_metadata.reset();
    moved.spare_bytes = 0;
    return moved;
  }
};

/// Counts the hits too.
template <class Id>
struct locate_row {
  row_source<Id> uncached;
  slot_map slots;
  const std::byte* cached_rows;
  const std::byte** addresses;

  KHOP_HOST_DEVICE std::size_t operator()(std::size_t i) const {
    const std::uint32_t slot = slots.find(as_size(uncached.ids[i]));
    const std::size_t hit = slot != vacant_slot ? 1 : 0;
    const std::byte* const both[] = {uncached[i], cached_rows + slot * hit * uncached.width};
    addresses[i] = both[hit];
    return hit;
  }
};

struct add_size {
  bounded_size term;
  std::size_t* sum;

  KHOP_HOST_DEVICE void operator()(std::size_t /*only*/) const { atomic_add(sum, term.get()); }
};

/// Checks the ids, calls use(row_source) to queue work on their rows, and finishes the job. A cache
/// serves the device whose memory it is in.
template <class Job, class Id, class Use>
void use_rows(Job& job, const feature_table& table, const Id* ids, std::size_t count,
              const Use& use) {
  job.check_readable(table.memory, "the feature");
  require_below(job, ids, count, table.num_rows, "ids");
  row_cache* const cache = table.caches.of(job);
  row_source<Id> rows{table.memory.data, table.row_bytes, ids, count};
  if (table.memory.where == place::pinned) rows.pinned = table.memory.as<std::byte>();
  auto addresses = job.template allocate<const std::byte*>(cache != nullptr ? count : 0);
  if (cache != nullptr) {
    const bounded_size hits =
        job.total(count, locate_row<Id>{rows, cache->slots(), cache->rows.data, addresses.data()});
    job.for_each(1, add_size{hits, cache->hits()});
    rows.addresses = addresses.data();
  }
  page_in(job, table.memory, rows);
  use(rows);
  job.finish();
  if (cache != nullptr) cache->reads += count;
}

inline void require_readable_as(dtype wanted) {
  if (wanted != dtype_of<float> && wanted != dtype_of<half>)
    fail("rows can be read as float32 or float16, but not as ", to_string(wanted));
}

/// The type and shape of a table's rows once they are read.
struct row_form {
  dtype type;
  shape dims;

  /// As they are stored.
  explicit row_form(const feature_table& table) : type(table.type), dims(table.row_shape) {}

  /// As float or half.
  [[gnu::noinline]] row_form(const feature_table& table, dtype wanted) : type(wanted) {
    const std::size_t last = table.row_shape.size() - 1;
    const std::size_t scale = table.type == dtype_of<scaled8> ? sizeof(float) : 0;
    if (table.row_shape[last] < scale) fail("rows of scaled8 need 4 bytes for their scale");
    for (std::size_t axis = 0; axis <= last; ++axis)
      dims.push_back(table.row_shape[axis] - (axis == last ? scale : 0));
  }

  std::size_t bytes() const { return dims.elements() * type.size; }

  row_conversion conversion(dtype stored) const {
    const std::size_t size = stored == dtype_of<scaled8> ? dims[dims.size() - 1] : dims.elements();
    return {stored, type, size == 0 ? 0 : dims.elements() / size, size};
  }
};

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

/// Into new memory of the right size.
template <class Ctx, class Ids>
void read_rows_as(Ctx& ctx, const feature_table& table, const Ids& ids, const row_form& form,
                  const placed_bytes& out) {
  if (form.type == table.type) return read_rows(ctx, table, ids, out);
  typename Ctx::job job(ctx);
  use_rows(job, table, job.input(ids), list_size(ids, "ids"), [&](const auto& rows) {
    convert_rows(job, rows, form.conversion(table.type), out.mutable_data());
  });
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

/// Gives the table a cache of as many of `hottest`, from the front, as it has and the budget holds.
template <class Ctx>
void add_cache(Ctx& ctx, feature_table& table, std::size_t budget,
               std::vector<std::int64_t> hottest) {
  std::erase_if(hottest, [&](std::int64_t id) { return as_size(id) >= table.num_rows; });
  hottest.resize(std::min(hottest.size(), budget / (table.row_bytes + row_cache::index_bytes)));
  row_caches caches = table.caches;
  if (caches.empty() && table.memory.backing != nullptr) {
    caches = {
        {}, std::make_shared<file>(*table.memory.backing, O_RDONLY), fork_safe_mutex::forks()};
    caches.claim->claim();
  }
  caches.all.push_back(
      std::make_shared<row_cache>(ctx, budget, std::move(hottest), [&](const auto& ids) {
        placed_bytes rows = hold(typename Ctx::job(ctx).template allocate_once<std::byte>(
            {ids.size(), table.row_bytes}));
        read_rows(ctx, table, ids, rows);
        return rows;
      }));
  table.caches = std::move(caches);
}

}  // namespace khop::detail
