// Writes rows into a table, by id. Each row of the table belongs to one thread, which goes through
// the ids in order, so the last of repeated ids wins on any number of threads.
#pragma once

#include <algorithm>
#include <bit>
#include <cstring>

#include "khop/detail/cpu/gather.hpp"

namespace khop::detail {

/// One thread's rows of a table: runs of 16 whose hash is from `first` to `first` + `span`.
struct row_share {
  static constexpr std::uint32_t multiplier = 0x9E3779B1;
  std::size_t limit;
  std::uint32_t first;
  std::uint32_t span;

  row_share(std::size_t rows, std::size_t part, std::size_t parts)
      : limit(rows),
        first(static_cast<std::uint32_t>((part << 32) / parts)),
        span(static_cast<std::uint32_t>(((part + 1) << 32) / parts - 1 - first)) {}

  /// Lists the positions of its rows among the ids, and may write a vector past them.
  template <class Lanes, class Id>
  std::size_t list(const Id* ids, std::size_t count, std::uint32_t* listed) const {
    std::size_t size = 0;
    std::uint32_t i = 0;
    if constexpr (!std::is_void_v<Lanes> && index_type<Id>) {
      using words = Lanes::words;
      const words highest =
          words{} + static_cast<std::uint32_t>(lesser(limit - 1, largest<std::uint32_t>));
      words rows, positions{};
      for (std::uint32_t lane = 0; lane < Lanes::count; ++lane) positions[lane] = lane;
      for (; i + Lanes::count <= count && Lanes::load_ids(ids + i, Lanes::count, rows);
           i += Lanes::count) {
        const unsigned own = Lanes::at_most(rows, highest) &
                             Lanes::at_most(rows / 16 * multiplier - first, words{} + span);
        Lanes::compress(positions + i, own, listed + size);
        size += as_size(std::popcount(own));
      }
    }
    for (; i < count; ++i) {
      const std::size_t row = as_size(ids[i]);
      listed[size] = i;
      size +=
          opaque(std::size_t{row < limit} &
                 std::size_t{static_cast<std::uint32_t>(row / 16) * multiplier - first <= span});
    }
    return size;
  }
};

struct scatter_share {
  template <class Lanes, class Id>
  static void run(const row_target<Id> to, const std::byte* values, const row_share share) {
    constexpr std::size_t tile = 4096;
    std::uint32_t listed[tile + 16];
    for (std::size_t first = 0; first < to.count; first += tile) {
      const Id* const ids = to.ids + first;
      const std::size_t size = share.list<Lanes>(ids, lesser(tile, to.count - first), listed);
      const auto copy_narrow = [&](auto width) {
        const std::byte* const from = values + first * width;
        for (const std::size_t i : view(listed, size))
          std::memcpy(to.table + as_size(ids[i]) * width, from + i * width, width);
      };
      if (to.width == 4) {
        copy_narrow(std::integral_constant<std::size_t, 4>());
      } else if (to.width == 8) {
        copy_narrow(std::integral_constant<std::size_t, 8>());
      } else if (to.width < cache_line) {
        copy_narrow(to.width);
      } else {
        const auto row = [&](std::size_t j) {
          return to.table + as_size(ids[listed[j]]) * to.width;
        };
        const auto value = [&](std::size_t j) { return values + (first + listed[j]) * to.width; };
        for (std::size_t j = 0, ahead = rows_ahead(to.width); j < size; ++j) {
          const std::size_t later = std::min(j + ahead, size - 1);
          copy_row<Lanes>(row(j), value(j), to.width, row(later), value(later));
        }
      }
    }
  }
};

template <class Id>
void scatter(cpu_job& job, const row_target<Id> to, const std::byte* values) {
  if (to.width == 0 || to.limit == 0) return;
  // Every thread reads every id, which pays only if rows cost more than that.
  const std::size_t workers =
      std::min(job.workers_for(to.count * round_up(to.width, 16), std::size_t{128} << 10),
               4 + to.width / 16);
  job.parallel(workers, workers, [&](std::size_t part, std::size_t) {
    run_widest<scatter_share>(job.instruction_set(), to, values,
                              row_share(to.limit, part, workers));
  });
}

}  // namespace khop::detail
