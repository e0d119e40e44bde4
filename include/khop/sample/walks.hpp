// Random walks. A step goes from v to a node of v's column, and is one pick of a rule. To follow
// the edges, columns must list the outgoing ones.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <tuple>
#include <vector>

#include "khop/graph/edge_lookup.hpp"
#include "khop/graph/symmetry.hpp"
#include "khop/graph/typed.hpp"
#include "khop/sample/hop.hpp"
#include "khop/sample/walk_lanes.hpp"

namespace khop {

struct walk_options {
  /// By default, the context's next one.
  std::optional<std::uint64_t> seed = std::nullopt;
  bool edge_ids = false;
  std::size_t walks_per_start = 1;
  /// The chance that a step goes back to the start, along no edge.
  double restart = 0;
  /// The chance that a walk ends, before each step but its first.
  double stop = 0;
  /// Go from an edge's destination to its source.
  bool against_edges = false;
};

/// A step back has the weight 1 / p, one to a node of the previous node's column 1, and any other 1
/// / q.
struct node2vec_bias {
  double p = 1;
  double q = 1;
};

/// Once a walk has stopped or met a dead end, its nodes and edge ids are -1.
template <class Node, class Offset, place Place = place::host>
struct walk_sample {
  array<Node, Place> nodes;       ///< [walks, length + 1]; a start's walks are consecutive
  array<Offset, Place> edge_ids;  ///< [walks, length] if asked for

