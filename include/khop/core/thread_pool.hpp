// A few persistent threads that help the caller with one piece of work at a time. Helpers claim
// tasks from a counter, so the caller never waits for one to wake up: only for those that joined.
// Between pieces they spin for some tens of microseconds, then sleep.
#pragma once

#include <sched.h>

#include <algorithm>
#include <atomic>
#include <chrono>
#include <condition_variable>
#include <cstddef>
#include <exception>
#include <mutex>
#include <system_error>
#include <thread>
#include <utility>
#include <vector>

#include "khop/core/cores.hpp"
#include "khop/core/memory.hpp"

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

/// Says whether `done` came true in time. A thread that goes to sleep instead takes many
/// microseconds to wake.
template <class Done>
bool spin_until(std::chrono::microseconds patience, const Done& done) {
  const auto deadline = std::chrono::steady_clock::now() + patience;
  for (std::size_t turn = 0; !done(); ++turn) {
    if (std::chrono::steady_clock::now() >= deadline) return false;
    relax(turn);
  }
  return true;
}

class thread_pool : immovable {
 public:
  explicit thread_pool(std::size_t helpers) : spreads_(helpers < usable_cores()) {
    try {
      for (std::size_t id = 1; id <= helpers; ++id) threads_.emplace_back([this, id] { help(id); });
    } catch (const std::system_error& cause) {
      stop();
      fail<error>("cannot start ", helpers, " threads: ", cause.what());
    }
  }
  ~thread_pool() { stop(); }

  using function = void (*)(const void* work, std::size_t id);

  template <class Work>
  static void call_as(const void* work, std::size_t id) {
    (*static_cast<const Work*>(work))(id);
  }

  /// Calls call(work, 0) here, and call(work, id) on each helper with id < workers that arrives
  /// before that returns. Rethrows the first exception.
  void run(std::size_t workers, function call, const void* work) {
    work_ = work;
    call_ = call;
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
  static constexpr std::chrono::microseconds spin_time{50};

  void announce() {
    ++round_;
    if (sleepers_.load() == 0) return;
    {
      const std::lock_guard passed_through(mutex_);
    }
    wake_.notify_all();
  }

  void await_round(std::size_t seen) {
    if (spin_until(spin_time, [&] { return round_.load() != seen; })) return;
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
      call_(work_, id);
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
  const void* work_ = nullptr;
  function call_ = nullptr;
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

}  // namespace khop::detail
