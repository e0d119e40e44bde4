// Checks that times are exact in a graph's time type, and loads them.
#pragma once

#include "khop/detail/primitives/check.hpp"
#include "khop/detail/primitives/elements.hpp"

namespace khop::detail {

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

}  // namespace khop::detail
