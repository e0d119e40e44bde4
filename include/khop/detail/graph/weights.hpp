// The index for weighted sampling. Each column has a unit, a power of two, in which its weights are
// rounded up to whole tickets. Running totals of tickets are exact, so any run of a column can be
// searched. A sum tree over the true weights serves when tickets would be wasted.
#pragma once

#include <cmath>
#include <utility>

#include "khop/detail/graph/flat.hpp"
#include "khop/detail/graph/sum_tree.hpp"
#include "khop/detail/primitives/check.hpp"
#include "khop/detail/primitives/elements.hpp"
#include "khop/detail/primitives/job.hpp"

namespace khop::detail {

template <class Weight>
struct weight_view {
  sum_tree<Weight> tree;         ///< by position in the graph
  const std::uint32_t* tickets;  ///< how many come before each position, modulo 2^32
  const std::int16_t* units;     ///< the exponent for each column
  bool has_zeros;

  /// A weight in its column's units.
  KHOP_HOST_DEVICE double scaled(std::size_t node, std::size_t position) const {
    return std::ldexp(static_cast<double>(tree.weights[position]), -units[node]);
  }
};

struct weight_memory {
  placed_bytes weights;
  placed_bytes levels;
  placed_bytes tickets;
  placed_bytes units;
  bool has_zeros;
  revision graph;
  known_symmetry symmetry = {};  ///< whether each edge weighs as much as its reverse

  template <class Weight>
  weight_view<Weight> view() const {
    return {
        {weights.as<Weight>().data(), levels.as<double>().data(), weights.size / sizeof(Weight)},
        tickets.as<std::uint32_t>().data(),
        units.as<std::int16_t>().data(),
        has_zeros};
  }
};

template <class T>
struct is_weight {
  const T* values;

  KHOP_HOST_DEVICE bool operator()(std::size_t i) const {
    const auto weight = static_cast<double>(values[i]);
    return weight == 0 || (weight >= 1e-250 && weight <= 1e250);
  }
};

template <class T>
struct is_zero {
  const T* values;

  KHOP_HOST_DEVICE std::size_t operator()(std::size_t i) const { return values[i] == T{} ? 1 : 0; }
};

template <class View, class Given, class Weight>
struct place_weight {
  View graph;
  const std::size_t* starts;
  view<const Given> given;
  Weight* out;

  KHOP_HOST_DEVICE void operator()(std::size_t node, std::size_t edge) const {
    const std::size_t position = graph[node].first + (edge - starts[node]);
    const std::size_t id = as_size(graph.edge_id(position));
    if (id < given.size()) out[position] = static_cast<Weight>(given[id]);
  }
};

/// A column's weights are added in runs of so many, so that a hub is shared out. Within a run they
/// are added in order, so the sum does not depend on where the column lies.
inline constexpr std::size_t weights_in_a_run = 512;

template <class Weight>
KHOP_HOST_DEVICE double add_in_order(double total, const Weight* weights, std::size_t count) {
  for (std::size_t i = 0; i < count; ++i) total += static_cast<double>(weights[i]);
  return total;
}

/// With the columns end to end, sum i is of the whole run that starts in the i-th stretch of that
/// length, if one does.
template <class View, class Weight>
struct sum_run {
  View graph;
  view<const std::size_t> starts;
  const Weight* weights;
  double* sums;

  KHOP_HOST_DEVICE void operator()(std::size_t i) const {
    const std::size_t inside = (i + 1) * weights_in_a_run - 1;
    const std::size_t node = count_below(starts.data() + 1, starts.size() - 1, inside + 1);
    const std::size_t skipped = (inside - starts[node]) / weights_in_a_run * weights_in_a_run;
    if (skipped + weights_in_a_run > graph[node].degree) return;
    sums[i] = add_in_order(0, weights + graph[node].first + skipped, weights_in_a_run);
  }
};

/// A column gets 2^23 to 2^24 tickets, or more for a hub, and one more for each edge at most. It
/// gives 1 for a column that is too long for that.
template <class View, class Weight>
struct choose_unit {
  View graph;
  const std::size_t* starts;
  const Weight* weights;
  const double* run_sums;
  std::int16_t* units;

