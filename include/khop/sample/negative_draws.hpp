// How negatives are drawn without times. Each source has an ascending list of the destinations that
// it must not get. A draw takes one number below the mass that is left, and one search of that list
// finds how much mass to step over: nothing is rejected, so a hub costs no more than a logarithm.
#pragma once

#include <cstddef>
#include <cstdint>

#include "khop/core/time.hpp"
#include "khop/graph/edge_lookup.hpp"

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

}  // namespace khop::detail
