// Short compile errors for the usual mistakes in a sampling call. A call first finds out, with no
// error, what is wrong with its arguments. It then fails one assertion, and compiles nothing more.
#pragma once

#include <tuple>
#include <utility>

#include "khop/hops.hpp"
#include "khop/seeds.hpp"

namespace khop::detail {

enum class mistake {
  none,
  seeds,
  mask_as_seeds,
  untyped_seeds,
  walks,
  hops,
  untyped_graph,
  copying,
  bound,
  plan,
  pick,
  constness
};

template <mistake Made>
consteval bool is_right() {
  using enum mistake;
  static_assert(Made != seeds, "ids must be a contiguous range of integers");
  static_assert(Made != mask_as_seeds, "seeds are ids, not a mask: list its true positions");
  static_assert(Made != untyped_seeds,
                "in a typed graph, seeds name their type: {{\"user\", ids}}");
  static_assert(Made != walks, "with types or times, pass the walks' nodes, not the walks");
  static_assert(Made != hops, "give a fanout or rule for each hop: {15, 10}, a per_hop or a tuple");
  static_assert(Made != untyped_graph, "fanouts and rules by relation need a typed graph");
  static_assert(Made != copying, "a rule must be trivially copyable: keep pointers, not vectors");
  static_assert(Made != bound, "this is no fanout, and a rule needs: std::size_t bound() const");
  static_assert(
      Made != plan,
      "a rule needs, for the graph's Node type: selection<State> plan(column<Node>, query) const");
  static_assert(Made != pick, "a rule needs: void pick(State, generator&, picks&) const");
  static_assert(Made != constness, "a rule's bound(), plan() and pick() must be const");
  return Made == none;
}

consteval mistake first_of(std::initializer_list<mistake> found) {
  for (const mistake each : found) {
    if (each != mistake::none) return each;
  }
  return mistake::none;
}

template <class Graph, class Seeds>
consteval mistake mistake_in_seeds() {
  if constexpr (typed<Graph>) {
    return std::convertible_to<const Seeds&, seeds_for<Graph>> ? mistake::none
                                                               : mistake::untyped_seeds;
  } else if constexpr (requires(Seeds ids) {
                         requires std::same_as<std::iter_value_t<decltype(std::begin(ids))>, bool>;
                       }) {
    return mistake::mask_as_seeds;
  } else {
    return integer_range<const Seeds> ? mistake::none : mistake::seeds;
  }
}

/// In what an induced subgraph is induced by.
template <class Graph, class Nodes>
consteval mistake mistake_in_members() {
  if constexpr (result<Nodes>) {
    constexpr bool is_batch = requires(Nodes batch) { batch.seed_of; };
    return is_batch || !(typed<Graph> || timed<Graph>) ? mistake::none : mistake::walks;
  } else {
    return mistake_in_seeds<Graph, Nodes>();
  }
}

/// In what one hop is given: a fanout, a rule, or rules by relation.
template <class Graph, class Hop>
inline constexpr mistake mistake_in_hop = [] {
  using node = Graph::node_type;
  using edges = column<node>;
  using asked = query_for<Graph>;
  if (integer<Hop> || rule<Hop, node, asked>) return mistake::none;
  if (!requires(Hop& r) { r.bound(); }) return mistake::bound;
  if (!requires(Hop& r) { r.plan(edges(), asked()).state; }) return mistake::plan;
  if (!requires(Hop& r, generator& random, picks& out) {
        r.pick(r.plan(edges(), asked()).state, random, out);
      })
    return mistake::pick;
  return std::is_trivially_copyable_v<Hop> || carries_memory<Hop> ? mistake::constness
                                                                  : mistake::copying;
}();

template <class Graph, class... Rules>
inline constexpr mistake mistake_in_hop<Graph, by_relation<Rules...>> =
    typed<Graph> ? first_of({mistake_in_hop<Graph, Rules>...}) : mistake::untyped_graph;

template <class Graph, class Hops>
inline constexpr mistake mistake_in_hops = [] {
  if constexpr (std::same_as<Hops, typed_fanouts>) {
    return mistake_in_hop<Graph, by_relation<uniform>>;
  } else if constexpr (requires(const Hops& hops) { hops.make(std::int64_t{}); }) {
    return mistake_in_hop<Graph,
                          decltype(std::declval<Hops>().sizes.rule(0, std::declval<Hops>().make))>;
  } else if constexpr (contiguous<const Hops>) {
    return mistake_in_hop<Graph, element_of<const Hops>>;
  } else {
    return std::same_as<Hops, fanouts> ? mistake::none : mistake::hops;
  }
}();

template <class Graph, class... Hop>
inline constexpr mistake mistake_in_hops<Graph, std::tuple<Hop...>> =
    first_of({mistake_in_hop<Graph, Hop>...});

template <class Graph, class Seeds, class Hops>
inline constexpr mistake mistake_in =
    first_of({mistake_in_seeds<Graph, Seeds>(), mistake_in_hops<Graph, Hops>});

}  // namespace khop::detail
