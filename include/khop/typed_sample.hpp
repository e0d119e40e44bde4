// What the sampling calls return for a typed graph.
#pragma once

#include <memory>
#include <string_view>
#include <tuple>

#include "khop/samples.hpp"
#include "khop/typed_graph.hpp"

namespace khop {

/// The sampled edges of one relation. These are views, so the sample must outlive them.
template <class Node, class Offset, place Place>
struct typed_edges {
  view<const Node, Place> src;         ///< Indexes the sample's nodes of the source type.
  view<const Node, Place> dst;         ///< Indexes those of the destination type.
  view<const Offset, Place> edge_ids;  ///< Ids within the relation, if asked for.
};

/// One relation's edges in one block. Like a plain block, it is also a CSC.
template <class Node, class Offset, place Place>
struct relation_block : typed_edges<Node, Offset, Place> {
  view<const Offset, Place> colptr;  ///< A column for each node that was sampled for.
  view<const Node, Place> row;       ///< The same as `src`, or in a graph of outgoing edges `dst`.
  std::size_t sources;               ///< What `num_src()` gives.

  /// How many columns there are: those of the first so many nodes of their type.
  std::size_t num_dst() const { return colptr.size() - 1; }
  /// `row` indexes the first so many nodes of its type.
  std::size_t num_src() const { return sources; }
  /// How many edges of this relation the block has.
  std::size_t num_edges() const { return row.size(); }
};

/// One hop of typed blocks. It is a view, so the sample must outlive it.
template <class Sample>
struct typed_block {
  const Sample* sample;  ///< The typed_sample that it is part of.
  std::size_t hop;       ///< Counted from the seeds.

  /// The hop sampled for the first so many nodes of a type.
  std::size_t num_dst(std::string_view type) const { return sample->nodes_of(type, hop).size(); }
  /// The hop's edges reach the first so many nodes of a type.
  std::size_t num_src(std::string_view type) const {
    return sample->nodes_of(type, hop + 1).size();
  }

  /// The relation_block of one relation. Throws invalid_argument for an unknown name.
  auto edges_of(std::string_view relation) const {
    const graph_schema& schema = *sample->schema;
    const std::size_t index = schema.relation_index(relation);
    const std::size_t* const starts = &sample->colptr_starts[hop * schema.relations.size() + index];
    const auto edges = sample->edges_of(relation, hop);
    return typename Sample::relation_block_type{
        edges, sample->colptr.view().subview(starts[0], starts[1] - starts[0]),
        schema.direction == direction::incoming ? edges.src : edges.dst,
        num_src(schema.node_types[schema.relations[index].far].name)};
  }
};

/// What sample_blocks and sample_subgraph give for a typed graph. Each array holds every type or
/// relation in turn, and the member functions give views of the parts. Those throw invalid_argument
/// for an unknown name or hop.
template <class Node, class Offset, place Place = place::host>
struct typed_sample {
  std::shared_ptr<const graph_schema> schema;  ///< The graph's node types and relations.
  std::size_t hops = 0;                        ///< How many hops were sampled.
  array<Node, Place> nodes;                    ///< Every type's `nodes_of`.
  array<Node, Place> seed_of;                  ///< Every type's `seed_of_nodes`.
  array<Node, Place> src;                      ///< Every relation's `edges_of(...).src`.
  array<Node, Place> dst;                      ///< Likewise `dst`.
  array<Offset, Place> edge_ids;               ///< Likewise `edge_ids`.
  /// Where in `nodes` each type's seeds and each of its hops start, then the end.
  list<std::size_t> node_starts;
  /// Where in `src` each hop of each relation starts, then the end.
  list<std::size_t> edge_starts;
  bool is_blocks = false;                ///< Whether each hop is a block.
  array<Offset, Place> colptr = {};      ///< For blocks, each hop's colptr of each relation.
  list<std::size_t> colptr_starts = {};  ///< Where each of those starts, then the end.

  std::size_t num_edges() const { return src.size(); }  ///< Those of all relations and hops.

  /// The nodes of one type, as ids within it, with its seeds first and as given. With after_hops,
  /// only those that so many hops have reached.
  view<const Node, Place> nodes_of(std::string_view type,
                                   std::size_t after_hops = unbounded) const& {
    return node_part(nodes, type, after_hops);
  }
  /// For each node of one type, its seed's index among all seeds, if seeds are kept apart.
  view<const Node, Place> seed_of_nodes(std::string_view type) const& {
    return node_part(seed_of, type, hops);
  }

