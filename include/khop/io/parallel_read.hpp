// Reads a long run of a file on several threads. From the page cache, one thread spends its time on
// clearing fresh pages and copying; each thread keeps to one share, so a disk still reads ahead.
#pragma once

#include <algorithm>
#include <atomic>
#include <cstddef>

#include "khop/core/thread_pool.hpp"
#include "khop/core/view.hpp"
#include "khop/io/file.hpp"

namespace khop {

struct load_options {
  /// The caller's included, and 8 at most. 0: the cores that this process may use.
  int threads = 0;
};

namespace detail {

/// For a reader's option.
inline std::size_t reading_threads(int asked) {
  return std::min<std::size_t>(thread_count(asked), 8);
}

/// Says whether the file had all the bytes.
inline bool read_in_parallel(const file& source, std::size_t offset, view<std::byte> to,
                             load_options options) {
  const std::size_t shares =
      std::clamp<std::size_t>(to.size() / (2 * huge_page), 1, reading_threads(options.threads));
  const std::size_t step = round_up(divide_up(to.size(), shares), huge_page);
  std::atomic<std::size_t> next = 0;
  std::atomic<std::size_t> done = 0;
  const auto work = [&](std::size_t /*worker*/) {
    for (std::size_t at = 0; (at = next.fetch_add(step)) < to.size();)
      done += source.read(to.data() + at, lesser(step, to.size() - at), offset + at);
  };
  shares == 1 ? work(0)
              : thread_pool(shares - 1).run(shares, thread_pool::call_as<decltype(work)>, &work);
  return done == to.size();
}

}  // namespace detail
}  // namespace khop
