// Small tools: copies and conversions of arrays, lookups of ids, and sizes in bytes.
#pragma once

#include <algorithm>
#include <string>
#include <string_view>
#include <utility>

#include "khop/detail/cpu/backend.hpp"
#include "khop/detail/primitives/copy.hpp"

namespace khop {

/// Copies a range, a result, a graph, a feature or a store into host memory. A CPU context will do
/// for anything that is not on a device. A GPU waits.
template <context Ctx, transferable T>
[[nodiscard]] auto to_host(Ctx& ctx, const T& source) {
  return detail::copy_to<place::host>(ctx, source);
}

/// Copies values into the context's memory as `To`. Any number converts to a floating type.
///
/// Throws invalid_argument for an integer that does not fit.
template <class To, context Ctx, contiguous R>
[[nodiscard]] array<To, Ctx::memory> cast(Ctx& ctx, const R& values) {
  static_assert(std::is_floating_point_v<To> || (integer<To> && integer_range<R>),
                "cast goes to a floating type, or from one integer type to another");
  typename Ctx::job job(ctx);
  const auto* const from = job.input(values);
  if constexpr (integer<To>) detail::require_fit<To>(job, from, std::size(values), "values");
  auto copy = detail::converted<To>(job, from, std::size(values));
  job.wait();
  copy.reshape(shape_of(values));
  return copy;
}

/// Whether two ranges have the same place, element type, shape and values.
template <context Ctx, contiguous A, contiguous B>
[[nodiscard]] bool equal(Ctx& ctx, const A& a, const B& b) {
  if constexpr (place_of<A> == place_of<B> && std::is_same_v<element_of<A>, element_of<B>>) {
    if (shape_of(a) != shape_of(b)) return false;
    typename Ctx::job job(ctx);
    const auto differences =
        job.total(std::size(a), detail::differs_at<element_of<A>>{job.input(a), job.input(b)});
    job.wait();
    return job.size(differences) == 0;
  } else {
    return false;
  }
}

/// Drops the axes of size 1.
template <class T, place Place>
void squeeze(array<T, Place>& values) {
  shape dims;
  for (const std::size_t dim : values.shape()) {
    if (dim != 1) dims.push_back(dim);
  }
  values.reshape(dims);
}

/// Makes a table of `size` entries, which has the first position of each id in `ids`, and else -1.
///
/// Throws invalid_argument for an id outside the table.
template <context Ctx, integer_range Ids = id_list, integer Size>
[[nodiscard]] array<std::int32_t, Ctx::memory> position_table(Ctx& ctx, const Ids& ids, Size size) {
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

/// Finds the positions of ids in a list by hashing, where position_table would be too large.
class id_map {
 public:
  static constexpr std::size_t bytes_per_id = 16;  ///< The memory that each id of the list takes.

  /// Indexes a list of fewer than 2^31 ids, of any values, in the context's memory.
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

  /// How long the list is.
  std::size_t size() const { return keys_.size / sizeof(std::int64_t); }

  /// Gives the first position of each id. Throws invalid_argument for one that the list lacks.
  template <context Ctx, integer_range Ids = id_list>
  [[nodiscard]] array<std::int32_t, Ctx::memory> find(Ctx& ctx, const Ids& ids) const {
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

/// Reads a size such as "100", "1.5K", "2 GB" or "64MiB". Units go up to T, in any case and in
/// powers of 1024, and the result is truncated to whole bytes.
///
/// Throws invalid_argument for any other text.
[[nodiscard]] inline std::size_t parse_size(std::string_view text) {
  std::string_view rest = text;
  const auto take = [&](std::string_view allowed) {
    const std::string_view run = rest.substr(0, rest.find_first_not_of(allowed));
    rest.remove_prefix(run.size());
    return run;
  };
  take(" ");
  const std::string_view whole = take("0123456789");
  const std::size_t points = take(".").size();
  const std::string_view fraction = take("0123456789");
  take(" ");
  std::string unit(take("bikmgtBIKMGT"));
  take(" ");
  for (char& c : unit) c |= ' ';
  const std::size_t power = unit.empty() ? 0 : std::string_view("kmgt").find(unit[0]) + 1;
  if (power > 0) unit.erase(0, unit.ends_with("ib") ? 2 : 1);
  if (!rest.empty() || points > 1 || whole.size() + fraction.size() == 0 ||
      (!unit.empty() && unit != "b")) {
    detail::fail("'", text, "' is not a size: write it like 100, 1.5K or 2 GB");
  }

  const std::size_t scale = std::size_t{1} << 10 * power;
  const auto scaled = [&](char digit) { return detail::as_size(digit - '0') * scale; };
  std::size_t part = 0;
  std::for_each(fraction.rbegin(), fraction.rend(),
                [&](char digit) { part = (part + scaled(digit)) / 10; });
  std::size_t bytes = 0;
  for (const char digit : whole) {
    if (bytes > (detail::largest<std::int64_t> - scaled(digit)) / 10)
      detail::fail("the size '", text, "' does not fit in 63 bits");
    bytes = 10 * bytes + scaled(digit);
  }
  return bytes + part;
}

/// An argument that is a number of bytes, or text for parse_size.
struct byte_size {
  std::size_t bytes;  ///< The size.

  /// Throws invalid_argument for a negative count.
  template <integer T>
  byte_size(T count) : bytes(detail::checked_count(count, "a size")) {}
  /// Reads the text with parse_size.
  template <std::convertible_to<std::string_view> Text>
  byte_size(const Text& text) : bytes(parse_size(text)) {}
};

}  // namespace khop
