// Sums groups of rows straight from a table, widening 16-bit floats on the way. A group's rows are
// added in order, so the result does not depend on the threads or the instruction set. Wide rows
// are read several at a time, in strips that fit the registers: memory serves that faster than one
// row after another.
#pragma once

#include <algorithm>
#include <cstring>
#include <utility>

#include "khop/detail/cpu/hints.hpp"
#include "khop/detail/cpu/job.hpp"
#include "khop/detail/primitives/rows.hpp"

namespace khop::detail {

/// One register of sums.
template <class Lanes, class Sum>
struct sums_of {
  using type = std::conditional_t<std::is_same_v<Sum, double>, typename Lanes::doubles,
                                  typename Lanes::floats>;
  static constexpr std::size_t count = sizeof(type) / sizeof(Sum);
};
template <class Sum>
struct sums_of<void, Sum> {
  using type = Sum;
  static constexpr std::size_t count = 1;
};

template <class T>
struct reduce_lanes {
  using sum = sum_of<T>;

  /// `Lanes` is void for scalar code.
  template <class Lanes, class Id>
  static void run(const row_source<Id> rows, const row_groups groups, std::size_t begin,
                  std::size_t end, sum* out) {
    constexpr std::size_t count = sums_of<Lanes, sum>::count;
    const std::size_t size = rows.width / sizeof(T);
    if constexpr (count > 1) {
      if (size < count) return run<void>(rows, groups, begin, end, out);
    }
    const std::size_t ahead = rows_ahead(rows.width);
    const bool uncached = rows.count * rows.width >= streaming_bytes;
    list<double> totals;
    for (std::size_t group = begin; group < end; ++group) {
      const std::size_t first = groups.start(group);
      const std::size_t last = groups.start(group + 1);
      sum* const sums = out + group * size;
      // Adjacent rows that are not in the caches come fastest in their order.
      const bool in_order =
          uncached && last - first > 1 && rows[first + 1] == rows[first] + rows.width;
      const bool is_long = last - first > rows_in_a_run;
      if (first == last) std::fill_n(sums, size, sum{0});
      if (is_long) totals.assign(size, 0);
      for (std::size_t from = first, to = 0; from < last; from = to) {
        to = lesser(from + (in_order ? 1 : band_rows), last);
        add_band<Lanes>(band<Id>{rows, from, to, std::max(ahead, to - from),
                                 (from - first) % rows_in_a_run != 0,
                                 groups.mean && to == last && !is_long ? last - first : 1, sums,
                                 out + lesser(group + 2, end - 1) * size},
                        std::make_index_sequence<strip_registers>());
        if (!is_long || (to < last && (to - first) % rows_in_a_run != 0)) continue;
        for (std::size_t i = 0; i < size; ++i) totals[i] += static_cast<double>(sums[i]);
      }
      for (std::size_t i = 0; is_long && i < size; ++i)
        sums[i] =
            static_cast<sum>(totals[i]) * (groups.mean ? 1 / static_cast<sum>(last - first) : 1);
    }
  }

 private:
  static constexpr std::size_t band_rows = 12;
  static_assert(rows_in_a_run % band_rows == 0);
  static constexpr std::size_t strip_registers = 4;

  /// Consecutive rows of one group.
  template <class Id>
  struct band {
    const row_source<Id>& rows;
    std::size_t first;
    std::size_t last;
    std::size_t ahead;
    bool continues;  ///< `out` has the sum of the rows before
    std::size_t divisor;
    sum* out;
    const sum* later_out;

    const T* row(std::size_t i) const { return reinterpret_cast<const T*>(rows[i]); }
    const T* later(std::size_t i) const { return row(std::min(i + ahead, rows.count - 1)); }
  };

  template <class Lanes, class Value>
  static void load(const T* from, Value& value) {
    if constexpr (std::is_same_v<T, sum>) {
      std::memcpy(&value, from, sizeof value);
    } else if constexpr (std::is_void_v<Lanes>) {
      value = static_cast<sum>(*from);
    } else {
      Lanes::widen(from, value);
    }
  }

  /// The last strip has a register more. Those that would pass the end of the row are moved back
  /// onto it, and compute some values twice.
  template <class Lanes, class Id, std::size_t... K>
  static void add_band(const band<Id> task, std::index_sequence<K...> registers) {
    constexpr std::size_t count = sums_of<Lanes, sum>::count;
    constexpr std::size_t strip = sizeof...(K) * count;
    const std::size_t size = task.rows.width / sizeof(T);
    std::size_t at = 0;
    for (; at + strip + count <= size; at += strip)
      add_strip<Lanes>(task, {at + K * count...}, registers);
    add_strip<Lanes>(task, {lesser(at + K * count, size - count)..., size - count},
                     std::make_index_sequence<sizeof...(K) + 1>());
  }

  template <class Lanes, class Id, std::size_t... K>
  static void add_strip(const band<Id> task, const std::size_t (&at)[sizeof...(K)],
                        std::index_sequence<K...> /*registers*/) {
    constexpr std::size_t count = sums_of<Lanes, sum>::count;
    const auto prefetch_strip = [&]<class U>(const U* row) {
      ((K * count * sizeof(U) % cache_line == 0 ? prefetch(row + at[K]) : void()), ...);
      if (sizeof...(K) > strip_registers) prefetch(row + at[sizeof...(K) - 1] + count - 1);
    };
    typename sums_of<Lanes, sum>::type total[sizeof...(K)]{}, term{};
    std::size_t i = task.first;
    if (task.continues) {
      (std::memcpy(&total[K], task.out + at[K], sizeof term), ...);
    } else {
      prefetch_strip(task.later_out);
      prefetch_strip(task.later(i));
      const T* const now = task.row(i++);
      (load<Lanes>(now + at[K], total[K]), ...);
    }
    for (; i < task.last; ++i) {
      prefetch_strip(task.later(i));
      const T* const now = task.row(i);
      ((load<Lanes>(now + at[K], term), total[K] += term), ...);
    }
    if (task.divisor > 1) ((total[K] *= 1 / static_cast<sum>(task.divisor)), ...);
    (std::memcpy(task.out + at[K], &total[K], sizeof term), ...);
  }
};

template <class T, class Id>
void reduce_rows(cpu_job& job, const row_source<Id>& rows, row_groups groups, sum_of<T>* out) {
  if (rows.width == 0) return;
  const std::size_t tasks = divide_up(
      (rows.count + groups.count) * round_up(rows.width, cache_line), std::size_t{256} << 10);
  const tiling tiles{groups.count, groups.count / (tasks + 1) + 1};
  job.parallel(tiles.count(), job.workers_for(tasks, 1), [&](std::size_t i, std::size_t) {
    run_widest<reduce_lanes<T>>(job.instruction_set(), rows, groups, tiles.begin(i), tiles.end(i),
                                out);
  });
}

}  // namespace khop::detail
