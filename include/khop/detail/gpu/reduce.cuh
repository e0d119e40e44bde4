// Sums groups of rows on the GPU. A thread owns one value of the output and adds its group's rows
// in order and in runs, as the CPU does; neighboring threads read neighboring values of each row.
#pragma once

#include "khop/detail/gpu/job.cuh"
#include "khop/detail/primitives/rows.hpp"

namespace khop::detail {

template <class T, class Id>
struct reduce_value {
  row_source<Id> rows;
  row_groups groups;
  sum_of<T>* out;

  __device__ void operator()(std::size_t i) const {
    using sum = sum_of<T>;
    const std::size_t size = rows.width / sizeof(T);
    const std::size_t first = groups.start(i / size);
    const std::size_t last = groups.start(i / size + 1);
    const auto value = [&](std::size_t row) {
      return static_cast<sum>(reinterpret_cast<const T*>(rows[row])[i % size]);
    };
    if (last - first <= 1) {  // a single value is not computed with, so a NaN keeps its bits
      out[i] = first < last ? value(first) : 0;
      return;
    }
    double total = 0;
    for (std::size_t row = first; row < last;) {
      const std::size_t end = lesser(row + rows_in_a_run, last);
      sum run = value(row++);
      while (row < end) run += value(row++);
      total += static_cast<double>(run);
    }
    out[i] = static_cast<sum>(total) * (groups.mean ? 1 / static_cast<sum>(last - first) : 1);
  }
};

template <class T, class Id>
void reduce_rows(gpu_job& job, const row_source<Id>& rows, row_groups groups, sum_of<T>* out) {
  job.for_each(groups.count * (rows.width / sizeof(T)), reduce_value<T, Id>{rows, groups, out});
}

}  // namespace khop::detail
