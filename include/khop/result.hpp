// What khop's results have in common, so that they can be copied between host and device.
#pragma once

#include <tuple>
#include <utility>
#include <vector>

#include "khop/array.hpp"
#include "khop/detail/memory/placed.hpp"

namespace khop {

/// A struct of arrays, such as a sample or a batch. `R::at<Place>` is the same result type, with
/// its arrays in `Place` memory.
///
/// A struct of your own qualifies if it has that alias template, and a static `fields(auto& self)`
/// that returns `std::tie` of its members.
template <class R>
concept result = requires(R& value) { R::fields(value); };

namespace detail {

/// A graph, a feature or a store: `with_memory(f)` is its twin over f(each of its placed_bytes),
/// and `replace_memory(f)` makes it so itself.
template <class T>
concept table =
    requires(const T& value, placed_bytes (*f)(const placed_bytes&)) { value.with_memory(f); };

template <class T>
inline constexpr bool is_array = false;
template <class T, place Place>
inline constexpr bool is_array<array<T, Place>> = true;

template <class T>
inline constexpr bool is_list = false;
template <class T, class Allocator>
inline constexpr bool is_list<std::vector<T, Allocator>> = true;

/// Fills `to` from its twin: arrays by convert(to, from), everything else by assignment.
template <class To, class From, class Convert>
void convert_fields(To& to, const From& from, const Convert& convert) {
  if constexpr (result<From>) {
    auto targets = To::fields(to);
    auto sources = From::fields(from);
    [&]<std::size_t... I>(std::index_sequence<I...>) {
      (convert_fields(std::get<I>(targets), std::get<I>(sources), convert), ...);
    }(std::make_index_sequence<std::tuple_size_v<decltype(sources)>>());
  } else if constexpr (is_list<From>) {
    to.resize(from.size());
    for (std::size_t i = 0; i < from.size(); ++i) convert_fields(to[i], from[i], convert);
  } else if constexpr (is_array<From>) {
    convert(to, from);
  } else {
    to = from;
  }
}

/// The twin of `source` in `Place`, by copy_array(to, from) or, for a table, copy_bytes(from).
template <place Place, class T, class CopyArray, class CopyBytes>
auto copy_with(const T& source, const CopyArray& copy_array, const CopyBytes& copy_bytes) {
  if constexpr (table<T>) {
    return source.with_memory(copy_bytes);
  } else if constexpr (result<T>) {
    typename T::template at<Place> copy;
    convert_fields(copy, source, copy_array);
    return copy;
  } else {
    array<element_of<T>, Place> copy;
    copy_array(copy, source);
    return copy;
  }
}

}  // namespace detail

/// What to_host, to_device, to_pinned and share copy: a contiguous range, a result, a graph, a
/// feature or a store.
template <class T>
concept transferable = contiguous<const T> || result<T> || detail::table<T>;

/// Calls `visit(array)` for every array of a result, those of its blocks included.
template <class T, class Visit>
void for_each_array(T& value, const Visit& visit) {
  using plain = std::remove_const_t<T>;
  if constexpr (result<plain>) {
    std::apply([&](auto&... members) { (for_each_array(members, visit), ...); },
               plain::fields(value));
  } else if constexpr (detail::is_list<plain>) {
    for (auto& member : value) for_each_array(member, visit);
  } else if constexpr (detail::is_array<plain>) {
    visit(value);
  }
}

/// Some values without their repeats, as NumPy's `unique` gives them.
template <class T, place Place = place::host>
struct distinct_values {
  array<T, Place> values;   ///< Each value once, ascending.
  array<T, Place> inverse;  ///< For each of the given values, its index in `values`.

  template <place Other>
  using at = distinct_values<T, Other>;
  static auto fields(auto& self) { return std::tie(self.values, self.inverse); }
};

}  // namespace khop
