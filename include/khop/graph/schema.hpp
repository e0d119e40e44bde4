// The named node types and relations of a typed graph, and where each lies in the one flat graph
// that holds them all.
#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "khop/core/edges.hpp"
#include "khop/core/error.hpp"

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

}  // namespace khop
