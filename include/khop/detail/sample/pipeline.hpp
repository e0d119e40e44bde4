// The one hop loop. Four things vary, each on its own:
//
//   the graph    is reached only through `expand`, and may have times, holes or parts;
//   the seeds    are checked rows by now, and start shared nodes or trees in `batch_nodes`;
//   the hops     give a rule each, which in a typed graph may differ by relation;
//   the layout   says whom each hop asks about, and how the edges are put together.
#pragma once

#include <utility>

#include "khop/detail/sample/request.hpp"
#include "khop/detail/sample/typed_batch.hpp"

namespace khop::detail {

/// `edges` is the flat graph of `graph`, perhaps with some edges left out.
template <layout Layout, class Job, class Graph, class Edges, class Nodes, class Hops>
auto run_hops(Job& job, const Graph& graph, const Edges& edges, Nodes nodes, const Hops& hops,
              bool replace, sample_request request) {
  using assembly = std::conditional_t<typed<Graph>, typed_batch<Layout, Job, Graph>,
                                      plain_batch<Layout, Job, Graph>>;
  assembly batch(job, graph, nodes.all(), request.edge_ids);
  std::size_t hop = 0;
  for_each_hop(hops, replace, [&](const auto& rule) {
    batch.add_hop(nodes, rule, [&](const auto& queries, const auto& picker) {
      return nodes.add_hop(edges, queries, picker, request.hop(hop++));
    });
  });
  return batch.finish(nodes);
}

/// In time, seeds can share nodes only if they have the same time, and only blocks let them.
template <layout Layout, class Job, class Graph>
batch_nodes<Job, typename Graph::node_type, typename Graph::time_type> start_batch(
    Job& job, const Graph& graph, seed_rows<Graph, Job::memory>& seeds, const auto& options) {
  std::size_t num_nodes = flat(graph).num_nodes();
  if constexpr (typed<Graph>) num_nodes = graph.schema().num_nodes();
  const auto rows = seeds.queries(options);
  if (options.disjoint || (timed<Graph> && Layout == layout::subgraph))
    return {job, rows, num_nodes, nullptr};
  if constexpr (timed<Graph>) {
    const listed_keys<typename Graph::time_type> times{rows.times};
    return {job, rows, num_nodes, first_positions(job, rows.size, times).data()};
  } else {
    return {job, std::move(seeds.nodes), num_nodes, seeds.exact};
  }
}

template <layout Layout, class Ctx, class Graph>
auto sample_hops(Ctx& ctx, const Graph& graph, const auto& seeds, const auto& times,
                 const auto& hops, const hop_options<Graph>& options) {
  return run_call(graph, [&] {
    const sample_request request = make_request(ctx, graph, options);
    typename Ctx::job job(ctx);
    auto rows = load_seeds(job, graph, seeds, times);
    return run_hops<Layout>(job, graph, flat(graph), start_batch<Layout>(job, graph, rows, options),
                            hops, options.replace, request);
  });
}

}  // namespace khop::detail
