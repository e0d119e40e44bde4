// Assembles the hops of a typed graph. Nodes are labeled in flat ids, as in any batch, and at the
// end a node's rank among those of its type becomes its index. It waits twice for each hop.
#pragma once

#include <utility>

#include "khop/detail/sample/plain_batch.hpp"
#include "khop/detail/sample/relation_rules.hpp"
#include "khop/detail/sample/typed_queries.hpp"
#include "khop/typed_sample.hpp"

namespace khop::detail {

template <class Node>
struct write_typed_node {
  const Node* flat;
  const Node* roots;
  const std::size_t* members;
  const std::size_t* starts;
  const std::size_t* first_ids;
  Node* nodes;
  Node* seed_of;
  Node* local;

  KHOP_HOST_DEVICE void operator()(std::size_t type, std::size_t i) const {
    nodes[i] = static_cast<Node>(as_size(flat[members[i]]) - first_ids[type]);
    local[members[i]] = static_cast<Node>(i - starts[type]);
    if (seed_of != nullptr) seed_of[i] = roots[members[i]];
  }
};

/// Where one relation's edges of one hop go. Both are differences, modulo 2^64.
struct edge_shift {
  std::size_t position;
  std::size_t id;
};

template <class Node, class Offset>
struct write_typed_edge {
  const Node* row;
  const Offset* flat_ids;
  const std::uint32_t* owners;
  const std::uint32_t* relations;
  const edge_shift* shifts;
  const Node* local;
  Node* far;
  Node* near;
  Offset* edge_ids;

  KHOP_HOST_DEVICE void operator()(std::size_t query, std::size_t edge) const {
    const edge_shift shift = shifts[relations[query]];
    far[edge + shift.position] = local[row[edge]];
    near[edge + shift.position] = local[owners[query]];
    if (edge_ids != nullptr)
      edge_ids[edge + shift.position] = static_cast<Offset>(as_size(flat_ids[edge]) - shift.id);
  }
};

/// Cuts a hop's colptr into one for each relation. One that asked nothing gets empty columns.
template <class Offset>
struct write_typed_colptr {
  const Offset* colptr;
  const std::size_t* first_queries;
  const std::size_t* starts;
  Offset* out;

  KHOP_HOST_DEVICE void operator()(std::size_t relation, std::size_t i) const {
    const std::size_t first = first_queries[relation];
    out[i] =
        colptr[lesser(first + (i - starts[relation]), first_queries[relation + 1])] - colptr[first];
  }
};

template <layout Layout, class Job, class Graph>
class typed_batch {
  using node = Graph::node_type;
  using offset = Graph::offset_type;
  using time = Graph::time_type;
  static constexpr place memory = Job::memory;
  using sample = typed_sample<node, offset, memory>;

 public:
  typed_batch(Job& job, const Graph& graph, const frontier<node, time>& seeds, bool edge_ids)
      : job_(job),
        graph_(graph),
        schema_(graph.schema()),
        edge_ids_(edge_ids),
        groups_(job, schema_, seeds) {}

  typed_queries<Job, node, time> ask(const frontier<node, time>& known,
                                     const list<std::size_t>& bounds = {}) const {
    return {job_, schema_, groups_, known, Layout == layout::blocks, bounds};
  }

  /// Keeps the edges of a hop.
  template <class View>
  void add_edges(typed_queries<Job, node, time> asked, expansion<View, memory> made,
                 const frontier<node, time>& known) {
    auto starts = asked.edge_starts(job_, made.colptr.data());
    hops_.push_back({std::move(asked), std::move(made.colptr), std::move(made.row),
                     std::move(made.edge_ids), std::move(starts)});
    groups_.regroup(known);
  }

  /// Keeps the edges that sample(queries, rule) gives for the next hop.
  template <class Rule, class Sample>
  void add_hop(const batch_nodes<Job, node, time>& nodes, const Rule& rule,
               const Sample& sample_for) {
    const relation_table table(job_, graph_, by_relation(rule));
    auto asked = ask(nodes.all(), table.bounds());
    auto made = sample_for(asked.queries(), table.rules(asked.relations.data()));
    add_edges(std::move(asked), std::move(made), nodes.all());
  }

  sample finish(batch_nodes<Job, node, time>& nodes) {
    return finish(nodes.take_nodes(), nodes.take_roots());
  }

  sample finish(const array<node, memory>& flat, const array<node, memory>& roots) {
    sample out;
    out.schema = graph_.shared_schema();
    out.hops = hops_.size();
    out.is_blocks = Layout == layout::blocks;
    const auto local = write_nodes(out, flat, roots);
    const list<edge_shift> shifts = place_edges(out);
    write_edges(out, job_.input(shifts), local.data());
    if constexpr (Layout == layout::blocks) write_colptr(out);
    job_.wait();
    if (schema_.direction == direction::outgoing) std::swap(out.src, out.dst);
    return out;
  }

 private:
  struct hop {
    typed_queries<Job, node, time> asked;
    array<offset, memory> colptr;
    array<node, memory> row;
    array<offset, memory> edge_ids;
    list<std::size_t> edge_starts;
    list<std::size_t> colptr_starts = {0};
  };

