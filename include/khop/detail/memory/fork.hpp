// What it takes to keep working in a forked child: locks that are never inherited held, and a way
// to notice that threads are gone.
#pragma once

#include <pthread.h>

#include <atomic>
#include <memory>
#include <mutex>
#include <utility>
#include <vector>

namespace khop::detail {

/// fork() waits for every such mutex. To keep that free of deadlock, hold only one at a time.
class fork_safe_mutex : public std::mutex {
 public:
  fork_safe_mutex() {
    const std::lock_guard lock(all().guard);
    all().members.push_back(this);
  }
  ~fork_safe_mutex() {
    const std::lock_guard lock(all().guard);
    std::erase(all().members, this);
  }

  /// Differs between a process and the children it forks afterwards.
  static unsigned generation() { return all().generation.load(std::memory_order_relaxed); }

  /// Changes with each fork, on both sides of it.
  static unsigned forks() { return all().forks.load(std::memory_order_relaxed); }

 private:
  struct registry {
    std::mutex guard;
    std::vector<std::mutex*> members;
    std::atomic<unsigned> generation = 0;
    std::atomic<unsigned> forks = 0;
  };

  static registry& all() {
    static registry* const instance = [] {
      auto* const made = new registry;
      ::pthread_atfork(lock_all, unlock_all, [] {
        ++all().generation;
        unlock_all();
      });
      return made;
    }();
    return *instance;
  }

  static void lock_all() {
    all().guard.lock();
    ++all().forks;
    for (std::mutex* member : all().members) member->lock();
  }

  static void unlock_all() {
    for (std::mutex* member : all().members) member->unlock();
    all().guard.unlock();
  }
};

/// Owns an object that holds threads. A forked child has the object but not its threads, so there
/// it counts as absent, and is left alone: nothing may join those threads or take their locks.
template <class T>
class process_local {
 public:
  process_local() = default;
  explicit process_local(std::unique_ptr<T> object) : object_(std::move(object)) {}
  process_local(process_local&&) noexcept = default;
  process_local& operator=(process_local&& other) noexcept {
    std::swap(object_, other.object_);
    std::swap(generation_, other.generation_);
    return *this;
  }
  ~process_local() {
    if (get() == nullptr) static_cast<void>(object_.release());
  }

  T* get() const { return generation_ == fork_safe_mutex::generation() ? object_.get() : nullptr; }

 private:
  std::unique_ptr<T> object_;
  unsigned generation_ = fork_safe_mutex::generation();
};

}  // namespace khop::detail
