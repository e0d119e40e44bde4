// Chooses the rows that a cache is to hold: those with the highest scores.
#pragma once

#include <algorithm>
#include <vector>

#include "khop/detail/feature/row_cache.hpp"

namespace khop::detail {

template <class Score>
struct reaches {
  static constexpr bool elementwise = true;
  const Score* scores;
  Score least;

  bool operator()(std::size_t i) const { return scores[i] >= least; }
};

/// The ids of the `count` highest scores, highest first, and the lower id first among equals. A
/// search finds the lowest of those scores, so only the chosen ids are sorted.
template <class Score>
std::vector<std::int64_t> hottest_ids(view<const Score> scores, std::size_t count) {
  if (count == 0) return {};
  cpu ctx({.threads = 1, .seed = 0});
  cpu_job job(ctx);
  const Score highest = *std::ranges::max_element(scores);
  const Score lowest = *std::ranges::min_element(scores);
  const auto gap_of = [=](Score score) { return as_size(highest) - as_size(score); };
  const auto within = [&](std::size_t gap) {
    return job
        .total(scores.size(),
               reaches<Score>{scores.data(), static_cast<Score>(as_size(highest) - gap)})
        .get();
  };
  std::size_t last_gap = 0;
  for (std::size_t open = gap_of(lowest); open > 0; open /= 2) {
    if (within(last_gap + open / 2) < count) last_gap += open - open / 2;
  }
  std::size_t ties = count - (last_gap > 0 ? within(last_gap - 1) : 0);
  array<std::size_t> gaps(count), ids(count);
  for (std::size_t id = 0, size = 0; size < count; ++id) {
    const std::size_t gap = gaps[size] = gap_of(scores[id]);
    const bool tie = (gap == last_gap) & (ties > 0);
    ids[size] = id;
    ties -= std::size_t{tie};
    size += std::size_t{gap < last_gap} + std::size_t{tie};
  }
  sort(job, gaps, ids, 64);
  return {ids.begin(), ids.end()};
}

template <class Scores>
std::vector<std::int64_t> rows_to_cache(const Scores& scores, std::size_t num_rows,
                                        std::size_t row_bytes, byte_size budget) {
  static_assert(place_of<Scores> != place::device, "copy the scores with khop::to_host");
  if (list_size(scores, "scores") != num_rows)
    fail("there are ", std::size(scores), " scores for ", num_rows, " rows");
  const std::size_t fit = budget.bytes / (row_bytes + row_cache::index_bytes);
  return hottest_ids(view<const element_of<Scores>>(data_of(scores), num_rows),
                     std::min({fit, num_rows, max_batch_nodes}));
}

}  // namespace khop::detail
