// Puts data where a GPU can read it: by a copy, or by pinning it in place.
//
// Choosing where to run. A device is a GPU's number, or `cpu_device`.
#pragma once

#include <atomic>
#include <optional>

#include "khop/detail/gpu/backend.cuh"
#include "khop/detail/primitives/copy.hpp"

namespace khop {

template <transferable T>
[[nodiscard]] auto to_device(gpu& ctx, const T& source) {
  return detail::copy_to<place::device>(ctx, source);
}

template <transferable T>
[[nodiscard]] auto to_pinned(gpu& ctx, const T& source) {
  return detail::copy_to<place::pinned>(ctx, source);
}

/// Lets GPUs read the pages of a graph, a feature or a store where they are, for as long as it
/// holds them. Does nothing to memory that is pinned or on a device already.
template <detail::table Table>
void pin(gpu& ctx, Table& table) {
  table.replace_memory([&](const detail::placed_bytes& memory) {
    return detail::pin_registry::instance().pin(ctx.device(), memory);
  });
}

/// How many GPUs this process can use: 0 without a driver.
inline int gpu_count() {
  int devices = 0;
  return detail::cuda_ok(cudaGetDeviceCount(&devices)) ? devices : 0;
}

inline constexpr int cpu_device = -2;

/// The current GPU, or else the CPU.
inline int available_device() { return gpu_count() == 0 ? cpu_device : detail::checked_device(-1); }

/// Each GPU in turn, or else the CPU.
inline int assign_device() {
  static std::atomic<unsigned> turn = 0;
  const auto gpus = static_cast<unsigned>(gpu_count());
  return gpus == 0 ? cpu_device : static_cast<int>(turn++ % gpus);
}

/// Makes a GPU this thread's current one. Does nothing for the CPU.
inline void ensure_device(int device) {
  if (device != cpu_device)
    detail::device_stream{detail::checked_device(device), nullptr}.make_current();
}

/// The same, until the end of a scope.
class device_guard {
 public:
  explicit device_guard(int device) {
    if (device != cpu_device) current_.emplace(detail::checked_device(device));
  }

 private:
  std::optional<detail::current_device> current_;
};

/// Calls work(ctx) with a new khop::cpu or khop::gpu, and returns what it returns.
template <class Work>
auto with_context(int device, const Work& work, std::optional<std::uint64_t> seed = std::nullopt) {
  if (device == cpu_device) {
    cpu ctx({.seed = seed});
    return work(ctx);
  }
  const device_guard current(device);
  gpu ctx({.seed = seed, .device = device});
  return work(ctx);
}

}  // namespace khop
