// Checks that a context, a graph or a feature is changed by one thread at a time, and not while it
// is read. Nothing waits: the use that comes second throws.
#pragma once

#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <memory>
#include <mutex>
#include <utility>

#include "khop/array.hpp"

namespace khop::detail {

/// Who is using something. A copy of that thing has no users yet.
class users {
 public:
  users() = default;
  users(const users& /*other*/) noexcept {}
  users& operator=(const users& /*other*/) noexcept { return *this; }

 private:
  friend class use;

  struct alignas(8) record {
    std::uint64_t generation : 16;  ///< uses from before a fork do not count in the child
    std::uint64_t writer : 24;      ///< a thread's id, or 0
    std::uint64_t readers : 24;
  };

  mutable std::atomic<record> now_{};
};

/// One use, which lasts as long as this object. The thread that changes a thing may use it again.
class use {
 public:
  enum kind : bool { reads, changes };

  use() = default;
  [[gnu::noinline]] use(std::shared_ptr<const users> of, kind how, const char* name) : how_(how) {
    static thread_local const std::uint64_t thread = as_size(::gettid());
    users::record seen = of->now_.load(), next{};
    do {
      next = seen.generation == generation_ ? seen : users::record{generation_, 0, 0};
      if (next.writer == thread) return;
      if (next.writer != 0) fail("another thread is using ", name, ", which serves one at a time");
      if (how == changes && next.readers > 0) {
        fail("a loader's workers are reading ", name,
             ", or another thread is: change it between epochs, or set .workers = 0");
      }
      next.writer = (how == changes ? thread : 0) & 0xFFFFFF;
      next.readers++;
    } while (!of->now_.compare_exchange_weak(seen, next));
    of_ = std::move(of);
  }
  use(use&&) noexcept = default;
  [[gnu::noinline]] ~use() {
    if (!of_ || generation_ != generation()) return;
    if (how_ == changes) {
      of_->now_.store({generation_, 0, 0}, std::memory_order_release);
      return;
    }
    users::record seen = of_->now_.load(), next{};
    do {
      next = seen;
      next.readers--;
    } while (!of_->now_.compare_exchange_weak(seen, next));
  }

  /// For a thing that outlives the use.
  use(const users& of, kind how, const char* name)
      : use(std::shared_ptr<const users>(std::shared_ptr<void>(), &of), how, name) {}

  bool is_of_the_same(const use& other) const { return of_ == other.of_; }

 private:
  static std::uint16_t generation() {
    return static_cast<std::uint16_t>(fork_safe_mutex::generation());
  }

  std::shared_ptr<const users> of_;
  kind how_ = reads;
  std::uint16_t generation_ = generation();
};

/// A reference that is also a use.
template <class T>
struct in_use {
  use held;
  T& value;

  operator T&() const { return value; }
  T* operator->() const { return &value; }
};

/// Takes over what the jobs of some threads read, so that it stays unchanged for longer than they
/// run.
class lasting_reads : immovable {
 public:
  static inline thread_local lasting_reads* of_this_thread = nullptr;

  void keep(use reading) {
    const std::lock_guard lock(mutex_);
    if (std::ranges::none_of(reads_,
                             [&](const use& known) { return known.is_of_the_same(reading); }))
      reads_.push_back(std::move(reading));
  }

 private:
  std::mutex mutex_;
  list<use> reads_;
};

/// The base of a job, which has its context to itself, and keeps what it reads from changing.
class job_uses : immovable {
 public:
  explicit job_uses(const users& context) : context_(context, use::changes, "this context") {}

  void keep(use reading) const {
    if (lasting_reads::of_this_thread != nullptr)
      return lasting_reads::of_this_thread->keep(std::move(reading));
    reads_.push_back(std::move(reading));
  }

 private:
  use context_;
  mutable list<use> reads_;
};

}  // namespace khop::detail
