// The GPU's side of primitives/job.hpp. Work is queued on the context's stream. A record in device
// memory holds the sizes computed so far and the first failed check; once a check has failed, every
// later kernel does nothing. wait() brings the record back in one copy.
#pragma once

#include <cub/block/block_reduce.cuh>
#include <cub/device/device_radix_sort.cuh>
#include <cub/device/device_scan.cuh>
#include <utility>

#include "khop/detail/portable/atomic.hpp"
#include "khop/detail/primitives/check.hpp"
#include "khop/gpu.cuh"
#include "khop/result.hpp"

namespace khop::detail {

struct job_record {
  static constexpr std::size_t none = unbounded;
  static constexpr std::size_t slots = 509;

  std::size_t failed_check;
  std::size_t bad_position;
  std::size_t bad_value;
  std::size_t sizes[slots];  ///< `none` until computed

  KHOP_HOST_DEVICE bool failed() const { return failed_check != none; }
};

inline constexpr unsigned threads_per_block = 256;

__device__ inline std::size_t thread_index() {
  return std::size_t{blockIdx.x} * blockDim.x + threadIdx.x;
}

template <class F>
__global__ void __launch_bounds__(threads_per_block)
    for_each_kernel(job_record* record, bounded_size size, F f) {
  const std::size_t i = thread_index();
  if (i < size.bound && !record->failed() && i < size.get()) f(i);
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
struct find_bad {
  job_record* record;
  Test test;

  __device__ void operator()(std::size_t i) const {
    if (!test(i)) atomic_min(&record->bad_position, i);
  }
};

template <class T>
struct report_bad {
  job_record* record;
  const T* values;
  std::size_t check;

  __device__ void operator()(std::size_t /*only*/) const {
    if (record->bad_position == job_record::none) return;
    record->bad_value = bits_of(values[record->bad_position]);
    record->failed_check = check;
  }
};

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
  bounded_size first_edge;
  bounded_size first_row;

  __device__ void operator()(std::size_t row, std::size_t edge) const {
    out[first_edge.get() + edge] = static_cast<T>(first_row.get() + row);
  }
};

struct add_sizes {
  bounded_size a;
  bounded_size b;
  std::size_t* total;

  __device__ void operator()(std::size_t /*only*/) const { *total = a.get() + b.get(); }
};

class gpu_job : public job_uses {
 public:
  static constexpr place memory = place::device;

  static constexpr std::size_t lockstep = 1;

  explicit gpu_job(gpu& ctx)
      : job_uses(ctx.users_),
        ctx_(ctx),
        on_device_(ctx.device()),
        record_(allocate<job_record>(1)),
        mirror_(ctx.allocate<job_record, place::pinned>(1)) {
    fill_with_ones(record_);
  }

  /// After an exception, queued work may still be reading the caller's memory.
  ~gpu_job() {
    if (!waited_) cuda_ok(cudaStreamSynchronize(stream()));
  }

  cudaStream_t stream() const { return ctx_.stream(); }
  std::size_t max_bound_bytes() const { return ctx_.options_.max_bound_bytes; }

  template <class T>
  device_array<T> allocate(shape dims) {
    return ctx_.allocate<T>(std::move(dims));
  }

  /// For memory that no loop will ask for again, such as a graph's: it bypasses the pool.
  template <class T, place Place = place::device>
  array<T, Place> allocate_once(shape dims) {
    if constexpr (Place == place::host) {
      return array<T>(std::move(dims));
    } else {
      return {ctx_.pool_for(Place).upstream(), std::move(dims)};
    }
  }

  /// Device memory is used where it is; anything else is copied there for the life of the job.
  template <contiguous R>
  const element_of<R>* input(const R& range) {
    const placed_bytes bytes = bytes_of(range);
    if constexpr (place_of<R> == place::device) {
      check_readable(bytes, "an input");
      return detail::data_of(range);
    } else {
      staged_.push_back(allocate_scratch<std::byte>(bytes.size));
      copy(staged_.back().data(), bytes);
      return reinterpret_cast<const element_of<R>*>(staged_.back().data());
    }
  }

  /// The same, but pinned memory too is used where it is.
  template <contiguous R>
  const element_of<R>* in_place(const R& range) {
    if (place_of<R> != place::pinned) return input(range);
    check_readable(bytes_of(range), "an input");
    return detail::data_of(range);
  }