  /// The edges of one relation, from all hops.
  typed_edges<Node, Offset, Place> edges_of(std::string_view relation) const& {
    return edge_part(relation, 0, hops);
  }

  /// The same for one hop, counted from the seeds.
  typed_edges<Node, Offset, Place> edges_of(std::string_view relation, std::size_t hop) const& {
    if (hop >= hops) detail::fail("hop ", hop, " was asked for, of ", hops);
    return edge_part(relation, hop, hop + 1);
  }

  /// The block of one hop from the seeds. Throws invalid_argument if the sample is a subgraph.
  typed_block<typed_sample> block(std::size_t hop) const& {
    if (!is_blocks) detail::fail("this sample is a subgraph: sample_blocks gives blocks");
    if (hop >= hops) detail::fail("hop ", hop, " was asked for, of ", hops);
    return {this, hop};
  }

  /// The blocks in the order of a forward pass.
  list<typed_block<typed_sample>> outermost_first() const& {
    list<typed_block<typed_sample>> blocks;
    for (std::size_t hop = hops; hop-- > 0;) blocks.push_back(block(hop));
    return blocks;
  }

  void block(std::size_t) const&& = delete;
  void outermost_first() const&& = delete;
  void nodes_of(std::string_view, std::size_t = 0) const&& = delete;
  void seed_of_nodes(std::string_view) const&& = delete;
  void edges_of(std::string_view, std::size_t = 0) const&& = delete;

  template <place Other>
  using at = typed_sample<Node, Offset, Other>;
  static auto fields(auto& self) {
    return std::tie(self.schema, self.hops, self.nodes, self.seed_of, self.src, self.dst,
                    self.edge_ids, self.node_starts, self.edge_starts, self.is_blocks, self.colptr,
                    self.colptr_starts);
  }

  // For khop's own use.
  using relation_block_type = relation_block<Node, Offset, Place>;

 private:
  template <class T>
  static view<const T, Place> part(const array<T, Place>& all, std::size_t first, std::size_t end) {
    return all.empty() ? all.view() : all.view().subview(first, end - first);
  }

  view<const Node, Place> node_part(const array<Node, Place>& all, std::string_view type,
                                    std::size_t after_hops) const {
    const std::size_t base = schema->type_index(type) * (hops + 1);
    return part(all, node_starts[base], node_starts[base + detail::lesser(after_hops, hops) + 1]);
  }

  typed_edges<Node, Offset, Place> edge_part(std::string_view relation, std::size_t from,
                                             std::size_t to) const {
    const std::size_t base = schema->relation_index(relation) * hops;
    const std::size_t first = edge_starts[base + from];
    const std::size_t end = edge_starts[base + to];
    return {part(src, first, end), part(dst, first, end), part(edge_ids, first, end)};
  }
};

/// What sample_neighbors gives for a typed graph.
template <class Node, class Offset, place Place = place::host>
struct typed_neighbors {
  /// The neighbors along one relation, of the seeds of its destination type in their order.
  struct part {
    view<const Node, Place> neighbors;   ///< Ids within their type, seed after seed.
    view<const Offset, Place> counts;    ///< How many of them belong to each seed.
    view<const Offset, Place> edge_ids;  ///< Within the relation; empty unless asked for.
  };

  std::shared_ptr<const graph_schema> schema;  ///< The graph's node types and relations.
  neighbor_sample<Node, Offset, Place> all;    ///< Every relation's part in turn.
  list<std::size_t> seed_starts;  ///< Where each relation's counts start, then the end.
  list<std::size_t> edge_starts;  ///< Where each one's neighbors start, then the end.

  /// One relation's part. Throws invalid_argument for an unknown name.
  part of(std::string_view relation) const& {
    const std::size_t r = schema->relation_index(relation);
    const std::size_t first = edge_starts[r], edges = edge_starts[r + 1] - first;
    return {all.neighbors.view().subview(first, edges),
            all.counts.view().subview(seed_starts[r], seed_starts[r + 1] - seed_starts[r]),
            all.edge_ids.empty() ? all.edge_ids.view() : all.edge_ids.view().subview(first, edges)};
  }
  void of(std::string_view) const&& = delete;

  template <place Other>
  using at = typed_neighbors<Node, Offset, Other>;
  static auto fields(auto& self) {
    return std::tie(self.schema, self.all, self.seed_starts, self.edge_starts);
  }
};

}  // namespace khop
