// Has numbered items made on background threads, a bounded number ahead, and awaits them in order.
// An exception takes its item's place in that order. The destructor waits only for items already
// begun. The items themselves are the caller's, so this is compiled once for all kinds of batch.
#pragma once

#include <sched.h>

#include <atomic>
#include <condition_variable>
#include <exception>
#include <functional>
#include <mutex>
#include <system_error>
#include <thread>
#include <utility>
#include <vector>

#include "khop/detail/cpu/thread_pool.hpp"

namespace khop::detail {

class prefetcher : immovable {
 public:
  using maker = std::function<void(std::size_t index, std::size_t worker)>;

  /// With no workers, `next` makes each item itself. If the consumer `has_core` of its own,
  /// workers keep off that, and `next` spins briefly before it sleeps.
  [[gnu::cold]] prefetcher(std::size_t first, std::size_t end, std::size_t workers,
                           std::size_t depth, bool has_core, maker make)
      : make_(std::move(make)),
        has_core_(has_core),
        slots_(depth),
        taken_(first),
        ready_(first),
        claimed_(first),
        end_(end) {
    try {
      for (std::size_t id = 0; id < workers; ++id) threads_.emplace_back([this, id] { work(id); });
    } catch (const std::system_error& cause) {
      stop();
      fail<error>("cannot start ", workers, " threads: ", cause.what());
    }
  }
  [[gnu::cold]] ~prefetcher() { stop(); }

  /// Returns once the next item is made. There must be one left.
  void next() {
    if (threads_.empty()) return make_(taken_++, 0);
    slot& due = slots_[taken_ % slots_.size()];
    if (has_core_) spin_until(spin_microseconds, [&] { return ready_.load() > taken_; });
    std::unique_lock lock(mutex_);
    made_.wait(lock, [&] { return ready_ > taken_; });
    const slot ready = std::exchange(due, {});
    ++taken_;
    if (has_core_) consumers_core_ = ::sched_getcpu();
    lock.unlock();
    room_.notify_one();
    if (ready.failure) std::rethrow_exception(ready.failure);
  }

 private:
  static constexpr std::int64_t spin_microseconds = 200;

  struct slot {
    bool is_made = false;
    std::exception_ptr failure = nullptr;
  };

  void work(std::size_t id) {
    std::unique_lock lock(mutex_);
    for (;;) {
      room_.wait(lock, [&] { return claimed_ >= end_ || claimed_ < taken_ + slots_.size(); });
      if (claimed_ >= end_) return;
      const std::size_t index = claimed_++;
      const int taken_core = consumers_core_;
      lock.unlock();
      leave_core(taken_core);
      slot done{true};
      try {
        make_(index, id);
      } catch (...) {
        done.failure = std::current_exception();
      }
      lock.lock();
      slots_[index % slots_.size()] = std::move(done);
      while (ready_ < claimed_ && slots_[ready_ % slots_.size()].is_made) ++ready_;
      if (index == taken_) made_.notify_one();
    }
  }

  void stop() {
    {
      const std::lock_guard lock(mutex_);
      end_ = 0;
    }
    room_.notify_all();
    for (std::thread& worker : threads_) worker.join();
  }

  maker make_;
  bool has_core_;
  int consumers_core_ = has_core_ ? ::sched_getcpu() : -1;
  std::mutex mutex_;
  std::condition_variable room_;
  std::condition_variable made_;
  std::vector<slot> slots_;
  std::size_t taken_;
  std::atomic<std::size_t> ready_;  ///< all items before this one are made
  std::size_t claimed_;
  std::size_t end_;
  std::vector<std::thread> threads_;
};

}  // namespace khop::detail
