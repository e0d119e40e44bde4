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
    if (count > 1 && rows.width / sizeof(T) >= count) {
      return sweep<Lanes, count>(rows, groups, begin, end, out, std::make_index_sequence<8>());
    }
    sweep<void, 1>(rows, groups, begin, end, out, std::make_index_sequence<4>());
  }

 private:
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

  /// Sums a strip of each group's rows in registers K, then the next strip. Registers that would
  /// pass the end of a row are moved back onto it, and compute some values twice.
  template <class Lanes, std::size_t Count, class Id, std::size_t... K>
  static void sweep(const row_source<Id>& rows, const row_groups& groups, std::size_t begin,
                    std::size_t end, sum* out, std::index_sequence<K...> /*registers*/) {
    using value = typename sums_of<Lanes, sum>::type;
    constexpr std::size_t strip = sizeof...(K) * Count;
    const std::size_t size = rows.width / sizeof(T);
    const std::size_t lookahead =
        divide_up(6144, round_up(std::min(size, strip) * sizeof(T), cache_line));
    const auto row = [&](std::size_t i) { return reinterpret_cast<const T*>(rows[i]); };
    for (std::size_t group = begin; group < end; ++group) {
      sum* const to = out + group * size;
      const std::size_t first = groups.start(group);
      const std::size_t last = groups.start(group + 1);
      if (first == last) std::fill_n(to, size, sum{0});
      for (std::size_t from = 0; first < last && from < size; from += strip) {
        const std::size_t at[] = {std::min(from + K * Count, size - Count)...};
        value total[sizeof...(K)]{};
        value term{};
        (prefetch(out + std::min(group + 2, end - 1) * size + at[K]), ...);
        for (std::size_t i = first; i < last; ++i) {
          const T* const now = row(i);
          const T* const later = row(std::min(i + lookahead, rows.count - 1));
          (prefetch_far(later + at[K]), ...);
          prefetch_far(later + at[sizeof...(K) - 1] + Count - 1);
          if (i == first) {
            (load<Lanes>(now + at[K], total[K]), ...);
          } else {
            ((load<Lanes>(now + at[K], term), total[K] += term), ...);
          }
        }
        if (groups.mean) ((total[K] *= 1 / static_cast<sum>(last - first)), ...);
        (std::memcpy(to + at[K], &total[K], sizeof(value)), ...);
      }
    }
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
