// The CPU's side of primitives/job.hpp, and the two schedules that its primitives are built on.
// Work is done at once, and small work stays on the caller's thread.
#pragma once

#include <algorithm>
#include <atomic>
#include <cstring>
#include <utility>

#include "khop/detail/cpu/sweep.hpp"
#include "khop/detail/portable/atomic.hpp"
#include "khop/detail/primitives/check.hpp"
#include "khop/result.hpp"

namespace khop::detail {

class cpu_job : public job_uses {
 public:
  static constexpr place memory = place::host;

  /// How many chains of dependent reads one call of a functor should follow at once.
  static constexpr std::size_t lockstep = 64;

  [[gnu::noinline]] explicit cpu_job(cpu& ctx) : job_uses(ctx.users_), ctx_(ctx) {}
  [[gnu::noinline]] ~cpu_job() {
    if (!labels_.empty()) ctx_.shared_->tables.take_back(labels_);
  }

  /// The CPU knows every size, and has nothing to guess.
  template <class Call>
  static auto with_guesses(cpu& ctx, const Call& call) {
    cpu_job job(ctx);
    return call(job);
  }

  static int device() { return -1; }
  isa instruction_set() const { return ctx_.isa_; }
  label_table& labels() {
    if (labels_.empty()) ctx_.shared_->tables.lend(labels_);
    return labels_.front();
  }
  std::size_t max_table_bytes() const { return ctx_.max_table_bytes_; }

  template <class T>
  array<T> allocate(shape dims) {
    return ctx_.allocate<T>(std::move(dims));
  }

  /// For memory that no loop will ask for again, such as a table's: it bypasses the pool.
  template <class T, place Place = place::host>
  static array<T, Place> allocate_once(shape dims) {
    return array<T>(std::move(dims));
  }

  [[gnu::noinline]] void copy(void* to, const placed_bytes& from) {
    require_on_host(from, "the source");
    for_ranges(divide_up(from.size, 16), [&](std::size_t begin, std::size_t end) {
      std::copy(from.data + 16 * begin, from.data + std::min(16 * end, from.size),
                static_cast<std::byte*>(to) + 16 * begin);
    });
  }

  template <contiguous R>
  const element_of<R>* input(const R& range) {
    static_assert(place_of<R> != place::device,
                  "the CPU cannot read device memory: copy it with khop::to_host");
    return detail::data_of(range);
  }

  template <contiguous R>
  const element_of<R>* in_place(const R& range) {
    return input(range);
  }

  static bool owns(const placed_bytes& bytes) { return bytes.where == memory; }

  static void check_readable(const placed_bytes& bytes, const char* name) {
    require_on_host(bytes, name);
  }

  /// How many threads to use on `work` items, if a thread pays off from `grain` items on.
  std::size_t workers_for(std::size_t work, std::size_t grain) const {
    return std::clamp<std::size_t>(work / grain, 1, ctx_.threads_);
  }

  /// Calls task(index, worker) for each index below `tasks`, in any order. Each thread starts on
  /// a share of its own, which from one pass to the next is still in its cache, and then helps.
  [[gnu::noinline]] void parallel(std::size_t tasks, std::size_t workers,
                                  function_ref<std::size_t, std::size_t> task) {
    task_shares shares(tasks, workers);
    run(std::min(workers, tasks), [&](std::size_t worker) {
      for (std::size_t tried = 0, i = 0; (i = shares.take(worker, tried)) < tasks;) task(i, worker);
    });
  }

  /// Calls produce(index, worker) in any order, and after each consume(index), in order and on the
  /// caller's thread, which produces only while it has nothing to consume.
  [[gnu::noinline]] void pipeline(std::size_t tasks, std::size_t workers,
                                  function_ref<std::size_t, std::size_t> produce,
                                  function_ref<std::size_t> consume) {
    auto ready = allocate<bool>(tasks);
    std::ranges::fill(ready, false);
    std::atomic<std::size_t> next = 0;
    std::atomic<bool> failed = false;
    const auto produce_one = [&](std::size_t worker) {
      const std::size_t i = next++;
      if (i >= tasks) return false;
      try {
        produce(i, worker);
      } catch (...) {
        failed = true;
        throw;
      }
      std::atomic_ref(ready[i]).store(true, std::memory_order_release);
      return true;
    };
    run(std::min(workers, tasks), [&](std::size_t worker) {
      bool more = true;
      while (worker != 0 && more) more = produce_one(worker);
      for (std::size_t i = 0, turn = 0; worker == 0 && i < tasks && !failed;) {
        if (std::atomic_ref(ready[i]).load(std::memory_order_acquire)) {
          consume(i++);
        } else if (more) {
          more = produce_one(0);
        } else {
          relax(turn++);
        }
      }
    });
  }

