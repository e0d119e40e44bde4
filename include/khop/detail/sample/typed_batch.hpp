// Assembles the hops of a typed graph. Nodes are labeled in flat ids, as in any batch, and at the
// end a node's rank among those of its type becomes its index. It waits once, at its end.
#pragma once

#include <utility>

#include "khop/detail/sample/plain_batch.hpp"
#include "khop/detail/sample/relation_rules.hpp"
#include "khop/detail/sample/typed_ledger.hpp"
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

template <class Node, class Offset>
struct write_typed_edge {
  const Node* row;
  const Offset* flat_ids;
  const std::uint32_t* owners;
  const std::uint32_t* relations;
  const placed_part<Offset>* parts;
  const Node* local;
  Node* far;
  Node* near;
  Offset* edge_ids;

  KHOP_HOST_DEVICE void operator()(std::size_t query, std::size_t edge) const {
    const placed_part<Offset> part = parts[relations[query]];
    far[edge + part.position_shift] = local[row[edge]];
    near[edge + part.position_shift] = local[owners[query]];
    if (edge_ids != nullptr)
      edge_ids[edge + part.position_shift] =
          static_cast<Offset>(as_size(flat_ids[edge]) - part.id_shift);
  }
};

/// Cuts each hop's colptr into one for each relation. One that asked nothing gets empty columns.
template <class Offset>
struct write_typed_colptr {
  const placed_part<Offset>* parts;
  const std::size_t* starts;
  Offset* out;