  KHOP_HOST_DEVICE std::size_t operator()(std::size_t node) const {
    const edge_run edges = graph[node];
    const std::size_t runs = edges.degree / weights_in_a_run,
                      rest = edges.degree % weights_in_a_run;
    const double total =
        add_in_order(add_in_order(0, run_sums + starts[node] / weights_in_a_run, runs),
                     weights + edges.end() - rest, rest);
    int exponent = 0;
    std::frexp(total, &exponent);
    int bits = 24;
    while (bits < 30 && edges.degree >> (bits - 7) != 0) ++bits;
    units[node] = static_cast<std::int16_t>(exponent - bits);
    return edges.degree >> 31 != 0 ? 1 : 0;
  }
};

template <class View, class Weight>
struct count_tickets {
  View graph;
  const std::size_t* starts;
  weight_view<Weight> index;
  std::uint32_t* out;

  KHOP_HOST_DEVICE void operator()(std::size_t node, std::size_t edge) const {
    const std::size_t position = graph[node].first + (edge - starts[node]);
    const double scaled = index.scaled(node, position);
    const auto whole = static_cast<std::uint32_t>(scaled);
    out[position] =
        whole + (index.tree.weights[position] > 0 && (whole < scaled || whole == 0) ? 1 : 0);
  }
};

template <class Weight, class Ctx, class Graph, class Weights>
weight_memory index_weights(Ctx& ctx, const Graph& graph, const Weights& weights) {
  using given = element_of<Weights>;
  const std::size_t count = list_size(weights, "weights");
  require_entry_for_each_edge(graph.facts(), count, "weights");
  typename Ctx::job job(ctx);
  const auto edges = for_one_hop(graph).view_for(job);
  using columns = std::remove_const_t<decltype(edges)>;
  static_assert(!pruned<columns>, "index the whole graph: that serves it with edges left out too");
  const std::size_t nodes = graph.num_nodes();
  const std::size_t size = num_positions(graph);
  const given* const values = job.input(weights);
  job.require(count, is_weight<given>{values},
              {"weights", "it must be 0, or from 1e-250 to 1e250"});
  const bounded_size zeros = job.total(count, is_zero<given>{values});

  const auto starts = column_starts(job, edges, nodes);
  auto placed = job.template allocate_once<Weight>(size);
  job.for_each(size, set_element<Weight>{placed.data(), 0});
  job.for_each_edge(
      starts.data(), nodes, graph.num_edges(),
      place_weight<columns, given, Weight>{edges, starts.data(), {values, count}, placed.data()});
  auto levels = sum_levels(job, placed.data(), size);
  auto units = job.template allocate_once<std::int16_t>(nodes);
  const weight_view<Weight> index{
      {placed.data(), levels.data(), size}, nullptr, units.data(), false};
  auto run_sums = job.template allocate<double>(graph.num_edges() / weights_in_a_run);
  job.for_each(
      run_sums.size(),
      sum_run<columns, Weight>{edges, {starts.data(), nodes + 1}, placed.data(), run_sums.data()},
      weights_in_a_run);
  const bounded_size too_long =
      job.total(nodes, choose_unit<columns, Weight>{edges, starts.data(), placed.data(),
                                                    run_sums.data(), units.data()});

  auto tickets = job.template allocate_once<std::uint32_t>(size + 1);
  auto totals = job.template allocate_once<std::size_t>(size + 1);
  job.for_each(size, set_element<std::uint32_t>{tickets.data(), 0});
  job.for_each_edge(starts.data(), nodes, graph.num_edges(),
                    count_tickets<columns, Weight>{edges, starts.data(), index, tickets.data()});
  job.scan(size, count_at<std::uint32_t>{tickets.data()}, totals.data());
  job.for_each(size + 1,
               convert_element<std::uint32_t, std::size_t>{totals.data(), tickets.data()});
  job.wait();
  if (job.size(too_long) > 0) fail("a weighted column can have at most 2^31 - 1 edges");
  return {hold(std::move(placed)), hold(std::move(levels)), hold(std::move(tickets)),
          hold(std::move(units)),  job.size(zeros) > 0,     graph.facts().identity};
}

}  // namespace khop::detail
