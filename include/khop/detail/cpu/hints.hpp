// Hints for loops that are bound by cache misses and mispredicted branches.
#pragma once

#include "khop/detail/memory/buffer.hpp"

namespace khop::detail {

/// So many bytes do not stay in the caches.
inline constexpr std::size_t streaming_bytes = std::size_t{12} << 20;

/// As `prefetch`, but into the second-level cache, which can have more misses in flight.
[[gnu::always_inline]] inline void prefetch_far(const void* address) {
  __builtin_prefetch(address, 0, 2);
  asm volatile("");
}

/// How far ahead to prefetch when whole rows of so many bytes are read or written.
inline std::size_t rows_ahead(std::size_t width) {
  return divide_up(8192, round_up(width, cache_line));
}

/// Hides where a value came from, or g++ turns the choice that made it into a branch.
template <class T>
[[gnu::always_inline]] inline T opaque(T value) {
  asm("" : "+r"(value));
  return value;
}

}  // namespace khop::detail
