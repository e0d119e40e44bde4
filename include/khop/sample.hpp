// Neighbor sampling: one hop, blocks and subgraphs, in any graph.
#pragma once

#include <tuple>

#include "khop/detail/sample/mistakes.hpp"
#include "khop/detail/sample/pipeline.hpp"

namespace khop {

/// What the calls take as their hops in a graph of this type: see sample_blocks.
template <class Hops, class Graph>
concept hop_rules = detail::mistake_in_hops<Graph, Hops> == detail::mistake::none;

/// Samples one hop from each seed, and gives the neighbors in global ids.
///
/// `how` is a fanout, which picks that many edges uniformly, or a rule. A node with no more edges
/// than its fanout gives all of them, as stored. The result is a neighbor_sample. In a typed graph
/// the seeds are `{{"user", ids}, ...}`, `how` may be a by_relation, and the result is a
/// typed_neighbors.
///
/// Throws invalid_argument for a seed that is no node, a fanout below -1, or a graph that the
/// context cannot read.
///
/// Cost: about one cache miss for each seed and each pick, whatever the degrees.
template <context Ctx, class Graph, class Seeds = seeds_for<Graph>, class How = int>
  requires(!takes_times<Graph>)
[[nodiscard]] auto sample_neighbors(Ctx& ctx, const Graph& graph, const Seeds& seeds,
                                    const How& how = all_neighbors,
                                    const hop_options<Graph>& options = {}) {
  using namespace detail;
  if constexpr (is_right<mistake_in<Graph, Seeds, std::tuple<How>>>()) {
    return run_call(graph, [&] {
      const auto& rule = as_rule(how, options.replace);
      const hop_request request = make_request(ctx, graph, options).hop(0);
      typename Ctx::job job(ctx);
      const auto rows = load_seeds(job, graph, seeds, no_times);
      if constexpr (typed<Graph>) {
        return sample_relations(job, graph, rows.queries(options), rule, request);
      } else {
        return count_neighbors(
            job, expand(job, for_one_hop(graph), rows.queries(options), rule, request),
            rows.nodes.size());
      }
    });
  }
}

/// Samples the earlier events of each row (nodes[i], times[i]), and gives a temporal_sample.
///
/// `how` is a fanout, which takes the latest events, newest first, or a rule such as uniform. A
/// row's events depend on the seed, its node and its time, and not on the other rows.
///
/// Throws invalid_argument for a node that the graph lacks, a time that its type does not hold
/// exactly, or a negative window.
///
/// Cost: for each row, a search of its column and then its picks.
template <context Ctx, takes_times Graph, class Nodes = id_list,
          time_range Times = time_list<Graph>, class How>
[[nodiscard]] auto sample_temporal(Ctx& ctx, const Graph& graph, const Nodes& nodes,
                                   const Times& times, const How& how,
                                   const hop_options<Graph>& options = {}) {
  using namespace detail;
  if constexpr (integer<How>) {
    return sample_temporal(ctx, graph, nodes, times, most_recent(how), options);
  } else if constexpr (is_right<mistake_in<Graph, Nodes, std::tuple<How>>>()) {
    return run_call(graph, [&] {
      refuse_replace(options.replace);
      const sample_request request = make_request(ctx, graph, options);
      typename Ctx::job job(ctx);
      const auto rows = load_seeds(job, graph, nodes, times, "nodes");
      return sample_events(job, graph, rows.queries(options), how, request.hop(0).key);
    });
  }
}

/// Samples several hops, and gives a block for each: a block_batch, or a typed_sample.
///
/// Each hop samples for all nodes so far. So a block's destinations are the first of its sources,
/// and those are the first of the batch's nodes.
///
/// `hops` starts with the hop of the seeds. It is a list of fanouts, which sample uniformly, a
/// per_hop, a vector of rules, or a std::tuple of fanouts and rules of any types. In a typed graph
/// the seeds are `{{"user", ids}, ...}` or `{{"user", ids, times}, ...}`, and the hops may also be
/// typed_fanouts, or hold by_relation rules.
///
/// Throws invalid_argument for a seed that is no node, for a graph that the context cannot read,
/// and if the batch could pass max_batch_nodes.
///
/// Cost: in proportion to the batch, whatever the graph's size. A GPU waits once.
template <context Ctx, class Graph, class Seeds = seeds_for<Graph>, class Hops = fanouts_for<Graph>>
  requires(!takes_times<Graph>)
[[nodiscard]] auto sample_blocks(Ctx& ctx, const Graph& graph, const Seeds& seeds, const Hops& hops,
                                 const hop_options<Graph>& options = {}) {
  using namespace detail;
  if constexpr (is_right<mistake_in<Graph, Seeds, Hops>>())
    return sample_hops<layout::blocks>(ctx, graph, seeds, no_times, hops, options);
}

/// The same in a temporal graph, where every hop sees only what came before its seed's time.
///
/// Seeds with the same time share their nodes, and `seed_of` gives the first of those seeds. With
/// `.disjoint`, each seed has a tree of its own.
template <context Ctx, takes_times Graph, class Seeds = id_list,
          time_range Times = time_list<Graph>, class Hops = fanouts>
[[nodiscard]] auto sample_blocks(Ctx& ctx, const Graph& graph, const Seeds& seeds,
                                 const Times& times, const Hops& hops,
                                 const hop_options<Graph>& options = {}) {
  using namespace detail;
  if constexpr (is_right<mistake_in<Graph, Seeds, Hops>>())
    return sample_hops<layout::blocks>(ctx, graph, seeds, times, hops, options);
}

/// Samples several hops, and gives one edge list: a subgraph, or a typed_sample.
///
/// Each hop samples only for the nodes that the one before added. The arguments, errors and cost
/// are those of sample_blocks.
template <context Ctx, class Graph, class Seeds = seeds_for<Graph>, class Hops = fanouts_for<Graph>>
  requires(!takes_times<Graph>)
[[nodiscard]] auto sample_subgraph(Ctx& ctx, const Graph& graph, const Seeds& seeds,
                                   const Hops& hops, const hop_options<Graph>& options = {}) {
  using namespace detail;
  if constexpr (is_right<mistake_in<Graph, Seeds, Hops>>())
    return sample_hops<layout::subgraph>(ctx, graph, seeds, no_times, hops, options);
}

/// The same in a temporal graph. Each seed has a tree of its own, of what came before its time.
template <context Ctx, takes_times Graph, class Seeds = id_list,
          time_range Times = time_list<Graph>, class Hops = fanouts>
[[nodiscard]] auto sample_subgraph(Ctx& ctx, const Graph& graph, const Seeds& seeds,
                                   const Times& times, const Hops& hops,
                                   const hop_options<Graph>& options = {}) {
  using namespace detail;
  if constexpr (is_right<mistake_in<Graph, Seeds, Hops>>())
    return sample_hops<layout::subgraph>(ctx, graph, seeds, times, hops, options);
}

}  // namespace khop
