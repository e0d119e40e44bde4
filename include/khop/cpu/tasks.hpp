// How work is cut into tasks, and how threads share them out.
#pragma once

#include <algorithm>
#include <atomic>
#include <cstddef>

#include "khop/core/arithmetic.hpp"
#include "khop/core/memory.hpp"

namespace khop::detail {

/// Tasks of `step` items each, which cover [0, size).
struct tiling {
  std::size_t size;
  std::size_t step;

  std::size_t count() const { return divide_up(size, step); }
  std::size_t begin(std::size_t task) const { return task * step; }
  std::size_t end(std::size_t task) const { return std::min(size, (task + 1) * step); }
};

/// Hands out each index below a limit once, from a few runs of consecutive ones.
class task_shares {
 public:
  task_shares(std::size_t tasks, std::size_t workers)
      : count_(std::clamp<std::size_t>(workers, 1, most)) {
    for (std::size_t i = 0; i < count_; ++i)
      shares_[i] = {tasks * i / count_, tasks * (i + 1) / count_};
  }

  /// Past all tasks if none is left. `emptied` counts the shares that this worker is done with.
  std::size_t take(std::size_t worker, std::size_t& emptied) {
    for (; emptied < count_; ++emptied) {
      share& from = shares_[(worker + emptied) % count_];
      const std::size_t task = count_ == 1 ? from.next++ : std::atomic_ref(from.next)++;
      if (task < from.end) return task;
    }
    return largest<std::size_t>;
  }

 private:
  static constexpr std::size_t most = 16;
  struct alignas(cache_line) share {
    std::size_t next;
    std::size_t end;
  };

  std::size_t count_;
  share shares_[most];
};

}  // namespace khop::detail
