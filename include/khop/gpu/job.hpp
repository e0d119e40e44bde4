// The GPU's side of core/job.hpp. Work is queued on the context's stream. A record in device memory
// holds the sizes computed so far and the first failed check; once a check has failed, every later
// kernel does nothing. wait() brings the record back in one copy.
#pragma once

#include <cstddef>
#include <cstring>
#include <utility>

#include "khop/core/atomic.hpp"
#include "khop/core/check.hpp"
#include "khop/core/job.hpp"
#include "khop/core/pool.hpp"
#include "khop/gpu/context.hpp"
#include "khop/gpu/pin_registry.hpp"

namespace khop::detail {

struct job_record {
  static constexpr std::size_t none = unbounded;
  static constexpr std::size_t slots = 509;

  std::size_t failed_check;
  std::size_t bad_position;
  std::size_t bad_value;
  std::size_t sizes[slots];  ///< `none` until computed
};

template <class F>
struct guarded {
  const job_record* record;
  bounded_size size;
  F f;

  KHOP_HOST_DEVICE void operator()(std::size_t i) const {
    if (record->failed_check == job_record::none && i < size.get()) f(i);
  }
};

template <class F>
struct guarded_term {
  const job_record* record;
  bounded_size size;
  F f;

  KHOP_HOST_DEVICE std::size_t operator()(std::size_t i) const {
    return record->failed_check == job_record::none && i < size.get() ? f(i) : 0;
  }
};

template <class Test>
struct find_bad {
  job_record* record;
  Test test;

  KHOP_HOST_DEVICE void operator()(std::size_t i) const {
    if (!test(i)) atomic_min(&record->bad_position, i);
  }
};

template <class T>
struct report_bad {
  job_record* record;
  const T* values;
  std::size_t check;

  KHOP_HOST_DEVICE void operator()(std::size_t /*only*/) const {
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

  KHOP_HOST_DEVICE void operator()(std::size_t edge) const {
    f(count_below(colptr + 1, rows.get(), edge + 1), edge);
  }
};

template <class T>
struct write_row {
  T* out;
  bounded_size first_edge;
  bounded_size first_row;

  KHOP_HOST_DEVICE void operator()(std::size_t row, std::size_t edge) const {
    out[first_edge.get() + edge] = static_cast<T>(first_row.get() + row);
  }
};

struct add_sizes {
  bounded_size a;
  bounded_size b;
  std::size_t* total;

  KHOP_HOST_DEVICE void operator()(std::size_t /*only*/) const { *total = a.get() + b.get(); }
};

template <class Driver>
class gpu_job : immovable {
 public:
  static constexpr place memory = place::device;

  static constexpr std::size_t lockstep = 1;

  explicit gpu_job(basic_gpu<Driver>& ctx)
      : ctx_(ctx),
        on_device_(ctx.driver()),
        record_(allocate<job_record>(1)),
        mirror_(ctx.template allocate<job_record, place::pinned>(1)) {
    fill_with_ones(record_);
  }

  /// After an exception, queued work may still be reading the caller's memory.
  ~gpu_job() {
    if (!waited_) driver().drain();
  }

  const Driver& driver() const { return ctx_.driver(); }
  std::size_t max_bound_bytes() const { return ctx_.max_bound_bytes_; }

  template <class T>
  device_array<T> allocate(shape dims) {
    return ctx_.template allocate<T>(std::move(dims));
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

  void check_readable(const placed_bytes& bytes, const char* name) const {
    if (bytes.where != place::device && bytes.where != place::pinned) {
      fail(name, " is in ", name_of(bytes.where),
           " memory, which a GPU cannot read: call khop::pin or khop::to_device first");
    }
    if (bytes.where == place::device && bytes.size > 0 && !driver().owns(bytes.data)) {
      fail(name, " is not in the memory of device ", driver().device());
    }
  }

  void copy(void* to, const placed_bytes& from) {
    waited_ = false;
    auto& pins = pin_registry<Driver>::instance();
    for (std::size_t done = 0; done < from.size;) {
      std::byte* const target = static_cast<std::byte*>(to) + done;
      const std::size_t bytes =
          pins.first_piece(target, pins.first_piece(from.data + done, from.size - done));
      driver().copy(target, from.data + done, bytes);
      done += bytes;
    }
  }

  template <class T>
  void fill_with_ones(device_array<T>& values) {
    if (!values.empty()) driver().fill(values.data(), 0xFF, values.size() * sizeof(T));
  }

  template <class F>
  void for_each(bounded_size size, const F& f, std::size_t /*cost*/ = 1) {
    waited_ = false;
    if (size.bound > 0) driver().launch(size.bound, guarded<F>{record_.data(), size, f});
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
    waited_ = false;
    const guarded_term<F> term{record_.data(), size, f};
    with_scratch([&](void* scratch, std::size_t& bytes) {
      driver().exclusive_sum(scratch, bytes, term, sums, size.bound + 1);
    });
  }

  template <class Key, class Value>
  void sort(device_array<Key>& keys, device_array<Value>& values, int bits) {
    if (keys.empty()) return;
    waited_ = false;
    auto other_keys = allocate_scratch<Key>(keys.size());
    auto other_values = allocate_scratch<Value>(keys.size());
    bool swapped = false;
    with_scratch([&](void* scratch, std::size_t& bytes) {
      swapped = driver().sort_pairs(scratch, bytes, keys.data(), other_keys.data(), values.data(),
                                    other_values.data(), keys.size(), bits);
    });
    if (!swapped) return;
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
    auto sums = allocate<std::size_t>(size.bound + 1);
    scan(size, f, sums.data());
    return size_at(sums.data() + size.bound, unbounded);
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
    driver().copy(mirror_.data(), record_.data(),
                  offsetof(job_record, sizes) + sizes_ * sizeof(std::size_t));
    driver().wait();
    waited_ = true;
    const job_record& seen = mirror_[0];
    if (seen.failed_check != job_record::none) {
      const check& failed = checks_[seen.failed_check];
      failed.raise(failed.words, seen.bad_position, seen.bad_value);
    }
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
  void with_scratch(const Algorithm& algorithm) {
    std::size_t bytes = 0;
    algorithm(nullptr, bytes);
    auto scratch = allocate<std::byte>(bytes + 1);
    algorithm(scratch.data(), bytes);
  }

  basic_gpu<Driver>& ctx_;
  typename Driver::scope on_device_;
  device_array<job_record> record_;
  pinned_array<job_record> mirror_;
  list<device_array<std::byte>> staged_;
  list<check> checks_;
  std::size_t sizes_ = 0;
  bool waited_ = false;
};

/// Sorts both arrays, stably, by keys that are below 2^bits.
template <class Driver, class Key, class Value>
void sort(gpu_job<Driver>& job, device_array<Key>& keys, device_array<Value>& values, int bits) {
  job.sort(keys, values, bits);
}

}  // namespace khop::detail
