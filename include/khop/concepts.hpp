// What khop's calls accept: integers, ranges, times, contexts and kinds of graph.
#pragma once

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <type_traits>
#include <utility>

#include "khop/memory.hpp"

namespace khop {

/// Any integer type but `bool`.
template <class T>
concept integer = std::integral<T> && !std::same_as<T, bool>;

/// An integer of 32 or 64 bits, which a graph may use for its node ids and its edge offsets.
template <class T>
concept index_type = integer<T> && (sizeof(T) == 4 || sizeof(T) == 8);

namespace detail {

/// Thrust's device vectors wrap their pointers.
template <class R>
concept wraps_pointer =
    requires(R& range) { requires std::is_pointer_v<decltype(range.data().get())>; };

template <class R>
auto data_of(R& range) -> decltype(std::data(range))
  requires(!wraps_pointer<R>)
{
  return std::data(range);
}

template <wraps_pointer R>
auto data_of(R& range) {
  return range.data().get();
}

}  // namespace detail

/// Anything with a pointer and a size: khop's arrays and views, vectors, Thrust's too, spans, C
/// arrays.
template <class R>
concept contiguous = requires(R& range) {
  requires std::is_pointer_v<decltype(detail::data_of(range))>;
  std::size(range);
};

/// The type of a range's elements, without `const`.
template <contiguous R>
using element_of = std::remove_cvref_t<decltype(*detail::data_of(std::declval<R&>()))>;

/// A contiguous range of integers of any type, which is how calls take ids.
template <class R>
concept integer_range = contiguous<R> && integer<element_of<R>>;

/// What a braced list of ids is taken as.
using id_list = std::initializer_list<std::int64_t>;

/// Where a range's elements are. A range that does not say is on the host, unless it wraps its
/// pointer as Thrust's device vectors do.
template <class R>
inline constexpr place place_of =
    detail::wraps_pointer<std::remove_reference_t<R>> ? place::device : place::host;

template <class R>
  requires std::is_same_v<decltype(std::remove_cvref_t<R>::memory), const place>
inline constexpr place place_of<R> = std::remove_cvref_t<R>::memory;

/// A range whose elements outlive the expression that names it: an lvalue, a view or a span.
template <class R>
concept borrowable = contiguous<R> && (std::is_lvalue_reference_v<R> ||
                                       std::ranges::enable_borrowed_range<std::remove_cvref_t<R>>);

/// What a graph may use for its times: a signed integer of 32 or 64 bits, `float` or `double`.
template <class T>
concept time_type =
    (index_type<T> && std::is_signed_v<T>) || std::is_same_v<T, float> || std::is_same_v<T, double>;

/// A contiguous range of integers, floats or doubles, which is how calls take times.
template <class R>
concept time_range = integer_range<R> || (contiguous<R> && time_type<element_of<R>>);

/// What runs a call and holds its memory: khop::cpu or khop::gpu.
template <class C>
concept context = std::constructible_from<typename C::job, C&>;

/// A context whose results are in device memory: khop::gpu.
template <class C>
concept gpu_context = context<C> && C::memory == place::device;

/// The time type of a graph without times.
struct untimed {};

/// A graph, or a view of one, whose edges have times.
template <class Graph>
concept timed = !std::is_same_v<typename Graph::time_type, untimed>;

/// A graph whose edges have no times.
template <class Graph>
concept untimed_graph = std::is_same_v<typename Graph::time_type, untimed>;

/// A graph with named types of nodes and edges.
template <class Graph>
concept typed = requires(const Graph& graph) { graph.schema(); };

/// A graph with times and no types. Calls take the seeds' times as an argument after the seeds.
template <class Graph>
concept takes_times = timed<Graph> && !typed<Graph>;

}  // namespace khop
