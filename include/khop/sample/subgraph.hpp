// Several hops as one edge list. Each hop samples only for the nodes that the last one added.
#pragma once

#include <cstddef>
#include <tuple>
#include <utility>

#include "khop/sample/trees.hpp"

namespace khop {

template <class Node, class Offset, place Place = place::host>
struct subgraph {
  array<Node, Place> nodes;         ///< global ids, the seeds first and as given
  array<Node, Place> src;           ///< each edge's source, as an index into `nodes`
  array<Node, Place> dst;           ///< and its destination; these ascend
  array<Offset, Place> edge_ids;    ///< empty unless asked for
  list<std::size_t> nodes_per_hop;  ///< the seeds, then what each hop added
  list<std::size_t> edges_per_hop;
  array<Node, Place> seed_of;  ///< for each node, if seeds are kept apart: its seed's index

  std::size_t num_edges() const { return src.size(); }

  template <place Other>
  using at = subgraph<Node, Offset, Other>;
  static auto fields(auto& self) {
    return std::tie(self.nodes, self.src, self.dst, self.edge_ids, self.nodes_per_hop,
                    self.edges_per_hop, self.seed_of);
  }
};

namespace detail {

template <class Node, class Offset>
struct append_edge {
  const Node* row;
  const Offset* hop_ids;
  bounded_size first_edge;
  Node* src;
  Offset* edge_ids;

  KHOP_HOST_DEVICE void operator()(std::size_t edge) const {
    const std::size_t at = first_edge.get() + edge;
    src[at] = row[edge];
    if (edge_ids != nullptr) edge_ids[at] = hop_ids[edge];
  }
};

/// Queues every hop, waits once, and cuts the arrays from their bounds to their sizes.
template <class Job, class Graph, class Labels, class Rules>
auto run_subgraph(Job& job, const Graph& graph, Labels& labels, const Rules& rules,
                  sample_request request) {
  using node = Graph::node_type;
  using offset = Graph::offset_type;
  list<decltype(next_hop(job, graph, labels.latest(), *detail::data_of(rules), {}, labels))> hops;
  list<decltype(labels.latest())> added{labels.latest()};
  std::size_t most_edges = 0;
  for (const auto& rule : rules) {
    hops.push_back(next_hop(job, graph, added.back(), rule, request.hop(hops.size()), labels));
    added.push_back(labels.latest());
    most_edges += hops.back().edges.bound;
  }

  subgraph<node, offset, Job::memory> batch;
  const bounded_size nodes = labels.all().size;
  give_nodes(labels, batch);
  batch.src = job.template allocate<node>(most_edges);
  batch.dst = job.template allocate<node>(most_edges);
  batch.edge_ids = job.template allocate<offset>(request.edge_ids ? most_edges : 0);
  bounded_size first_edge = 0;
  for (std::size_t h = 0; h < hops.size(); ++h) {
    if (h > 0) first_edge = job.sum(first_edge, hops[h - 1].edges);
    job.for_each(hops[h].edges,
                 append_edge<node, offset>{hops[h].row.data(), hops[h].edge_ids.data(), first_edge,
                                           batch.src.data(), batch.edge_ids.data()});
    job.number_rows(hops[h].colptr.data(), added[h].size, hops[h].edges, batch.dst.data(),
                    first_edge, added[h].first);
  }
  job.wait();

  batch.nodes_per_hop.reserve(added.size());
  batch.edges_per_hop.reserve(hops.size());
  std::size_t edges = 0;
  for (const auto& part : added) batch.nodes_per_hop.push_back(job.size(part.size));
  for (const auto& hop : hops) edges += batch.edges_per_hop.emplace_back(job.size(hop.edges));
  batch.nodes.truncate(job.size(nodes));
  batch.seed_of.truncate(batch.nodes.size());
  batch.src.truncate(edges);
  batch.dst.truncate(edges);
  batch.edge_ids.truncate(edges);
  job.fit(batch);
  return batch;
}

}  // namespace detail

/// A hop for each fanout or rule; the first is for the seeds. Fanouts sample uniformly.
template <context Ctx, untimed_graph Graph, integer_range Seeds = id_list,
          hop_rules<Graph> Rules = fanouts>
auto sample_subgraph(Ctx& ctx, const Graph& graph, const Seeds& seeds, const Rules& hops,
                     const sample_options& options = {}) {
  const auto& rules = detail::rules_of(hops, options.replace);
  return detail::sample_from(ctx, graph, seeds, options,
                             [&](auto& job, auto& labels, auto request) {
                               return detail::run_subgraph(job, graph, labels, rules, request);
                             });
}

}  // namespace khop
