// Copies rows of a table, by id, to consecutive memory. Rows are prefetched a few kilobytes ahead.
// An output too large for the caches is written with streaming stores, which skip reading it first.
#pragma once

#include <algorithm>
#include <cstring>

#include "khop/detail/cpu/hints.hpp"
#include "khop/detail/cpu/job.hpp"
#include "khop/detail/primitives/rows.hpp"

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

template <class Id>
struct gather_task {
  row_source<Id> rows;
  std::size_t width;
  std::size_t first;
  std::size_t count;
  std::byte* out;

  const std::byte* row(std::size_t i) const { return rows[first + i]; }

  /// It may be the next task's.
  const std::byte* row_or_last(std::size_t i) const {
    return rows[std::min(first + i, rows.count - 1)];
  }

  /// Calls copy(source, i, later) for each row. `later` is a row some kilobytes on, for it to
  /// prefetch.
  template <class Copy>
  void for_rows(const Copy& copy) const {
    const std::size_t lookahead = rows_ahead(width);
    for (std::size_t i = 0; i < count; ++i) copy(row(i), i, row_or_last(i + lookahead));
  }
};

/// Rows of exactly `Width` bytes, each a single move.
template <std::size_t Width, class Id>
void gather_fixed(const gather_task<Id> task) {
  const Id* const ids = task.rows.ids + task.first;
  const std::size_t last = task.rows.count - task.first - 1;
  for (std::size_t i = 0; i < task.count; ++i) {
    prefetch(task.rows.table + as_size(ids[std::min(i + 64, last)]) * Width);
    std::memcpy(task.out + i * Width, task.rows.table + as_size(ids[i]) * Width, Width);
  }
}

template <class Id>
void gather_narrow(const gather_task<Id> task) {
  if (task.width == 4 && task.rows.addresses == nullptr) return gather_fixed<4>(task);
  if (task.width == 8 && task.rows.addresses == nullptr) return gather_fixed<8>(task);
  task.for_rows([&](const std::byte* row, std::size_t i, const std::byte* later) {
    prefetch(later);
    prefetch(later + task.width - 1);
    std::memcpy(task.out + i * task.width, row, task.width);
  });
}

/// For rows of a cache line or more.
struct gather_cached {
  template <class Lanes, class Id>
  static void run(const gather_task<Id> task) {
    task.for_rows([&](const std::byte* row, std::size_t i, const std::byte* later) {
      copy_row<Lanes>(task.out + i * task.width, row, task.width, later);
    });
  }
};

/// For rows of a cache line or more. Output lines that lie inside a row are streamed straight from
/// it; a line shared by two rows is joined from the last line of one and the first of the next.
/// Wide rows are read several at a time, in strips: memory serves that faster.
struct gather_streamed {
  template <class Lanes, class Id>
  static void run(const gather_task<Id> task) {
    constexpr std::size_t band = 8;
    const std::size_t strip = task.width < 1024 ? task.width : 4 * cache_line;
    const std::size_t ahead = std::max(rows_ahead(task.width), band);
    for (std::size_t first = 0; first < task.count; first += band) {
      for (std::size_t at = 0; at < task.width; at += strip) {
        for (std::size_t i = first; i < std::min(first + band, task.count); ++i)
          copy_strip<Lanes>(task, i, at, at + strip, task.row_or_last(i + ahead));
      }
    }
    Lanes::finish_streaming();
  }

  /// Writes the lines that start from byte `begin` to `end` of row i.
  template <class Lanes, class Id>
  static void copy_strip(const gather_task<Id>& task, std::size_t i, std::size_t begin,
                         std::size_t end, const std::byte* later) {
    const std::byte* const row = task.row(i);
    std::byte* const to = task.out + i * task.width;
    std::size_t at = begin + -reinterpret_cast<std::uintptr_t>(to) % cache_line;
    if (begin == 0) prefetch(later);
    if (begin == 0 && i == 0) std::memcpy(to, row, at);
    for (; at < end && at + cache_line <= task.width; at += cache_line) {
      prefetch(later + at + cache_line - 1);
      Lanes::stream_line(to + at, row + at);
    }
    if (at >= std::min(end, task.width)) return;
    prefetch(later + task.width - 1);
    if (i + 1 == task.count) return void(std::memcpy(to + at, row + at, task.width - at));
    std::byte seam[2 * cache_line];
    std::memcpy(seam, row + task.width - cache_line, cache_line);
    std::memcpy(seam + cache_line, task.row(i + 1), cache_line);
    Lanes::stream_line(to + at, seam + cache_line - (task.width - at));
  }
};

template <class Id>
void gather(cpu_job& job, const row_source<Id>& rows, std::byte* out) {
  const std::size_t width = rows.width;
  constexpr std::size_t task_bytes = std::size_t{64} << 10;
  if (width == 0) return;
  const tiling tiles{rows.count, divide_up(task_bytes, round_up(width, cache_line))};
  const bool stream = tiles.size * width >= streaming_bytes;
  job.parallel(tiles.count(), job.workers_for(tiles.count(), 1), [&](std::size_t i, std::size_t) {
    const std::size_t first = tiles.begin(i);
    const gather_task<Id> task{rows, width, first, tiles.end(i) - first, out + first * width};
    if (width < cache_line) return gather_narrow(task);
    if (stream && run_vectorized<gather_streamed>(job.instruction_set(), task)) return;
    run_widest<gather_cached>(job.instruction_set(), task);
  });
}

}  // namespace khop::detail
