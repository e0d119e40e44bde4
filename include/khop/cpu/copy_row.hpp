// Copies one row of a table with the widest moves, while asking for others line by line.
#pragma once

#include <cstddef>
#include <cstring>
#include <type_traits>

#include "khop/cpu/hints.hpp"
#include "khop/cpu/lanes.hpp"

namespace khop::detail {

/// Left to itself, g++ would move 16 bytes at a time on any target.
template <class Lanes>
void copy_line(std::byte* to, const std::byte* from) {
  if constexpr (std::is_void_v<Lanes>) {
    std::memcpy(to, from, cache_line);
  } else {
    for (std::size_t at = 0; at < cache_line; at += sizeof(typename Lanes::words)) {
      typename Lanes::words part;
      std::memcpy(&part, from + at, sizeof part);
      std::memcpy(to + at, &part, sizeof part);
    }
  }
}

/// Of a cache line or more. The last line overlaps the one before.
template <class Lanes, class... Later>
void copy_row(std::byte* to, const std::byte* from, std::size_t width, Later... later) {
  const std::size_t last = width - cache_line;
  for (std::size_t at = 0; at < last; at += cache_line) {
    (prefetch(later + at), ...);
    copy_line<Lanes>(to + at, from + at);
  }
  ((prefetch(later + last), prefetch(later + width - 1)), ...);
  copy_line<Lanes>(to + last, from + last);
}

}  // namespace khop::detail
