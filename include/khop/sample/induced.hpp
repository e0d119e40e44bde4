// Subgraphs induced by some nodes, by a sample, or by the samples around pairs.
#pragma once

#include <cstddef>
#include <cstdint>
#include <utility>

#include "khop/graph/build.hpp"
#include "khop/sample/exclusion.hpp"
#include "khop/sample/induce.hpp"
#include "khop/sample/subgraph.hpp"

namespace khop {

struct induce_options {
  bool edge_ids = false;
};

/// Every edge between these nodes, by destination and then as stored. A repeated node has its edges
/// once for each copy, and as a source is its first.
template <context Ctx, untimed_graph Graph, integer_range Nodes = id_list>
auto induced_subgraph(Ctx& ctx, const Graph& graph, const Nodes& nodes,
                      induce_options options = {}) {
  typename Ctx::job job(ctx);
  subgraph<typename Graph::node_type, typename Graph::offset_type, Ctx::memory> batch;
  batch.nodes = detail::load_seeds(job, graph, nodes, "nodes");
  batch.nodes_per_hop = {batch.nodes.size()};
  detail::induce(job, graph, batch, options.edge_ids);
  return batch;
}

/// The same for the nodes of a sample. If that kept its seeds apart, so does this.
template <context Ctx, untimed_graph Graph, result Sample>
auto induced_subgraph(Ctx& ctx, const Graph& graph, const Sample& sample,
                      induce_options options = {}) {
  using node = Graph::node_type;
  typename Ctx::job job(ctx);
  subgraph<node, typename Graph::offset_type, Ctx::memory> batch;
  batch.nodes = detail::load_seeds(job, graph, sample.nodes, "nodes");
  const std::size_t groups = sample.seed_of.size();
  if (groups != 0 && groups != batch.nodes.size())
    detail::fail("seed_of has ", groups, " entries for ", batch.nodes.size(), " nodes");
  const auto* const seed_of = job.input(sample.seed_of);
  detail::require_below(job, seed_of, groups, groups, "seed_of");
  batch.seed_of = detail::converted<node>(job, seed_of, groups);
  batch.nodes_per_hop = {batch.nodes.size()};
  if constexpr (requires { sample.nodes_per_hop; }) batch.nodes_per_hop = sample.nodes_per_hop;
  detail::induce(job, graph, batch, options.edge_ids);
  return batch;
}

/// For each pair on the host, as SEAL takes it: the subgraph induced by a sample around both of its
/// nodes. No pair's edges are sampled along, and a subgraph lacks its own pair's. The nodes start
/// with all of `src` and then all of `dst`, and seed_of gives each node's pair.
template <context Ctx, class Node, class Offset, integer_range Src = id_list,
          integer_range Dst = id_list, hop_rules<csc<Node, Offset>> Rules = fanouts>
auto enclosing_subgraphs(Ctx& ctx, const csc<Node, Offset>& graph,
                         const edge_lookup<Node, Offset>& lookup, const Src& src, const Dst& dst,
                         const Rules& hops, const sample_options& options = {}) {
  using namespace detail;
  static_assert(place_of<Src> != place::device && place_of<Dst> != place::device,
                "pairs come from the host");
  const std::size_t pairs = pair_count(src, dst);
  const sample_request request{make_request(ctx, graph, options).seed, false};
  typename Ctx::job job(ctx);
  const auto first = load_seeds(job, graph, src, "src");
  const auto second = load_seeds(job, graph, dst, "dst");
  job.wait();
  std::vector<excluded_edge> targets;
  list<std::uint32_t> roots(2 * pairs);
  for (std::size_t i = 0; i < pairs; ++i) {
    const std::size_t from = as_size(data_of(src)[i]), to = as_size(data_of(dst)[i]);
    targets.insert(targets.end(), {{from, to}, {to, from}});
    roots[i] = roots[pairs + i] = static_cast<std::uint32_t>(i);
  }
  const auto rest = without_edges(ctx, graph, lookup, targets);
  tree_labels<typename Ctx::job, Node> labels(job, joined(job, first.view(), second.view()),
                                              graph.num_nodes(), job.input(roots));
  auto batch = run_subgraph(job, rest, labels, rules_of(hops, options.replace), request);
  induce(job, graph, batch, options.edge_ids, 2 * pairs);
  return batch;
}

}  // namespace khop
