// The hop loop of a typed graph. Nodes are labeled in flat ids, as in any batch. Before each hop
// they are grouped by type, and each relation asks about the nodes of its type, one relation after
// another; at the end a node's rank in its group becomes its local id.
#pragma once

#include <cstddef>
#include <cstdint>
#include <utility>

#include "khop/sample/trees.hpp"
#include "khop/sample/typed_sample.hpp"

namespace khop::detail {

/// One relation's queries in one hop.
struct relation_part {
  std::size_t first_member;  ///< among the grouped nodes

  std::size_t column_shift;  ///< from a flat node id to its column, modulo 2^64
};

template <class Frontier>
struct typed_frontier : Frontier {
  const std::uint32_t* owners;
  const std::uint32_t* relations;

  KHOP_HOST_DEVICE std::size_t owner(std::size_t row) const { return owners[row]; }

  /// In time, the column stands for the relation.
  KHOP_HOST_DEVICE std::uint64_t stream(std::size_t row) const {
    if constexpr (requires { this->times; }) {
      return Frontier::stream(row);
    } else {
      return std::uint64_t{relations[row]} << 32 | owners[row];
    }
  }
};

/// A rule for each relation. The queries of one relation are consecutive.
template <class Rule>
struct per_relation {
  const Rule* rules;
  const std::uint32_t* relation_of;  ///< for each query
  std::size_t most;

  KHOP_HOST_DEVICE std::size_t bound() const { return most; }
  KHOP_HOST_DEVICE const Rule& for_row(std::size_t row) const { return rules[relation_of[row]]; }

  template <class Node, class Query>
  KHOP_HOST_DEVICE auto plan(column<Node> edges, Query asked) const {
    return for_row(asked.row).plan(edges, asked);
  }
};

template <class Rule>
KHOP_HOST_DEVICE const Rule& rule_for(const per_relation<Rule>& rule, std::size_t row) {
  return rule.for_row(row);
}

/// Hands each run of one relation's queries to that rule's own batched form.
template <class Rule>
struct batched_rule<per_relation<Rule>> {
  template <class Task>
  static void pick(const per_relation<Rule>& rule, const Task& task, isa set) {
    for (Task run = task; run.begin < task.end; run.begin = run.end) {
      std::size_t edges = 0;
      for (run.end = run.begin;
           run.end < task.end && rule.relation_of[run.end] == rule.relation_of[run.begin];)
        edges += task.rows[run.end++].count;
      batched_rule<Rule>::pick(rule.for_row(run.begin), run, set);
      run.positions += edges;
    }
  }
};

template <class Node>
struct type_of_node {
  const Node* nodes;
  view<const std::size_t> firsts;

  KHOP_HOST_DEVICE std::uint64_t operator()(std::size_t i) const {
    return count_below(firsts.data() + 1, firsts.size() - 1, as_size(nodes[i]) + 1);
  }
};

template <class Node>
struct write_query {
  const Node* nodes;
  const std::size_t* members;
  const relation_part* parts;
  const std::size_t* starts;
  Node* columns;
  std::uint32_t* owners;
  std::uint32_t* relations;

  KHOP_HOST_DEVICE void operator()(std::size_t relation, std::size_t row) const {
    const std::size_t owner = members[parts[relation].first_member + (row - starts[relation])];
    columns[row] = static_cast<Node>(as_size(nodes[owner]) + parts[relation].column_shift);
    owners[row] = static_cast<std::uint32_t>(owner);
    relations[row] = static_cast<std::uint32_t>(relation);
  }
};

template <class Node>
struct write_typed_node {
  const Node* flat;
  const Node* roots;
  const std::size_t* members;
  const std::size_t* starts;
  const std::size_t* firsts;
  Node* nodes;
  Node* seed_of;
  Node* local;

