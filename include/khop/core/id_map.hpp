// From ids to their positions in a list: a dense table, or a hash map for ids of any size.
#pragma once

#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <type_traits>

#include "khop/core/check.hpp"
#include "khop/core/hash_table.hpp"

namespace khop {
namespace detail {

template <class Id>
struct was_found {
  static constexpr bool elementwise = true;
  const Id* values;
  const std::uint32_t* positions;

  KHOP_HOST_DEVICE bool operator()(std::size_t i) const {
    return (positions[i] != vacant_slot) & fits<std::int64_t>(values[i]);
  }
};

/// Goes from the last position back, so that on one thread the first is simply written last.
template <class Id>
struct note_position {
  view<const Id> ids;
  std::uint32_t* table;

  template <class Access>
  KHOP_HOST_DEVICE void operator()(std::size_t step, Access access) const {
    const auto i = static_cast<std::uint32_t>(ids.size() - 1 - step);
    if constexpr (std::is_same_v<Access, sole_access>) {
      table[as_size(ids[i])] = i;
    } else {
      access.lower(table + as_size(ids[i]), i);
    }
  }
};

}  // namespace detail

/// A table of `size` entries: the first position of each id in `ids`, or -1.
template <context Ctx, integer_range Ids = id_list, integer Size>
array<std::int32_t, Ctx::memory> position_table(Ctx& ctx, const Ids& ids, Size size) {
  const std::size_t count = detail::list_size(ids, "ids");
  detail::check_batch_size(count);
  typename Ctx::job job(ctx);
  const auto* const values = job.input(ids);
  auto table = job.template allocate<std::int32_t>(size);
  detail::require_below(job, values, count, table.size(), "ids");
  job.fill_with_ones(table);
  job.tally(count, detail::note_position<element_of<Ids>>{
                       {values, count}, reinterpret_cast<std::uint32_t*>(table.data())});
  job.wait();
  return table;
}

/// Finds ids in a list of fewer than 2^31, at 16 bytes each, in the memory of the context that made
/// it.
class id_map {
 public:
  static constexpr std::size_t bytes_per_id = 16;

  template <context Ctx, integer_range Ids = id_list>
  id_map(Ctx& ctx, const Ids& book) {
    const std::size_t count = detail::list_size(book, "ids");
    detail::check_batch_size(count);
    typename Ctx::job job(ctx);
    const auto* const values = job.input(book);
    detail::require_fit<std::int64_t>(job, values, count, "ids");
    auto keys = job.template allocate_once<std::int64_t>(count + 1);
    job.for_each(1, detail::set_element<std::int64_t>{keys.data() + count, 0});
    keys.truncate(count);
    auto table = job.template allocate_once<std::uint32_t>(count == 0 ? 1 : 2 * count);
    job.for_each(count,
                 detail::convert_element<std::int64_t, element_of<Ids>>{values, keys.data()});
    detail::fill_table(job, table, detail::listed_keys<std::int64_t>{keys.data()}, count);
    job.wait();
    keys_ = detail::hold(std::move(keys));
    table_ = detail::hold(std::move(table));
  }
  id_map(const id_map&) = default;
  id_map& operator=(const id_map&) = default;

  std::size_t size() const { return keys_.size / sizeof(std::int64_t); }

  /// The first position of each id. A missing id is an error.
  template <context Ctx, integer_range Ids = id_list>
  array<std::int32_t, Ctx::memory> find(Ctx& ctx, const Ids& ids) const {
    using id = element_of<Ids>;
    typename Ctx::job job(ctx);
    const std::size_t count = detail::list_size(ids, "ids");
    const id* const wanted = job.input(ids);
    auto positions = detail::find_all(job, view_for(job), detail::listed_keys<id>{wanted}, count);
    job.require(count, detail::was_found<id>{wanted, positions.data()},
                {"ids", "it is missing from the map, whose size is", size()});
    job.wait();
    return std::move(positions).template retype<std::int32_t>(count);
  }

  template <class Job>
  detail::id_map_view view_for(const Job& job) const {
    job.check_readable(table_, "the id map");
    const auto table = table_.as<std::uint32_t>();
    return {keys_.as<std::int64_t>().data(), table.data(), table.size()};
  }

 private:
  detail::placed_bytes keys_;
  detail::placed_bytes table_;
};

}  // namespace khop
