// How many threads a process can keep busy: by its affinity, and by the CPU quota of its control
// group and of each group above that.
#pragma once

#include <sched.h>

#include <algorithm>
#include <cstddef>
#include <filesystem>
#include <fstream>
#include <string>
#include <thread>

#include "khop/core/arithmetic.hpp"
#include "khop/core/error.hpp"

namespace khop::detail {

/// In cores, rounded up. Version 2 has one file for both numbers, and version 1 has one for each.
inline std::size_t quota_of(const std::filesystem::path& group) {
  std::int64_t quota = 0;
  std::int64_t period = 0;
  if (!(std::ifstream(group / "cpu.max") >> quota >> period)) {
    std::ifstream(group / "cpu.cfs_quota_us") >> quota;
    std::ifstream(group / "cpu.cfs_period_us") >> period;
  }
  return quota > 0 && period > 0 ? divide_up(as_size(quota), as_size(period)) : ~std::size_t{0};
}

/// The least quota of the groups in `membership`, whose lines are ID:CONTROLLERS:PATH.
inline std::size_t cpu_quota(const std::filesystem::path& membership = "/proc/self/cgroup",
                             const std::filesystem::path& mount = "/sys/fs/cgroup") {
  std::size_t least = ~std::size_t{0};
  std::ifstream lines(membership);
  for (std::string id, controllers, path; std::getline(lines, id, ':') &&
                                          std::getline(lines, controllers, ':') &&
                                          std::getline(lines, path);) {
    if (!controllers.empty() && !concat(",", controllers, ",").contains(",cpu,")) continue;
    for (auto group : {mount / controllers, mount / (controllers.empty() ? "" : "cpu")}) {
      least = std::min(least, quota_of(group));
      for (const auto& name : std::filesystem::path(path).relative_path())
        least = std::min(least, quota_of(group /= name));
    }
  }
  return least;
}

inline std::size_t usable_cores() {
  static const std::size_t quota = cpu_quota();
  std::size_t cores = std::thread::hardware_concurrency();
  if (cpu_set_t allowed; ::sched_getaffinity(0, sizeof allowed, &allowed) == 0) {
    cores = as_size(CPU_COUNT(&allowed));
  }
  return std::clamp<std::size_t>(cores, 1, quota);
}

inline constexpr int max_threads = 4096;

/// For an option named `threads`, in which 0 stands for the usable cores.
inline std::size_t thread_count(int asked) {
  if (asked < 0 || asked > max_threads)
    fail("threads is ", asked, ": it must be from 0 to ", max_threads);
  return asked == 0 ? usable_cores() : as_size(asked);
}

}  // namespace khop::detail
