// Subgraphs induced by some nodes, by walks or by a sample.
#pragma once

#include <cstddef>
#include <cstdint>
#include <utility>

#include "khop/sample/induce.hpp"
#include "khop/sample/subgraph.hpp"
#include "khop/sample/walks.hpp"

namespace khop {

struct induce_options {
  bool edge_ids = false;
};

namespace detail {

/// A walk is filled up with -1.
template <class Id>
KHOP_HOST_DEVICE bool is_padding(Id id) {
  return (std::is_signed_v<Id> || sizeof(Id) >= 4) && id == static_cast<Id>(-1);
}

template <class Id>
struct is_node_or_padding {
  const Id* values;
  std::size_t num_nodes;

  KHOP_HOST_DEVICE bool operator()(std::size_t i) const {
    return as_size(values[i]) < num_nodes || is_padding(values[i]);
  }
};

template <class Id>
struct is_member {
  const Id* ids;
  const std::uint32_t* firsts;  ///< null if repeats stay

  KHOP_HOST_DEVICE std::size_t operator()(std::size_t i) const {
    return !is_padding(ids[i]) && (firsts == nullptr || firsts[i] == i) ? 1 : 0;
  }
};

template <class Job, class Graph, class Nodes>
auto load_members(Job& job, const Graph& graph, const Nodes& nodes) {
  using id = element_of<Nodes>;
  const std::size_t count = std::size(nodes);
  check_batch_size(count);
  const id* const ids = job.input(nodes);
  job.require(count, is_node_or_padding<id>{ids, graph.num_nodes()},
              not_below("nodes", graph.num_nodes()));
  const bool are_walks = shape_of(nodes).row().elements() > 1;
  const auto firsts = first_positions(job, are_walks ? count : 0, listed_keys<id>{ids});
  const auto kept = select(job, count, is_member<id>{ids, firsts.data()}).positions;
  return converted<typename Graph::node_type>(
      job, take_elements(job, ids, kept.data(), kept.size()).data(), kept.size());
}

}  // namespace detail

/// Every edge between these nodes, once, by destination and then as stored. A -1 is left out. In a
/// list a repeated node keeps its place, and its first copy has the edges; a matrix of walks gives
/// each node once.
template <context Ctx, untimed_graph Graph, integer_range Nodes = id_list>
auto induced_subgraph(Ctx& ctx, const Graph& graph, const Nodes& nodes,
                      induce_options options = {}) {
  typename Ctx::job job(ctx);
  subgraph<typename Graph::node_type, typename Graph::offset_type, Ctx::memory> batch;
  batch.nodes = detail::load_members(job, graph, nodes);
  batch.nodes_per_hop = {batch.nodes.size()};
  detail::induce(job, graph, batch, options.edge_ids);
  return batch;
}

/// The same for the nodes that some walks visit.
template <context Ctx, untimed_graph Graph, class Node, class Offset, place Place>
auto induced_subgraph(Ctx& ctx, const Graph& graph, const walk_sample<Node, Offset, Place>& walks,
                      induce_options options = {}) {
  return induced_subgraph(ctx, graph, walks.nodes, options);
}

/// The same for the nodes of a sample. If that kept its seeds apart, so does this.
template <context Ctx, untimed_graph Graph, result Sample>
auto induced_subgraph(Ctx& ctx, const Graph& graph, const Sample& sample,
                      induce_options options = {}) {
  using node = Graph::node_type;
  typename Ctx::job job(ctx);
  subgraph<node, typename Graph::offset_type, Ctx::memory> batch;
  batch.nodes = detail::load_seeds(job, graph, sample.nodes, "nodes");
  const std::size_t groups = sample.seed_of.size();
  if (groups != 0 && groups != batch.nodes.size())
    detail::fail("seed_of has ", groups, " entries for ", batch.nodes.size(), " nodes");
  const auto* const seed_of = job.input(sample.seed_of);
  detail::require_below(job, seed_of, groups, groups, "seed_of");
  batch.seed_of = detail::converted<node>(job, seed_of, groups);
  batch.nodes_per_hop = {batch.nodes.size()};
  if constexpr (requires { sample.nodes_per_hop; }) batch.nodes_per_hop = sample.nodes_per_hop;
  detail::induce(job, graph, batch, options.edge_ids);
  return batch;
}

}  // namespace khop
