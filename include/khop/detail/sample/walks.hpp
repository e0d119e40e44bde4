// Checks that a walk goes the way that was asked for, and runs its steps on any backend.
#pragma once

#include <string>
#include <vector>

#include "khop/detail/sample/expand.hpp"
#include "khop/detail/sample/holes.hpp"
#include "khop/detail/sample/request.hpp"
#include "khop/detail/sample/walk_lanes.hpp"

namespace khop::detail {

/// As a count of the 2^32 values of a word.
inline std::uint64_t chance_of(double probability, const char* name) {
  if (!(probability >= 0 && probability <= 1))
    fail(name, " is ", probability, ": it must be from 0 to 1");
  return static_cast<std::uint64_t>(probability * 0x1p32);
}

/// For columns that list these edges, and are not symmetric.
bool leads_as_asked(direction listed, const auto& options) {
  return options.against_edges == (listed == direction::incoming);
}

[[noreturn]] inline void refuse_direction(bool against_edges) {
  fail(against_edges ? "this graph lists outgoing edges, so a walk cannot go against them: "
                       "build it for direction::incoming"
                     : "a walk follows the edges, but this graph lists the incoming ones: "
                       "build it for direction::outgoing, or set .against_edges");
}

/// A rule with weights or a mask tells an edge from its reverse.
template <class Rule>
concept goes_by_edge = carries_memory<Rule>;

/// In a symmetric graph, an edge stands for its reverse, if they agree in all that the walk uses.
template <class Ctx, class Graph, class Rule>
void require_direction(Ctx& ctx, const Graph& graph, const Rule& rule, const auto& options) {
  if (leads_as_asked(graph.direction(), options)) return;
  if constexpr (requires { graph.whole(); }) {
    if (!graph.is_pruned_both_ways()) refuse_direction(options.against_edges);
    require_direction(ctx, graph.whole(), rule, options);
  } else {
    typename Ctx::job job(ctx);
    constexpr bool checks_itself = requires { rule.is_symmetric(job, graph); };
    if (options.edge_ids) require_edge_ids(graph);
    if (!is_symmetric(job, graph, options.edge_ids || (goes_by_edge<Rule> && !checks_itself)))
      refuse_direction(options.against_edges);
    if constexpr (checks_itself) {
      if (!rule.is_symmetric(job, graph)) refuse_direction(options.against_edges);
    }
  }
}

template <class Ctx, class Graph, class Starts, class Rule, class MakeBias>
auto run_walks(Ctx& ctx, const Graph& graph, const Starts& starts, const auto& times,
               std::size_t num_starts, std::size_t length, const std::vector<flat_shift>& legs,
               const Rule& rule, const MakeBias& make_bias, const auto& options) {
  using node = Graph::node_type;
  using offset = Graph::offset_type;
  using time = Graph::time_type;
  using job_type = Ctx::job;
  static_assert(!requires { Rule::shares_draws; }, "with this rule every walk would be the same");
  if (rule.bound() != 1) fail("a walk needs a rule with a fanout of 1");
  const sample_request request = make_request(ctx, graph, options);
  job_type job(ctx);
  check_rule(rule, job, graph.facts());
  const auto first_nodes = load_nodes<node>(job, starts, num_starts, "starts");
  const auto first_times = load_times_for(job, graph, times, first_nodes.size());
  const std::size_t walks = checked_product(first_nodes.size(), options.walks_per_start);
  const auto columns =
      view_of(job, graph, frontier<node, time>{{}, {}, {}, {}, bound_of<time>(options)});
  walk_sample<node, offset, Ctx::memory> out{
      job.template allocate<node>({walks, length + 1}),
      job.template allocate<offset>({options.edge_ids ? walks : 0, length})};
  const advance_walks<std::remove_const_t<decltype(columns)>, Rule, decltype(make_bias(job)),
                      job_type::lockstep>
      advance{columns,
              rule,
              make_bias(job),
              {job.input(legs), legs.size()},
              first_nodes.data(),
              first_times.data(),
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

/// The legs of a path that is walked for so many steps.
template <class Rule, class Graph>
std::vector<flat_shift> legs_of(const Graph& graph, const std::vector<std::string>& path,
                                std::size_t steps, const auto& options) {
  const graph_schema& schema = graph.schema();
  if (path.empty() || options.restart != 0) fail("a metapath needs a relation, and cannot restart");
  const auto at = [&](std::size_t i) -> auto& {
    return schema.relations[schema.relation_index(path[i % path.size()])];
  };
  std::vector<flat_shift> legs;
  for (std::size_t i = 0; i < path.size(); ++i) {
    const bool either_way =
        at(i).symmetric && !options.edge_ids && !goes_by_edge<Rule> && !timed<Graph>;
    if (!leads_as_asked(schema.direction, options) && !either_way)
      refuse_direction(options.against_edges);
    if ((i + 1 < path.size() || steps > path.size()) && at(i).far != at(i + 1).near) {
      fail("'", at(i).name, "' leads to '", schema.node_types[at(i).far].name, "', but '",
           at(i + 1).name, "' is walked from '", schema.node_types[at(i + 1).near].name, "'");
    }
    legs.push_back(shift_of(schema, at(i)));
  }
  return legs;
}

inline constexpr auto no_bias = [](const auto& /*job*/) { return unbiased{}; };

template <class Ctx, class Graph, class Rule>
auto walk_along(Ctx& ctx, const Graph& graph, const std::vector<std::string>& path,
                const auto& starts, const auto& times, std::size_t steps, const auto& options,
                const Rule& step) {
  const auto legs = legs_of<Rule>(graph, path, steps, options);
  const graph_schema& schema = graph.schema();
  const std::size_t first_type = schema.relations[schema.relation_index(path[0])].near;
  return run_walks(ctx, graph.flat(), starts, times, schema.node_types[first_type].size, steps,
                   legs, step, no_bias, options);
}

}  // namespace khop::detail
