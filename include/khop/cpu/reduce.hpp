// Sums groups of rows straight from a table, widening 16-bit floats on the way. A group's rows are
// added in order, so the result does not depend on the threads or the instruction set.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstring>
#include <type_traits>
#include <utility>

#include "khop/core/half.hpp"
#include "khop/core/rows.hpp"
#include "khop/cpu/hints.hpp"
#include "khop/cpu/job.hpp"
#include "khop/cpu/lanes.hpp"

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
    const std::size_t ahead = rows_ahead(rows.width);
    for (std::size_t group = begin; group < end; ++group) {
      const std::size_t first = groups.start(group);
      const std::size_t last = groups.start(group + 1);
      const group_task<Id> task{rows,
                                first,
                                last,
                                ahead,
                                groups.mean,
                                out + group * size,
                                out + lesser(group + 2, end - 1) * size};
      if (first == last) {
        std::fill_n(task.out, size, sum{0});
      } else if (size < count) {
        in_memory<void>(task);
      } else if (size <= registers * count) {
        in_registers<Lanes>(task, std::make_index_sequence<registers>());
      } else {
        in_memory<Lanes>(task);
      }
    }
  }

 private:
  static constexpr std::size_t registers = 8;

  template <class Id>
  struct group_task {
    const row_source<Id>& rows;
    std::size_t first;
    std::size_t last;
    std::size_t ahead;
    bool mean;
    sum* out;
    const sum* later_out;

    sum scale() const { return 1 / static_cast<sum>(last - first); }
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

  /// Registers that would pass the end of a row are moved back onto it, and compute some values
  /// twice.
  template <class Lanes, class Id, std::size_t... K>
  static void in_registers(const group_task<Id> task, std::index_sequence<K...> /*registers*/) {
    constexpr std::size_t count = sums_of<Lanes, sum>::count;
    const std::size_t size = task.rows.width / sizeof(T);
    const std::size_t at[] = {std::min(K * count, size - count)...};
    typename sums_of<Lanes, sum>::type total[sizeof...(K)]{}, term{};
    (prefetch(task.later_out + at[K]), ...);
    for (std::size_t i = task.first; i < task.last; ++i) {
      const T* const now = task.row(i);
      const T* const later = task.later(i);
      (prefetch(later + at[K]), ...);
      prefetch(later + size - 1);
      if (i == task.first) {
        (load<Lanes>(now + at[K], total[K]), ...);
      } else {
        ((load<Lanes>(now + at[K], term), total[K] += term), ...);
      }
    }
    if (task.mean) ((total[K] *= task.scale()), ...);
    (std::memcpy(task.out + at[K], &total[K], sizeof term), ...);
  }

  /// Adds row after row to the output. Its last values, which may overlap those before, are kept
  /// apart.
  template <class Lanes, class Id>
  static void in_memory(const group_task<Id> task) {
    constexpr std::size_t count = sums_of<Lanes, sum>::count;
    const std::size_t end = task.rows.width / sizeof(T) - count;
    typename sums_of<Lanes, sum>::type tail{}, term{}, total{};
    for (std::size_t i = task.first; i < task.last; ++i) {
      const T* const now = task.row(i);
      const T* const later = task.later(i);
      for (std::size_t at = 0; at < end; at += count) {
        prefetch(later + at);
        load<Lanes>(now + at, term);
        if (i == task.first) {
          prefetch(task.later_out + at);
        } else {
          std::memcpy(&total, task.out + at, sizeof total);
          term += total;
        }
        std::memcpy(task.out + at, &term, sizeof term);
      }
      prefetch(later + end);
      prefetch(later + end + count - 1);
    }
    load<Lanes>(task.row(task.first) + end, tail);
    for (std::size_t i = task.first + 1; i < task.last; ++i)
      load<Lanes>(task.row(i) + end, term), tail += term;
    if (task.mean) {
      for (std::size_t at = 0; at < end; at += count) {
        std::memcpy(&total, task.out + at, sizeof total);
        total *= task.scale();
        std::memcpy(task.out + at, &total, sizeof total);
      }
      tail *= task.scale();
    }
    std::memcpy(task.out + end, &tail, sizeof tail);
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