  KHOP_HOST_DEVICE void operator()(std::size_t type, std::size_t i) const {
    nodes[i] = static_cast<Node>(as_size(flat[members[i]]) - firsts[type]);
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

template <class Job, class Graph, class Labels>
class typed_hops {
  using node = Graph::node_type;
  using offset = Graph::offset_type;
  static constexpr place memory = Job::memory;

 public:
  typed_hops(Job& job, const Graph& flat, std::shared_ptr<const graph_schema> schema,
             Labels& labels, sample_request request)
      : job_(job), flat_(flat), schema_(std::move(schema)), labels_(labels), request_(request) {
    list<std::size_t> firsts;
    for (const auto& type : schema_->node_types) firsts.push_back(type.first);
    if (firsts.empty()) fail("the graph has no node types");
    firsts_ = upload(firsts);
    job_.wait();
    group_nodes();
  }

  /// Asks about all nodes so far, or only those that the last hop added.
  template <class Rule>
  void expand(const list<Rule>& rules, bool all_nodes) {
    const list<std::size_t>& types = starts_.back();
    list<relation_part> parts;
    list<std::size_t> starts{0};
    std::size_t most = 0;
    for (const auto& relation : schema_->relations) {
      const Rule& rule = rules[parts.size()];
      check_rule(rule, job_, flat_.facts());
      const std::size_t skipped =
          all_nodes || hops_.empty() ? 0 : count_of(relation.near, hops_.size() - 1);
      starts.push_back(starts.back() +
                       (rule.bound() > 0 ? count_of(relation.near, hops_.size()) - skipped : 0));
      parts.push_back({types[relation.near] + skipped,
                       relation.first_column - schema_->node_types[relation.near].first});
      most = std::max<std::size_t>(most, rule.bound());
    }

    const std::size_t count = starts.back();
    const auto known = labels_.all();
    const auto held_parts = upload(parts);
    const auto held_starts = upload(starts);
    const auto held_rules = upload_bytes(rules);
    auto columns = job_.template allocate<node>(count);
    auto owners = job_.template allocate<std::uint32_t>(count);
    auto relations = job_.template allocate<std::uint32_t>(count);
    job_.for_each_edge(
        held_starts.data(), parts.size(), count,
        write_query<node>{known.nodes, groups_.members.data(), held_parts.data(),
                          held_starts.data(), columns.data(), owners.data(), relations.data()});
    typed_frontier<std::remove_const_t<decltype(known)>> queries{known, owners.data(),
                                                                 relations.data()};
    static_cast<frontier<node>&>(queries) = {columns.data(), 0, count};
    array<typename Graph::time_type, memory> times;
    if constexpr (timed<Graph>)
      queries.times = (times = take_elements(job_, known.times, owners.data(), count)).data();

    auto made = next_hop(job_, flat_, queries,
                         per_relation<Rule>{reinterpret_cast<const Rule*>(held_rules.data()),
                                            relations.data(), most},
                         request_.hop(hops_.size()), labels_);
    auto first_edges =
        read_back(job_, take_elements(job_, made.colptr.data(), held_starts.data(), starts.size()));
    hops_.push_back({std::move(made.colptr), std::move(made.row), std::move(made.edge_ids),
                     std::move(owners), std::move(relations), std::move(first_edges)});
    group_nodes();
  }

  typed_sample<node, offset, memory> finish() {
    typed_sample<node, offset, memory> flat, out;
    give_nodes(labels_, flat);
    out.schema = schema_;
    out.hops = hops_.size();
    const std::size_t size = groups_.members.size();
    for (std::size_t type = 0; type < firsts_.size(); ++type) {
      for (std::size_t h = 0; h <= out.hops; ++h)
        out.node_starts.push_back(starts_.back()[type] + (h > 0 ? count_of(type, h - 1) : 0));
    }
    out.node_starts.push_back(size);
    out.nodes = job_.template allocate<node>(size);
    out.seed_of = job_.template allocate<node>(flat.seed_of.empty() ? 0 : size);
    auto local = job_.template allocate<node>(size);
    job_.for_each_edge(
        groups_.starts.data(), firsts_.size(), size,
        write_typed_node<node>{flat.nodes.data(), flat.seed_of.data(), groups_.members.data(),
                               groups_.starts.data(), firsts_.data(), out.nodes.data(),
                               out.seed_of.data(), local.data()});
    write_edges(out, local.data());
    return out;
  }

 private:
  struct hop {
    array<offset, memory> colptr;
    array<node, memory> row;
    array<offset, memory> edge_ids;
    array<std::uint32_t, memory> owners;
    array<std::uint32_t, memory> relations;
    list<offset> first_edges;  ///< of each relation, then the end
  };

  /// The list must live until the next wait.
  template <class T>
  array<std::byte, memory> upload_bytes(const list<T>& values) {
    auto copy = job_.template allocate<std::byte>(values.size() * sizeof(T));
    job_.copy(copy.data(), bytes_of(values));
    return copy;
  }

  template <class T>
  array<T, memory> upload(const list<T>& values) {
    return upload_bytes(values).template retype<T>(values.size());
  }

  std::size_t count_of(std::size_t type, std::size_t after_hops) const {
    return starts_[after_hops][type + 1] - starts_[after_hops][type];
  }

  /// After a wait.
  void group_nodes() {
    const auto known = labels_.all();
    groups_ = group_by_key(job_, job_.size(known.size),
                           type_of_node<node>{known.nodes, {firsts_.data(), firsts_.size()}},
                           firsts_.size());
    starts_.push_back(read_back(job_, groups_.starts));
  }

  void write_edges(typed_sample<node, offset, memory>& out, const node* local) {
    const std::size_t relations = schema_->relations.size();
    list<edge_shift> shifts(out.hops * relations);
    out.edge_starts.push_back(0);
    for (std::size_t r = 0; r < relations; ++r) {
      for (std::size_t h = 0; h < out.hops; ++h) {
        const auto& first = hops_[h].first_edges;
        shifts[h * relations + r] = {out.edge_starts.back() - as_size(first[r]),
                                     schema_->relations[r].first_edge};
        out.edge_starts.push_back(out.edge_starts.back() + as_size(first[r + 1] - first[r]));
      }
    }
    const std::size_t edges = out.edge_starts.back();
    const auto held_shifts = upload(shifts);
    out.src = job_.template allocate<node>(edges);
    out.dst = job_.template allocate<node>(edges);
    out.edge_ids = job_.template allocate<offset>(request_.edge_ids ? edges : 0);
    for (std::size_t h = 0; h < out.hops; ++h) {
      const hop& made = hops_[h];
      job_.for_each_edge(made.colptr.data(), made.owners.size(), as_size(made.first_edges.back()),
                         write_typed_edge<node, offset>{
                             made.row.data(), made.edge_ids.data(), made.owners.data(),
                             made.relations.data(), held_shifts.data() + h * relations, local,
                             out.src.data(), out.dst.data(), out.edge_ids.data()});
    }
    job_.wait();
    if (schema_->direction == direction::outgoing) std::swap(out.src, out.dst);
  }

  Job& job_;
  const Graph& flat_;
  std::shared_ptr<const graph_schema> schema_;
  Labels& labels_;
  sample_request request_;
  array<std::size_t, memory> firsts_;
  grouping<memory> groups_;
  list<list<std::size_t>> starts_;  ///< of each type's group, before the first hop and after each
  list<hop> hops_;
};

}  // namespace khop::detail
