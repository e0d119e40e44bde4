// Sums of any range of weights, and the weight at which a range reaches a given sum. Level l holds
// the sum of each aligned run of 16^l weights. Nothing is ever subtracted from a stored sum, so a
// tiny weight is not lost beside a huge one outside the range.
#pragma once

#include <cstddef>

#include "khop/detail/portable/annotate.hpp"

namespace khop::detail {

template <class Weight>
struct sum_tree {
  static constexpr std::size_t bits = 4;
  static constexpr std::size_t top = 15;

  const Weight* weights;
  const double* levels;  ///< level 1, then level 2, ...
  std::size_t size;

  KHOP_HOST_DEVICE std::size_t level_start(std::size_t level) const {
    std::size_t start = 0;
    while (--level > 0) start += size >> bits * level;
    return start;
  }

  /// Of the run of 16^level weights from `first` on.
  KHOP_HOST_DEVICE double node(std::size_t level, std::size_t first) const {
    return level == 0 ? static_cast<double>(weights[first])
                      : levels[level_start(level) + (first >> bits * level)];
  }

  KHOP_HOST_DEVICE double sum(std::size_t first, std::size_t end, std::size_t highest = top) const {
    double total = 0;
    for (std::size_t level = 0; first < end; first += span(level)) {
      level = widest(first, end, highest);
      total += node(level, first);
    }
    return total;
  }

  /// The positive weight of the range that holds `mass`, or its last. It must have one.
  KHOP_HOST_DEVICE std::size_t find(std::size_t first, std::size_t end, double mass) const {
    for (std::size_t highest = top;;) {
      std::size_t found = first;
      std::size_t found_level = 0;
      double rest = mass;
      for (std::size_t level = 0; first < end && rest >= 0; first += span(level)) {
        level = widest(first, end, highest);
        const double part = node(level, first);
        if (part > 0) found = first, found_level = level, mass = rest;
        rest -= part;
      }
      if (found_level == 0) return found;
      first = found, end = found + span(found_level), highest = found_level - 1;
    }
  }

 private:
  KHOP_HOST_DEVICE static std::size_t span(std::size_t level) {
    return std::size_t{1} << bits * level;
  }

  KHOP_HOST_DEVICE static std::size_t widest(std::size_t first, std::size_t end,
                                             std::size_t highest) {
    std::size_t level = 0;
    while (level < highest && first % span(level + 1) == 0 && end - first >= span(level + 1))
      ++level;
    return level;
  }
};

template <class Weight>
struct sum_node {
  sum_tree<Weight> tree;
  std::size_t level;
  double* out;

  KHOP_HOST_DEVICE void operator()(std::size_t i) const {
    const std::size_t shift = tree.bits * level;
    out[i] = tree.sum(i << shift, (i + 1) << shift, level - 1);
  }
};

/// The `levels` of a tree over these weights.
template <class Job, class Weight>
auto sum_levels(Job& job, const Weight* weights, std::size_t size) {
  sum_tree<Weight> tree{weights, nullptr, size};
  auto levels = job.template allocate_once<double>(tree.level_start(tree.top + 1));
  tree.levels = levels.data();
  for (std::size_t level = 1; level <= tree.top; ++level) {
    job.for_each(size >> tree.bits * level,
                 sum_node<Weight>{tree, level, levels.data() + tree.level_start(level)}, 16);
  }
  return levels;
}

}  // namespace khop::detail
