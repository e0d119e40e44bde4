// The graph with several types of nodes and edges, and the names of those types.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "khop/graph.hpp"

namespace khop {

/// Declares, as a relation's `reverse`, that it has none.
inline constexpr const char* no_reverse = "";

/// A type of edge, as in `{"user", "rates", "movie"}`.
struct relation {
  /// The node type that its edges leave.
  std::string src_type;
  /// Its name, which no other relation of the graph has.
  std::string name;
  /// The node type that its edges reach.
  std::string dst_type;
  /// The relation that holds the same edges turned around, perhaps this one, or no_reverse. Link
  /// sampling needs it.
  std::optional<std::string> reverse = std::nullopt;
};

/// The node types and relations of a typed graph. A flat id counts through all node types, or the
/// edges of all relations, in the order in which they were added.
struct graph_schema {
  /// One type of node.
  struct node_type {
    std::string name;   ///< As given to add_nodes.
    std::size_t size;   ///< How many nodes it has.
    std::size_t first;  ///< The flat id of its node 0.
  };

  /// One relation, and where it lies in the flat graph.
  struct edge_type : relation {
    std::size_t near;          ///< The index of the node type that is sampled for.
    std::size_t far;           ///< The index of the node type of the neighbors.
    std::size_t first_column;  ///< The flat graph's column for node 0 of `near`.
    std::size_t first_edge;    ///< The flat id of its edge 0.
    std::size_t num_edges;     ///< How many edges it has.
    bool node_timed = false;   ///< Whether its edges have only their neighbors' times.
    bool symmetric = false;    ///< Whether it holds the reverse of each of its edges.
    bool shares_ids = false;   ///< Whether edge i of its reverse is its own edge i, turned around.
  };

  std::vector<node_type> node_types;                ///< In the order in which they were added.
  std::vector<edge_type> relations;                 ///< In the order in which they were added.
  khop::direction direction = direction::incoming;  ///< Which edges of a node are sampled.

  /// How many nodes all types have together.
  std::size_t num_nodes() const {
    return node_types.empty() ? 0 : node_types.back().first + node_types.back().size;
  }
  /// A type's index in node_types. Throws invalid_argument for an unknown name.
  std::size_t type_index(std::string_view name) const {
    return index_of(node_types, name, "node type");
  }
  /// A relation's index in `relations`. Throws invalid_argument for an unknown name.
  std::size_t relation_index(std::string_view name) const {
    return index_of(relations, name, "relation");
  }

 private:
  template <class Named>
  static std::size_t index_of(const std::vector<Named>& all, std::string_view name,
                              const char* kind) {
    for (std::size_t i = 0; i < all.size(); ++i) {
      if (all[i].name == name) return i;
    }
    detail::fail("the graph has no ", kind, " '", name, "'");
  }
};

/// A graph with named node types and relations, made by a typed_builder. It never changes, and its
/// copies share its memory.
///
/// It is held as one `Flat` graph, a csc or a temporal_graph, with a column for each pair of a
/// relation and a node. So a hop's GPU launches do not grow with the relations.
template <class Flat>
class typed_graph {
 public:
  using node_type = Flat::node_type;      ///< The type of node ids.
  using offset_type = Flat::offset_type;  ///< The type of offsets, counts and edge ids.
  using time_type = Flat::time_type;      ///< The type of times, or `untimed`.

  // A move copies too, so that no graph is left without its schema.
  typed_graph(const typed_graph&) = default;
  typed_graph& operator=(const typed_graph&) = default;

  const graph_schema& schema() const { return *schema_; }  ///< Its node types and relations.
  /// How many nodes a type has. Throws invalid_argument for an unknown name.
  std::size_t num_nodes(std::string_view type) const {
    return schema_->node_types[schema_->type_index(type)].size;
  }
  /// How many edges a relation has. Throws invalid_argument for an unknown name.
  std::size_t num_edges(std::string_view name) const {
    return schema_->relations[schema_->relation_index(name)].num_edges;
  }
  place where() const { return flat_.where(); }  ///< Where the edges are.

  template <class F>
  typed_graph with_memory(const F& f) const {
    return {flat_.with_memory(f), schema_};
  }
  template <class F>
  void replace_memory(const F& f) {
    flat_.replace_memory(f);
  }

  // For khop's own use.
  typed_graph(const Flat& edges, std::shared_ptr<const graph_schema> types)
      : flat_(edges), schema_(std::move(types)) {}

  const Flat& flat() const { return flat_; }
  const std::shared_ptr<const graph_schema>& shared_schema() const { return schema_; }

 private:
  Flat flat_;
  std::shared_ptr<const graph_schema> schema_;
};

}  // namespace khop
