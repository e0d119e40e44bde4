// What the sampling calls return for a graph without types.
#pragma once

#include <tuple>

#include "khop/array.hpp"

namespace khop {

/// One hop in global ids, as sample_neighbors gives it.
template <class Node, class Offset, place Place = place::host>
struct neighbor_sample {
  array<Node, Place> neighbors;   ///< The picked neighbors, seed after seed.
  array<Offset, Place> counts;    ///< How many of them belong to each seed.
  array<Offset, Place> edge_ids;  ///< The id of each edge, if asked for.

  template <place Other>
  using at = neighbor_sample<Node, Offset, Other>;
  static auto fields(auto& self) { return std::tie(self.neighbors, self.counts, self.edge_ids); }
};

/// The edges of one layer, as a CSC from the first `num_src()` of the batch's nodes to the first
/// `num_dst()`.
template <class Node, class Offset, place Place = place::host>
struct block {
  array<Offset, Place> colptr;    ///< Where each destination's edges start, then the end.
  array<Node, Place> row;         ///< Each edge's source, as an index into the batch's nodes.
  array<Offset, Place> edge_ids;  ///< The id of each edge, if asked for.
  std::size_t sources = 0;        ///< What `num_src()` gives.

  std::size_t num_dst() const { return colptr.size() - 1; }  ///< The rows of the layer's output.
  std::size_t num_src() const { return sources; }            ///< The rows of its input.
  std::size_t num_edges() const { return row.size(); }       ///< The entries of `row`.

  static auto fields(auto& self) {
    return std::tie(self.colptr, self.row, self.edge_ids, self.sources);
  }
  template <place Other>
  using at = block<Node, Offset, Other>;
};

/// A block for each hop, as sample_blocks gives it.
template <class Node, class Offset, place Place = place::host>
struct block_batch {
  /// The global id of every node, with the seeds first and as given.
  array<Node, Place> nodes;
  /// The hops from the seeds outward, so that `blocks[0]` is the model's last layer.
  list<block<Node, Offset, Place>> blocks;
  /// The index of each node's seed, if the sample is disjoint or has times.
  array<Node, Place> seed_of;

  /// The blocks in the order of a forward pass.
  auto outermost_first() const& { return std::ranges::subrange(blocks.rbegin(), blocks.rend()); }
  void outermost_first() const&& = delete;

  /// How many edges all blocks have together.
  std::size_t num_edges() const {
    std::size_t total = 0;
    for (const auto& hop : blocks) total += hop.num_edges();
    return total;
  }

  template <place Other>
  using at = block_batch<Node, Offset, Other>;
  static auto fields(auto& self) { return std::tie(self.nodes, self.blocks, self.seed_of); }
};

/// All hops as one edge list, as sample_subgraph and induced_subgraph give it.
template <class Node, class Offset, place Place = place::host>
struct subgraph {
  array<Node, Place> nodes;       ///< Global ids, with the seeds first and as given.
  array<Node, Place> src;         ///< Each edge's source, as an index into `nodes`.
  array<Node, Place> dst;         ///< Each edge's destination likewise. In a sample these ascend.
  array<Offset, Place> edge_ids;  ///< The id of each edge, if asked for.
  /// How many seeds there are, then how many nodes each hop added.
  list<std::size_t> nodes_per_hop;
  list<std::size_t> edges_per_hop;  ///< How many edges each hop added.
  array<Node, Place> seed_of;       ///< The index of each node's seed, if seeds are kept apart.

  std::size_t num_edges() const { return src.size(); }  ///< Those of all hops.

  template <place Other>
  using at = subgraph<Node, Offset, Other>;
  static auto fields(auto& self) {
    return std::tie(self.nodes, self.src, self.dst, self.edge_ids, self.nodes_per_hop,
                    self.edges_per_hop, self.seed_of);
  }
};

/// The events that sample_temporal picked, with an entry for each in every array.
template <class Node, class Offset, class Time, place Place = place::host>
struct temporal_sample {
  array<Node, Place> dstindex;  ///< The row that it was picked for. These ascend.
  array<Node, Place> srcnodes;  ///< The neighbor, as a global id.
  array<Offset, Place> eid;     ///< Its edge id.
  array<Time, Place> ets;       ///< Its time.

  template <place Other>
  using at = temporal_sample<Node, Offset, Time, Other>;
  static auto fields(auto& self) {
    return std::tie(self.dstindex, self.srcnodes, self.eid, self.ets);
  }
};

/// Random walks, one in each row. After a stop or a dead end, nodes and edge ids are -1.
template <class Node, class Offset, place Place = place::host>
struct walk_sample {
  array<Node, Place> nodes;  ///< Has the shape [walks, length + 1]. A start's walks are adjacent.
  array<Offset, Place> edge_ids;  ///< Has the shape [walks, length], if asked for.

  template <place Other>
  using at = walk_sample<Node, Offset, Other>;
  static auto fields(auto& self) { return std::tie(self.nodes, self.edge_ids); }
};

/// What the link calls give: a sample, and where each pair's nodes are among its nodes. In a typed
/// graph these index the nodes of their type.
template <class Sample, class Node, place Place>
struct link_sample : Sample {
  array<Node, Place> src_index;  ///< Each pair's source.
  array<Node, Place> dst_index;  ///< Each pair's destination.
  array<Node, Place> neg_index;  ///< Has the shape [pairs, negatives], with -1 for none.

  template <place Other>
  using at = link_sample<typename Sample::template at<Other>, Node, Other>;
  static auto fields(auto& self) {
    return std::tuple_cat(Sample::fields(self),
                          std::tie(self.src_index, self.dst_index, self.neg_index));
  }
};

}  // namespace khop
