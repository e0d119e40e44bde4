// How negatives are drawn without times. Each source has an ascending list of the destinations that
// it must not get. A draw takes one number below the mass that is left, and one search of that list
// finds how much mass to step over: nothing is rejected, so a hub costs no more than a logarithm.
//
// How negatives are drawn at a time. What a source must not get then is no run of one list, so a
// draw is thrown away until one is free. If many are, few are free, and those are counted out.
#pragma once

#include "khop/detail/graph/transposed.hpp"

namespace khop::detail {

template <class Node>
struct negative_view {
  csc_view<Node, std::int64_t> banned;  ///< by source
  const std::size_t* masses;            ///< before each destination, and all; null if each has 1
  const std::size_t* covered;           ///< by the entries of `banned` before each; null likewise
  std::size_t num_dst;

  KHOP_HOST_DEVICE std::size_t mass_before(std::size_t node) const {
    return masses != nullptr ? masses[node] : node;
  }
  KHOP_HOST_DEVICE std::size_t covered_by(std::size_t first, std::size_t count) const {
    return covered != nullptr ? covered[first + count] - covered[first] : count;
  }

  /// Other than `own`, if that is a destination; -1 if there is none.
  KHOP_HOST_DEVICE void fill(view<Node> out, std::size_t source, std::size_t own, generator& random,
                             untimed /*now*/) const {
    const edge_run list = banned[source];
    const column_run listed = own < num_dst ? find_pair(banned, source, own) : column_run{0, 1};
    const std::size_t own_mass = listed.size == 0 ? mass_before(own + 1) - mass_before(own) : 0;
    const std::size_t before_own =
        own_mass > 0 ? mass_before(own) - covered_by(list.first, listed.first - list.first) : 0;
    const std::size_t left = mass_before(num_dst) - covered_by(list.first, list.degree) - own_mass;
    const auto step_over = [&](std::size_t drawn) {
      const std::size_t passed = count_while(list.degree, [&](std::size_t i) {
        return mass_before(as_size(banned.row[list.first + i])) - covered_by(list.first, i) <=
               drawn;
      });
      const std::size_t mass = drawn + covered_by(list.first, passed);
      return masses != nullptr ? count_below(masses + 1, num_dst, mass + 1) : mass;
    };
    if (left == 0) {
      for (Node& node : out) node = static_cast<Node>(-1);
      return;
    }
    for (Node& node : out) {
      const std::size_t drawn = random.below(left);
      node = static_cast<Node>(step_over(drawn + own_mass * std::size_t{drawn >= before_own}));
    }
  }

  KHOP_HOST_DEVICE void prefetch_list(std::size_t source) const {
    prefetch(banned.colptr + source);
  }
  KHOP_HOST_DEVICE void prefetch_entries(std::size_t source) const {
    prefetch_search(banned, source);
  }
};

/// A call draws for `lockstep` sources, whose lists it first asks for.
template <class Table, class Node, class Time, class Id>
struct draw_negatives {
  Table table;
  view<const Id> sources;
  const std::int64_t* own;
  const Time* times;
  std::size_t each;
  std::size_t lockstep;
  std::uint64_t key;
  Node* out;

  KHOP_HOST_DEVICE void operator()(std::size_t tile) const {
    const std::size_t first = tile * lockstep;
    const std::size_t end = lesser(first + lockstep, sources.size());
    for (std::size_t i = first; i < end; ++i) table.prefetch_list(as_size(sources[i]));
    for (std::size_t i = first; i < end && lockstep > 1; ++i)
      table.prefetch_entries(as_size(sources[i]));
    for (std::size_t i = first; i < end; ++i) {
      generator random(key, i);
      table.fill({out + i * each, each}, as_size(sources[i]),
                 own != nullptr ? as_size(own[i]) : unbounded, random,
                 times != nullptr ? times[i] : Time{});
    }
  }
};

template <class Node, class Id>
struct has_negative {
  const Id* values;
  const Node* drawn;
  std::size_t each;

  KHOP_HOST_DEVICE bool operator()(std::size_t i) const {
    return drawn[i * each] != static_cast<Node>(-1);
  }
};

template <class Node>
struct mass_of_entry {
  const Node* nodes;
  const std::size_t* masses;

  KHOP_HOST_DEVICE std::size_t operator()(std::size_t i) const {
    return masses[nodes[i] + 1] - masses[nodes[i]];
  }
};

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
