// Any graph as one plain list of edges, any sample as plain lists, and a verifier of the one
// against the other that shares no code with the samplers. A graph without types has one type and
// relation.
#pragma once

#include <algorithm>
#include <functional>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <tuple>

#include "support/verify.hpp"

namespace test {

struct model {
  struct relation {
    std::string src_type, name, dst_type;
    ids src, dst, times;
    std::size_t first_edge;  ///< among the weights of all relations
  };

  std::map<std::string, std::int64_t> nodes;
  std::vector<relation> relations;
  std::vector<float> weights;  ///< a third of them are 0

  /// Typed: users rate items, which is stored both ways, and follow users.
  explicit model(bool typed) {
    const auto add = [&](const char* from, const char* name, const char* to, edges list,
                         ids times) {
      relations.push_back({from, name, to, list.src, list.dst, std::move(times), weights.size()});
      while (weights.size() < relations.back().first_edge + list.src.size())
        weights.push_back(static_cast<float>(weights.size() * 7 % 3));
    };
    const edges some = random_edges(20, 160, 1);
    const ids times = random_seeds(8, 160, 2);
    nodes = typed ? decltype(nodes){{"item", 20}, {"user", 23}} : decltype(nodes){{"", 20}};
    if (!typed) {
      add("", "", "", some, times);
      return;
    }
    add("user", "rates", "item", some, times);
    add("item", "rated_by", "user", {some.dst, some.src, 0}, times);
    add("user", "follows", "user", random_edges(23, 90, 3), random_seeds(8, 90, 4));
  }

  template <bool Typed, bool Timed, class Ctx>
  auto graph(Ctx& ctx) const {
    if constexpr (Typed) {
      khop::typed_builder<int, std::conditional_t<Timed, std::int64_t, khop::untimed>> builder;
      for (const auto& [type, count] : nodes) builder.add_nodes(type, count);
      for (const relation& each : relations) {
        const char* reverse = each.name == "rates"      ? "rated_by"
                              : each.name == "rated_by" ? "rates"
                                                        : "";
        const khop::relation named{each.src_type, each.name, each.dst_type, reverse};
        if constexpr (Timed) {
          builder.add_edges(named, each.src, each.dst, each.times);
        } else {
          builder.add_edges(named, each.src, each.dst);
        }
      }
      return builder.build(ctx);
    } else if constexpr (Timed) {
      return khop::make_temporal_graph<int>(ctx, relations[0].src, relations[0].dst,
                                            relations[0].times, 20, {.directed = true});
    } else {
      return khop::make_csc<int>(ctx, relations[0].src, relations[0].dst, 20);
    }
  }
};

/// A sample on the host that has edge ids.
struct plain_sample {
  struct edge {
    std::int64_t src, dst, id;
  };
  struct of_type {
    ids nodes, roots;
    std::vector<std::size_t> known;  ///< after each number of hops
  };

  std::map<std::string, of_type> types;
  std::vector<std::map<std::string, std::vector<edge>>> hops;

  template <class Sample>
  explicit plain_sample(const Sample& sample) {
    if constexpr (requires { sample.schema; }) {
      read_typed(sample);
    } else if constexpr (requires { sample.blocks; }) {
      types[""] = {values(sample.nodes), values(sample.seed_of), {sample.blocks.at(0).num_dst()}};
      for (const auto& block : sample.blocks) {
        types[""].known.push_back(block.num_src());
        hops.emplace_back()[""] = edges_of(block);
      }
    } else {
      types[""] = {values(sample.nodes), values(sample.seed_of), {}};
      std::inclusive_scan(sample.nodes_per_hop.begin(), sample.nodes_per_hop.end(),
                          std::back_inserter(types[""].known));
      for (auto all = edges_of(sample); const std::size_t count : sample.edges_per_hop) {
        const auto end = all.begin() + static_cast<std::ptrdiff_t>(count);
        hops.emplace_back()[""].assign(all.begin(), end);
        all.erase(all.begin(), end);
      }
    }
  }