  KHOP_HOST_DEVICE void operator()(std::size_t cell, std::size_t i) const {
    const placed_part<Offset>& part = parts[cell];
    out[i] = part.colptr[lesser(i - starts[cell], part.queries)] - part.colptr[0];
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

  typed_queries<Job, node, time> ask(const frontier<node, time>& asked,
                                     const list<std::size_t>& bounds = {}) const {
    return {job_, schema_, groups_, asked, Layout == layout::blocks, bounds};
  }

  /// Keeps the edges of a hop.
  template <class View>
  void add_edges(typed_queries<Job, node, time> asked, expansion<View, memory> made,
                 const frontier<node, time>& known) {
    most_entries_ += groups_.size().bound * most_of_a_type(asked.parts, groups_.types(), false) +
                     asked.parts.size();
    hops_.push_back({std::move(asked), std::move(made.colptr), std::move(made.row),
                     std::move(made.edge_ids), made.edges});
    groups_.regroup(known);
  }

  /// Keeps the edges that sample(queries, rule) gives for the next hop.
  template <class Rule, class Sample>
  void add_hop(const batch_nodes<Job, node, time>& nodes, const Rule& rule,
               const Sample& sample_for) {
    const relation_table table(job_, graph_, by_relation(rule));
    auto asked = ask(Layout == layout::blocks ? nodes.all() : nodes.latest(), table.bounds());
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
    const list<hop_tables<offset>> tables = list_tables();
    typed_ledger<offset> ledger{job_.input(tables), out.hops, schema_.relations.size(),
                                groups_.types(), nullptr};
    auto starts = job_.template allocate<std::size_t>(ledger.cells() + 1);
    job_.scan(ledger.cells(), ledger, ledger.starts = starts.data());
    auto parts = job_.template allocate<placed_part<offset>>(ledger.edge_cells());
    job_.for_each(parts.size(), place_part<offset>{ledger, parts.data()});
    write_edges(out, parts.data(), write_nodes(out, flat, roots).data());
    if constexpr (Layout == layout::blocks) write_colptr(out, parts, starts.data());
    const auto seen = job_.for_host(starts);
    job_.wait();
    cut(out, ledger, seen.data());
    if (schema_.direction == direction::outgoing) std::swap(out.src, out.dst);
    job_.fit(out);
    return out;
  }

 private:
  struct hop {
    typed_queries<Job, node, time> asked;
    array<offset, memory> colptr;
    array<node, memory> row;
    array<offset, memory> edge_ids;
    bounded_size edges;
  };

  list<hop_tables<offset>> list_tables() const {
    list<hop_tables<offset>> tables;
    tables.reserve(hops_.size() + 1);
    for (const hop& made : hops_) {
      tables.push_back({groups_.starts(tables.size()), made.asked.held_parts,
                        made.asked.starts.data(), made.colptr.data()});
    }
    tables.push_back({groups_.starts(hops_.size())});
    return tables;
  }

  /// Gives each node's index among those of its type.
  array<node, memory> write_nodes(sample& out, const array<node, memory>& flat,
                                  const array<node, memory>& roots) {
    const bounded_size size = groups_.size();
    const std::size_t* const starts = groups_.starts(out.hops);
    out.nodes = job_.template allocate<node>(size.bound);
    out.seed_of = job_.template allocate<node>(roots.empty() ? 0 : size.bound);
    auto local = job_.template allocate<node>(size.bound);
    job_.for_each_edge(starts, groups_.types(), size,
                       write_typed_node<node>{flat.data(), roots.data(), groups_.members(), starts,
                                              groups_.first_ids(), out.nodes.data(),
                                              out.seed_of.data(), local.data()});
    return local;
  }

  void write_edges(sample& out, const placed_part<offset>* parts, const node* local) {
    std::size_t most_edges = 0;
    for (const hop& made : hops_) most_edges += made.edges.bound;
    out.src = job_.template allocate<node>(most_edges);
    out.dst = job_.template allocate<node>(most_edges);
    out.edge_ids = job_.template allocate<offset>(edge_ids_ ? most_edges : 0);
    for (const hop& made : hops_) {
      job_.for_each_edge(made.colptr.data(), made.asked.size, made.edges,
                         write_typed_edge<node, offset>{
                             made.row.data(), made.edge_ids.data(), made.asked.owners.data(),
                             made.asked.relations.data(), parts, local, out.src.data(),
                             out.dst.data(), out.edge_ids.data()});
      parts += schema_.relations.size();
    }
  }

  void write_colptr(sample& out, const array<placed_part<offset>, memory>& parts,
                    const std::size_t* starts) {
    const bounded_size entries =
        job_.affordable(job_.size_at(starts + parts.size(), most_entries_), sizeof(offset));
    out.colptr = job_.template allocate<offset>(entries.bound);
    job_.for_each_edge(starts, parts.size(), entries,
                       write_typed_colptr<offset>{parts.data(), starts, out.colptr.data()});
  }

  /// From their bounds to their sizes, by the ledger's `starts` on the host.
  static void cut(sample& out, const typed_ledger<offset>& ledger, const std::size_t* starts) {
    const auto read = [&](list<std::size_t>& to, std::size_t first, std::size_t last) {
      to.assign(starts + first, starts + last + 1);
      for (std::size_t& start : to) start -= starts[first];
      return to.back();
    };
    if (out.is_blocks) out.colptr.truncate(read(out.colptr_starts, 0, ledger.edge_cells()));
    out.src.truncate(read(out.edge_starts, ledger.edge_cells(), ledger.node_cells()));
    out.dst.truncate(out.src.size());
    out.edge_ids.truncate(out.src.size());
    out.nodes.truncate(read(out.node_starts, ledger.node_cells(), ledger.cells()));
    out.seed_of.truncate(out.nodes.size());
  }

  Job& job_;
  const Graph& graph_;
  const graph_schema& schema_;
  bool edge_ids_;
  type_groups<Job> groups_;
  list<hop> hops_;
  std::size_t most_entries_ = 0;  ///< of the blocks' colptr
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
  const auto starts =
      take_elements(job, hop.colptr.data(), asked.starts.data(), asked.starts.size());
  list<flat_shift> shifts;
  for (const auto& relation : schema.relations) shifts.push_back(shift_of(schema, relation));
  job.for_each_edge(
      starts.data(), shifts.size(), hop.edges,
      write_typed_neighbor<Node, offset>{job.input(shifts), hop.row.data(), hop.edge_ids.data()});
  const auto first_queries = job.for_host(asked.starts);
  const auto first_edges = job.for_host(starts);
  auto all = count_neighbors(job, std::move(hop), asked.size);
  return typed_neighbors<Node, offset, Job::memory>{graph.shared_schema(),
                                                    std::move(all),
                                                    {first_queries.begin(), first_queries.end()},
                                                    {first_edges.begin(), first_edges.end()}};
}

}  // namespace khop::detail
