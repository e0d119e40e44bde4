// A few persistent threads that help the caller with one piece of work at a time. Helpers claim
// tasks from a counter, so the caller never waits for one to wake up: only for those that joined.
// Between pieces they spin for some tens of microseconds, then sleep.
#pragma once

#include <sched.h>

#include <algorithm>
#include <atomic>
#include <condition_variable>
#include <ctime>
#include <exception>
#include <mutex>
#include <system_error>
#include <thread>
#include <utility>
#include <vector>

#include "khop/detail/cpu/cores.hpp"
#include "khop/detail/function_ref.hpp"
#include "khop/detail/memory/buffer.hpp"

namespace khop::detail {

/// Moves this thread to any other of its cores, if it is on `core`. In a virtual machine the kernel
/// often wakes a thread on the core of the one that woke it, and leaves both there for long.
inline void leave_core(int core) {
  cpu_set_t allowed;
  if (core < 0 || ::sched_getcpu() != core || ::sched_getaffinity(0, sizeof allowed, &allowed) != 0)
    return;
  cpu_set_t others = allowed;
  CPU_CLR(as_size(core), &others);
  if (::sched_setaffinity(0, sizeof others, &others) == 0)
    ::sched_setaffinity(0, sizeof allowed, &allowed);
}

/// One turn of a wait for another thread. It soon gives way, in case that thread needs this core.
inline void relax(std::size_t turn) {
  if (turn >= 64) return std::this_thread::yield();
#ifdef __x86_64__
  __builtin_ia32_pause();
#endif
}

inline std::int64_t microseconds_now() {
  timespec now{};
  ::clock_gettime(CLOCK_MONOTONIC, &now);
  return now.tv_sec * 1'000'000 + now.tv_nsec / 1000;
}

/// Says whether `done` came true within so many microseconds. A thread that goes to sleep instead
/// takes many to wake.
template <class Done>
bool spin_until(std::int64_t patience, const Done& done) {
  const std::int64_t deadline = microseconds_now() + patience;
  for (std::size_t turn = 0; !done(); ++turn) {
    if (microseconds_now() >= deadline) return false;
    relax(turn);
  }
  return true;
}

class thread_pool : immovable {
 public:
  [[gnu::cold]] explicit thread_pool(std::size_t helpers) : spreads_(helpers < usable_cores()) {
    try {
      for (std::size_t id = 1; id <= helpers; ++id) threads_.emplace_back([this, id] { help(id); });
    } catch (const std::system_error& cause) {
      stop();
      fail<error>("cannot start ", helpers, " threads: ", cause.what());
    }
  }
  ~thread_pool() { stop(); }

  /// Calls work(0) here, and work(id) on each helper with id < workers that arrives before that
  /// returns. Rethrows the first exception.
  void run(std::size_t workers, const function_ref<std::size_t>& work) {
    work_ = &work;
    workers_ = workers;
    if (spreads_) callers_core_.store(::sched_getcpu(), std::memory_order_relaxed);
    door_.store(open);
    announce();
    attempt(0);
    door_.fetch_sub(open);
    for (std::size_t turn = 0; door_.load() != 0; ++turn) relax(turn);
    if (failure_) std::rethrow_exception(std::exchange(failure_, nullptr));
  }

 private:
  static constexpr std::size_t open = std::size_t{1} << 32;
  static constexpr std::int64_t spin_microseconds = 50;

  void announce() {
    ++round_;
    if (sleepers_.load() == 0) return;
    {
      const std::lock_guard passed_through(mutex_);
    }
    wake_.notify_all();
  }

  void await_round(std::size_t seen) {
    if (spin_until(spin_microseconds, [&] { return round_.load() != seen; })) return;
    std::unique_lock lock(mutex_);
    ++sleepers_;
    wake_.wait(lock, [&] { return round_.load() != seen; });
    --sleepers_;
  }

  bool enter() {
    for (std::size_t state = door_.load(); state >= open;) {
      if (door_.compare_exchange_weak(state, state + 1)) return true;
    }
    return false;
  }

  void attempt(std::size_t id) noexcept {
    try {
      (*work_)(id);
    } catch (...) {
      const std::lock_guard lock(mutex_);
      if (!failure_) failure_ = std::current_exception();
    }
  }

  void help(std::size_t id) {
    for (std::size_t seen = 0;;) {
      await_round(seen);
      seen = round_.load();
      if (stopping_.load()) return;
      leave_core(callers_core_.load(std::memory_order_relaxed));
      if (!enter()) continue;
      if (id < workers_) attempt(id);
      --door_;
    }
  }

  void stop() {
    stopping_.store(true);
    announce();
    for (std::thread& helper : threads_) helper.join();
  }

  bool spreads_;  ///< each thread can have a core
  std::atomic<int> callers_core_ = -1;
  const function_ref<std::size_t>* work_ = nullptr;
  std::size_t workers_ = 0;
  std::exception_ptr failure_;

  std::atomic<std::size_t> door_ = 0;  ///< `open` while helpers may join, plus those inside
  std::atomic<std::size_t> round_ = 0;
  std::atomic<std::size_t> sleepers_ = 0;
  std::atomic<bool> stopping_ = false;
  std::mutex mutex_;
  std::condition_variable wake_;
  std::vector<std::thread> threads_;
};

/// Tasks of `step` items each, which cover [0, size).
struct tiling {
  std::size_t size;
  std::size_t step;

  std::size_t count() const { return divide_up(size, step); }
  std::size_t begin(std::size_t task) const { return task * step; }
  std::size_t end(std::size_t task) const { return std::min(size, (task + 1) * step); }
};

/// Hands out each index below a limit once, from a few runs of consecutive ones.
class task_shares {
 public:
  task_shares(std::size_t tasks, std::size_t workers)
      : count_(std::clamp<std::size_t>(workers, 1, most)) {
    for (std::size_t i = 0; i < count_; ++i)
      shares_[i] = {tasks * i / count_, tasks * (i + 1) / count_};
  }

  /// Past all tasks if none is left. `emptied` counts the shares that this worker is done with.
  std::size_t take(std::size_t worker, std::size_t& emptied) {
    for (; emptied < count_; ++emptied) {
      share& from = shares_[(worker + emptied) % count_];
      const std::size_t task = count_ == 1 ? from.next++ : std::atomic_ref(from.next)++;
      if (task < from.end) return task;
    }
    return largest<std::size_t>;
  }

 private:
  static constexpr std::size_t most = 16;
  struct alignas(cache_line) share {
    std::size_t next;
    std::size_t end;
  };

  std::size_t count_;
  share shares_[most];
};

}  // namespace khop::detail
