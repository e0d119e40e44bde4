// From what induced_subgraph is given to the nodes of its result, and from those to the result.
#pragma once

#include <utility>

#include "khop/detail/sample/induce.hpp"
#include "khop/detail/sample/typed_batch.hpp"

namespace khop::detail {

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

template <class Sample>
std::size_t num_seeds(const Sample& sample) {
  if constexpr (requires { sample.schema; }) {
    std::size_t count = 0;
    for (const auto& type : sample.schema->node_types)
      count += sample.nodes_of(type.name, 0).size();
    return count;
  } else if constexpr (requires { sample.blocks; }) {
    return sample.blocks.empty() ? sample.nodes.size() : sample.blocks[0].num_dst();
  } else {
    return sample.nodes_per_hop.at(0);
  }
}

/// A list keeps its repeats, and a matrix of walks gives each node once. Neither keeps its padding.
template <class Job, class Graph, integer_range Nodes>
members<Graph, Job::memory> load_members(Job& job, const Graph& graph, const Nodes& nodes,
                                         const auto& times) {
  using id = element_of<Nodes>;
  const std::size_t count = std::size(nodes);
  check_batch_size(count);
  const id* const ids = job.input(nodes);
  job.require(count, is_node_or_padding<id>{ids, graph.num_nodes()},
              not_below("nodes", graph.num_nodes()));
  const bool are_walks = shape_of(nodes).row().elements() > 1;
  const auto firsts = first_positions(job, are_walks ? count : 0, listed_keys<id>{ids});
  const auto kept = select(job, count, is_member<id>{ids, firsts.data()}).positions;
  members<Graph, Job::memory> out{
      {job.template allocate<typename Graph::node_type>(kept.size()), {}}};
  job.for_each(kept.size(), take_element<id, std::size_t, typename Graph::node_type>{
                                ids, kept.data(), out.nodes.data()});
  if constexpr (timed<Graph>)
    out.times = take_elements(job, load_times_for(job, graph, times, count).data(), kept.data(),
                              kept.size());
  return out;
}

template <class Job, class Graph, class Node, class Offset, place Place>
auto load_members(Job& job, const Graph& graph, const walk_sample<Node, Offset, Place>& walks,
                  untimed times) {
  return load_members(job, graph, walks.nodes, times);
}

template <class Job, typed Graph>
members<Graph, Job::memory> load_members(Job& job, const Graph& graph,
                                         const seeds_for<Graph>& nodes, untimed times) {
  return {load_seeds(job, graph, nodes, times)};
}

/// A sample's nodes keep their trees, and each has the time of its seed.
template <class Job, class Graph, class Sample>
  requires requires(const Sample& sample) { sample.seed_of; }
members<Graph, Job::memory> load_members(Job& job, const Graph& graph, const Sample& sample,
                                         [[maybe_unused]] const auto& times) {
  using node = Graph::node_type;
  members<Graph, Job::memory> out;
  if constexpr (typed<Graph>) {
    if (sample.schema != graph.shared_schema()) fail("the sample is of another graph");
    seeds_for<Graph> parts;
    for (const auto& type : graph.schema().node_types)
      parts.emplace_back(type.name, sample.nodes_of(type.name));
    out.nodes = load_typed_nodes(job, graph, parts);
    job.wait();
  } else {
    out.nodes = load_nodes<node>(job, sample.nodes, graph.num_nodes(), "nodes");
  }
  const std::size_t roots = sample.seed_of.size();
  if ((roots != 0 || timed<Graph>) && roots != out.nodes.size())
    fail("seed_of has ", roots, " entries for ", out.nodes.size(), " nodes");
  out.roots = load_nodes<node>(job, sample.seed_of, roots, "seed_of");
  if constexpr (timed<Graph>) {
    const auto of_seeds = load_times_for(job, graph, times, num_seeds(sample));
    require_below(job, out.roots.data(), roots, of_seeds.size(), "seed_of");
    out.times = take_elements(job, of_seeds.data(), out.roots.data(), roots);
  }
  return out;
}

/// A subgraph of one hop. It waits.
template <class Job, class Graph>
auto induce_among(Job& job, const Graph& graph, members<Graph, Job::memory> among,
                  const auto& options) {
  const auto known = among.queries(options);
  if constexpr (typed<Graph>) {
    typed_batch<layout::subgraph, Job, Graph> batch(job, graph, known, options.edge_ids);
    auto asked = batch.ask(known);
    job.wait();
    asked.size = job.size(asked.size);
    auto found = induce(job, graph.flat(), among, asked.queries(), options.edge_ids);
    batch.add_edges(std::move(asked), std::move(found.hop), known);
    return batch.finish(among.nodes, among.roots);
  } else {
    auto [hop, owners] = induce(job, graph, among, known, options.edge_ids);
    if constexpr (!timed<Graph>) {
      if (graph.direction() == direction::outgoing) std::swap(hop.row, owners);
    }
    return subgraph<typename Graph::node_type, typename Graph::offset_type, Job::memory>{
        std::move(among.nodes), std::move(hop.row), std::move(owners),     std::move(hop.edge_ids),
        {known.size.bound},     {hop.edges.bound},  std::move(among.roots)};
  }
}

/// The result says which of its nodes are seeds, if what it is induced by does.
template <class Ctx, class Graph, class Nodes>
auto induce_by(Ctx& ctx, const Graph& graph, const Nodes& nodes, const auto& times,
               const auto& options) {
  typename Ctx::job job(ctx);
  auto out = induce_among(job, graph, load_members(job, graph, nodes, times), options);
  if constexpr (requires { nodes.nodes_per_hop; }) out.nodes_per_hop = nodes.nodes_per_hop;
  if constexpr (requires { nodes.node_starts; }) {
    for (std::size_t type = 0; type < graph.schema().node_types.size(); ++type)
      out.node_starts[2 * type + 1] = nodes.node_starts[type * (nodes.hops + 1) + 1];
  }
  return out;
}

}  // namespace khop::detail
