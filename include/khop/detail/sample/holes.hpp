// Finds the positions of the edges that are to be left out of a graph: its holes.
#pragma once

#include <bit>
#include <utility>

#include "khop/detail/graph/flat.hpp"
#include "khop/detail/graph/transposed.hpp"
#include "khop/pairs.hpp"

namespace khop::detail {

template <class Node, class Offset>
struct find_excluded {
  csc_view<Node, Offset> by_source;
  view<const excluded_edge> pairs;
  column_run* found;

  KHOP_HOST_DEVICE void operator()(std::size_t i) const {
    prefetch(by_source.colptr + pairs[lesser(i + 16, pairs.size() - 1)].src);
    prefetch_search(by_source, pairs[lesser(i + 8, pairs.size() - 1)].src);
    found[i] = find_pair(by_source, pairs[i].src, pairs[i].dst);
  }
};

/// A parallel edge that stays gets the position `past`.
template <class Node, class Offset>
struct write_hole : find_excluded<Node, Offset> {
  csc_view<Node, Offset> graph;
  const std::size_t* starts;
  std::size_t past;
  std::size_t* out;

  KHOP_HOST_DEVICE void operator()(std::size_t i, std::size_t at) const {
    const std::size_t position =
        as_size(this->by_source.edge_ids[this->found[i].first + (at - starts[i])]);
    const std::size_t id = this->pairs[i].edge_id;
    out[at] = id == unbounded || id == as_size(graph.edge_id(position)) ? position : past;
  }
};

/// Groups the stretches of positions by how many holes come before them, as a colptr.
struct stretches_up_to {
  const std::size_t* holes;
  bounded_size rows;  ///< one more than the holes
  std::size_t shift;
  std::size_t stretches;
  std::size_t* colptr;

  KHOP_HOST_DEVICE void operator()(std::size_t j) const {
    if (j > rows.get()) return;
    colptr[j] = j == 0 ? 0 : j == rows.get() ? stretches : (holes[j - 1] >> shift) + 1;
  }
};

/// Lists each pair's events at its own time: first it counts them, and then it writes them.
template <class View>
struct find_simultaneous {
  View graph;  ///< which shows a query only the events at its time
  const excluded_edge* edges;
  view<const typename View::time_type> times;  ///< repeated for as many edges as there are
  const std::size_t* starts;
  std::size_t* out;

  KHOP_HOST_DEVICE std::size_t operator()(std::size_t i) const {
    const excluded_edge wanted = edges[i];
    const edge_run run = graph.candidates({{wanted.dst, i}, times[i % times.size()]});
    std::size_t count = 0;
    for (std::size_t at = run.first; at < run.end(); ++at) {
      const bool has_id =
          wanted.edge_id == unbounded || wanted.edge_id == as_size(graph.edge_id(at));
      if (as_size(graph.row[at]) != wanted.src || !has_id) continue;
      if (out != nullptr) out[starts[i] + count] = at;
      ++count;
    }
    return count;
  }
};

/// An array for the positions that some edges turn out to have, and at least one more. All start as
/// `end`. Few pairs have more than a few edges.
template <class Job>
auto room_for_holes(Job& job, const array<std::size_t, Job::memory>& starts, std::size_t end) {
  const std::size_t pairs = starts.size() - 1;
  const bounded_size found = job.guess_size(starts.data() + pairs, 8 * pairs);
  auto positions = job.template allocate<std::size_t>(found.bound + 1);
  job.for_each(positions.size(), set_element<std::size_t>{positions.data(), end});
  return std::pair(std::move(positions), found);
}

/// Where these events lie, in any order, and then the end of the graph's positions.
template <class Job, class Graph, class Time>
auto find_events(Job& job, const Graph& graph, view<const excluded_edge> edges,
                 view<const Time> times) {
  find_simultaneous<typename Graph::view_type> events{graph.view_for(job, {true, true, 0}),
                                                      edges.data(), times, nullptr, nullptr};
  auto starts = job.template allocate<std::size_t>(edges.size() + 1);
  job.scan(edges.size(), events, starts.data());
  auto positions = room_for_holes(job, starts, num_positions(graph)).first;
  events.starts = starts.data();
  events.out = positions.data();
  job.for_each(edges.size(), events, 32);
  return positions;
}

/// A graph that lacks some edges.
template <class Graph, place Place>
class graph_with_holes {
 public:
  using node_type = Graph::node_type;
  using offset_type = Graph::offset_type;
  using time_type = Graph::time_type;