  /// Whether this is memory of the job's own GPU.
  bool owns(const placed_bytes& bytes) const {
    return bytes.where == place::device &&
           (bytes.size == 0 || is_on_device(bytes.data, ctx_.device()));
  }

  void check_readable(const placed_bytes& bytes, const char* name) const {
    if (bytes.where != place::device && bytes.where != place::pinned) {
      fail(name, " is in ", name_of(bytes.where),
           " memory, which a GPU cannot read: call khop::pin or khop::to_device first");
    }
    if (bytes.where == place::pinned && bytes.size > 0 &&
        attributes_of(bytes.data).type == cudaMemoryTypeUnregistered) {
      fail(name, " was given as pinned memory, but is not pinned");
    }
    if (bytes.where == place::device && !owns(bytes)) {
      fail(name, " is not in the memory of device ", ctx_.device());
    }
  }

  /// CUDA refuses a copy across the border of a pinned range, so a refused piece is halved.
  void copy(void* to, const placed_bytes& from) {
    waited_ = false;
    for (std::size_t done = 0, piece = from.size; done < from.size;) {
      const cudaError_t status = cudaMemcpyAsync(
          static_cast<std::byte*>(to) + done, from.data + done, piece, cudaMemcpyDefault, stream());
      if (!cuda_ok(status) && status == cudaErrorInvalidValue && piece > 1) {
        piece /= 2;
        continue;
      }
      cuda_check(status, "copying memory");
      done += piece;
      piece = from.size - done;
    }
  }

  template <class T>
  void fill_with_ones(device_array<T>& values) {
    if (values.empty()) return;
    cuda_check(cudaMemsetAsync(values.data(), 0xFF, values.size() * sizeof(T), stream()),
               "filling memory");
  }

  /// Runs kernel(record, arguments...), which is to do nothing once a check has failed.
  template <class... Parameters>
  void launch(void (*kernel)(job_record*, Parameters...), std::size_t blocks, unsigned threads,
              std::type_identity_t<Parameters>... arguments) {
    if (blocks == 0) return;
    if (blocks > largest<int>)
      fail("the call needs ", blocks, " blocks of threads, too many for a GPU");
    waited_ = false;
    job_record* record = record_.data();
    void* addresses[] = {&record, &arguments...};
    cuda_check(
        cudaLaunchKernel(kernel, static_cast<unsigned>(blocks), threads, addresses, 0, stream()),
        "launching a kernel");
  }

  template <class F>
  void for_each(bounded_size size, const F& f, std::size_t /*cost*/ = 1) {
    launch(for_each_kernel<F>, divide_up(size.bound, threads_per_block), threads_per_block, size,
           f);
  }

  template <class F>
  void tally(std::size_t size, const F& f) {
    for_each(size, with_access<F, shared_access>{f});
  }

  /// A thread for each edge, so that a hub is shared out.
  template <class Offset, class F>
  void for_each_edge(const Offset* colptr, bounded_size rows, bounded_size edges, const F& f) {
    for_each(edges, edge_with_row<Offset, F>{colptr, rows, f});
  }

  template <class Offset, class T>
  void number_rows(const Offset* colptr, bounded_size rows, bounded_size edges, T* out,
                   bounded_size first_edge = 0, bounded_size first_row = 0) {
    for_each_edge(colptr, rows, edges, write_row<T>{out, first_edge, first_row});
  }

  /// Writes size.bound + 1 sums: from index `size` on, they are the total.
  template <class F>
  void scan(bounded_size size, const F& f, std::size_t* sums) {
    launch(terms_kernel<F>, size.bound / threads_per_block + 1, threads_per_block, size, f, sums);
    run_cub("scanning", [&](void* scratch, std::size_t& bytes) {
      return cub::DeviceScan::ExclusiveSum(scratch, bytes, sums, size.bound + 1, stream());
    });
  }

  template <class Key, class Value>
  void sort(device_array<Key>& keys, device_array<Value>& values, int bits) {
    if (keys.empty()) return;
    auto other_keys = allocate_scratch<Key>(keys.size());
    auto other_values = allocate_scratch<Value>(keys.size());
    cub::DoubleBuffer<Key> both_keys(keys.data(), other_keys.data());
    cub::DoubleBuffer<Value> both_values(values.data(), other_values.data());
    run_cub("sorting", [&](void* scratch, std::size_t& bytes) {
      return cub::DeviceRadixSort::SortPairs(scratch, bytes, both_keys, both_values, keys.size(), 0,
                                             bits, stream());
    });
    if (both_keys.Current() == keys.data()) return;
    std::swap(keys, other_keys);
    std::swap(values, other_values);
  }

