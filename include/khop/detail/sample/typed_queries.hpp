// The queries of one hop in a typed graph. The batch's nodes, which have flat ids, are grouped by
// type. Each relation in turn then asks about the nodes of its type.
#pragma once

#include <algorithm>
#include <utility>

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

/// How many nodes have a type, from where each type's start. Null stands for no nodes.
KHOP_HOST_DEVICE inline std::size_t count_of_type(const std::size_t* starts, std::size_t type) {
  return starts != nullptr ? starts[type + 1] - starts[type] : 0;
}

/// A batch's nodes by type, and how many of each it had after each hop.
template <class Job>
class type_groups {
 public:
  template <class Node, class Time>
  type_groups(Job& job, const graph_schema& schema, const frontier<Node, Time>& seeds) : job_(job) {
    for (const auto& type : schema.node_types) first_ids_.push_back(type.first);
    if (first_ids_.empty()) fail("the graph has no node types");
    held_first_ids_ = job.input(first_ids_);
    regroup(seeds);
  }

  /// After a hop.
  template <class Node, class Time>
  void regroup(const frontier<Node, Time>& known) {
    size_ = known.size;
    auto groups = group_by_key(
        job_, size_, type_of_node<Node>{known.nodes, {held_first_ids_, types()}}, types());
    members_ = std::move(groups.members);
    starts_.push_back(std::move(groups.starts));
  }

  std::size_t types() const { return first_ids_.size(); }
  std::size_t hops() const { return starts_.size() - 1; }
  bounded_size size() const { return size_; }

  /// These are in the job's memory.
  const std::size_t* first_ids() const { return held_first_ids_; }
  const std::size_t* members() const { return members_.data(); }
  const std::size_t* starts(std::size_t after_hops) const { return starts_[after_hops].data(); }

 private:
  Job& job_;
  list<std::size_t> first_ids_;  ///< the flat id of each type's node 0
  const std::size_t* held_first_ids_ = nullptr;
  bounded_size size_;
  array<std::size_t, Job::memory> members_;
  list<array<std::size_t, Job::memory>> starts_;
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

/// What one hop asks of a relation.
struct relation_part {
  std::size_t type;          ///< of the nodes that it asks about
  std::size_t column_shift;  ///< from a flat node id to its column, modulo 2^64
  std::size_t first_edge;
  bool asks;
};

/// The most relations that a node of any one type has.
inline std::size_t most_of_a_type(const list<relation_part>& parts, std::size_t types,
                                  bool only_asking) {
  list<std::size_t> counts(types);
  for (const relation_part& part : parts) counts[part.type] += part.asks || !only_asking ? 1 : 0;
  return std::ranges::max(counts);
}

struct count_queries {
  const relation_part* parts;
  const std::size_t* type_starts;
  const std::size_t* skipped;  ///< the same for the nodes that are not asked about

  KHOP_HOST_DEVICE std::size_t operator()(std::size_t relation) const {
    const std::size_t type = parts[relation].type;
    return parts[relation].asks ? count_of_type(type_starts, type) - count_of_type(skipped, type)
                                : 0;
  }
};

/// A relation asks about the last nodes of its type.
template <class Node>
struct write_query {
  const Node* nodes;
  const std::size_t* members;
  const std::size_t* type_starts;
  const relation_part* parts;
  const std::size_t* starts;
  Node* columns;
  std::uint32_t* owners;
  std::uint32_t* relations;

  KHOP_HOST_DEVICE void operator()(std::size_t relation, std::size_t row) const {
    const relation_part& part = parts[relation];
    const std::size_t owner = members[type_starts[part.type + 1] - (starts[relation + 1] - row)];
    columns[row] = static_cast<Node>(as_size(nodes[owner]) + part.column_shift);
    owners[row] = static_cast<std::uint32_t>(owner);
    relations[row] = static_cast<std::uint32_t>(relation);
  }
};

template <class Job, class Node, class Time>
struct typed_queries {
  list<relation_part> parts;
  const relation_part* held_parts = nullptr;
  array<std::size_t, Job::memory> starts;  ///< of each relation's queries, then the end
  bounded_size size;
  array<Node, Job::memory> columns;
  array<Time, Job::memory> times;
  array<std::uint32_t, Job::memory> owners;
  array<std::uint32_t, Job::memory> relations;
  time_bound<Time> bound;

  /// About `all_nodes` or only those that the last hop added, which `asked` is. A relation whose
  /// entry in `bounds` is 0 asks nothing.
  typed_queries(Job& job, const graph_schema& schema, const type_groups<Job>& groups,
                const frontier<Node, Time>& asked, bool all_nodes = true,
                const list<std::size_t>& bounds = {})
      : starts(job.template allocate<std::size_t>(schema.relations.size() + 1)),
        bound(asked.bound) {
    constexpr std::size_t bytes_per_query = 32;
    parts.reserve(schema.relations.size());
    for (const auto& relation : schema.relations) {
      parts.push_back({relation.near,
                       relation.first_column - schema.node_types[relation.near].first,
                       relation.first_edge, bounds.empty() || bounds[parts.size()] > 0});
    }
    held_parts = job.input(parts);
    const std::size_t hops = groups.hops();
    const std::size_t* const skipped = all_nodes || hops == 0 ? nullptr : groups.starts(hops - 1);
    job.scan(parts.size(), count_queries{held_parts, groups.starts(hops), skipped}, starts.data());
    const std::size_t most = asked.size.bound * most_of_a_type(parts, groups.types(), true);
    size = job.affordable(job.size_at(starts.data() + parts.size(), most), bytes_per_query);
    columns = job.template allocate<Node>(size.bound);
    owners = job.template allocate<std::uint32_t>(size.bound);
    relations = job.template allocate<std::uint32_t>(size.bound);
    job.for_each_edge(
        starts.data(), parts.size(), size,
        write_query<Node>{asked.nodes, groups.members(), groups.starts(hops), held_parts,
                          starts.data(), columns.data(), owners.data(), relations.data()});
    if constexpr (time_type<Time>) times = take_elements(job, asked.times, owners.data(), size);
  }

  typed_frontier<Node, Time> queries() const {
    return {{columns.data(), 0, size, times.data(), bound}, owners.data(), relations.data()};
  }
};

}  // namespace khop::detail