  /// The `positions` may repeat, and include the end of the graph's. The directory has up to 8
  /// stretches for each hole, so most columns meet none.
  template <class Job>
  graph_with_holes(Job& job, const Graph& whole, const array<std::size_t, Place>& positions)
      : whole_(whole) {
    const std::size_t end = num_positions(whole);
    auto found = find_distinct(job, positions.data(), positions.size(), end);
    holes_ = std::move(found.values);
    with_end_ = found.count;
    shift_ = as_size(std::bit_width(end / (8 * with_end_.bound - 7)));
    directory_ = job.template allocate<std::size_t>((end >> shift_) + 2);
    auto colptr = job.template allocate<std::size_t>(with_end_.bound + 1);
    job.for_each(colptr.size(), stretches_up_to{holes_.data(), with_end_, shift_, directory_.size(),
                                                colptr.data()});
    job.number_rows(colptr.data(), with_end_, directory_.size(), directory_.data());
  }

  /// For a graph that outlives its job. It waits.
  void complete(auto& job) {
    job.wait();
    with_end_ = job.size(with_end_);
  }

  const Graph& whole() const { return whole_; }
  std::size_t num_holes() const { return with_end_.bound - 1; }
  graph_facts facts() const { return whole_.facts(); }

  template <class Job>
  auto view_for(const Job& job, const auto&... bound) const {
    job.check_readable(bytes_of(directory_), "the pruned graph");
    return pruned_view<decltype(whole_.view_for(job)), shared_holes>{
        whole_.view_for(job, bound...), {holes_.data(), directory_.data(), shift_}};
  }

 private:
  Graph whole_;
  array<std::size_t, Place> holes_;
  bounded_size with_end_;  ///< how many holes there are, and 1
  array<std::size_t, Place> directory_;
  std::size_t shift_ = 0;
};

/// A graph in which each seed's column lacks some edges of its own. Seeds are sampled for in the
/// first hop of a subgraph and never again, so only that hop has holes.
template <class Graph>
struct pruned_at_seeds {
  using node_type = Graph::node_type;
  using offset_type = Graph::offset_type;
  using time_type = untimed;

  const Graph& whole;
  own_holes holes;

  graph_facts facts() const { return whole.facts(); }
};

template <class Job, class Graph>
auto view_of(const Job& job, const pruned_at_seeds<Graph>& graph, const auto& queries) {
  return pruned_view<decltype(graph.whole.view_for(job)), own_holes>{
      graph.whole.view_for(job), queries.first.bound == 0 ? graph.holes : own_holes{}};
}

/// For each pair, where its edges from `src` lie in the column `dst`. One more position ends the
/// list: the number of edges, which also stands for each edge that has another id than its pair
/// asks for.
template <class Job, class Node, class Offset>
grouping<Job::memory> find_edges_between(Job& job, const csc<Node, Offset>& graph,
                                         const auto& lookup, view<const excluded_edge> edges) {
  auto runs = job.template allocate<column_run>(edges.size());
  const find_excluded<Node, Offset> pairs{lookup.view_for(job, graph.facts()), edges, runs.data()};
  job.for_each(edges.size(), pairs, 32);
  auto starts = job.template allocate<std::size_t>(edges.size() + 1);
  job.scan(edges.size(), run_size{runs.data()}, starts.data());
  auto [positions, found] = room_for_holes(job, starts, graph.num_edges());
  job.for_each_edge(starts.data(), edges.size(), found,
                    write_hole<Node, Offset>{pairs, graph.view_for(job), starts.data(),
                                             graph.num_edges(), positions.data()});
  return {std::move(starts), std::move(positions)};
}

}  // namespace khop::detail