  template <place Other>
  using at = walk_sample<Node, Offset, Other>;
  static auto fields(auto& self) { return std::tie(self.nodes, self.edge_ids); }
};

namespace detail {

/// As a count of the 2^32 values of a word.
inline std::uint64_t chance_of(double probability, const char* name) {
  if (!(probability >= 0 && probability <= 1))
    fail(name, " is ", probability, ": it must be from 0 to 1");
  return static_cast<std::uint64_t>(probability * 0x1p32);
}

/// For columns that list these edges, and are not symmetric.
inline bool leads_as_asked(direction listed, const walk_options& options) {
  return options.against_edges == (listed == direction::incoming);
}

[[noreturn]] inline void refuse_direction(const walk_options& options) {
  fail(options.against_edges ? "this graph lists outgoing edges, so a walk cannot go against them: "
                               "build it for direction::incoming"
                             : "a walk follows the edges, but this graph lists the incoming ones: "
                               "build it for direction::outgoing, or set .against_edges");
}

/// A rule with weights or a mask tells an edge from its reverse.
template <class Rule>
concept goes_by_edge = requires { Rule::keeps_memory; };

/// In a symmetric graph, an edge stands for its reverse, if they agree in all that the walk uses.
template <class Ctx, class Graph, class Rule>
void require_direction(Ctx& ctx, const Graph& graph, const Rule& rule,
                       const walk_options& options) {
  if (leads_as_asked(graph.direction(), options)) return;
  if constexpr (requires { graph.whole(); }) {
    if (!graph.is_pruned_both_ways()) refuse_direction(options);
    require_direction(ctx, graph.whole(), rule, options);
  } else {
    typename Ctx::job job(ctx);
    constexpr bool checks_itself = requires { rule.is_symmetric(job, graph); };
    if (options.edge_ids) require_edge_ids(graph);
    if (!is_symmetric(job, graph, options.edge_ids || (goes_by_edge<Rule> && !checks_itself)))
      refuse_direction(options);
    if constexpr (checks_itself) {
      if (!rule.is_symmetric(job, graph)) refuse_direction(options);
    }
  }
}

template <class Ctx, class Graph, class Starts, class Rule, class MakeBias>
auto run_walks(Ctx& ctx, const Graph& graph, const Starts& starts, std::size_t num_starts,
               std::size_t length, const std::vector<walk_leg>& legs, const Rule& rule,
               const MakeBias& make_bias, const walk_options& options) {
  using node = Graph::node_type;
  using offset = Graph::offset_type;
  using job_type = Ctx::job;
  static_assert(!requires { Rule::shares_draws; }, "with this rule every walk would be the same");
  if (rule.bound() != 1) fail("a walk needs a rule with a fanout of 1");
  const sample_request request = make_request(ctx, graph, options);
  const std::size_t count = list_size(starts, "starts");
  const std::size_t walks = checked_product(count, options.walks_per_start);
  job_type job(ctx);
  check_rule(rule, job, graph.facts());
  const auto* const given = job.input(starts);
  require_below(job, given, count, num_starts, "starts");
  const auto first_nodes = converted<node>(job, given, count);
  walk_sample<node, offset, Ctx::memory> out{
      job.template allocate<node>({walks, length + 1}),
      job.template allocate<offset>({options.edge_ids ? walks : 0, length})};
  const advance_walks<decltype(graph.view_for(job)), Rule, decltype(make_bias(job)),
                      job_type::lockstep>
      advance{graph.view_for(job),
              rule,
              make_bias(job),
              {job.input(legs), legs.size()},
              first_nodes.data(),
              walks,
              options.walks_per_start,
              length,
              derive_key(request.seed, purpose::walks, 0),
              chance_of(options.restart, "restart"),
              chance_of(options.stop, "stop"),
              out.nodes.data(),
              out.edge_ids.data()};
  job.for_each(divide_up(walks, job_type::lockstep), fastest_form(job, advance),
               8 * job_type::lockstep * lesser(length + 1, 64));
  job.wait();
  return out;
}

inline constexpr auto no_bias = [](const auto& /*job*/) { return unbiased{}; };

}  // namespace detail

/// Walks of `length` steps. `step` picks one edge: weighted(index, 1), say.
template <context Ctx, untimed_graph Graph, integer_range Starts = id_list, integer Length,
          rule<typename Graph::node_type> Rule = uniform>
auto random_walks(Ctx& ctx, const Graph& graph, const Starts& starts, Length length,
                  const walk_options& options = {}, const Rule& step = uniform(1)) {
  detail::require_direction(ctx, graph, step, options);
  return detail::run_walks(ctx, graph, starts, graph.num_nodes(),
                           detail::checked_count(length, "length"), {{}}, step, detail::no_bias,
                           options);
}

/// Each step is drawn again until the bias accepts it, so the greatest of 1 / p, 1 and 1 / q may be
/// at most 10,000 times the least.
template <context Ctx, class Node, class Offset, integer_range Starts = id_list, integer Length,
          rule<Node> Rule = uniform>
auto node2vec_walks(Ctx& ctx, const csc<Node, Offset>& graph,
                    const edge_lookup<Node, Offset>& lookup, const Starts& starts, Length length,
                    node2vec_bias bias, const walk_options& options = {},
                    const Rule& step = uniform(1)) {
  const double least = std::min({bias.p, 1.0, bias.q});
  if (!(bias.p > 0 && bias.q > 0 && std::max({bias.p, 1.0, bias.q}) <= 1e4 * least)) {
    detail::fail("p is ", bias.p, " and q is ", bias.q,
                 ": they and 1 must be positive, and within a factor of 10,000");
  }
  detail::require_direction(ctx, graph, step, options);
  const auto make_bias = [&](const auto& job) {
    return detail::second_order<Node, Offset>{
        lookup.view_for(job, graph.facts()), detail::chance_of(least / bias.p, "p"),
        detail::chance_of(least, "1"), detail::chance_of(least / bias.q, "q")};
  };
  return detail::run_walks(ctx, graph, starts, graph.num_nodes(),
                           detail::checked_count(length, "length"), {{}}, step, make_bias, options);
}

/// Walks along the relations of a path, in turn and over again. Ids are within each step's type.
template <context Ctx, untimed_graph Flat, integer_range Starts = id_list, integer Length,
          rule<typename Flat::node_type> Rule = uniform>
auto metapath_walks(Ctx& ctx, const typed_graph<Flat>& graph, const std::vector<std::string>& path,
                    const Starts& starts, Length length, const walk_options& options = {},
                    const Rule& step = uniform(1)) {
  const graph_schema& schema = graph.schema();
  const std::size_t steps = detail::checked_count(length, "length");
  if (path.empty() || options.restart != 0)
    detail::fail("a metapath needs a relation, and cannot restart");
  const auto at = [&](std::size_t i) -> auto& {
    return schema.relations[schema.relation_index(path[i % path.size()])];
  };
  std::vector<detail::walk_leg> legs;
  for (std::size_t i = 0; i < path.size(); ++i) {
    const bool either_way = at(i).symmetric && !options.edge_ids && !detail::goes_by_edge<Rule>;
    if (!detail::leads_as_asked(schema.direction, options) && !either_way)
      detail::refuse_direction(options);
    if ((i + 1 < path.size() || steps > path.size()) && at(i).far != at(i + 1).near) {
      detail::fail("'", at(i).name, "' leads to '", schema.node_types[at(i).far].name, "', but '",
                   at(i + 1).name, "' is walked from '", schema.node_types[at(i + 1).near].name,
                   "'");
    }
    legs.push_back({at(i).first_column, schema.node_types[at(i).far].first, at(i).first_edge});
  }
  return detail::run_walks(ctx, graph.flat(), starts, schema.node_types[at(0).near].size, steps,
                           legs, step, detail::no_bias, options);
}

}  // namespace khop
