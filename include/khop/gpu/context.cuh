// The GPU context: a stream, a seed, and pools of device and pinned memory.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <utility>

#include "khop/core/array.hpp"
#include "khop/core/pool.hpp"
#include "khop/core/random.hpp"
#include "khop/gpu/options.hpp"
#include "khop/gpu/pool.cuh"

namespace khop {

namespace detail {
class gpu_job;
}

/// Serves one thread at a time.
class gpu {
 public:
  using job = detail::gpu_job;
  static constexpr place memory = place::device;

  explicit gpu(const gpu_options& options = {})
      : queue_{detail::checked_device(options.device), options.stream},
        options_(options),
        seeds_(options.seed),
        device_pool_(std::make_shared<pool>(queue_, place::device, options.max_idle_bytes,
                                            options.allocator)),
        pinned_pool_(std::make_shared<pool>(queue_, place::pinned, options.max_idle_bytes)) {}

  /// A context for another thread: on the same device, with a stream, pools and a seed of its own.
  gpu sibling(std::size_t /*count*/) const {
    std::shared_ptr<CUstream_st> stream = detail::borrow_stream(device());
    gpu other({stream.get(), std::nullopt, device(), options_.max_idle_bytes,
               options_.max_bound_bytes, options_.allocator});
    other.own_stream_ = std::move(stream);
    return other;
  }

  const detail::device_stream& queue() const { return queue_; }
  stream_handle stream() const { return queue_.handle; }
  int device() const { return queue_.device; }
  std::uint64_t seed() const { return seeds_.seed(); }
  /// The seed of the next call that brings none; taking it moves on to another.
  std::uint64_t next_seed() { return seeds_.next_seed(); }

  /// An uninitialised array. Device and pinned memory comes from this context's pools.
  template <class T, place Place = place::device>
  array<T, Place> allocate(shape dims) {
    static_assert(Place != place::mapped, "mapped arrays come from khop::map_npy");
    if constexpr (Place == place::host) {
      return array<T>(std::move(dims));
    } else {
      return {pool_for(Place), std::move(dims)};
    }
  }

  pool_usage usage(place where = place::device) const { return pool_for(where).usage(); }

  /// Gives all idle memory back to the driver.
  void trim() {
    device_pool_->trim();
    pinned_pool_->trim();
  }

 private:
  friend job;
  using pool = detail::stream_pool;

  pool& pool_for(place where) const {
    return where == place::device ? *device_pool_ : *pinned_pool_;
  }

  std::shared_ptr<CUstream_st> own_stream_;  ///< first, so that it outlives the pools
  detail::device_stream queue_;
  gpu_options options_;
  detail::seed_sequence seeds_;
  detail::open_pool<pool> device_pool_;
  detail::open_pool<pool> pinned_pool_;
};

}  // namespace khop
