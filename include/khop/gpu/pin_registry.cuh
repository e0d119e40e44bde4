// Pins host memory in place. The driver refuses to register a byte twice, so the process keeps its
// registrations as disjoint segments with a count of holders: a new range registers only the gaps
// between the segments it meets, and holds all of them.
#pragma once

#include <algorithm>
#include <cstddef>
#include <map>
#include <memory>
#include <mutex>
#include <vector>

#include "khop/core/fork.hpp"
#include "khop/core/memory.hpp"
#include "khop/core/placed.hpp"
#include "khop/gpu/runtime.cuh"

namespace khop::detail {

/// Returns false, and does nothing, if someone else has pinned these bytes.
inline bool register_pages(const std::byte* data, std::size_t bytes, bool maybe_read_only) {
  constexpr std::size_t page = 4096;
  bool ours = false;
  for (std::size_t at = 0; !ours && at < bytes + page; at += page)
    ours = attributes_of(data + lesser(at, bytes - 1)).type != cudaMemoryTypeHost;
  void* const pages = const_cast<std::byte*>(data);
  if (ours) {
    constexpr unsigned flags = cudaHostRegisterPortable | cudaHostRegisterMapped;
    cuda_check(
        cudaHostRegister(pages, bytes, maybe_read_only ? flags | cudaHostRegisterReadOnly : flags),
        "pinning in place (khop::to_pinned makes a pinned copy instead)");
  }
  if (attributes_of(data).devicePointer != data) {
    if (ours) cuda_ok(cudaHostUnregister(pages));
    fail<cuda_error>("this GPU cannot read host memory in place: use khop::to_pinned");
  }
  return ours;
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
      const std::byte* const border = next_border(first, end);
      auto found = containing(first);
      if (found == segments_.end() &&
          register_pages(first, as_size(border - first),
                         memory.where == place::mapped && !memory.writable)) {
        found = segments_.emplace(first, segment{border, 0}).first;
      }
      if (found != segments_.end()) {
        held->segments.push_back(found->first);
        ++found->second.holders;
      }
      first = border;
    }
    return {memory.data,     memory.size,     place::pinned,
            std::move(held), memory.writable, memory.backing};
  }

  /// How much of this memory one copy may take: it must cross no segment's border.
  std::size_t first_piece(const std::byte* data, std::size_t size) {
    const std::lock_guard lock(mutex_);
    return as_size(next_border(data, data + size) - data);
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

  const std::byte* next_border(const std::byte* first, const std::byte* end) {
    if (const auto inside = containing(first); inside != segments_.end())
      return std::min(end, inside->second.end);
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
