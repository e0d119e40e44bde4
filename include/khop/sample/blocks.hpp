// Several hops, a block for each. Every hop samples for all nodes so far, so a block's destinations
// are a prefix of its sources, and those are a prefix of the batch's nodes.
#pragma once

#include <cstddef>
#include <iterator>
#include <ranges>
#include <tuple>
#include <utility>

#include "khop/sample/trees.hpp"

namespace khop {

/// One hop as a CSC whose ids index the batch's nodes.
template <class Node, class Offset, place Place = place::host>
struct block {
  array<Offset, Place> colptr;
  array<Node, Place> row;
  array<Offset, Place> edge_ids;  ///< empty unless asked for
  std::size_t sources = 0;

  std::size_t num_dst() const { return colptr.size() - 1; }
  std::size_t num_src() const { return sources; }
  std::size_t num_edges() const { return row.size(); }

  static auto fields(auto& self) {
    return std::tie(self.colptr, self.row, self.edge_ids, self.sources);
  }
  template <place Other>
  using at = block<Node, Offset, Other>;
};

template <class Node, class Offset, place Place = place::host>
struct block_batch {
  array<Node, Place> nodes;                 ///< global ids, the seeds first and as given
  list<block<Node, Offset, Place>> blocks;  ///< blocks[h] is hop h from the seeds
  array<Node, Place> seed_of;  ///< for each node, if seeds are kept apart: its seed's index

  /// The blocks in the order of a forward pass.
  auto outermost_first() const& { return std::views::reverse(blocks); }
  void outermost_first() const&& = delete;

  std::size_t num_edges() const {
    std::size_t total = 0;
    for (const auto& hop : blocks) total += hop.num_edges();
    return total;
  }

  template <place Other>
  using at = block_batch<Node, Offset, Other>;
  static auto fields(auto& self) { return std::tie(self.nodes, self.blocks, self.seed_of); }
};

namespace detail {

/// Queues every hop, waits once, and cuts the arrays from their bounds to their sizes.
template <class Job, class Graph, class Labels, class Rules>
auto run_blocks(Job& job, const Graph& graph, Labels& labels, const Rules& rules,
                sample_request request) {
  struct hop_sizes {
    bounded_size destinations;
    bounded_size edges;
    bounded_size sources;
  };
  block_batch<typename Graph::node_type, typename Graph::offset_type, Job::memory> batch;
  list<hop_sizes> sizes;
  batch.blocks.reserve(std::size(rules));
  sizes.reserve(std::size(rules));
  for (const auto& rule : rules) {
    const auto queries = labels.all();
    auto hop = next_hop(job, graph, queries, rule, request.hop(sizes.size()), labels);
    batch.blocks.push_back({std::move(hop.colptr), std::move(hop.row), std::move(hop.edge_ids)});
    sizes.push_back({queries.size, hop.edges, labels.all().size});
  }
  const bounded_size nodes = labels.all().size;
  give_nodes(labels, batch);
  job.wait();

  for (std::size_t hop = 0; hop < sizes.size(); ++hop) {
    auto& made = batch.blocks[hop];
    made.colptr.truncate(job.size(sizes[hop].destinations) + 1);
    made.row.truncate(job.size(sizes[hop].edges));
    made.edge_ids.truncate(made.row.size());
    made.sources = job.size(sizes[hop].sources);
  }
  batch.nodes.truncate(job.size(nodes));
  batch.seed_of.truncate(batch.nodes.size());
  job.fit(batch);
  return batch;
}

}  // namespace detail

/// A block for each fanout or rule; the first is for the seeds. Fanouts sample uniformly.
template <context Ctx, untimed_graph Graph, integer_range Seeds = id_list,
          hop_rules<Graph> Rules = fanouts>
auto sample_blocks(Ctx& ctx, const Graph& graph, const Seeds& seeds, const Rules& hops,
                   const sample_options& options = {}) {
  const auto& rules = detail::rules_of(hops, options.replace);
  return detail::sample_from(ctx, graph, seeds, options,
                             [&](auto& job, auto& labels, auto request) {
                               return detail::run_blocks(job, graph, labels, rules, request);
                             });
}

}  // namespace khop
