// The race check. Each address remembers the last write and the last read that began there. Two
// threads' accesses race if one is a write, they are not both atomic, and neither a barrier of
// their block nor a __syncwarp of their warp lies between them.
#pragma once

#include <cstdint>

namespace ptx {

inline constexpr std::uint32_t warp_size = 32;
inline constexpr std::uint32_t max_block_size = 1024;

/// Who made an access, and when.
struct access_stamp {
  std::uint32_t launch : 31;  ///< from 1
  std::uint32_t atomic : 1;
  std::uint32_t thread;  ///< block * max_block_size + the index in the block
  std::uint16_t barriers;
  std::uint16_t syncwarps;

  bool races_with(const access_stamp& other) const {
    if (launch != other.launch || thread == other.thread || (atomic && other.atomic)) return false;
    if (thread / max_block_size != other.thread / max_block_size) return true;
    if (barriers != other.barriers) return false;
    return thread / warp_size != other.thread / warp_size || syncwarps == other.syncwarps;
  }
};

/// All zeros at first.
struct access_history {
  access_stamp write;
  access_stamp read;

  /// Returns whether this access races with one before.
  bool add(const access_stamp& access, bool writes) {
    const bool races = access.races_with(write) || (writes && access.races_with(read));
    (writes ? write : read) = access;
    return races;
  }
};

}  // namespace ptx
