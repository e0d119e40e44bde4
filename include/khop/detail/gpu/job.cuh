// The GPU's side of primitives/job.hpp. Work is queued on the context's stream. A record in device
// memory holds the sizes computed so far and the first failed check; once a check has failed, every
// later kernel does nothing. wait() brings the record back in one copy.
#pragma once

#include <algorithm>
#include <cub/device/device_radix_sort.cuh>
#include <cub/device/device_scan.cuh>
#include <utility>

#include "khop/detail/gpu/loops.cuh"
#include "khop/gpu.cuh"
#include "khop/result.hpp"

namespace khop::detail {

/// What wait() throws if a size was guessed too low.
struct low_guess {};

class gpu_job : public job_uses {
 public:
  static constexpr place memory = place::device;

  static constexpr std::size_t lockstep = 1;

  explicit gpu_job(gpu& ctx)
      : job_uses(ctx.users_),
        ctx_(ctx),
        on_device_(ctx.device()),
        record_(allocate<job_record>(1)) {
    fill_with_ones(record_);
  }

  /// After an exception, queued work may still be reading the caller's memory.
  ~gpu_job() {
    if (on_side_) cuda_ok(cudaStreamSynchronize(stream()));
    if (!waited_) ctx_.drain();
  }

  /// Gives call(job), for a job that may guess sizes. If one is too low, another starts over.
  template <class Call>
  static auto with_guesses(gpu& ctx, const Call& call) {
    try {
      gpu_job job(ctx);
      job.guesses_ = true;
      return call(job);
    } catch (const low_guess&) {
      gpu_job job(ctx);
      return call(job);
    }
  }

  cudaStream_t stream() const { return on_side_ ? ctx_.side_stream() : ctx_.stream(); }
  int device() const { return ctx_.device(); }
  std::size_t multiprocessors() const { return ctx_.multiprocessors_; }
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

  /// Words of all ones that last as long as the job. Many requests share one fill.
  std::size_t* filled_words(std::size_t count) {
    if (count > spare_words_.size()) {
      filled_.push_back(allocate<std::size_t>(std::max<std::size_t>(count, 4096)));
      fill_with_ones(filled_.back());
      spare_words_ = {filled_.back().data(), filled_.back().size()};
    }
    return std::exchange(spare_words_, spare_words_.subview(count, spare_words_.size() - count))
        .data();
  }

  /// Lets the kernels that `first` launches run at the same time as those of `second`. Neither may
  /// allocate, since the pool orders reuse by one stream.
  void side_by_side(const auto& first, const auto& second) {
    const device_stream own = ctx_.queue(), side{own.device, ctx_.side_stream()};
    const stream_mark start(own);
    first();
    start.hold_back(side);
    on_side_ = true;
    second();
    stream_mark(side).hold_back(own);
    on_side_ = false;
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

  template <class F, class Otherwise>
  void for_each_or(bounded_size size, const F& f, const Otherwise& otherwise) {
    launch(for_each_or_kernel<F, Otherwise>, divide_up(size.bound, threads_per_block),
           threads_per_block, size, f, otherwise);
  }

  template <class F>
  void tally(bounded_size size, const F& f) {
    for_each(size, with_access<F, shared_access>{f});
  }

  /// A thread for each edge, so that a hub is shared out.
  template <class Offset, class F>
  void for_each_edge(const Offset* colptr, bounded_size rows, bounded_size edges, const F& f) {
    for_each(edges, edge_with_row<Offset, F>{colptr, rows, f});
  }

  template <class Offset, class T>
  void number_rows(const Offset* colptr, bounded_size rows, bounded_size edges, T* out) {
    for_each_edge(colptr, rows, edges, write_row<T>{out});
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
    for_each(1, copy_size{computed, kept});
    return {bound, kept};
  }

  bounded_size guess_size(const std::size_t* computed, std::size_t guess) {
    const bounded_size found = size_at(computed, guess);
    if (!guesses_) return wait(), size(found);
    add_check(1, below_limit<std::size_t>{found.exact, guess + 1},
              {{}, [](const complaint&, std::size_t, std::uint64_t) { throw low_guess(); }});
    return found;
  }

  bounded_size affordable(bounded_size most, std::size_t bytes_each) {
    if (most.exact == nullptr || most.bound <= max_bound_bytes() / bytes_each) return most;
    wait();
    return size(most);
  }

  template <class Test>
  void require(bounded_size size, const Test& test, const complaint& otherwise) {
    add_check(size, test, {otherwise, complaint::raise<value_of<Test>>});
  }

  template <class T>
  pinned_array<T> for_host(const device_array<T>& values) {
    auto mirror = ctx_.allocate<T, place::pinned>(values.size());
    copy(mirror.data(), bytes_of(values));
    return mirror;
  }

  void wait() {
    if (mirror_.empty()) mirror_ = ctx_.allocate<job_record, place::pinned>(1);
    const std::size_t used = offsetof(job_record, sizes) + sizes_ * sizeof(std::size_t);
    cuda_check(cudaMemcpyAsync(mirror_.data(), record_.data(), used, cudaMemcpyDefault, stream()),
               "copying memory");
    ctx_.queue().wait();
    waited_ = true;
    const job_record& seen = mirror_[0];
    if (seen.failed()) {
      const check& failed = checks_[seen.failed_check];
      constexpr std::size_t bits = job_record::part_bits;
      std::uint64_t value = 0;
      for (std::size_t part = std::size(seen.bad); part-- > 0;)
        value = value << bits | (seen.bad[part] & ((1U << bits) - 1));
      failed.raise(failed.words, seen.bad[0] >> bits, value);
    }
  }

  void finish() {
    if (!ctx_.chains_calls_ && !waited_) wait();
    waited_ = true;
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
    finish();
  }

  std::size_t size(bounded_size size) {
    return size.exact == nullptr ? size.bound : mirror_[0].sizes[size.exact - first_size()];
  }

 private:
  struct check {
    complaint words;
    void (*raise)(const complaint&, std::size_t position, std::uint64_t bits);
  };

  template <class Test>
  void add_check(bounded_size size, const Test& test, const check& otherwise) {
    launch(check_kernel<Test>, divide_up(size.bound, threads_per_block), threads_per_block, size,
           test, checks_.size());
    checks_.push_back(otherwise);
  }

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
  list<device_array<std::size_t>> filled_;
  view<std::size_t> spare_words_;
  list<check> checks_;
  std::size_t sizes_ = 0;
  bool waited_ = false;
  bool guesses_ = false;
  bool on_side_ = false;
};

/// Sorts both arrays, stably, by keys that are below 2^bits.
template <class Key, class Value>
void sort(gpu_job& job, device_array<Key>& keys, device_array<Value>& values, int bits) {
  job.sort(keys, values, bits);
}

}  // namespace khop::detail
