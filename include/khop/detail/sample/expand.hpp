// The pipeline's one way into a graph. Another kind of graph joins every call by overloading
// expand.
#pragma once

#include <utility>

#include "khop/detail/sample/batched_rules.hpp"
#include "khop/samples.hpp"

namespace khop::detail {

template <class Job, class Node>
using relabeler_of = decltype(relabeler(std::declval<Job&>(), array<Node, Job::memory>(), 0));

/// A graph whose columns are spread over processes, which make each call together.
template <class Graph>
concept partitioned = requires(const Graph& graph) { graph.book(); };

template <class Graph>
auto run_call([[maybe_unused]] const Graph& graph, const auto& call) {
  if constexpr (partitioned<Graph>) {
    return graph.collectively(call);
  } else {
    return call();
  }
}

/// The graph as these queries see it.
template <class Job, class Graph>
auto view_of(const Job& job, const Graph& graph, [[maybe_unused]] const auto& queries) {
  if constexpr (timed<Graph>) {
    return graph.view_for(job, queries.bound);
  } else {
    return graph.view_for(job);
  }
}

/// The edges that `rule` gives for each query. Their sources get `labels`, or keep their ids.
template <class Job, class Graph, class Queries, class Rule>
  requires(!partitioned<Graph>)
auto expand(Job& job, const Graph& graph, const Queries& queries, const Rule& rule,
            hop_request request, relabeler_of<Job, typename Graph::node_type>* labels = nullptr) {
  check_rule(rule, job, graph.facts());
  return expand_view(job, view_of(job, graph, queries), queries, rule, request, labels);
}

/// One hop as a list of events, each with its query. It waits.
template <class Job, class Graph, class Node, class Time, class Rule>
auto sample_events(Job& job, const Graph& graph, const frontier<Node, Time>& rows, const Rule& rule,
                   std::uint64_t key) {
  auto hop = expand(job, graph, rows, rule, {key, true, true});
  temporal_sample<Node, typename Graph::offset_type, Time, Job::memory> out{
      job.template allocate<Node>(hop.edges.bound), std::move(hop.row), std::move(hop.edge_ids),
      std::move(hop.times)};
  job.number_rows(hop.colptr.data(), rows.size, hop.edges, out.dstindex.data());
  job.wait();
  for_each_array(out, [&](auto& values) { values.truncate(job.size(hop.edges)); });
  job.fit(out);
  return out;
}

/// One hop of so many queries, as each one's count of neighbors. It waits.
template <class Job, class View>
auto count_neighbors(Job& job, expansion<View, Job::memory> hop, bounded_size queries) {
  using offset = View::offset_type;
  neighbor_sample<typename View::node_type, offset, Job::memory> out{
      std::move(hop.row), job.template allocate<offset>(queries.bound), std::move(hop.edge_ids)};
  job.for_each(queries, column_length<offset>{hop.colptr.data(), out.counts.data()});
  job.wait();
  out.counts.truncate(job.size(queries));
  out.neighbors.truncate(job.size(hop.edges));
  out.edge_ids.truncate(job.size(hop.edges));
  job.fit(out);
  return out;
}

}  // namespace khop::detail
