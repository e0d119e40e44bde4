// What pipelines and backends say to each other.
//
// A pipeline opens a job on a context, queues work on it, and waits once. The CPU does each piece
// of work at once; a GPU runs it later, so a size that it computes is at first only bounded.
//
//   allocate<T>(shape)   input(range)            memory that the backend works in
//   in_place(range)      keep(use)               input, if it is large; a use until the job ends
//   for_each(n, f)       for_each_edge(...)      f(i); f(row, edge) over a CSC
//   scan(n, f, sums)     sum(a, b)               exclusive sums of f(i); the total of two sizes
//   total(n, f)          fill_with_ones(array)   the sum of f(i); all bits set
//   tally(n, f)                                  f(i, access), for calls that share words
//   number_rows(colptr, ..., out)                the row of each edge of a CSC
//   size_at(word, bound)                         a size that queued work leaves in memory
//   require(n, test)     check_readable(...)     checks, which throw at the latest in wait()
//   wait()               size(bounded_size)      the one wait, and the exact sizes after it
//   fit(result)                                  frees what its arrays hold far past their sizes
//
// `expand`, `relabeler`, `sort`, `sort_edges`, `count_ids`, `gather`, `scatter` and `reduce_rows`
// are overloaded on the job's type.
#pragma once

#include <concepts>
#include <cstddef>
#include <cstdint>

#include "khop/core/array.hpp"
#include "khop/core/placed.hpp"
#include "khop/core/rule.hpp"

namespace khop {

/// khop::cpu or khop::gpu.
template <class C>
concept context = std::constructible_from<typename C::job, C&>;

template <class C>
concept gpu_context = context<C> && C::memory == place::device;

/// The time type of a graph without times.
struct untimed {};

/// The arrays of a CSC graph, for code that has checked that it can read them.
template <class Node, class Offset>
struct csc_view {
  using node_type = Node;
  using offset_type = Offset;
  using time_type = untimed;

  const Offset* colptr;
  const Node* row;
  const Offset* edge_ids;  ///< null where an edge's id is its position
  std::size_t num_nodes;

  KHOP_HOST_DEVICE column<Node> operator[](std::size_t node) const {
    const std::size_t first = detail::as_size(colptr[node]);
    return {first, detail::as_size(colptr[node + 1]) - first, row, edge_ids};
  }

  /// What a rule gets to choose from.
  KHOP_HOST_DEVICE column<Node> candidates(query asked) const { return (*this)[asked.node]; }

  KHOP_HOST_DEVICE Offset edge_id(std::size_t position) const {
    return edge_ids != nullptr ? edge_ids[position] : static_cast<Offset>(position);
  }
};

/// A graph, or a view of one, whose edges have times.
template <class Graph>
concept timed = !std::is_same_v<typename Graph::time_type, untimed>;

template <class Graph>
concept untimed_graph = std::is_same_v<typename Graph::time_type, untimed>;

/// The most seeds of a call, and the most nodes of a batch.
inline constexpr std::size_t max_batch_nodes = detail::largest<std::int32_t>;

namespace detail {

/// A size that queued work may still be computing. The host knows `bound`; that work reads `get()`.
struct bounded_size {
  std::size_t bound = 0;
  const std::size_t* exact = nullptr;  ///< in the job's memory; null if the bound is the size

  bounded_size() = default;
  bounded_size(std::size_t at_most, const std::size_t* computed = nullptr)
      : bound(at_most), exact(computed) {}

  KHOP_HOST_DEVICE std::size_t get() const { return exact != nullptr ? *exact : bound; }
};

/// An edge_run with no holes, in half the bytes, for arrays of them.
struct column_run {
  std::size_t first;
  std::size_t size;
};

struct run_size {
  const column_run* runs;

  KHOP_HOST_DEVICE std::size_t operator()(std::size_t i) const { return runs[i].size; }
};

/// The queries of one hop: `size` nodes, from `nodes[first]` on.
template <class Node>
struct frontier {
  const Node* nodes;
  bounded_size first;
  bounded_size size;

  KHOP_HOST_DEVICE query operator[](std::size_t row) const {
    return {as_size(nodes[first.get() + row]), row};
  }

  /// Which of the batch's nodes this query is for.
  KHOP_HOST_DEVICE std::size_t owner(std::size_t row) const { return first.get() + row; }

  /// The stream that this query draws from.
  KHOP_HOST_DEVICE std::uint64_t stream(std::size_t row) const { return row; }
};

struct hop_request {
  std::uint64_t key;
  bool edge_ids;
  bool times = false;
};

/// What `expand` returns: a CSC with a column for each query.
template <class Graph, place Place>
struct expansion {
  array<typename Graph::offset_type, Place> colptr;
  array<typename Graph::node_type, Place> row;
  array<typename Graph::offset_type, Place> edge_ids;
  array<typename Graph::time_type, Place> times;
  bounded_size edges;

  template <class Job>
  static expansion allocate(Job& job, std::size_t queries, bounded_size edges,
                            hop_request request) {
    using offset = Graph::offset_type;
    return {job.template allocate<offset>(queries + 1),
            job.template allocate<typename Graph::node_type>(edges.bound),
            job.template allocate<offset>(request.edge_ids ? edges.bound : 0),
            job.template allocate<typename Graph::time_type>(request.times ? edges.bound : 0),
            edges};
  }
};

/// Stands in for a relabeler where `expand` is to leave global ids.
struct keep_ids {};

template <class Rule, class Graph, class Queries>
using plan_of = decltype(std::declval<const Rule&>().plan(
    std::declval<column<typename Graph::node_type>>(), std::declval<const Queries&>()[0]));

/// What a backend keeps of a query between counting and picking.
template <class Selection>
struct planned_row : Selection {
  std::size_t first;
};

/// The rule that picks for a query. One that stands for several overloads this.
template <class Rule>
KHOP_HOST_DEVICE const Rule& rule_for(const Rule& rule, std::size_t /*row*/) {
  return rule;  // NOLINT(bugprone-return-const-ref-from-parameter): never a temporary
}

template <class Rule, class Selection>
KHOP_HOST_DEVICE void pick_row(const Rule& rule, const planned_row<Selection>& row,
                               generator random, std::size_t* positions, std::size_t* table) {
  if (row.as_stored) {
    for (std::size_t i = 0; i < row.count; ++i) positions[i] = row.first + i;
  } else if (row.count > 0) {
    picks out(positions, row.count, row.first, table);
    rule.pick(row.state, random, out);
  }
}

template <class Count>
struct count_at {
  const Count* counts;

  KHOP_HOST_DEVICE std::size_t operator()(std::size_t i) const { return as_size(counts[i]); }
};

/// A size that queued work leaves in the job's memory. It waits.
template <class Job>
std::size_t exact_size(Job& job, const std::size_t* computed) {
  const bounded_size size = job.size_at(computed, unbounded);
  job.wait();
  return job.size(size);
}

template <class Graph>
void require_edge_ids(const Graph& graph) {
  if (!graph.facts().has_edge_ids)
    fail("edge ids were asked for, but the graph was built with .edge_ids = false");
}

template <class Offset>
void check_sample_size(std::size_t edges) {
  if (edges > largest<Offset>) {
    fail("the sample has ", edges, " edges, too many for the graph's 32-bit offsets");
  }
}

inline void check_batch_size(std::size_t nodes) {
  if (nodes > max_batch_nodes) {
    fail("the batch could reach ", nodes, " nodes, but the limit is ", max_batch_nodes);
  }
}

}  // namespace detail
}  // namespace khop
