// Weighted draws from the true weights of the edges that remain in a column. The weighted rule
// falls back on these when too many of its tickets are thrown away.
#pragma once

#include <cstring>

#include "khop/detail/graph/sum_tree.hpp"
#include "khop/detail/portable/heap.hpp"
#include "khop/rule.hpp"

namespace khop::detail {

/// The stretches of a run between its holes and some ascending taken positions.
struct gaps {
  edge_run run;
  const std::size_t* taken;
  std::size_t num_taken;
  std::size_t first = run.first;
  std::size_t end = run.first - 1;

  KHOP_HOST_DEVICE bool next() {
    first = end + 1;
    const std::size_t last = run.end();
    if (first > last) return false;
    end = lesser(hole_ < run.num_holes ? run.holes[hole_] : last, num_taken > 0 ? *taken : last);
    if (num_taken > 0 && end == *taken) {
      ++taken, --num_taken;
    } else {
      ++hole_;
    }
    return true;
  }

  std::size_t hole_ = 0;
};

/// Fills words[size .. wanted) with independent draws from all but words[0 .. excluded), ascending.
template <class Weight>
KHOP_HOST_DEVICE void draw_exactly(const sum_tree<Weight>& tree, const edge_run& run,
                                   generator& random, std::size_t* words, std::size_t excluded,
                                   std::size_t size, std::size_t wanted) {
  sort_values(words, excluded);
  double total = 0;
  for (gaps gap{run, words, excluded}; gap.next();) total += tree.sum(gap.first, gap.end);
  // As bits, which sort as the masses do, and which keep the product out of any fused sum.
  for (std::size_t i = size; i < wanted; ++i) words[i] = bits_of(random.fraction() * total);
  sort_values(words + size, wanted - size);
  double passed = 0;
  for (gaps gap{run, words, excluded}; size < wanted && gap.next();) {
    const double reached = passed + tree.sum(gap.first, gap.end);
    for (; size < wanted && reached > passed; ++size) {
      double mass = 0;
      memcpy(&mass, words + size, sizeof mass);
      if (mass >= reached && reached < total) break;
      words[size] = tree.find(gap.first, gap.end, mass - passed);
    }
    passed = reached;
  }
}

}  // namespace khop::detail
