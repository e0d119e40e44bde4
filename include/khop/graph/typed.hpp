// A graph with several types of nodes and edges, held as one flat graph with a column for each pair
// of a relation and a node. So a hop is one `expand`, however many relations there are.
#pragma once

#include <cstddef>
#include <memory>
#include <string_view>
#include <utility>

#include "khop/core/job.hpp"
#include "khop/graph/schema.hpp"

namespace khop {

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

template <class Graph>
concept typed = requires(const Graph& graph) { graph.schema(); };

}  // namespace khop