 private:
  template <class Edges>
  static std::vector<edge> edges_of(const Edges& edges) {
    std::vector<edge> all;
    if constexpr (requires { edges.colptr; }) {
      for (std::size_t column = 0; column < edges.num_dst(); ++column) {
        for (std::size_t e = at(edges.colptr[column]); e < at(edges.colptr[column + 1]); ++e)
          all.push_back({edges.row[e], static_cast<std::int64_t>(column), edges.edge_ids[e]});
      }
    } else {
      for (std::size_t e = 0; e < edges.src.size(); ++e)
        all.push_back({edges.src[e], edges.dst[e], edges.edge_ids[e]});
    }
    return all;
  }

  /// Blocks are read as a forward pass reads them.
  template <class Sample>
  void read_typed(const Sample& sample) {
    hops.resize(sample.hops);
    for (const auto& type : sample.schema->node_types) {
      types[type.name] = {
          values(sample.nodes_of(type.name)), values(sample.seed_of_nodes(type.name)), {}};
      for (std::size_t hop = 0; hop <= sample.hops; ++hop)
        types[type.name].known.push_back(sample.nodes_of(type.name, hop).size());
    }
    for (const auto& each : sample.schema->relations) {
      for (std::size_t hop = 0; hop < sample.hops && !sample.is_blocks; ++hop)
        hops[hop][each.name] = edges_of(sample.edges_of(each.name, hop));
      if (!sample.is_blocks) continue;
      for (std::size_t hop = sample.hops; const auto& block : sample.outermost_first()) {
        const auto edges = block.edges_of(each.name);
        hops[--hop][each.name] = edges_of(edges);
        CHECK(edges.num_dst() == types[each.dst_type].known[hop]);
        CHECK(edges.num_src() == types[each.src_type].known[hop + 1]);
      }
    }
  }
};

/// What a sample was asked to be.
struct expectation {
  enum kind { any, positive, latest };
  struct rule {
    kind picks;
    std::size_t fanout;
  };

  bool blocks = false;
  std::function<rule(std::size_t hop, const std::string& relation)> rule_of = {};
  ids times = {};  ///< of the seeds, over and over; none in a graph without times
  std::int64_t window = 1000;
  bool inclusive = false;
  /// The (relation, source, destination, time) that no query of that time may see.
  std::set<std::tuple<std::string, std::int64_t, std::int64_t, std::int64_t>> excluded = {};

