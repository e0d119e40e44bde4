// Updates of words that several calls of a functor share. A job's `tally` passes its functor
// shared_access if it runs on many threads. On one thread it makes the calls in order, and passes
// sole_access, which is several times faster.
#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <type_traits>

#include "khop/detail/portable/annotate.hpp"

namespace khop::detail {

template <class T>
KHOP_HOST_DEVICE void atomic_min(T* word, T value) {
#ifdef __CUDA_ARCH__
  using native = std::conditional_t<sizeof(T) == 8, unsigned long long, unsigned>;
  atomicMin(reinterpret_cast<native*>(word), native{value});
#else
  const std::atomic_ref shared(*word);
  T seen = shared.load(std::memory_order_relaxed);
  while (value < seen && !shared.compare_exchange_weak(seen, value, std::memory_order_relaxed)) {
  }
#endif
}

KHOP_HOST_DEVICE inline void atomic_increment(std::uint32_t* word) {
#ifdef __CUDA_ARCH__
  atomicAdd(word, 1U);
#else
  std::atomic_ref(*word).fetch_add(1, std::memory_order_relaxed);
#endif
}

KHOP_HOST_DEVICE inline void atomic_add(std::size_t* word, std::size_t term) {
#ifdef __CUDA_ARCH__
  atomicAdd(reinterpret_cast<unsigned long long*>(word), term);
#else
  std::atomic_ref(*word).fetch_add(term, std::memory_order_relaxed);
#endif
}

struct shared_access {
  /// Stores `value` if the word holds `expected`, and returns what it held.
  KHOP_HOST_DEVICE static std::uint32_t swap_if(std::uint32_t* word, std::uint32_t expected,
                                                std::uint32_t value) {
#ifdef __CUDA_ARCH__
    return atomicCAS(word, expected, value);
#else
    std::atomic_ref(*word).compare_exchange_strong(expected, value, std::memory_order_relaxed);
    return expected;
#endif
  }

  KHOP_HOST_DEVICE static void lower(std::uint32_t* word, std::uint32_t value) {
    atomic_min(word, value);
  }

  KHOP_HOST_DEVICE static void keep_bits(std::uint32_t* word, std::uint32_t bits) {
#ifdef __CUDA_ARCH__
    atomicAnd(word, bits);
#else
    std::atomic_ref(*word).fetch_and(bits, std::memory_order_relaxed);
#endif
  }
};

struct sole_access {
  KHOP_HOST_DEVICE static std::uint32_t swap_if(std::uint32_t* word, std::uint32_t expected,
                                                std::uint32_t value) {
    const std::uint32_t held = *word;
    if (held == expected) *word = value;
    return held;
  }
  KHOP_HOST_DEVICE static void lower(std::uint32_t* word, std::uint32_t value) {
    *word = value < *word ? value : *word;
  }
  KHOP_HOST_DEVICE static void keep_bits(std::uint32_t* word, std::uint32_t bits) { *word &= bits; }
};

template <class F, class Access>
struct with_access {
  F f;

  KHOP_HOST_DEVICE void operator()(std::size_t i) const { f(i, Access{}); }
};

}  // namespace khop::detail
