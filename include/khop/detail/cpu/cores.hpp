// How many threads a process can keep busy: by its affinity, and by the CPU quota of its control
// group and of each group above that.
#pragma once

#include <sched.h>

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <string>
#include <string_view>
#include <thread>

#include "khop/detail/io/path.hpp"
#include "khop/detail/portable/arithmetic.hpp"

namespace khop::detail {

/// The start of a small file, or nothing.
[[gnu::cold, gnu::noinline]] inline std::string text_of(const std::string& path) {
  char text[4096];
  std::FILE* const source = std::fopen(path.c_str(), "re");
  if (source == nullptr) return {};
  const std::size_t size = std::fread(text, 1, sizeof text, source);
  std::fclose(source);
  return {text, size};
}

/// In cores, rounded up. Version 2 has one file for both numbers, and version 1 has one for each.
[[gnu::cold]] inline std::size_t quota_of(const std::string& group) {
  std::string text;
  for (const char* name : {"/cpu.max", "/cpu.cfs_quota_us", "/cpu.cfs_period_us"})
    text.append(text_of(concat(group, name))).push_back(' ');
  char* rest = nullptr;
  const std::int64_t quota = std::strtoll(text.c_str(), &rest, 10);
  const std::int64_t period = std::strtoll(rest, nullptr, 10);
  return quota > 0 && period > 0 ? divide_up(as_size(quota), as_size(period)) : ~std::size_t{0};
}

/// The least quota of the groups in `membership`, whose lines are ID:CONTROLLERS:PATH.
[[gnu::cold]] inline std::size_t cpu_quota(const char* membership = "/proc/self/cgroup",
                                           const char* mount = "/sys/fs/cgroup") {
  std::size_t least = ~std::size_t{0};
  const std::string text = text_of(membership);
  std::string_view rest = text;
  const auto next = [&](char end) {
    const std::string_view part = rest.substr(0, rest.find(end));
    rest.remove_prefix(lesser(part.size() + 1, rest.size()));
    return part;
  };
  while (!next(':').empty()) {
    const std::string_view controllers = next(':');
    if (std::string_view group = next('\n');
        controllers.empty() || concat(",", controllers, ",").contains(",cpu,")) {
      for (;; group = group.substr(0, group.rfind('/'))) {
        least = lesser(least, quota_of(concat(mount, "/", controllers, group)));
        if (!controllers.empty()) least = lesser(least, quota_of(concat(mount, "/cpu", group)));
        if (!group.contains('/')) break;
      }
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