  /// Oldest first.
  ids visible(const model::relation& edges, std::int64_t node, std::int64_t root) const {
    const std::int64_t now = times.empty() ? 0 : times[at(root) % times.size()];
    ids found;
    for (std::size_t e = 0; e < edges.src.size(); ++e) {
      const std::int64_t time = times.empty() ? 0 : edges.times[e];
      const bool past = times.empty() || (time < now + inclusive && time >= now - window);
      if (edges.dst[e] == node && past &&
          !(time == now && excluded.contains({edges.name, edges.src[e], node, now})))
        found.push_back(static_cast<std::int64_t>(e));
    }
    if (!times.empty())
      std::ranges::stable_sort(found, {}, [&](std::int64_t e) { return edges.times[at(e)]; });
    return found;
  }
};

inline std::int64_t root_of(const plain_sample::of_type& type, std::size_t node) {
  return type.roots.empty() ? 0 : type.roots.at(node);
}

/// The ids of the edges into one node, or -1 for one that does not come from its source and tree.
inline ids edges_into(const plain_sample& sample, const model::relation& edges, std::size_t hop,
                      std::size_t node) {
  const auto& from = sample.types.at(edges.src_type);
  ids found;
  for (const auto& edge : sample.hops.at(hop).at(edges.name)) {
    if (at(edge.dst) != node) continue;
    const bool right =
        from.nodes.at(at(edge.src)) == edges.src.at(at(edge.id)) &&
        root_of(from, at(edge.src)) == root_of(sample.types.at(edges.dst_type), node);
    found.push_back(right ? edge.id : -1);
  }
  return found;
}

inline bool follows_rule(ids picked, ids allowed, expectation::rule rule, const float* weights) {
  if (rule.picks == expectation::positive)
    std::erase_if(allowed, [&](std::int64_t id) { return weights[id] == 0; });
  const std::size_t count = std::min(rule.fanout, allowed.size());
  if (rule.picks == expectation::latest)
    return picked == ids(allowed.rbegin(), allowed.rbegin() + static_cast<std::ptrdiff_t>(count));
  std::ranges::sort(picked), std::ranges::sort(allowed);
  return picked.size() == count && std::ranges::includes(allowed, picked);
}

/// Each hop's new nodes are those that its edges reach for the first time, in their tree.
inline bool adds_each_node_once(const model& graph, const plain_sample& sample,
                                const std::string& type) {
  const auto& own = sample.types.at(type);
  std::set<std::pair<std::int64_t, std::int64_t>> seen;
  for (std::size_t i = 0; i < own.nodes.size(); ++i) {
    if (!seen.emplace(own.nodes[i], root_of(own, i)).second && i >= own.known[0]) return false;
  }
  for (std::size_t hop = 0; hop < sample.hops.size(); ++hop) {
    std::set<std::size_t> reached;
    for (const auto& edges : graph.relations) {
      for (const auto& edge : sample.hops[hop].at(edges.name)) {
        if (edges.src_type == type && at(edge.src) >= own.known[hop]) reached.insert(at(edge.src));
      }
    }
    if (own.known[hop] + reached.size() != own.known[hop + 1]) return false;
  }
  return own.known.back() == own.nodes.size();
}

/// What is wrong with a sample, or nothing.
inline std::string verify_hops(const model& graph, const plain_sample& sample,
                               const expectation& asked) {
  for (const auto& edges : graph.relations) {
    const auto& into = sample.types.at(edges.dst_type);
    if (!adds_each_node_once(graph, sample, edges.dst_type))
      return "wrong nodes of " + edges.dst_type;
    for (std::size_t hop = 0; hop < sample.hops.size(); ++hop) {
      const std::size_t first = asked.blocks || hop == 0 ? 0 : into.known[hop - 1];
      for (std::size_t node = 0; node < into.nodes.size(); ++node) {
        const bool was_asked = node >= first && node < into.known[hop];
        if (!follows_rule(
                edges_into(sample, edges, hop, node),
                was_asked ? asked.visible(edges, into.nodes[node], root_of(into, node)) : ids{},
                asked.rule_of(hop, edges.name), &graph.weights[edges.first_edge]))
          return "wrong edges of '" + edges.name + "' in hop " + std::to_string(hop);
      }
    }
  }
  return "";
}

/// The same for an induced subgraph.
inline std::string verify_induced(const model& graph, const plain_sample& sample,
                                  const expectation& asked) {
  const auto first_place = [](const plain_sample::of_type& type, std::int64_t id,
                              std::int64_t root) {
    std::size_t i = 0;
    while (i < type.nodes.size() && (type.nodes[i] != id || root_of(type, i) != root)) ++i;
    return i;
  };
  for (const auto& edges : graph.relations) {
    const auto &from = sample.types.at(edges.src_type), &into = sample.types.at(edges.dst_type);
    for (std::size_t node = 0; node < into.nodes.size(); ++node) {
      const std::int64_t root = root_of(into, node);
      ids wanted = asked.visible(edges, into.nodes[node], root);
      std::erase_if(wanted, [&](std::int64_t id) {
        return first_place(from, edges.src[at(id)], root) == from.nodes.size() ||
               first_place(into, into.nodes[node], root) != node;
      });
      if (edges_into(sample, edges, 0, node) != wanted)
        return "wrong edges of '" + edges.name + "'";
    }
  }
  return "";
}

}  // namespace test
