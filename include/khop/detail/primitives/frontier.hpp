// The queries of one hop, and what each may see of the past. On a GPU their number is at first only
// bounded.
#pragma once

#include <cmath>
#include <limits>

#include "khop/rule.hpp"

namespace khop::detail {

template <class Time>
inline constexpr Time dawn =
    std::numeric_limits<Time>::has_infinity ? -std::numeric_limits<Time>::infinity()
                                            : std::numeric_limits<Time>::lowest();

/// Which events a query may see.
template <class Time>
struct time_bound {
  bool inclusive = false;
  bool windowed = false;
  Time window{};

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

/// A size that queued work may still be computing. The host knows `bound`; that work reads `get()`.
struct bounded_size {
  std::size_t bound = 0;
  const std::size_t* exact = nullptr;  ///< in the job's memory; null if the bound is the size

  bounded_size() = default;
  bounded_size(std::size_t at_most, const std::size_t* computed = nullptr)
      : bound(at_most), exact(computed) {}

  KHOP_HOST_DEVICE std::size_t get() const { return exact != nullptr ? *exact : bound; }
};

/// The queries of one hop: `size` nodes, from `nodes[first]` on.
template <class Node, class Time = untimed>
struct frontier {
  const Node* nodes;
  bounded_size first;
  bounded_size size;
  const Time* times = nullptr;  ///< one for each of `nodes`
  time_bound<Time> bound = {};

  /// Which of the batch's nodes this query is for.
  KHOP_HOST_DEVICE std::size_t owner(std::size_t row) const { return first.get() + row; }

  KHOP_HOST_DEVICE auto operator[](std::size_t row) const {
    const query asked{as_size(nodes[owner(row)]), row};
    if constexpr (time_type<Time>) {
      return timed_query<Time>{asked, times[owner(row)]};
    } else {
      return asked;
    }
  }

  /// The stream that this query draws from. In time it does not depend on the rest of the batch.
  KHOP_HOST_DEVICE std::uint64_t stream(std::size_t row) const {
    if constexpr (time_type<Time>) {
      return scramble(as_size(nodes[owner(row)]) + 1) ^ bits_of(times[owner(row)]);
    } else {
      return row;
    }
  }
};

}  // namespace khop::detail
