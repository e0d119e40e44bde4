// The subgraph around each of some pairs, as SEAL takes it. A pair's own edges lie in the columns
// of its two nodes, which are sampled in the first hop and never again, so only that hop has holes.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "khop/sample/exclusion.hpp"
#include "khop/sample/induce.hpp"
#include "khop/sample/subgraph.hpp"

namespace khop {
namespace detail {

/// A graph in which each seed's column lacks some edges of its own.
template <class Node, class Offset>
struct pruned_at_seeds {
  using node_type = Node;
  using offset_type = Offset;
  using time_type = untimed;

  const csc<Node, Offset>& whole;
  const std::size_t* holes;
  const std::size_t* starts;
};

template <class Job, class Node, class Offset, class Queries, class Rule, class Labels>
auto expand(Job& job, const pruned_at_seeds<Node, Offset>& graph, const Queries& queries,
            const Rule& rule, hop_request request, Labels& labels) {
  check_rule(rule, job, graph.whole.facts());
  const bool for_seeds = queries.first.bound == 0;
  const query_pruned_view<csc_view<Node, Offset>> columns{graph.whole.view_for(job), graph.holes,
                                                          for_seeds ? graph.starts : nullptr};
  return expand_view(job, columns, queries, rule, request, labels);
}

}  // namespace detail

/// For each pair on the host: the subgraph induced by a sample around both of its nodes, in the
/// graph without that pair's edges. The nodes start with all of `src` and then all of `dst`, and
/// seed_of gives each node's pair.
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
  std::vector<excluded_edge> targets(2 * pairs);
  list<std::uint32_t> roots(2 * pairs);
  for (std::size_t i = 0; i < pairs; ++i) {
    const std::size_t from = as_size(data_of(src)[i]), to = as_size(data_of(dst)[i]);
    targets[i] = {to, from};
    targets[pairs + i] = {from, to};
    roots[i] = roots[pairs + i] = static_cast<std::uint32_t>(i);
  }
  const auto own = find_edges_between(job, graph, lookup, targets);
  tree_labels<typename Ctx::job, Node> labels(job, joined(job, first.view(), second.view()),
                                              graph.num_nodes(), job.input(roots));
  auto batch =
      run_subgraph(job, pruned_at_seeds<Node, Offset>{graph, own.members.data(), own.starts.data()},
                   labels, rules_of(hops, options.replace), request);
  induce(job, graph, batch, options.edge_ids, 2 * pairs);
  return batch;
}

}  // namespace khop
