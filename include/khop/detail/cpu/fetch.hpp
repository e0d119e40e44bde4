// Copies the picked entries of one array of a graph to consecutive memory, prefetching far ahead.
#pragma once

#include <algorithm>
#include <utility>

#include "khop/detail/cpu/hints.hpp"

namespace khop::detail {

/// Stands in for the edge ids of a graph in which they are positions.
template <class Offset>
struct own_positions {
  Offset operator[](std::size_t position) const { return static_cast<Offset>(position); }
};

template <class T>
[[gnu::always_inline]] inline void prefetch_entry(const T* from, std::size_t position) {
  prefetch_far(from + position);
}
template <class Offset>
void prefetch_entry(own_positions<Offset> /*from*/, std::size_t /*position*/) {}

template <class From, class T>
void fetch_positions(From from, const std::size_t* positions, std::size_t count, T* to) {
  constexpr std::size_t lookahead = 128;
  for (std::size_t i = 0; i < std::min(count, lookahead); ++i) prefetch_entry(from, positions[i]);
  for (std::size_t i = 0; i < count; ++i) {
    if (i + lookahead < count) prefetch_entry(from, positions[i + lookahead]);
    to[i] = from[positions[i]];
  }
}

/// The first `count` entries from each row's `first` on.
template <class From, class Row, class T>
void fetch_columns(From from, view<Row> rows, T* to) {
  constexpr std::size_t lookahead = 16;
  for (std::size_t i = 0; i < rows.size(); to += rows[i++].count) {
    if (i + lookahead < rows.size()) prefetch_entry(from, rows[i + lookahead].first);
    if constexpr (std::is_pointer_v<From>) {
      std::copy_n(from + rows[i].first, rows[i].count, to);
    } else {
      for (std::size_t j = 0; j < rows[i].count; ++j) to[j] = from[rows[i].first + j];
    }
  }
}

/// The last `count` entries of each row, whose state is its degree, backwards.
struct fetch_reversed {
  /// Counts cannot be predicted, so where there is room every row writes whole vectors for `most`
  /// entries, and the next row overwrites. `Lanes` is void for scalar code.
  template <class Lanes, class From, class Row, class T>
  static void run(From from, view<Row> rows, std::size_t most, T* to) {
    constexpr std::size_t lookahead = 32;
    constexpr std::size_t step = 32 / sizeof(T);
    const std::size_t written = round_up(lesser(most, 64), step);
    const auto look_ahead = [&](const Row& row) {
      const std::size_t last = row.first + row.state;
      const std::size_t size = lesser(last, written);
      prefetch_entry(from, last - size);
      prefetch_entry(from, last - size / 2);
      prefetch_entry(from, last - lesser(size, 1));
    };
    for (std::size_t i = 0; i < std::min(rows.size(), lookahead); ++i) look_ahead(rows[i]);
    T* end = to;
    for (const Row& row : rows) end += row.count;
    for (std::size_t i = 0; i < rows.size(); ++i) {
      if (i + lookahead < rows.size()) look_ahead(rows[i + lookahead]);
      const std::size_t count = rows[i].count;
      const std::size_t last = rows[i].first + rows[i].state;
      T* const out = std::exchange(to, to + count);
      if constexpr (!std::is_void_v<Lanes> && std::is_pointer_v<From>) {
        if (count <= written && written <= last && written <= as_size(end - out)) {
          for (std::size_t j = 0; j < written; j += step)
            Lanes::reverse32(from + last - j - step, out + j);
          continue;
        }
      }
      for (std::size_t j = 0; j < count; ++j) out[j] = from[last - 1 - j];
    }
  }
};

}  // namespace khop::detail
