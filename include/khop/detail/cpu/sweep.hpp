// The loops under a job's for_each, total, require and number_rows. A functor that says that it is
// `elementwise` (a little arithmetic on consecutive elements, giving at most 1) gets a loop in a
// form that g++ vectorises at -O2, compiled for each instruction set.
#pragma once

#include "khop/detail/cpu/lanes.hpp"

namespace khop::detail {

template <class F>
std::size_t term_of(const F& f, std::size_t i) {
  if constexpr (std::is_void_v<decltype(f(i))>) {
    return f(i), 0;
  } else {
    return f(i);
  }
}

struct sweep_lanes {
  template <class Lanes, class F>
  static void run(const F f, std::size_t begin, std::size_t end, std::size_t* total) {
    unsigned sum = strides<512>(f, begin, end);
    sum += strides<32>(f, begin, end);
    *total = sum + strides<1>(f, begin, end);
  }

  /// Moves `at` on by as many whole strides as fit. At -O2, g++ vectorises only a loop that it
  /// knows to leave no rest.
  template <std::size_t Stride, class F>
  static unsigned strides(const F f, std::size_t& at, std::size_t end) {
    unsigned sum = 0;
    for (std::size_t left = (end - at) / Stride; left > 0; --left, at += Stride) {
#ifndef __clang__
#pragma GCC ivdep
#endif
      for (std::size_t i = 0; i < Stride; ++i) sum += static_cast<unsigned>(term_of(f, at + i));
    }
    return sum;
  }
};

/// The sum of f(i), or 0 if `f` gives nothing. If it is elementwise, the sum must fit 32 bits.
template <class F>
std::size_t sweep([[maybe_unused]] isa set, const F f, std::size_t begin, std::size_t end) {
  std::size_t total = 0;
  if constexpr (requires { F::elementwise; }) {
    run_widest<sweep_lanes>(set, f, begin, end, &total);
  } else {
    for (std::size_t i = begin; i < end; ++i) total += term_of(f, i);
  }
  return total;
}

/// Fills out[at .. end) with runs of `number`, `number` + 1, ..., which stop at `stops`. Their
/// lengths cannot be predicted, so each is written in pieces of 16, which the next overwrites.
struct fill_runs {
  template <class Lanes, class Offset, class T>
  static void run(const Offset* stops, T number, std::size_t at, std::size_t end, T* out) {
    for (; at < end; ++number) {
      const std::size_t stop = lesser(end, as_size(*stops++));
      for (; at + 16 <= end && at < stop; at += 16) {
        for (std::size_t j = 0; j < 16; ++j) out[at + j] = number;
      }
      for (; at < stop; ++at) out[at] = number;
      at = stop;
    }
  }
};

}  // namespace khop::detail