  /// Gives each node's index among those of its type.
  array<node, memory> write_nodes(sample& out, const array<node, memory>& flat,
                                  const array<node, memory>& roots) {
    const grouping<memory>& groups = groups_.now();
    const std::size_t size = groups.members.size();
    for (std::size_t type = 0; type < groups_.types(); ++type) {
      for (std::size_t h = 0; h <= out.hops; ++h)
        out.node_starts.push_back(groups_.start(type) + (h > 0 ? groups_.count(type, h - 1) : 0));
    }
    out.node_starts.push_back(size);
    out.nodes = job_.template allocate<node>(size);
    out.seed_of = job_.template allocate<node>(roots.empty() ? 0 : size);
    auto local = job_.template allocate<node>(size);
    job_.for_each_edge(groups.starts.data(), groups_.types(), size,
                       write_typed_node<node>{flat.data(), roots.data(), groups.members.data(),
                                              groups.starts.data(), groups_.first_ids(),
                                              out.nodes.data(), out.seed_of.data(), local.data()});
    return local;
  }

  /// A shift for each hop and relation.
  list<edge_shift> place_edges(sample& out) const {
    const std::size_t relations = schema_.relations.size();
    list<edge_shift> shifts(out.hops * relations);
    out.edge_starts.push_back(0);
    for (std::size_t r = 0; r < relations; ++r) {
      for (std::size_t h = 0; h < out.hops; ++h) {
        const list<std::size_t>& first = hops_[h].edge_starts;
        shifts[h * relations + r] = {out.edge_starts.back() - first[r],
                                     schema_.relations[r].first_edge};
        out.edge_starts.push_back(out.edge_starts.back() + first[r + 1] - first[r]);
      }
    }
    return shifts;
  }

  void write_edges(sample& out, const edge_shift* shifts, const node* local) {
    const std::size_t edges = out.edge_starts.back();
    out.src = job_.template allocate<node>(edges);
    out.dst = job_.template allocate<node>(edges);
    out.edge_ids = job_.template allocate<offset>(edge_ids_ ? edges : 0);
    for (const hop& made : hops_) {
      job_.for_each_edge(made.colptr.data(), made.asked.owners.size(), made.edge_starts.back(),
                         write_typed_edge<node, offset>{
                             made.row.data(), made.edge_ids.data(), made.asked.owners.data(),
                             made.asked.relations.data(), shifts, local, out.src.data(),
                             out.dst.data(), out.edge_ids.data()});
      shifts += schema_.relations.size();
    }
  }

  void write_colptr(sample& out) {
    out.colptr_starts.push_back(0);
    for (std::size_t h = 0; h < out.hops; ++h) {
      for (const auto& relation : schema_.relations) {
        const std::size_t entries = groups_.count(relation.near, h) + 1;
        hops_[h].colptr_starts.push_back(hops_[h].colptr_starts.back() + entries);
        out.colptr_starts.push_back(out.colptr_starts.back() + entries);
      }
    }
    out.colptr = job_.template allocate<offset>(out.colptr_starts.back());
    for (offset* to = out.colptr.data(); const hop& made : hops_) {
      const std::size_t* const starts = job_.input(made.colptr_starts);
      job_.for_each_edge(
          starts, schema_.relations.size(), made.colptr_starts.back(),
          write_typed_colptr<offset>{made.colptr.data(), made.asked.held_starts, starts, to});
      to += made.colptr_starts.back();
    }
  }

  Job& job_;
  const Graph& graph_;
  const graph_schema& schema_;
  bool edge_ids_;
  type_groups<Job> groups_;
  list<hop> hops_;
};

/// From a flat graph's ids to those within the type and relation of each edge.
template <class Node, class Offset>
struct write_typed_neighbor {
  const flat_shift* shifts;
  Node* neighbors;
  Offset* edge_ids;

  KHOP_HOST_DEVICE void operator()(std::size_t relation, std::size_t edge) const {
    neighbors[edge] -= static_cast<Node>(shifts[relation].first_far);
    if (edge_ids != nullptr) edge_ids[edge] -= static_cast<Offset>(shifts[relation].first_edge);
  }
};

/// One hop, in which the nodes keep their ids.
template <class Job, class Graph, class Node, class Time, class Rule>
auto sample_relations(Job& job, const Graph& graph, const frontier<Node, Time>& seeds,
                      const Rule& rule, hop_request request) {
  using offset = Graph::offset_type;
  const graph_schema& schema = graph.schema();
  const relation_table table(job, graph, by_relation(rule));
  const typed_queries asked(job, schema, type_groups(job, schema, seeds), seeds);
  auto hop =
      expand(job, graph.flat(), asked.queries(), table.rules(asked.relations.data()), request);
  const list<std::size_t> starts = asked.edge_starts(job, hop.colptr.data());
  list<flat_shift> shifts;
  for (const auto& relation : schema.relations) shifts.push_back(shift_of(schema, relation));
  job.for_each_edge(
      job.input(starts), shifts.size(), starts.back(),
      write_typed_neighbor<Node, offset>{job.input(shifts), hop.row.data(), hop.edge_ids.data()});
  return typed_neighbors<Node, offset, Job::memory>{
      graph.shared_schema(), count_neighbors(job, std::move(hop), asked.columns.size()),
      asked.starts, starts};
}

}  // namespace khop::detail
