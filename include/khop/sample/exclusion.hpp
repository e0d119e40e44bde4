// A graph with a few edges left out, which every sampling call and rule takes as it would the
// whole.
#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "khop/core/order.hpp"
#include "khop/core/pruned.hpp"
#include "khop/graph/edge_lookup.hpp"
#include "khop/graph/symmetry.hpp"

namespace khop {

/// The edges from `src` to `dst`, or only the one among them with an id.
struct excluded_edge {
  std::size_t src;
  std::size_t dst;
  std::size_t edge_id = unbounded;
};

/// Made by without_edges.
template <class Graph, place Place>
class pruned_graph {
 public:
  using node_type = Graph::node_type;
  using offset_type = Graph::offset_type;
  using time_type = untimed;

  pruned_graph(const Graph& whole, array<std::size_t, Place> holes,
               array<std::size_t, Place> directory, std::size_t shift, bool both_ways)
      : whole_(whole),
        holes_(std::move(holes)),
        directory_(std::move(directory)),
        shift_(shift),
        both_ways_(both_ways) {}

  std::size_t num_nodes() const { return whole_.num_nodes(); }
  std::size_t num_edges() const { return whole_.num_edges() - holes_.size(); }
  graph_facts facts() const { return whole_.facts(); }
  khop::direction direction() const { return whole_.direction(); }

  const Graph& whole() const { return whole_; }
  /// Whether, with each edge, its reverse is left out.
  bool is_pruned_both_ways() const { return both_ways_; }

  template <class Job>
  auto view_for(const Job& job) const {
    job.check_readable(detail::bytes_of(directory_), "the pruned graph");
    return detail::pruned_view<csc_view<node_type, offset_type>>{
        whole_.view_for(job), holes_.data(), directory_.data(), shift_};
  }

 private:
  Graph whole_;
  array<std::size_t, Place> holes_;
  array<std::size_t, Place> directory_;
  std::size_t shift_;
  bool both_ways_;
};

namespace detail {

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

/// A colptr whose row j is the stretches that have j holes before them.
struct stretches_up_to {
  view<const std::size_t> holes;
  std::size_t shift;
  std::size_t stretches;
  std::size_t* colptr;

  KHOP_HOST_DEVICE void operator()(std::size_t j) const {
    colptr[j] = j == 0 ? 0 : j > holes.size() ? stretches : (holes[j - 1] >> shift) + 1;
  }
};

/// The directory has up to 8 stretches for each hole, so most columns meet none.
template <class Job, class Graph>
pruned_graph<Graph, Job::memory> with_holes(Job& job, const Graph& graph,
                                            array<std::size_t, Job::memory> holes, bool both_ways) {
  const std::size_t shift = as_size(std::bit_width(graph.num_edges() / (8 * holes.size() + 1)));
  auto directory = job.template allocate<std::size_t>((graph.num_edges() >> shift) + 2);
  auto colptr = job.template allocate<std::size_t>(holes.size() + 2);
  job.for_each(
      colptr.size(),
      stretches_up_to{{holes.data(), holes.size()}, shift, directory.size(), colptr.data()});
  job.number_rows(colptr.data(), holes.size() + 1, directory.size(), directory.data());
  job.wait();
  return {graph, std::move(holes), std::move(directory), shift, both_ways};
}

/// For each pair, where its edges from `src` lie in the column `dst`. One more position ends the
/// list: the number of edges, which also stands for each edge that has another id than its pair
/// asks for.
template <class Job, class Node, class Offset>
grouping<Job::memory> find_edges_between(Job& job, const csc<Node, Offset>& graph,
                                         const edge_lookup<Node, Offset>& lookup,
                                         const std::vector<excluded_edge>& edges) {
  auto runs = job.template allocate<column_run>(edges.size());
  const find_excluded<Node, Offset> pairs{
      lookup.view_for(job, graph.facts()), {job.input(edges), edges.size()}, runs.data()};
  job.for_each(edges.size(), pairs, 32);
  auto starts = job.template allocate<std::size_t>(edges.size() + 1);
  job.scan(edges.size(), run_size{runs.data()}, starts.data());
  const std::size_t found = exact_size(job, starts.data() + edges.size());
  auto positions = job.template allocate<std::size_t>(found + 1);
  job.for_each(1, set_element<std::size_t>{positions.data() + found, graph.num_edges()});
  job.for_each_edge(starts.data(), edges.size(), found,
                    write_hole<Node, Offset>{pairs, graph.view_for(job), starts.data(),
                                             graph.num_edges(), positions.data()});
  return {std::move(starts), std::move(positions)};
}

}  // namespace detail

/// Pairs that are no edges do no harm. It costs a search for each, whatever the degrees.
template <context Ctx, class Node, class Offset>
pruned_graph<csc<Node, Offset>, Ctx::memory> without_edges(Ctx& ctx, const csc<Node, Offset>& graph,
                                                           const edge_lookup<Node, Offset>& lookup,
                                                           std::vector<excluded_edge> edges) {
  using namespace detail;
  std::size_t imbalance = 0;
  for (excluded_edge& edge : edges) {
    if (std::max(edge.src, edge.dst) >= graph.num_nodes()) {
      fail("edges[", &edge - edges.data(), "] has the node ",
           static_cast<std::int64_t>(std::max(edge.src, edge.dst)), ", but the graph has ",
           graph.num_nodes());
    }
    if (edge.edge_id != unbounded) require_edge_ids(graph);
    if (graph.direction() == direction::outgoing) std::swap(edge.src, edge.dst);
    imbalance += skew(edge.src, edge.dst);
  }
  typename Ctx::job job(ctx);
  const auto positions = find_edges_between(job, graph, lookup, edges).members;
  auto holes = distinct_ids(job, positions.data(), positions.size(), graph.num_edges()).values;
  holes.truncate(holes.size() - 1);
  return with_holes(job, graph, std::move(holes), imbalance == 0);
}

}  // namespace khop
