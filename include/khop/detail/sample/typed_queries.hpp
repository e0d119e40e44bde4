// The queries of one hop in a typed graph. The batch's nodes, which have flat ids, are grouped by
// type. Each relation in turn then asks about the nodes of its type.
#pragma once

#include "khop/detail/cpu/backend.hpp"
#include "khop/typed_graph.hpp"

namespace khop::detail {

template <class Node>
struct type_of_node {
  const Node* nodes;
  view<const std::size_t> firsts;

  KHOP_HOST_DEVICE std::uint64_t operator()(std::size_t i) const {
    return count_below(firsts.data() + 1, firsts.size() - 1, as_size(nodes[i]) + 1);
  }
};

/// A batch's nodes by type, and how many of each it had after each hop.
template <class Job>
class type_groups {
 public:
  template <class Node, class Time>
  type_groups(Job& job, const graph_schema& schema, const frontier<Node, Time>& seeds) : job_(job) {
    for (const auto& type : schema.node_types) first_ids_.push_back(type.first);
    if (first_ids_.empty()) fail("the graph has no node types");
    held_first_ids_ = job.input(first_ids_);
    job.wait();
    regroup(seeds);
  }

  /// After a hop, and a wait.
  template <class Node, class Time>
  void regroup(const frontier<Node, Time>& known) {
    groups_ = group_by_key(job_, job_.size(known.size),
                           type_of_node<Node>{known.nodes, {held_first_ids_, types()}}, types());
    starts_.push_back(read_back(job_, groups_.starts));
  }

  std::size_t types() const { return first_ids_.size(); }
  std::size_t hops() const { return starts_.size() - 1; }
  const std::size_t* first_ids() const { return held_first_ids_; }
  const grouping<Job::memory>& now() const { return groups_; }
  std::size_t start(std::size_t type) const { return starts_.back()[type]; }
  std::size_t count(std::size_t type, std::size_t after_hops) const {
    return starts_[after_hops][type + 1] - starts_[after_hops][type];
  }

 private:
  Job& job_;
  list<std::size_t> first_ids_;  ///< the flat id of each type's node 0
  const std::size_t* held_first_ids_ = nullptr;
  grouping<Job::memory> groups_;
  list<list<std::size_t>> starts_;
};

/// Its `nodes` are columns of the flat graph.
template <class Node, class Time>
struct typed_frontier : frontier<Node, Time> {
  const std::uint32_t* owners;
  const std::uint32_t* relations;

  KHOP_HOST_DEVICE std::size_t owner(std::size_t row) const { return owners[row]; }

  /// In time, the column stands for the relation.
  KHOP_HOST_DEVICE std::uint64_t stream(std::size_t row) const {
    if constexpr (time_type<Time>) {
      return frontier<Node, Time>::stream(row);
    } else {
      return std::uint64_t{relations[row]} << 32 | owners[row];
    }
  }
};

/// One relation's queries in one hop.
struct relation_part {
  std::size_t first_member;  ///< among the grouped nodes
  std::size_t column_shift;  ///< from a flat node id to its column, modulo 2^64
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

template <class Job, class Node, class Time>
struct typed_queries {
  list<relation_part> parts;
  list<std::size_t> starts{0};  ///< of each relation's queries, then the end
  const std::size_t* held_starts = nullptr;
  array<Node, Job::memory> columns;
  array<Time, Job::memory> times;
  array<std::uint32_t, Job::memory> owners;
  array<std::uint32_t, Job::memory> relations;
  time_bound<Time> bound;

  /// About all of the `known` nodes, or only those that the last hop added. A relation whose entry
  /// in `bounds` is 0 asks nothing.
  typed_queries(Job& job, const graph_schema& schema, const type_groups<Job>& groups,
                const frontier<Node, Time>& known, bool all_nodes = true,
                const list<std::size_t>& bounds = {})
      : bound(known.bound) {
    const std::size_t hops = groups.hops();
    for (const auto& relation : schema.relations) {
      const std::size_t skipped =
          all_nodes || hops == 0 ? 0 : groups.count(relation.near, hops - 1);
      const bool asks = bounds.empty() || bounds[parts.size()] > 0;
      starts.push_back(starts.back() + (asks ? groups.count(relation.near, hops) - skipped : 0));
      parts.push_back({groups.start(relation.near) + skipped,
                       relation.first_column - schema.node_types[relation.near].first});
    }
    const std::size_t count = starts.back();
    held_starts = job.input(starts);
    columns = job.template allocate<Node>(count);
    owners = job.template allocate<std::uint32_t>(count);
    relations = job.template allocate<std::uint32_t>(count);
    job.for_each_edge(
        held_starts, parts.size(), count,
        write_query<Node>{known.nodes, groups.now().members.data(), job.input(parts), held_starts,
                          columns.data(), owners.data(), relations.data()});
    if constexpr (time_type<Time>) times = take_elements(job, known.times, owners.data(), count);
  }

  typed_frontier<Node, Time> queries() const {
    return {
        {columns.data(), 0, columns.size(), times.data(), bound}, owners.data(), relations.data()};
  }

  /// Where each relation's edges start in the answer to these queries, then the end. It waits.
  template <class Offset>
  list<std::size_t> edge_starts(Job& job, const Offset* colptr) const {
    const auto found = read_back(job, take_elements(job, colptr, held_starts, starts.size()));
    return {found.begin(), found.end()};
  }
};

}  // namespace khop::detail
