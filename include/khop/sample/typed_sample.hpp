// A sample of a typed graph. Each array holds every type or relation in turn, so their number costs
// no allocations or launches; the accessors give the parts.
#pragma once

#include <cstddef>
#include <memory>
#include <string_view>
#include <tuple>

#include "khop/core/fields.hpp"
#include "khop/core/rule.hpp"
#include "khop/graph/schema.hpp"

namespace khop {

/// `src` indexes the sample's nodes of the relation's source type, and `dst` those of its
/// destination type.
template <class Node, class Offset, place Place>
struct typed_edges {
  view<const Node, Place> src;
  view<const Node, Place> dst;
  view<const Offset, Place> edge_ids;  ///< within the relation; empty unless asked for
};

template <class Node, class Offset, place Place = place::host>
struct typed_sample {
  std::shared_ptr<const graph_schema> schema;
  std::size_t hops = 0;
  array<Node, Place> nodes;
  array<Node, Place> seed_of;  ///< if seeds are kept apart: an index into all seeds, as given
  array<Node, Place> src;
  array<Node, Place> dst;
  array<Offset, Place> edge_ids;
  list<std::size_t> node_starts;  ///< of each type's seeds and each hop's new nodes, then the end
  list<std::size_t> edge_starts;  ///< of each relation's hops, then the end
  bool is_blocks = false;         ///< each hop is a block

  std::size_t num_edges() const { return src.size(); }

  /// Ids within the type, its seeds first and as given: all, or those known after some hops.
  view<const Node, Place> nodes_of(std::string_view type,
                                   std::size_t after_hops = unbounded) const& {
    return node_part(nodes, type, after_hops);
  }
  view<const Node, Place> seed_of_nodes(std::string_view type) const& {
    return node_part(seed_of, type, hops);
  }

  typed_edges<Node, Offset, Place> edges_of(std::string_view relation) const& {
    return edge_part(relation, 0, hops);
  }

  /// Those of one hop from the seeds.
  typed_edges<Node, Offset, Place> edges_of(std::string_view relation, std::size_t hop) const& {
    if (hop >= hops) detail::fail("hop ", hop, " was asked for, of ", hops);
    return edge_part(relation, hop, hop + 1);
  }

  void nodes_of(std::string_view, std::size_t = 0) const&& = delete;
  void seed_of_nodes(std::string_view) const&& = delete;
  void edges_of(std::string_view, std::size_t = 0) const&& = delete;

  template <place Other>
  using at = typed_sample<Node, Offset, Other>;
  static auto fields(auto& self) {
    return std::tie(self.schema, self.hops, self.nodes, self.seed_of, self.src, self.dst,
                    self.edge_ids, self.node_starts, self.edge_starts, self.is_blocks);
  }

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

}  // namespace khop
