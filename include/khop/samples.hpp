// TODO
#pragma once

#include <tuple>

#include "khop/array.hpp"

namespace khop {

template <class Node, class Offset, place Place = place::host>
struct neighbor_sample {
  array<Node, Place> neighbors;   ///< seed after seed
  array<Offset, Place> counts;    ///< how many of them belong to each seed
  array<Offset, Place> edge_ids;  ///< empty unless asked for

  template <place Other>
  using at = neighbor_sample<Node, Offset, Other>;
  static auto fields(auto& self) { return std::tie(self.neighbors, self.counts, self.edge_ids); }
};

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
  auto outermost_first() const& { return std::ranges::subrange(blocks.rbegin(), blocks.rend()); }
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

template <class Node, class Offset, class Time, place Place = place::host>
struct temporal_sample {
  array<Node, Place> dstindex;  ///< the row that each edge belongs to; these ascend
  array<Node, Place> srcnodes;
  array<Offset, Place> eid;
  array<Time, Place> ets;

  template <place Other>
  using at = temporal_sample<Node, Offset, Time, Other>;
  static auto fields(auto& self) {
    return std::tie(self.dstindex, self.srcnodes, self.eid, self.ets);
  }
};

/// Once a walk has stopped or met a dead end, its nodes and edge ids are -1.
template <class Node, class Offset, place Place = place::host>
struct walk_sample {
  array<Node, Place> nodes;       ///< [walks, length + 1]; a start's walks are consecutive
  array<Offset, Place> edge_ids;  ///< [walks, length] if asked for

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
  array<Node, Place> neg_index;  ///< [pairs, negatives], with -1 where there is none.

  template <place Other>
  using at = link_sample<typename Sample::template at<Other>, Node, Other>;
  static auto fields(auto& self) {
    return std::tuple_cat(Sample::fields(self),
                          std::tie(self.src_index, self.dst_index, self.neg_index));
  }
};

}  // namespace khop
