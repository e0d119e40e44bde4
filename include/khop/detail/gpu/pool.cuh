// Device and pinned memory that is reused only when the work queued on it is done. The context's
// own stream orders the reuse of device memory by itself. Other streams named with `used_on`, and
// for pinned memory (which the host touches at once) the context's stream too, get an event when
// the block is freed, and the block waits aside until all of its events have passed.
#pragma once

#include <unistd.h>

#include <algorithm>
#include <memory>
#include <mutex>
#include <utility>
#include <vector>

#include "khop/context.hpp"
#include "khop/detail/gpu/runtime.cuh"

namespace khop::detail {

class cuda_source final : public memory_source {
 public:
  cuda_source(device_stream queue, place where, device_allocator foreign)
      : queue_(queue), where_(where), foreign_(foreign) {
    if ((foreign.allocate == nullptr) != (foreign.free == nullptr))
      fail("an allocator needs both of its functions");
  }

  void* acquire(std::size_t bytes) override {
    const device_scope current(queue_.device);
    if (foreign_.allocate != nullptr) return foreign_.allocate(bytes, queue_.handle);
    void* data = nullptr;
    cuda_check(where_ == place::device
                   ? cudaMalloc(&data, bytes)
                   : cudaHostAlloc(&data, bytes, cudaHostAllocPortable | cudaHostAllocMapped),
               concat("allocating ", bytes, " bytes of ", name_of(where_), " memory").c_str());
    return data;
  }

  /// Waits for the whole device, so no stream needs to be named. If that fails, the memory may be
  /// busy, and is kept until a later wait succeeds.
  void release(void* data, std::size_t /*bytes*/) noexcept override {
    const device_scope current(queue_.device);
    const std::lock_guard lock(mutex_);
    unfreed_.push_back(data);
    if (!cuda_ok(cudaDeviceSynchronize())) return;
    for (void* const block : std::exchange(unfreed_, {})) {
      if (foreign_.free != nullptr) {
        foreign_.free(block);
      } else {
        cuda_ok(where_ == place::device ? cudaFree(block) : cudaFreeHost(block));
      }
    }
  }

 private:
  device_stream queue_;
  place where_;
  device_allocator foreign_;
  std::mutex mutex_;
  std::vector<void*> unfreed_;
};

/// An event behind the work now queued on a stream. Failing that, it waits, and gives none.
inline cudaEvent_t record_event(device_stream queue) noexcept {
  const device_scope current(queue.device);
  cudaEvent_t made = nullptr;
  if (cuda_ok(cudaEventCreateWithFlags(&made, cudaEventDisableTiming))) {
    if (cuda_ok(cudaEventRecord(made, queue.handle))) return made;
    cuda_ok(cudaEventDestroy(made));
  }
  cuda_ok(cudaStreamSynchronize(queue.handle));
  return nullptr;
}

/// Destroys the event if it has passed, and says whether it has.
inline bool retire_event(cudaEvent_t event, bool wait) noexcept {
  if (event == nullptr) return true;
  if (!cuda_ok(wait ? cudaEventSynchronize(event) : cudaEventQuery(event))) return false;
  cuda_ok(cudaEventDestroy(event));
  return true;
}

class stream_pool final : public pool {
 public:
  stream_pool(device_stream queue, place where, std::size_t max_idle_bytes,
              device_allocator foreign = {})
      : pool(std::make_shared<cuda_source>(queue, where, foreign), max_idle_bytes,
             where == place::pinned),
        queue_(queue),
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
    if (!std::ranges::contains(users_, user{data, stream})) users_.emplace_back(data, stream);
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
    cudaEvent_t passed;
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
      if (!closed_) fences_.push_back({data, bytes, record_event({queue_.device, stream})});
    };
    if (fence_own_stream_) add_fence(queue_.handle);
    std::erase_if(users_, [&](const user& entry) {
      if (entry.first == data) add_fence(entry.second);
      return entry.first == data;
    });
    return fences_.size() > before;
  }

  /// Hands the blocks whose events have all passed to the pool proper.
  void collect(bool wait) {
    std::unique_lock lock(mutex_);
    if (fences_.empty()) return;
    const device_scope current(queue_.device);
    for (std::size_t i = 0; i < fences_.size();) {
      const fence oldest = fences_[i];
      if (!retire_event(oldest.passed, wait)) {
        ++i;
        continue;
      }
      fences_.erase(fences_.begin() + static_cast<std::ptrdiff_t>(i));
      if (std::ranges::contains(fences_, oldest.data, &fence::data)) continue;
      lock.unlock();
      pool::release(oldest.data, oldest.bytes);
      lock.lock();
    }
  }

  device_stream queue_;
  std::size_t most_set_aside_;  ///< beyond this, an allocation waits for the other streams
  bool fence_own_stream_;
  bool closed_ = false;
  fork_safe_mutex mutex_;
  std::vector<user> users_;
  std::vector<fence> fences_;
};

/// The pools of a context and its siblings, each of which serves one stream.
class pool_family {
 public:
  void add(place where, std::weak_ptr<stream_pool> member) {
    const std::lock_guard lock(mutex_);
    std::erase_if(members_, [](const auto& known) { return known.second.expired(); });
    members_.emplace_back(where, std::move(member));
  }

  std::vector<std::shared_ptr<stream_pool>> pools(place where) const {
    std::vector<std::shared_ptr<stream_pool>> found;
    const std::lock_guard lock(mutex_);
    for (const auto& [its_place, member] : members_) {
      if (auto alive = its_place == where ? member.lock() : nullptr)
        found.push_back(std::move(alive));
    }
    return found;
  }

 private:
  mutable std::mutex mutex_;
  std::vector<std::pair<place, std::weak_ptr<stream_pool>>> members_;
};

}  // namespace khop::detail