  /// Calls f(begin, end) on pieces of [0, size), for work of about `cost` nanoseconds an item.
  [[gnu::noinline]] void for_ranges(std::size_t size, function_ref<std::size_t, std::size_t> f,
                                    std::size_t cost = 1) {
    if (size > 0 && size <= tile / cost) return f(0, size);
    const tiling tiles{size, divide_up(tile, cost)};
    parallel(tiles.count(), workers_for(size, 2 * tiles.step),
             [&](std::size_t task, std::size_t) { f(tiles.begin(task), tiles.end(task)); });
  }

  template <class F>
  void for_each(bounded_size size, const F& f, std::size_t cost = 1) {
    for_ranges(
        size.get(),
        [&](std::size_t begin, std::size_t end) { sweep(instruction_set(), f, begin, end); }, cost);
  }

  template <class F>
  void for_each_or(bounded_size size, const F& f, const auto& /*otherwise*/) {
    for_each(size, f);
  }

  /// Atomic updates pay off only on many threads.
  template <class F>
  void tally(bounded_size calls, const F& f) {
    const std::size_t size = calls.get();
    if (workers_for(size, 2 * tile) > 4) return for_each(size, with_access<F, shared_access>{f});
    sweep(instruction_set(), with_access<F, sole_access>{f}, 0, size);
  }

  template <class Offset, class F>
  void for_each_edge(const Offset* colptr, bounded_size rows, bounded_size edges, const F& f) {
    for_ranges(edges.get(), [&](std::size_t edge, std::size_t end) {
      const F local = f;
      for (std::size_t row = count_below(colptr + 1, rows.get(), edge + 1); edge < end; ++row) {
        const std::size_t stop = std::min(end, as_size(colptr[row + 1]));
        for (; edge < stop; ++edge) local(row, edge);
      }
    });
  }

  template <class Offset, class T>
  void number_rows(const Offset* colptr, bounded_size rows, bounded_size edges, T* all,
                   bounded_size first_row = 0) {
    for_ranges(edges.get(), [&](std::size_t begin, std::size_t end) {
      const std::size_t row = count_below(colptr + 1, rows.get(), begin + 1);
      run_widest<fill_runs>(instruction_set(), colptr + row + 1,
                            static_cast<T>(first_row.get() + row), begin, end, all);
    });
  }

  /// Writes size + 1 sums: the last is the total.
  template <class F>
  void scan(bounded_size size, const F& f, std::size_t* sums) {
    std::size_t total = 0;
    for (std::size_t i = 0, end = size.get(); i < end; ++i) {
      sums[i] = std::exchange(total, total + f(i));
    }
    sums[size.get()] = total;
  }

  template <class F>
  bounded_size total(bounded_size size, const F& f) {
    std::atomic<std::size_t> all = 0;
    for_ranges(size.get(), [&](std::size_t begin, std::size_t end) {
      all += sweep(instruction_set(), f, begin, end);
    });
    return all.load();
  }

  template <class T>
  static void fill_with_ones(array<T>& values) {
    if (!values.empty()) std::memset(values.data(), 0xFF, values.size() * sizeof(T));
  }

  static bounded_size size_at(const std::size_t* computed, std::size_t /*bound*/) {
    return *computed;
  }
  static bounded_size guess_size(const std::size_t* computed, std::size_t /*guess*/) {
    return *computed;
  }
  static bounded_size affordable(bounded_size most, std::size_t /*bytes_each*/) { return most; }

  template <class Test>
  void require(bounded_size size, const Test& test, const complaint& otherwise) {
    const bool failed = total(size, test).get() != size.get();
    for (std::size_t i = 0; failed && i < size.get(); ++i) {
      if (!test(i)) complaint::raise<value_of<Test>>(otherwise, i, bits_of(test.values[i]));
    }
  }

  template <class T>
  static view<const T> for_host(const array<T>& values) {
    return {values.data(), values.size()};
  }

  static void wait() {}
  static void finish() {}
  static void fit(auto& /*result*/) {}
  static std::size_t size(bounded_size size) { return size.get(); }

 private:
  static constexpr std::size_t tile = 16384;

  [[gnu::noinline]] void run(std::size_t workers, function_ref<std::size_t> work) {
    if (workers <= 1) return work(0);
    ctx_.helpers().run(workers, work);
  }

  cpu& ctx_;
  idle_tables::loan labels_;
};

}  // namespace khop::detail
