// The tables that a loader reads, and the check that each fits the ids that will index it.
#pragma once

#include <algorithm>
#include <string>
#include <vector>

#include "khop/feature_store.hpp"
#include "khop/mini_batch.hpp"

namespace khop::detail {

/// What a sampler takes a loader's seeds for.
struct seed_meaning {
  enum { nodes, rows, pairs } kind = nodes;
  std::string type = {};  ///< of the nodes, or the pairs' relation
  std::size_t count = 0;  ///< of the rows or pairs
};

/// A built-in sampler has its `graph`, and says what its `seeds` are.
template <class Sampler>
concept describes_itself = requires(const Sampler& sampler) { sampler.seeds().kind; };

/// Whether this is exactly a built-in sampler, whose ids are known to lie within its graph.
template <class Sampler>
inline constexpr bool is_built_in = false;

/// The type in a name such as "user/x", or "".
inline std::string type_in(const std::string& name) {
  return name.substr(0, name.contains('/') ? name.find('/') : 0);
}

[[gnu::cold]] inline feature_key key_of(domain of, const std::string& name) {
  return {of, type_in(name), name.substr(name.contains('/') ? name.find('/') + 1 : 0)};
}

/// How many rows a table needs.
struct row_need {
  std::size_t rows;
  const char* of_what;
  bool may_have_more = false;  ///< for nodes still to come, or edges that this graph lacks

  /// A flat table that is too long may have lost its shape.
  void check(const std::string& name, std::size_t found, bool flat) const {
    if (found == rows || (found > rows && may_have_more && !flat)) return;
    fail("'", name, "' has ", found, " rows, but there are ", rows, " ", of_what,
         flat && found > rows ? ": give the feature its shape, as {rows, width}"
                              : ": give it a row for each");
  }
};

template <class Graph>
row_need node_rows(const Graph& graph, [[maybe_unused]] const std::string& type) {
  if constexpr (typed<Graph>) {
    return {graph.num_nodes(type), "nodes of its type"};
  } else {
    return {graph.num_nodes(), "nodes in the graph", timed<Graph>};
  }
}

template <class Graph>
row_need edge_rows(const Graph& graph, [[maybe_unused]] const std::string& relation) {
  if constexpr (typed<Graph>) {
    return {graph.num_edges(relation), "edges in its relation"};
  } else {
    return {graph.facts().edge_id_limit, "edge ids", true};
  }
}

template <class Graph>
row_need label_rows(const Graph& graph, const seed_meaning& seeds, const std::string& name) {
  const std::string type = type_in(name);
  if (seeds.kind == seed_meaning::nodes) {
    if (typed<Graph> && !type.empty() && type != seeds.type)
      fail("'", name, "' cannot be the labels of seeds of the type '", seeds.type, "'");
    return node_rows(graph, seeds.type);
  }
  if (seeds.kind == seed_meaning::rows) return {seeds.count, "rows to label"};
  if constexpr (typed<Graph>) {
    if (std::ranges::contains(graph.schema().node_types, type, &graph_schema::node_type::name))
      fail("'", name, "' is a node feature, and so cannot be the labels of pairs");
  }
  return {seeds.count, "pairs to label"};
}

struct named_feature {
  std::string name;
  any_feature table;
  bool by_edge = false;  ///< a label that is the row of the pair's edge
  std::optional<dtype> read_as = std::nullopt;
};

using named_features = std::vector<named_feature>;

struct batch_contents {
  named_features features;
  named_features labels;
  named_features edge_features;

  template <class Sampler>
  batch_contents([[maybe_unused]] const Sampler& sampler, const feature_store& store,
                 const loader_options& options)
      : features(find(store, options.features, domain::node)),
        labels(find(
            store, options.labels, domain::node, requires { sampler.edge_ids_of_pairs(); })),
        edge_features(find(store, options.edge_features, domain::edge)) {
    for (named_features* part : {&features, &edge_features}) {
      for (named_feature& entry : *part) entry.read_as = options.read_as;
    }
  }

  template <class Sampler>
  [[gnu::cold]] void check([[maybe_unused]] const Sampler& sampler) const {
    for (const named_features* part : {&labels, &edge_features}) {
      for (const auto& [name, table, by_edge, read_as] : *part) {
        if (table.table().first_id > 0)
          fail("'", name, "' starts at the edge id ", table.table().first_id,
               ", since its store has dropped events: read it through a temporal block");
      }
    }
    if constexpr (describes_itself<Sampler>) {
      const auto& graph = sampler.graph();
      const auto fit = [](const named_feature& entry, const row_need& need) {
        need.check(entry.name, entry.table.num_rows(), entry.table.table().flat);
      };
      for (const auto& entry : features) fit(entry, node_rows(graph, type_in(entry.name)));
      for (const auto& entry : edge_features) fit(entry, edge_rows(graph, type_in(entry.name)));
      for (const auto& entry : labels) {
        if constexpr (requires { sampler.edge_ids_of_pairs(); }) {
          if (entry.by_edge) require_edges_of_pairs(entry, sampler);
        }
        fit(entry, entry.by_edge ? edge_rows(graph, sampler.seeds().type)
                                 : label_rows(graph, sampler.seeds(), entry.name));
      }
    }
  }

 private:
  /// A store may have been given the name as it is written here.
  static feature_key key_in(const feature_store& store, domain of, const std::string& name) {
    feature_key whole(of, "", name);
    return store.contains(whole) ? whole : key_of(of, name);
  }

  [[noreturn]] static void refuse(const feature_store& store, domain of, const std::string& name) {
    std::string known;
    for (const auto& [key, table] : store) {
      if (key.domain == of)
        known += concat(" '", key.type, key.type.empty() ? "" : "/", key.name, "'");
    }
    fail("the store has no '", name, "' among its ", of == domain::node ? "node" : "edge",
         " features; it has", known.empty() ? " none" : known);
  }

  /// With `or_edge`, a name that no node feature has may be that of an edge feature.
  [[gnu::cold]] static named_features find(const feature_store& store,
                                           const std::vector<std::string>& names, domain of,
                                           bool or_edge = false) {
    named_features found;
    for (const std::string& name : names) {
      const bool by_edge = or_edge && !store.contains(key_in(store, of, name)) &&
                           store.contains(key_of(domain::edge, name));
      const feature_key key = key_in(store, by_edge ? domain::edge : of, name);
      if (!store.contains(key)) refuse(store, of, name);
      found.push_back({name, store.at(key), by_edge});
    }
    return found;
  }

  static void require_edges_of_pairs(const named_feature& label, const auto& sampler) {
    const std::string relation = type_in(label.name);
    const seed_meaning& pairs = sampler.seeds();
    const any_ids& ids = sampler.edge_ids_of_pairs();
    if (!pairs.type.empty() && !relation.empty() && relation != pairs.type)
      fail("'", label.name, "' cannot be the labels of pairs of '", pairs.type, "'");
    if (ids.size() != pairs.count)
      fail("'", label.name,
           "' is an edge feature: to use it as labels, give the pairs their .edge_ids");
    if (!ids.on_device()) require_below_on_host(ids, label.table.num_rows(), "edge_ids");
  }
};

}  // namespace khop::detail
