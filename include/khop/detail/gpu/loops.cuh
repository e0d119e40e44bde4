// The kernels behind a job's loops, sums and checks, and the record that they share.
#pragma once

#include <cub/block/block_reduce.cuh>

#include "khop/detail/portable/atomic.hpp"
#include "khop/detail/primitives/check.hpp"

namespace khop::detail {

struct job_record {
  static constexpr std::size_t none = unbounded;
  static constexpr std::size_t slots = 1020;
  static constexpr std::size_t part_bits = 24;

  std::size_t failed_check;
  /// Each holds the least bad position above a part of its value, so that minimums keep them
  /// paired.
  std::size_t bad[3];
  std::size_t sizes[slots];  ///< `none` until computed

  KHOP_HOST_DEVICE bool failed() const { return failed_check != none; }
};

inline constexpr unsigned threads_per_block = 256;

/// These two are for a word that other threads change meanwhile.
template <class T>
__device__ T load_relaxed(const T* word) {
  return *static_cast<const volatile T*>(word);
}
template <class T>
__device__ void store_relaxed(T* word, T value) {
  *static_cast<volatile T*>(word) = value;
}

__device__ inline std::size_t thread_index() {
  return std::size_t{blockIdx.x} * blockDim.x + threadIdx.x;
}

/// The 1 keeps the compiler from spilling registers to fit more blocks at once.
template <class F>
__global__ void __launch_bounds__(threads_per_block, 1)
    for_each_kernel(job_record* record, bounded_size size, F f) {
  const std::size_t i = thread_index();
  if (i < size.bound && !record->failed() && i < size.get()) f(i);
}

template <class F, class Otherwise>
__global__ void __launch_bounds__(threads_per_block)
    for_each_or_kernel(job_record* record, bounded_size size, F f, Otherwise otherwise) {
  const std::size_t i = thread_index();
  if (i >= size.bound) return;
  if (!record->failed() && i < size.get()) return f(i);
  otherwise(i);
}

/// Writes all size.bound + 1 terms, even after a failed check, since the scan reads them anyway.
template <class F>
__global__ void __launch_bounds__(threads_per_block)
    terms_kernel(job_record* record, bounded_size size, F f, std::size_t* terms) {
  const std::size_t i = thread_index();
  if (i <= size.bound) terms[i] = !record->failed() && i < size.get() ? f(i) : 0;
}

/// A word of the record starts as -1, so the first block adds 1 more.
template <class F>
__global__ void __launch_bounds__(threads_per_block)
    total_kernel(job_record* record, bounded_size size, F f, std::size_t* total) {
  using block_sum = cub::BlockReduce<unsigned long long, threads_per_block>;
  __shared__ block_sum::TempStorage scratch;
  const std::size_t i = thread_index();
  const bool counts = i < size.bound && !record->failed() && i < size.get();
  const auto sum = block_sum(scratch).Sum((counts ? std::size_t{f(i)} : 0) + (i == 0 ? 1 : 0));
  if (threadIdx.x == 0) atomicAdd(reinterpret_cast<unsigned long long*>(total), sum);
}

template <class Test>
__global__ void __launch_bounds__(threads_per_block)
    check_kernel(job_record* record, bounded_size size, Test test, std::size_t check) {
  const std::size_t i = thread_index();
  if (i >= size.bound || load_relaxed(&record->failed_check) < check) return;
  if (i >= size.get() || test(i)) return;
  constexpr std::size_t bits = job_record::part_bits;
  std::size_t value = bits_of(test.values[i]);
  for (std::size_t& part : record->bad) {
    atomic_min(&part, i << bits | (value & ((1U << bits) - 1)));
    value >>= bits;
  }
  atomic_min(&record->failed_check, check);
}

template <class Offset, class F>
struct edge_with_row {
  const Offset* colptr;
  bounded_size rows;
  F f;

  __device__ void operator()(std::size_t edge) const {
    f(count_below(colptr + 1, rows.get(), edge + 1), edge);
  }
};

template <class T>
struct write_row {
  T* out;

  __device__ void operator()(std::size_t row, std::size_t edge) const {
    out[edge] = static_cast<T>(row);
  }
};

struct copy_size {
  const std::size_t* from;
  std::size_t* to;

  __device__ void operator()(std::size_t /*only*/) const { *to = *from; }
};

}  // namespace khop::detail
