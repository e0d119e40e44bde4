// What a program that is linked to the PTX interpreter can ask it, and could not ask a GPU.
#pragma once

#include <cstddef>
#include <set>
#include <string>
#include <vector>

namespace ptx {

/// Launches and copies count when they are queued, and the rest as it runs.
struct counts {
  std::size_t launches = 0;
  std::size_t copies = 0;  ///< and fills
  std::size_t waits = 0;   ///< for a stream, an event or a device
  std::size_t instructions = 0;
  std::size_t longest_thread = 0;  ///< in instructions
  std::size_t bus_bytes = 0;       ///< that kernels read and wrote in host memory
  std::set<int> devices;           ///< that were made current, which starts them
  std::size_t broken_captures =
      0;  ///< calls that would end another thread's capture of a CUDA graph
};

/// Those since the last call.
counts take_counts();

/// The faults and races seen since the last call, which then no longer fail the program.
std::vector<std::string> take_reports();

/// While this is set, asking about an event gives an error.
void fail_event_queries(bool failing);

/// How many device allocations, pinned ranges and events there are.
std::size_t live_resources();

}  // namespace ptx
