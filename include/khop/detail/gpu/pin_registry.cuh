// Pins host memory in place. The driver refuses to register a byte twice, so the process keeps its
// registrations as disjoint segments with a count of holders: a new range registers only the gaps
// between the segments it meets, and holds all of them. What another library has pinned is left to
// it.
#pragma once

#include <algorithm>
#include <map>
#include <memory>
#include <mutex>
#include <utility>
#include <vector>

#include "khop/detail/gpu/runtime.cuh"
#include "khop/detail/memory/fork.hpp"
#include "khop/detail/memory/placed.hpp"

namespace khop::detail {

inline bool is_pinned(const std::byte* address) {
  return attributes_of(address).type == cudaMemoryTypeHost;
}

/// How many of these bytes, from the first on, someone else has pinned.
inline std::size_t pinned_prefix(const std::byte* data, std::size_t bytes) {
  constexpr std::size_t page = 4096;
  std::size_t known = 0;
  while (known + page < bytes && is_pinned(data + known) && is_pinned(data + known + page))
    known += page;
  if (!is_pinned(data + known)) return known;
  std::size_t low = known + 1;
  for (std::size_t high = lesser(known + page, bytes); low < high;) {
    const std::size_t middle = low + (high - low) / 2;
    is_pinned(data + middle) ? low = middle + 1 : high = middle;
  }
  return low;
}

/// Registers these bytes, or as many from the first on as stop short of someone else's, and says
/// how many.
inline std::size_t register_prefix(const std::byte* data, std::size_t bytes, bool writable) {
  unsigned flags = cudaHostRegisterPortable | cudaHostRegisterMapped;
  for (;;) {
    const cudaError_t status = cudaHostRegister(const_cast<std::byte*>(data), bytes, flags);
    if (cuda_ok(status)) return bytes;
    if (status == cudaErrorHostMemoryAlreadyRegistered && bytes > 1) {
      bytes /= 2;
    } else if (!writable && (flags & cudaHostRegisterReadOnly) == 0) {
      flags |= cudaHostRegisterReadOnly;
    } else {
      cuda_check(status, "pinning in place (khop::to_pinned makes a pinned copy instead)");
    }
  }
}

class pin_registry : immovable {
 public:
  static pin_registry& instance() { return *global_source<pin_registry>(); }

  /// The same bytes, pinned for as long as the result or a copy of it lives.
  placed_bytes pin(int device, const placed_bytes& memory) {
    if (memory.where == place::pinned || memory.where == place::device) return memory;
    const device_scope current(device);
    auto held = std::make_shared<hold>(device, memory.owner);
    const std::lock_guard lock(mutex_);
    for (const std::byte *first = memory.data, *const end = first + memory.size; first < end;) {
      auto found = containing(first);
      if (found == segments_.end()) {
        const std::size_t gap = as_size(next_segment(first, end) - first);
        if (const std::size_t foreign = pinned_prefix(first, gap); foreign > 0) {
          first += foreign;
          continue;
        }
        found =
            segments_
                .emplace(first, segment{first + register_prefix(first, gap, memory.writable), 0})
                .first;
      }
      held->segments.push_back(found->first);
      ++found->second.holders;
      first = found->second.end;
    }
    if (memory.size > 0 && attributes_of(memory.data).devicePointer != memory.data)
      fail<cuda_error>("this GPU cannot read host memory in place: use khop::to_pinned");
    return {memory.data,     memory.size,     place::pinned,
            std::move(held), memory.writable, memory.backing};
  }

 private:
  struct segment {
    const std::byte* end;
    std::size_t holders;
  };

  struct hold : immovable {
    hold(int pinned_by, std::shared_ptr<const void> memory)
        : device(pinned_by), owner(std::move(memory)) {}
    ~hold() {
      // A forked child must not call the driver.
      if (generation == fork_safe_mutex::generation()) instance().release(*this);
    }

    int device;
    std::shared_ptr<const void> owner;
    std::vector<const std::byte*> segments;
    unsigned generation = fork_safe_mutex::generation();
  };

  std::map<const std::byte*, segment>::iterator containing(const std::byte* address) {
    auto after = segments_.upper_bound(address);
    const bool inside = after != segments_.begin() && address < std::prev(after)->second.end;
    return inside ? std::prev(after) : segments_.end();
  }

  const std::byte* next_segment(const std::byte* first, const std::byte* end) {
    const auto after = segments_.upper_bound(first);
    return after == segments_.end() ? end : std::min(end, after->first);
  }

  void release(const hold& held) noexcept {
    const device_scope current(held.device);
    const std::lock_guard lock(mutex_);
    for (const std::byte* first : held.segments) {
      const auto found = segments_.find(first);
      if (--found->second.holders > 0) continue;
      cuda_ok(cudaHostUnregister(const_cast<std::byte*>(first)));
      segments_.erase(found);
    }
  }

  std::mutex mutex_;
  std::map<const std::byte*, segment> segments_;
};

}  // namespace khop::detail
