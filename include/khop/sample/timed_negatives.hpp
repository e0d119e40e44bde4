// How negatives are drawn at a time. What a source must not get then is no run of one list, so a
// draw is thrown away until one is free. If many are, few are free, and those are counted out.
#pragma once

#include <cstddef>
#include <cstdint>

#include "khop/core/time.hpp"
#include "khop/graph/edge_lookup.hpp"

namespace khop::detail {

template <class Node, class Time>
struct timed_negative_view {
  csc_view<Node, std::int64_t> banned;    ///< by source, ascending: at any time
  csc_view<Node, std::int64_t> partners;  ///< by source, in the order of time and then of the node
  const Time* times;                      ///< of each entry of `partners`
  const Node* candidates;                 ///< null if they are 0, 1, 2 and so on
  const Time* births;                     ///< of each candidate, ascending; or null
  std::size_t num_candidates;
  bool has_banned;
  bool allows_self;

  /// Other than `own`, if that is a destination; -1 if there is none.
  KHOP_HOST_DEVICE void fill(view<Node> out, std::size_t source, std::size_t own, generator& random,
                             Time now) const {
    fill(out, source, own, random, now, partners_at(source, now));
  }

  /// For a caller that has kept what partners_at gave.
  KHOP_HOST_DEVICE void fill(view<Node> out, std::size_t source, std::size_t own, generator& random,
                             Time now, view<const Node> present) const {
    const std::size_t born =
        births == nullptr
            ? num_candidates
            : count_while(num_candidates, [&](std::size_t i) { return births[i] <= now; });
    const auto is_free = [&](std::size_t node) {
      const std::size_t before = count_below(present.data(), present.size(), node);
      return node != own && (allows_self || node != source) &&
             (before == present.size() || as_size(present[before]) != node) &&
             (!has_banned || find_pair(banned, source, node).size == 0);
    };
    for (Node& node : out) node = static_cast<Node>(draw(born, is_free, random));
  }

  KHOP_HOST_DEVICE void prefetch_list(std::size_t source) const {
    prefetch(partners.colptr + source);
  }
  KHOP_HOST_DEVICE void prefetch_entries(std::size_t source) const {
    prefetch(times + partners[source].first + partners[source].degree / 2);
  }

  KHOP_HOST_DEVICE view<const Node> partners_at(std::size_t source, Time now) const {
    const edge_run all = partners[source];
    const std::size_t first = all.first + count_while(all.degree, [&](std::size_t i) {
                                return times[all.first + i] < now;
                              });
    std::size_t most = 2;
    while (first + most < all.end() && times[first + most] == now) most *= 2;
    return {partners.row + first, count_while(lesser(most, all.end() - first), [&](std::size_t i) {
              return times[first + i] == now;
            })};
  }

  KHOP_HOST_DEVICE std::size_t candidate(std::size_t i) const {
    return candidates != nullptr ? as_size(candidates[i]) : i;
  }

  /// Uniform among the free ones of the first `count` candidates.
  template <class IsFree>
  KHOP_HOST_DEVICE std::size_t draw(std::size_t count, const IsFree& is_free,
                                    generator& random) const {
    for (std::size_t tries = count; tries > 0; --tries) {
      if (const std::size_t node = candidate(random.below(count)); is_free(node)) return node;
    }
    std::size_t chosen = unbounded;
    for (std::size_t i = 0, seen = 0; i < count; ++i) {
      if (is_free(candidate(i)) && random.below(++seen) == 0) chosen = candidate(i);
    }
    return chosen;
  }
};

}  // namespace khop::detail
