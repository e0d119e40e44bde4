// The named node types and relations of a typed graph, and where each lies in the one flat graph
// that holds them all.
//
// A graph with several types of nodes and edges, held as one flat graph with a column for each pair
// of a relation and a node. So a hop is one `expand`, however many relations there are.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "khop/graph.hpp"

namespace khop {

/// As a relation's reverse: it has none.
inline constexpr const char* no_reverse = "";

struct relation {
  std::string src_type;
  std::string name;
  std::string dst_type;
  /// The relation that holds the same edges turned around, perhaps this one. Link sampling needs
  /// it.
  std::optional<std::string> reverse = std::nullopt;
};

struct graph_schema {
  struct node_type {
    std::string name;
    std::size_t size;
    std::size_t first;  ///< the flat id of its node 0
  };

  /// It has a column for each node of the type `near`, which lists nodes of the type `far`.
  struct edge_type : relation {
    std::size_t near;
    std::size_t far;
    std::size_t first_column;
    std::size_t first_edge;  ///< the flat id of its edge 0
    std::size_t num_edges;
    bool node_timed = false;
    bool symmetric = false;   ///< it holds the reverse of each of its edges
    bool shares_ids = false;  ///< edge i of its reverse is its own edge i, turned around
  };

  std::vector<node_type> node_types;
  std::vector<edge_type> relations;
  khop::direction direction = direction::incoming;

  std::size_t num_nodes() const {
    return node_types.empty() ? 0 : node_types.back().first + node_types.back().size;
  }
  std::size_t type_index(std::string_view name) const {
    return index_of(node_types, name, "node type");
  }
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

/// Made by a typed_builder. It never changes, and its copies share its memory.
template <class Flat>
class typed_graph {
 public:
  using node_type = Flat::node_type;
  using offset_type = Flat::offset_type;
  using time_type = Flat::time_type;

  typed_graph(const Flat& edges, std::shared_ptr<const graph_schema> types)
      : flat_(edges), schema_(std::move(types)) {}
  // A move copies too, so that no graph is left without its schema.
  typed_graph(const typed_graph&) = default;
  typed_graph& operator=(const typed_graph&) = default;

  const graph_schema& schema() const { return *schema_; }
  std::size_t num_nodes(std::string_view type) const {
    return schema_->node_types[schema_->type_index(type)].size;
  }
  std::size_t num_edges(std::string_view name) const {
    return schema_->relations[schema_->relation_index(name)].num_edges;
  }
  place where() const { return flat_.where(); }

  const Flat& flat() const { return flat_; }
  const std::shared_ptr<const graph_schema>& shared_schema() const { return schema_; }

  template <class F>
  typed_graph with_memory(const F& f) const {
    return {flat_.with_memory(f), schema_};
  }
  template <class F>
  void replace_memory(const F& f) {
    flat_.replace_memory(f);
  }

 private:
  Flat flat_;
  std::shared_ptr<const graph_schema> schema_;
};

}  // namespace khop
