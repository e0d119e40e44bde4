// Makes numbered items on background threads, a bounded number ahead, and hands them over in order.
// An exception takes its item's place in that order. The destructor waits only for items already
// begun.
#pragma once

#include <atomic>
#include <chrono>
#include <condition_variable>
#include <cstddef>
#include <exception>
#include <functional>
#include <mutex>
#include <optional>
#include <system_error>
#include <thread>
#include <utility>
#include <vector>

#include "khop/core/thread_pool.hpp"

namespace khop::detail {

template <class Item>
class prefetcher : immovable {
 public:
  using maker = std::function<Item(std::size_t index, std::size_t worker)>;

  /// With no workers, `next` makes each item itself. If the consumer `has_core` of its own,
  /// workers keep off that, and `next` spins briefly before it sleeps.
  prefetcher(std::size_t first, std::size_t end, std::size_t workers, std::size_t depth,
             bool has_core, maker make)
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
  ~prefetcher() { stop(); }

  /// There must be one left.
  Item next() {
    if (threads_.empty()) return make_(taken_++, 0);
    slot& due = slots_[taken_ % slots_.size()];
    if (has_core_)
      spin_until(std::chrono::microseconds(200), [&] { return ready_.load() > taken_; });
    std::unique_lock lock(mutex_);
    made_.wait(lock, [&] { return ready_ > taken_; });
    slot ready = std::exchange(due, {});
    ++taken_;
    if (has_core_) consumers_core_ = ::sched_getcpu();
    lock.unlock();
    room_.notify_one();
    if (ready.failure) std::rethrow_exception(ready.failure);
    return std::move(*ready.item);
  }

 private:
  struct slot {
    std::optional<Item> item;
    std::exception_ptr failure;

    bool is_made() const { return item || failure; }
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
      slot done;
      try {
        done.item.emplace(make_(index, id));
      } catch (...) {
        done.failure = std::current_exception();
      }
      lock.lock();
      slots_[index % slots_.size()] = std::move(done);
      while (ready_ < claimed_ && slots_[ready_ % slots_.size()].is_made()) ++ready_;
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
