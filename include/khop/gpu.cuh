// The GPU context: a stream, a seed, and pools of device and pinned memory.
#pragma once

#include <memory>
#include <utility>

#include "khop/detail/gpu/pool.cuh"

namespace khop {

namespace detail {

class gpu_job;

}  // namespace detail

/// Serves one thread at a time, and refuses a second.
class gpu {
 public:
  using job = detail::gpu_job;
  static constexpr place memory = place::device;

  explicit gpu(const gpu_options& options = {})
      : gpu(options, detail::seed_sequence(options.seed), std::make_shared<detail::pool_family>()) {
  }

  /// A context for another thread: on the same device, with a stream and pools of its own, and a
  /// seed that follows from this one's.
  gpu sibling(std::size_t /*count*/) const {
    std::shared_ptr<CUstream_st> stream = detail::borrow_stream(device());
    const detail::device_scope current(device());
    gpu_options options = options_;
    options.stream = stream.get();
    options.device = device();
    gpu other(options, seeds_.next_sibling(), family_);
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

  /// That of this context and its siblings, a loader's workers among them.
  pool_usage usage(place where = place::device) const {
    pool_usage total;
    for (const auto& member : family_->pools(where)) {
      const pool_usage own = member->usage();
      total = {total.used_bytes + own.used_bytes, total.idle_bytes + own.idle_bytes,
               total.allocations + own.allocations};
    }
    return total;
  }

  /// Gives all of their idle memory back to the driver.
  void trim() {
    for (const place where : {place::device, place::pinned}) {
      for (const auto& member : family_->pools(where)) member->trim();
    }
  }

 private:
  friend job;
  using pool = detail::stream_pool;

  gpu(const gpu_options& options, detail::seed_sequence seeds,
      std::shared_ptr<detail::pool_family> family)
      : queue_{detail::checked_device(options.device, options.stream), options.stream},
        options_(options),
        seeds_(seeds),
        device_pool_(std::make_shared<pool>(queue_, place::device, options.max_idle_bytes,
                                            options.allocator)),
        pinned_pool_(std::make_shared<pool>(queue_, place::pinned, options.max_idle_bytes)),
        family_(std::move(family)) {
    family_->add(place::device, device_pool_.watch());
    family_->add(place::pinned, pinned_pool_.watch());
  }

  pool& pool_for(place where) const {
    return where == place::device ? *device_pool_ : *pinned_pool_;
  }

  std::shared_ptr<CUstream_st> own_stream_;  ///< first, so that it outlives the pools
  detail::device_stream queue_;
  gpu_options options_;
  detail::seed_sequence seeds_;
  detail::open_pool<pool> device_pool_;
  detail::open_pool<pool> pinned_pool_;
  std::shared_ptr<detail::pool_family> family_;
  detail::users users_;
};

}  // namespace khop
