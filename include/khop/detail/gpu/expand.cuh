// One hop on the GPU: a thread for each query plans, a scan places the columns, a thread for each
// query picks, and a thread for each edge fetches. Buffers are sized by queries x the rule's bound,
// so the host does not wait, unless there is no bound or it passes the context's budget.
#pragma once

#include "khop/detail/gpu/relabeler.cuh"
#include "khop/detail/primitives/graph_views.hpp"

namespace khop::detail {

/// Columns that are taken as stored and are longer than this get a thread for each edge.
inline constexpr std::size_t short_column = picks::scan_limit;

template <class Graph, class Queries, class Rule>
struct hop_state {
  Graph graph;
  Queries queries;
  Rule rule;
  planned_row<plan_of<Rule, Graph, Queries>>* rows;
  std::size_t* starts;
};

template <class Hop>
struct plan_query : Hop {
  std::size_t* long_picks;  ///< set to 0 if any query needs the table of `picks`

  __device__ std::size_t operator()(std::size_t i) const {
    const auto edges = this->graph.candidates(this->queries[i]);
    const auto chosen = this->rule.plan(edges, this->queries[i]);
    this->rows[i] = {chosen, edges.first};
    if (!chosen.as_stored && chosen.count > picks::scan_limit) {
      atomic_min(long_picks, std::size_t{0});
    }
    return chosen.count;
  }
};

/// Runs for one more than the queries, to close colptr.
template <class Hop, class Offset>
struct pick_query : Hop {
  std::uint64_t key;
  Offset* colptr;
  std::size_t* positions;
  std::size_t* tables;
  std::size_t* edges;

  __device__ void operator()(std::size_t i) const {
    const std::size_t start = this->starts[i];
    colptr[i] = static_cast<Offset>(start);
    if (i == this->queries.size.get()) *edges = start;
    if (i >= this->queries.size.get()) return;
    const auto& row = this->rows[i];
    if (row.as_stored && row.count > short_column) return;
    pick_row(rule_for(this->rule, i), row, generator(key, this->queries.stream(i)),
             positions + start, tables == nullptr ? nullptr : tables + 2 * start);
  }
};

template <class Hop>
struct place_long_columns : Hop {
  std::size_t* positions;

  __device__ void operator()(std::size_t i, std::size_t edge) const {
    const auto& row = this->rows[i];
    if (row.as_stored && row.count > short_column) {
      positions[edge] = row.first + (edge - this->starts[i]);
    }
  }
};

template <class Hop>
struct skip_holes : Hop {
  std::size_t* positions;

  __device__ void operator()(std::size_t i, std::size_t edge) const {
    const edge_run edges = this->graph.candidates(this->queries[i]);
    positions[edge] = edges.position(positions[edge] - edges.first);
  }
};

template <class Graph>
struct fetch_edge {
  Graph graph;
  const std::size_t* positions;
  Graph::node_type* row;
  Graph::offset_type* edge_ids;
  Graph::time_type* times;

  __device__ void operator()(std::size_t edge) const {
    const std::size_t position = positions[edge];
    row[edge] = graph.row[position];
    if (edge_ids != nullptr) edge_ids[edge] = graph.edge_id(position);
    if constexpr (timed<Graph>) {
      if (times != nullptr) times[edge] = graph.times[position];
    }
  }
};

template <class Graph, class Queries, class Rule>
auto expand_view(gpu_job& job, const Graph& graph, const Queries& queries, const Rule& rule,
                 hop_request request, gpu_relabeler<typename Graph::node_type>* labels = nullptr) {
  using offset = Graph::offset_type;
  using hop = hop_state<Graph, Queries, Rule>;
  using row_type = planned_row<plan_of<Rule, Graph, Queries>>;
  constexpr std::size_t bytes_per_edge = 48;  // with the relabeler's share

  const std::size_t count = queries.size.bound;
  auto rows = job.allocate<row_type>(count);
  auto starts = job.allocate<std::size_t>(count + 1);
  const hop state{graph, queries, rule, rows.data(), starts.data()};
  std::size_t* const long_picks = job.new_size();
  std::size_t* const total = job.new_size();
  job.scan(queries.size, plan_query<hop>{state, long_picks}, starts.data());

  const std::size_t most_edges = lesser(job.max_bound_bytes() / bytes_per_edge, max_batch_nodes);
  const bool long_columns = rule.bound() > short_column;
  bool tables_needed = long_columns;
  bounded_size edges;
  if (count == 0 || rule.bound() <= most_edges / count) {
    edges = {count * rule.bound(), total};
  } else {
    job.for_each(1, add_sizes{{0, starts.data() + count}, 0, total});
    job.wait();
    edges = job.size({0, total});
    tables_needed = job.size({0, long_picks}) == 0;
    check_sample_size<offset>(edges.bound);
  }

  auto out = expansion<Graph, place::device>::allocate(job, count, edges, request);
  auto positions = job.allocate<std::size_t>(edges.bound);
  auto tables = job.allocate<std::size_t>(tables_needed ? 2 * edges.bound : 0);
  job.for_each(count + 1, pick_query<hop, offset>{state, request.key, out.colptr.data(),
                                                  positions.data(), tables.data(), total});
  if (long_columns) {
    job.for_each_edge(starts.data(), queries.size, edges,
                      place_long_columns<hop>{state, positions.data()});
  }
  if constexpr (pruned<Graph>) {
    job.for_each_edge(starts.data(), queries.size, edges, skip_holes<hop>{state, positions.data()});
  }
  job.for_each(edges, fetch_edge<Graph>{graph, positions.data(), out.row.data(),
                                        out.edge_ids.data(), out.times.data()});
  if (labels != nullptr) labels->relabel(job, out.row.data(), edges);
  return out;
}

}  // namespace khop::detail
