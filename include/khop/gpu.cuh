// The context that runs calls on a GPU. It needs nvcc.
#pragma once

#include <memory>
#include <utility>

#include "khop/detail/gpu/pool.cuh"

namespace khop {

namespace detail {

class gpu_job;

}  // namespace detail

/// Runs calls on one CUDA stream. It holds a sequence of seeds, and pools of device and pinned
/// memory. With the same seed it gives the same samples as khop::cpu.
///
/// Results are in device memory, and complete when a call returns. Ids on the host are copied for
/// the call, but a graph or feature must first go through to_device or pin.
///
/// It serves one thread at a time, and throws invalid_argument for a second.
class gpu {
 public:
  using job = detail::gpu_job;
  static constexpr place memory = place::device;  ///< Where its results are.

  /// Throws invalid_argument for a device that does not exist or is not the stream's, and
  /// cuda_error if CUDA cannot start.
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
  stream_handle stream() const { return queue_.handle; }  ///< Where all of its work goes.
  int device() const { return queue_.device; }            ///< The GPU's number.
  std::uint64_t seed() const { return seeds_.seed(); }  ///< The seed that the context started from.
  /// Takes the next seed of the sequence, as a call without a `.seed` does.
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

  /// The device or pinned memory of this context and its siblings, a loader's workers among them.
  pool_usage usage(place where = place::device) const {
    pool_usage total;
    for (const auto& member : family_->pools(where)) {
      const pool_usage own = member->usage();
      total = {total.used_bytes + own.used_bytes, total.idle_bytes + own.idle_bytes,
               total.allocations + own.allocations};
    }
    return total;
  }

  /// Gives all of their idle memory back to the driver, which waits for the whole device.
  void trim() {
    for (const place where : {place::device, place::pinned}) {
      for (const auto& member : family_->pools(where)) member->trim();
    }
  }

  // For khop's own use.

  /// While this is set, reads and copies return once they are queued, and their checks go unseen.
  void chain_calls(bool chains) { chains_calls_ = chains; }
  detail::stream_mark mark() const { return detail::stream_mark(queue_); }
  void drain() const noexcept {
    const detail::device_scope current(device());
    detail::cuda_ok(cudaStreamSynchronize(stream()));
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

  stream_handle side_stream() {
    if (!side_stream_) side_stream_ = detail::borrow_stream(device());
    return side_stream_.get();
  }

  std::shared_ptr<CUstream_st> own_stream_;  ///< first, so that it outlives the pools
  detail::device_stream queue_;
  gpu_options options_;
  detail::seed_sequence seeds_;
  detail::open_pool<pool> device_pool_;
  detail::open_pool<pool> pinned_pool_;
  std::shared_ptr<detail::pool_family> family_;
  detail::users users_;
  std::shared_ptr<CUstream_st> side_stream_;
  std::size_t multiprocessors_ = detail::count_multiprocessors(device());
  bool chains_calls_ = false;
};

}  // namespace khop
