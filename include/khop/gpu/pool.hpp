// Device and pinned memory that is reused only when the work queued on it is done. The context's
// own stream orders the reuse of device memory by itself. Other streams named with `used_on`, and
// for pinned memory (which the host touches at once) the context's stream too, get an event when
// the block is freed, and the block waits aside until all of its events have passed.
#pragma once

#include <algorithm>
#include <cstddef>
#include <memory>
#include <mutex>
#include <utility>
#include <vector>

#include "khop/core/pool.hpp"
#include "khop/core/view.hpp"

namespace khop {

/// A framework's own allocator. Memory is aligned to 64 bytes, and free for use on `stream`, and a
/// lack of it throws out_of_memory. It is given back only once the device is idle.
struct device_allocator {
  void* (*allocate)(std::size_t bytes, stream_handle stream) = nullptr;
  void (*free)(void* data) = nullptr;
};

}  // namespace khop

namespace khop::detail {

template <class Driver>
class driver_source final : public memory_source {
 public:
  driver_source(Driver driver, place where, device_allocator foreign)
      : driver_(std::move(driver)), where_(where), foreign_(foreign) {
    if ((foreign.allocate == nullptr) != (foreign.free == nullptr))
      fail("an allocator needs both of its functions");
  }

  void* acquire(std::size_t bytes) override {
    if (foreign_.allocate == nullptr) return driver_.allocate(where_, bytes);
    const typename Driver::scope on_device(driver_);
    return foreign_.allocate(bytes, driver_.stream());
  }

  /// Waits for the whole device, so no stream needs to be named.
  void release(void* data, std::size_t /*bytes*/) noexcept override {
    driver_.drain_device();
    foreign_.free == nullptr ? driver_.free(where_, data) : foreign_.free(data);
  }

 private:
  Driver driver_;
  place where_;
  device_allocator foreign_;
};

template <class Driver>
class stream_pool final : public pool {
 public:
  stream_pool(const Driver& driver, place where, std::size_t max_idle_bytes,
              device_allocator foreign = {})
      : pool(std::make_shared<driver_source<Driver>>(driver, where, foreign), max_idle_bytes),
        driver_(driver),
        most_set_aside_(max_idle_bytes),
        fence_own_stream_(where == place::pinned) {}

  buffer allocate(std::size_t bytes) override {
    collect(false);
    if (bytes_set_aside() > most_set_aside_) collect(true);
    try {
      return pool::allocate(bytes);
    } catch (const out_of_memory&) {
      collect(true);
      return pool::allocate(bytes);
    }
  }

  void used_on(void* data, stream_handle stream) override {
    const std::lock_guard lock(mutex_);
    if (std::find(users_.begin(), users_.end(), user{data, stream}) == users_.end()) {
      users_.emplace_back(data, stream);
    }
  }

  void release(void* data, std::size_t bytes) noexcept override {
    if (!set_aside(data, bytes)) pool::release(data, bytes);
  }

  void trim() override {
    collect(true);
    pool::trim();
  }

  void close() override {
    pool::close();
    {
      const std::lock_guard lock(mutex_);
      closed_ = true;
    }
    collect(true);
  }

 private:
  using user = std::pair<void*, stream_handle>;

  struct fence {
    void* data;
    std::size_t bytes;
    typename Driver::event passed;
  };

  std::size_t bytes_set_aside() {
    const std::lock_guard lock(mutex_);
    std::size_t bytes = 0;
    const void* last = nullptr;  // a block's fences are consecutive
    for (const fence& waiting : fences_)
      bytes += std::exchange(last, waiting.data) != waiting.data ? waiting.bytes : 0;
    return bytes;
  }

  bool set_aside(void* data, std::size_t bytes) {
    const std::lock_guard lock(mutex_);
    const std::size_t before = fences_.size();
    const auto add_fence = [&](stream_handle stream) {
      // A closed pool frees for good, which waits by itself; and its stream may be gone.
      if (!closed_) fences_.push_back({data, bytes, driver_.record(stream)});
    };
    if (fence_own_stream_) add_fence(driver_.stream());
    std::erase_if(users_, [&](const user& entry) {
      if (entry.first == data) add_fence(entry.second);
      return entry.first == data;
    });
    return fences_.size() > before;
  }

  /// Hands the blocks whose events have all passed to the pool proper.
  void collect(bool wait) {
    std::unique_lock lock(mutex_);
    for (std::size_t i = 0; i < fences_.size();) {
      const fence oldest = fences_[i];
      if (!driver_.retire(oldest.passed, wait)) {
        ++i;
        continue;
      }
      fences_.erase(fences_.begin() + static_cast<std::ptrdiff_t>(i));
      const auto same_block = [&](const fence& other) { return other.data == oldest.data; };
      if (std::any_of(fences_.begin(), fences_.end(), same_block)) continue;
      lock.unlock();
      pool::release(oldest.data, oldest.bytes);
      lock.lock();
    }
  }

  Driver driver_;
  std::size_t most_set_aside_;  ///< beyond this, an allocation waits for the other streams
  bool fence_own_stream_;
  bool closed_ = false;
  fork_safe_mutex mutex_;
  std::vector<user> users_;
  std::vector<fence> fences_;
};

}  // namespace khop::detail
