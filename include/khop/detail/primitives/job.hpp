// What pipelines and backends say to each other.
//
// A pipeline opens a job on a context, queues work on it, and waits once. The CPU does each piece
// of work at once; a GPU runs it later, so a size that it computes is at first only bounded.
//
//   allocate<T>(shape)   input(range)            memory that the backend works in
//   in_place(range)      keep(use)               input, if it is large; a use until the job ends
//   for_each(n, f)       for_each_edge(...)      f(i); f(row, edge) over a CSC
//   scan(n, f, sums)                             exclusive sums of f(i)
//   total(n, f)          fill_with_ones(array)   the sum of f(i); all bits set
//   for_each_or(n, f, g)                         g(i) for each i below the bound that f skips
//   tally(n, f)                                  f(i, access), for calls that share words
//   number_rows(colptr, ..., out)                the row of each edge of a CSC
//   size_at(word, bound)                         a size that queued work leaves in memory
//   guess_size(word, guess)                      the same, with no sure bound: see with_guesses
//   affordable(n, bytes)                         n, made exact by a wait if its bound costs too
//   much require(n, test)     check_readable(...)     checks, which throw at the latest in wait()
//   wait()               size(bounded_size)      the one wait, and the exact sizes after it
//   for_host(array)                              its values, for the host to read after the wait
//   finish()                                     a last wait, which a loader's worker leaves out
//   fit(result)                                  frees what its arrays hold far past their sizes
//
// `expand`, `join_hops`, `relabeler`, `sort`, `sort_edges`, `count_ids`, `gather`, `scatter`,
// `convert_rows` and `reduce_rows` are overloaded on the job's type.
#pragma once

#include <utility>

#include "khop/array.hpp"
#include "khop/detail/primitives/frontier.hpp"

namespace khop::detail {

template <class Rule, class Job>
void check_rule(const Rule& rule, const Job& job, const graph_facts& graph) {
  if constexpr (requires { rule.check(job, graph); }) rule.check(job, graph);
}

/// For something that is indexed by edge id.
inline void require_entry_for_each_edge(const graph_facts& graph, std::size_t size,
                                        const char* name) {
  if (!graph.has_edge_ids)
    fail(name, " go by edge id, but the graph was built with .edge_ids = false");
  if (size < graph.edge_id_limit)
    fail("there are ", size, " ", name, ", but the graph has the edge id ",
         graph.edge_id_limit - 1);
}

/// An edge_run with no holes, in half the bytes, for arrays of them.
struct column_run {
  std::size_t first;
  std::size_t size;
};

struct run_size {
  const column_run* runs;

  KHOP_HOST_DEVICE std::size_t operator()(std::size_t i) const { return runs[i].size; }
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

/// One hop of a subgraph, as `join_hops` takes it.
template <class Node, class Offset>
struct hop_edges {
  const Offset* colptr;
  const Node* row;
  const Offset* edge_ids;
  bounded_size first_query;
  bounded_size queries;
  bounded_size edges;
};

/// Where it puts the edges of all hops, one after another.
template <class Node, class Offset>
struct edge_lists {
  Node* src;
  Node* dst;
  Offset* edge_ids;  ///< may be null
};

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

}  // namespace khop::detail
