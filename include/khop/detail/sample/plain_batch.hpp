// Assembles the hops of a graph without types, as blocks or as one edge list. It waits once, at its
// end, and then cuts the arrays from their bounds to their sizes.
#pragma once

#include <utility>

#include "khop/detail/sample/batch_nodes.hpp"

namespace khop::detail {

/// Each hop of blocks samples for all nodes so far, and of a subgraph for those that the last
/// added.
enum class layout { blocks, subgraph };

template <layout Layout, class Job, class Graph>
class plain_batch {
  using node = Graph::node_type;
  using offset = Graph::offset_type;
  using time = Graph::time_type;
  static constexpr place memory = Job::memory;
  static constexpr std::size_t usual_hops = 4;

 public:
  plain_batch(Job& job, const Graph& /*graph*/, const frontier<node, time>& /*seeds*/,
              bool edge_ids)
      : job_(job), edge_ids_(edge_ids) {
    blocks_.reserve(usual_hops);
    sizes_.reserve(usual_hops);
  }

  /// Keeps the edges that sample(queries, rule) gives for the next hop.
  template <class Rule, class Sample>
  void add_hop(const batch_nodes<Job, node, time>& nodes, const Rule& rule, const Sample& sample) {
    const auto asked = Layout == layout::blocks ? nodes.all() : nodes.latest();
    auto made = sample(asked, rule);
    blocks_.emplace_back(std::move(made.colptr), std::move(made.row), std::move(made.edge_ids));
    sizes_.push_back({asked.first, asked.size, made.edges, nodes.all().size});
  }

  auto finish(batch_nodes<Job, node, time>& nodes) {
    const bounded_size size = nodes.all().size;
    std::conditional_t<Layout == layout::blocks, block_batch<node, offset, memory>,
                       subgraph<node, offset, memory>>
        batch;
    batch.nodes = nodes.take_nodes();
    batch.seed_of = nodes.take_roots();
    fill(batch, size);
    batch.nodes.truncate(job_.size(size));
    batch.seed_of.truncate(batch.nodes.size());
    job_.fit(batch);
    return batch;
  }

 private:
  struct hop_sizes {
    bounded_size first_query;
    bounded_size queries;
    bounded_size edges;
    bounded_size nodes;  ///< after the hop
  };

  void fill(block_batch<node, offset, memory>& batch, bounded_size /*nodes*/) {
    job_.wait();
    for (std::size_t h = 0; h < blocks_.size(); ++h) {
      auto& made = blocks_[h];
      made.colptr.truncate(job_.size(sizes_[h].queries) + 1);
      made.row.truncate(job_.size(sizes_[h].edges));
      made.edge_ids.truncate(made.row.size());
      made.sources = job_.size(sizes_[h].nodes);
    }
    batch.blocks = std::move(blocks_);
  }

  void fill(subgraph<node, offset, memory>& batch, bounded_size nodes) {
    std::size_t most_edges = 0;
    for (const hop_sizes& hop : sizes_) most_edges += hop.edges.bound;
    batch.src = job_.template allocate<node>(most_edges);
    batch.dst = job_.template allocate<node>(most_edges);
    batch.edge_ids = job_.template allocate<offset>(edge_ids_ ? most_edges : 0);
    list<hop_edges<node, offset>> hops;
    hops.reserve(blocks_.size());
    for (std::size_t h = 0; h < blocks_.size(); ++h) {
      hops.push_back({blocks_[h].colptr.data(), blocks_[h].row.data(), blocks_[h].edge_ids.data(),
                      sizes_[h].first_query, sizes_[h].queries, sizes_[h].edges});
    }
    join_hops(job_, hops, most_edges, {batch.src.data(), batch.dst.data(), batch.edge_ids.data()});
    job_.wait();

    batch.nodes_per_hop.reserve(sizes_.size() + 1);
    batch.edges_per_hop.reserve(sizes_.size());
    std::size_t asked = 0, edges = 0;
    for (const hop_sizes& hop : sizes_) {
      asked += batch.nodes_per_hop.emplace_back(job_.size(hop.queries));
      edges += batch.edges_per_hop.emplace_back(job_.size(hop.edges));
    }
    batch.nodes_per_hop.push_back(job_.size(nodes) - asked);
    batch.src.truncate(edges);
    batch.dst.truncate(edges);
    batch.edge_ids.truncate(edges);
  }

  Job& job_;
  bool edge_ids_;
  list<block<node, offset, memory>> blocks_;
  list<hop_sizes> sizes_;
};

}  // namespace khop::detail
