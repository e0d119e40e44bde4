// Lays columns out in a new arena, each with an eighth to spare, and a quarter of the whole free at
// the end. A column that outgrows its place moves there, so an append costs amortised constant
// time. The columns come from a source, which has `span(node)`, and `copy(position, arena, to)`.
#pragma once

#include "khop/detail/graph/temporal_state.hpp"
#include "khop/detail/primitives/graph_views.hpp"
#include "khop/detail/primitives/job.hpp"

namespace khop::detail {

template <class Node, class Offset, class Time>
struct arena {
  column_span<Offset>* spans;
  Offset* capacities;
  Node* row;
  Offset* edge_ids;
  Time* times;

  explicit arena(const temporal_memory& memory)
      : spans(reinterpret_cast<column_span<Offset>*>(memory.spans.mutable_data())),
        capacities(reinterpret_cast<Offset*>(memory.capacities.mutable_data())),
        row(reinterpret_cast<Node*>(memory.row.mutable_data())),
        edge_ids(reinterpret_cast<Offset*>(memory.edge_ids.mutable_data())),
        times(reinterpret_cast<Time*>(memory.times.mutable_data())) {}

  KHOP_HOST_DEVICE void set(std::size_t position, Node source, Offset id, Time time) const {
    row[position] = source;
    edge_ids[position] = id;
    times[position] = time;
  }
};

template <class Graph>
using arena_of =
    arena<typename Graph::node_type, typename Graph::offset_type, typename Graph::time_type>;

/// A graph's own columns, from a time on.
template <class View>
struct later_events {
  View graph;
  View::time_type start;

  KHOP_HOST_DEVICE column_run span(std::size_t node) const {
    const std::size_t first = as_size(graph.spans[node].first);
    const std::size_t degree = as_size(graph.spans[node].degree);
    const std::size_t dropped = degree > 0 && graph.times[first] < start
                                    ? graph.count_before(first, degree, start, false)
                                    : 0;
    return {first + dropped, degree - dropped};
  }
  KHOP_HOST_DEVICE void copy(std::size_t position, const arena_of<View>& out,
                             std::size_t to) const {
    out.set(to, graph.row[position], graph.edge_ids[position], graph.times[position]);
  }
};

template <class Source>
struct note_run {
  Source source;
  column_run* runs;

  KHOP_HOST_DEVICE std::size_t operator()(std::size_t node) const {
    runs[node] = source.span(node);
    return runs[node].size;
  }
};

struct run_capacity {
  const column_run* runs;
  bool roomy;

  KHOP_HOST_DEVICE std::size_t operator()(std::size_t node) const {
    return runs[node].size + (roomy ? divide_up(runs[node].size, 8) : 0);
  }
};

template <class Arena, class Offset>
struct place_column {
  Arena out;
  const column_run* runs;
  const std::size_t* starts;

  KHOP_HOST_DEVICE void operator()(std::size_t node) const {
    out.spans[node] = {static_cast<Offset>(starts[node]), static_cast<Offset>(runs[node].size)};
    out.capacities[node] = static_cast<Offset>(starts[node + 1] - starts[node]);
  }
};

template <class Arena, class Source>
struct place_event {
  Arena out;
  Source source;
  const column_run* runs;
  const std::size_t* starts;

  KHOP_HOST_DEVICE void operator()(std::size_t node, std::size_t to) const {
    const std::size_t offset = to - starts[node];
    if (offset < runs[node].size) return source.copy(runs[node].first + offset, out, to);
    out.set(to, 0, 0, 0);
  }
};

struct laid_out {
  temporal_memory memory;
  std::size_t edges;
};

struct layout_options {
  std::size_t extra = 0;  ///< more entries to leave free
  bool roomy = true;      ///< else with no gaps at all
  bool pooled = false;    ///< as make_csc's arrays are, on the CPU
};

/// In the job's memory.
template <class Graph, class Job, class Source>
laid_out lay_out(Job& job, const Source& source, std::size_t nodes, layout_options options = {}) {
  const auto allocate = [&]<class T>(std::size_t count, T /*type*/) {
    return hold(options.pooled && Job::memory == place::host
                    ? job.template allocate<T>(count)
                    : job.template allocate_once<T>(count));
  };
  using offset = Graph::offset_type;
  auto runs = job.template allocate_once<column_run>(nodes);
  auto starts = job.template allocate_once<std::size_t>(nodes + 1);
  const bounded_size edges = job.total(nodes, note_run<Source>{source, runs.data()});
  job.scan(nodes, run_capacity{runs.data(), options.roomy}, starts.data());
  const bounded_size taken = job.size_at(starts.data() + nodes, unbounded);
  job.wait();

  const std::size_t used = job.size(taken);
  const std::size_t extra = options.extra;
  if (used + extra > largest<offset>)
    fail(job.size(edges) + extra, " edges are too many for 32-bit offsets");
  const std::size_t size =
      lesser(used + extra + (options.roomy ? (used + nodes) / 4 + 1024 : 0), largest<offset>);
  const temporal_memory memory{
      allocate(nodes, column_span<offset>{}),      allocate(nodes, offset{}),
      allocate(size, typename Graph::node_type{}), allocate(size, offset{}),
      allocate(size, typename Graph::time_type{}), used};
  const arena_of<Graph> out(memory);
  job.for_each(nodes, place_column<arena_of<Graph>, offset>{out, runs.data(), starts.data()});
  job.for_each_edge(starts.data(), nodes, used,
                    place_event<arena_of<Graph>, Source>{out, source, runs.data(), starts.data()});
  job.wait();
  return {memory, job.size(edges)};
}

/// The columns of a CSC whose edge ids are ranks in time.
template <class Graph, class Given>
struct sorted_events {
  using offset = Graph::offset_type;

  csc_view<typename Graph::node_type, offset> columns;
  const std::size_t* order;
  const Given* times;

  KHOP_HOST_DEVICE column_run span(std::size_t node) const {
    return {columns[node].first, columns[node].degree};
  }
  KHOP_HOST_DEVICE void copy(std::size_t position, const arena_of<Graph>& out,
                             std::size_t to) const {
    const std::size_t rank = as_size(columns.edge_ids[position]);
    const std::size_t event = order != nullptr ? order[rank] : rank;
    out.set(to, columns.row[position], static_cast<offset>(event),
            static_cast<Graph::time_type>(times[event]));
  }
};

}  // namespace khop::detail