  /// A word of the record, for a kernel to put a size in.
  std::size_t* new_size() {
    if (sizes_ == job_record::slots) fail("one call can compute at most ", sizes_, " sizes");
    return first_size() + sizes_++;
  }

  template <class F>
  bounded_size total(bounded_size size, const F& f) {
    std::size_t* const sum = new_size();
    launch(total_kernel<F>, size.bound / threads_per_block + 1, threads_per_block, size, f, sum);
    return {unbounded, sum};
  }

  bounded_size size_at(const std::size_t* computed, std::size_t bound) {
    std::size_t* const kept = new_size();
    for_each(1, add_sizes{{0, computed}, 0, kept});
    return {bound, kept};
  }

  bounded_size sum(bounded_size a, bounded_size b) {
    if (a.bound == 0) return b;
    if (a.exact == nullptr && b.exact == nullptr) return a.bound + b.bound;
    std::size_t* const both = new_size();
    for_each(1, add_sizes{a, b, both});
    return {a.bound + b.bound, both};
  }

  template <class Test>
  void require(bounded_size size, const Test& test, const complaint& otherwise) {
    if (size.bound == 0) return;
    for_each(size, find_bad<Test>{record_.data(), test});
    for_each(1, report_bad<value_of<Test>>{record_.data(), test.values, checks_.size()});
    checks_.push_back({otherwise, complaint::raise<value_of<Test>>});
  }

  void wait() {
    const std::size_t used = offsetof(job_record, sizes) + sizes_ * sizeof(std::size_t);
    cuda_check(cudaMemcpyAsync(mirror_.data(), record_.data(), used, cudaMemcpyDefault, stream()),
               "copying memory");
    ctx_.queue().wait();
    waited_ = true;
    const job_record& seen = mirror_[0];
    if (seen.failed()) {
      const check& failed = checks_[seen.failed_check];
      failed.raise(failed.words, seen.bad_position, seen.bad_value);
    }
  }

  /// After a wait: copies the arrays that were cut to a small part of their bound.
  template <class Result>
  void fit(Result& result) {
    for_each_array(result, [&]<class T>(device_array<T>& values) {
      if (values.storage().bytes() <= 4 * values.size() * sizeof(T) + (64U << 10)) return;
      auto exact = allocate<T>(values.shape());
      copy(exact.data(), bytes_of(values));
      values = std::move(exact);
    });
    if (!waited_) wait();
  }

  std::size_t size(bounded_size size) {
    return size.exact == nullptr ? size.bound : mirror_[0].sizes[size.exact - first_size()];
  }

 private:
  struct check {
    complaint words;
    void (*raise)(const complaint&, std::size_t position, std::uint64_t bits);
  };

  /// From the pool, unless it is so large that a loop is unlikely to want it again.
  template <class T>
  device_array<T> allocate_scratch(std::size_t size) {
    constexpr std::size_t most_pooled = std::size_t{64} << 20;
    return size > most_pooled / sizeof(T) ? allocate_once<T>(size) : allocate<T>(size);
  }

  std::size_t* first_size() {
    return reinterpret_cast<std::size_t*>(record_.data()) +
           offsetof(job_record, sizes) / sizeof(std::size_t);
  }

  /// CUB's protocol: a call without scratch says how much it needs.
  template <class Algorithm>
  void run_cub(const char* what, const Algorithm& algorithm) {
    waited_ = false;
    cudaGetLastError();  // or CUB reports an error that the caller has dealt with as its own
    std::size_t bytes = 0;
    cuda_check(algorithm(nullptr, bytes), what);
    auto scratch = allocate<std::byte>(bytes + 1);
    cuda_check(algorithm(scratch.data(), bytes), what);
  }

  gpu& ctx_;
  device_scope on_device_;
  device_array<job_record> record_;
  pinned_array<job_record> mirror_;
  list<device_array<std::byte>> staged_;
  list<check> checks_;
  std::size_t sizes_ = 0;
  bool waited_ = false;
};

/// Sorts both arrays, stably, by keys that are below 2^bits.
template <class Key, class Value>
void sort(gpu_job& job, device_array<Key>& keys, device_array<Value>& values, int bits) {
  job.sort(keys, values, bits);
}

}  // namespace khop::detail
