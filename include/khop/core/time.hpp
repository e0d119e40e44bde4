// Times, and a graph as a query at one time sees it. Each column is ordered by time and then by
// edge id, so the events that a query may see are one run of it, and any rule can choose from that.
#pragma once

#include <cmath>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <type_traits>

#include "khop/core/check.hpp"

namespace khop {

template <class T>
concept time_type =
    (index_type<T> && std::is_signed_v<T>) || std::is_same_v<T, float> || std::is_same_v<T, double>;

template <class R>
concept time_range = integer_range<R> || (contiguous<R> && time_type<element_of<R>>);

template <class Time>
struct timed_query : query {
  Time time;
};

namespace detail {

template <class Time>
inline constexpr Time dawn =
    std::numeric_limits<Time>::has_infinity ? -std::numeric_limits<Time>::infinity()
                                            : std::numeric_limits<Time>::lowest();

/// Which events a query may see.
template <class Time>
struct time_bound {
  bool inclusive = false;
  bool windowed = false;
  Time window = 0;

  /// The least time that is not before now - window.
  KHOP_HOST_DEVICE Time window_start(Time now) const {
    if constexpr (integer<Time>) {
      return now < dawn<Time> + window ? dawn<Time> : now - window;
    } else {
      const Time start = now - window;
      const Time taken = now - start;
      const Time rounded_away = (now - (start + taken)) + (taken - window);  // Knuth's two-sum
      return rounded_away > 0 ? std::nextafter(start, now) : start;
    }
  }
};

template <class Offset>
struct column_span {
  Offset first;
  Offset degree;
};

/// A row's draws depend on this alone, and so not on its batch.
template <class Time>
KHOP_HOST_DEVICE std::uint64_t stream_of(std::size_t node, Time time) {
  return scramble(node + 1) ^ bits_of(time);
}

template <class Node, class Offset, class Time>
struct timed_view {
  using node_type = Node;
  using offset_type = Offset;
  using time_type = Time;

  const column_span<Offset>* spans;
  const Node* row;
  const Offset* edge_ids;
  const Time* times;
  time_bound<Time> bound;

  KHOP_HOST_DEVICE Offset edge_id(std::size_t position) const { return edge_ids[position]; }

  KHOP_HOST_DEVICE column<Node> operator[](std::size_t node) const {
    return {as_size(spans[node].first), as_size(spans[node].degree), row, edge_ids};
  }

  KHOP_HOST_DEVICE std::size_t count_before(std::size_t first, std::size_t size, Time limit,
                                            bool inclusive) const {
    const Time* const run = times + first;
    return count_while(size,
                       [=](std::size_t i) { return inclusive ? run[i] <= limit : run[i] < limit; });
  }

  KHOP_HOST_DEVICE column<Node> candidates(timed_query<Time> asked) const {
    const std::size_t first = as_size(spans[asked.node].first);
    const std::size_t past =
        count_before(first, as_size(spans[asked.node].degree), asked.time, bound.inclusive);
    const std::size_t stale =
        bound.windowed ? count_before(first, past, bound.window_start(asked.time), false) : 0;
    return {first + stale, past - stale, row, edge_ids};
  }
};

template <class Node, class Time>
struct timed_frontier : frontier<Node> {
  const Time* times;  ///< one for each of `nodes`

  KHOP_HOST_DEVICE timed_query<Time> operator[](std::size_t row) const {
    return {frontier<Node>::operator[](row), times[this->first.get() + row]};
  }
  KHOP_HOST_DEVICE std::uint64_t stream(std::size_t row) const {
    return stream_of((*this)[row].node, (*this)[row].time);
  }
};

/// Whether a floating value is a whole number that an Integer holds.
template <class Integer, class Floating>
KHOP_HOST_DEVICE bool is_whole(Floating value) {
  constexpr std::size_t middle = largest<Integer> / 2 + 1;
  constexpr auto past = 2 * static_cast<Floating>(middle);
  return value >= (std::is_signed_v<Integer> ? -past : 0) && value < past &&
         static_cast<Floating>(static_cast<Integer>(value)) == value;
}

template <class Time, class From>
struct is_exact_time {
  static constexpr bool elementwise = true;
  const From* values;

  KHOP_HOST_DEVICE bool operator()(std::size_t i) const {
    const From value = values[i];
    if constexpr (integer<Time> && integer<From>) {
      return fits<Time>(value);
    } else if constexpr (integer<Time>) {
      return is_whole<Time>(value);
    } else if constexpr (integer<From>) {
      const auto time = static_cast<Time>(value);
      return is_whole<From>(time) && static_cast<From>(time) == value;
    } else {
      return static_cast<From>(static_cast<Time>(value)) == value;
    }
  }
};

/// The times in the job's memory, checked to be values of the type Time. There must be `count`.
template <class Time, class Job, class Times>
const element_of<Times>* checked_times(Job& job, const Times& times, std::size_t count,
                                       const char* name = "times") {
  if (list_size(times, name) != count)
    fail(name, " has ", std::size(times), " entries, but ", count, " are needed");
  const auto* const values = job.input(times);
  job.require(count, is_exact_time<Time, element_of<Times>>{values},
              {name, "it must be a number that the graph's time type holds exactly"});
  return values;
}

template <class Time, class Job, class Times>
auto load_times(Job& job, const Times& times, std::size_t count, const char* name = "times") {
  return converted<Time>(job, checked_times<Time>(job, times, count, name), count);
}

/// Rounded once, after the subtraction.
template <class Time>
KHOP_HOST_DEVICE float time_difference(Time later, Time earlier) {
  if constexpr (integer<Time>) {
    return later >= earlier ? static_cast<float>(as_size(later) - as_size(earlier))
                            : -static_cast<float>(as_size(earlier) - as_size(later));
  } else {
    return static_cast<float>(later - earlier);
  }
}

}  // namespace detail
}  // namespace khop
