// The subgraph around each of some pairs. The two nodes of a pair start one tree, and their columns
// lack the pair's own edges.
#pragma once

#include <utility>

#include "khop/detail/sample/link_space.hpp"
#include "khop/detail/sample/members.hpp"
#include "khop/detail/sample/pipeline.hpp"

namespace khop::detail {

struct number_pair {
  std::size_t pairs;
  std::uint32_t* roots;

  KHOP_HOST_DEVICE void operator()(std::size_t i) const {
    roots[i] = static_cast<std::uint32_t>(i % pairs);
  }
};

template <class Ctx, class Graph>
auto enclose(Ctx& ctx, const Graph& graph, const auto& lookup, const auto& src, const auto& dst,
             const auto& hops, const sample_options& options) {
  using node = Graph::node_type;
  const std::size_t pairs = pair_count(src, dst);
  const sample_request request{make_request(ctx, graph, options).seed, false};
  typename Ctx::job job(ctx);
  const auto first = load_nodes<node>(job, src, graph.num_nodes(), "src");
  const auto second = load_nodes<node>(job, dst, graph.num_nodes(), "dst");
  job.wait();
  const auto targets = list_targets(job, {}, second, first);
  const auto own = find_edges_between(job, graph, lookup, {targets.data(), targets.size()});
  const seed_rows<Graph, Ctx::memory> seeds{joined(job, first.view(), second.view()), {}};
  auto roots = job.template allocate<std::uint32_t>(2 * pairs);
  job.for_each(roots.size(), number_pair{pairs, roots.data()});
  auto around = run_hops<layout::subgraph>(
      job, graph, pruned_at_seeds<Graph>{graph, {own.members.data(), own.starts.data()}},
      batch_nodes(job, seeds.queries(options), graph.num_nodes(), roots.data()), hops,
      options.replace, request);
  auto out = induce_among(
      job, graph, {{std::move(around.nodes), {}}, std::move(around.seed_of), 2 * pairs}, options);
  out.nodes_per_hop = std::move(around.nodes_per_hop);
  return out;
}

}  // namespace khop::detail
