// One hop, in global ids.
#pragma once

#include <cstddef>
#include <tuple>
#include <utility>

#include "khop/graph/flat.hpp"
#include "khop/sample/hop.hpp"

namespace khop {

template <class Node, class Offset, place Place = place::host>
struct neighbor_sample {
  array<Node, Place> neighbors;   ///< seed after seed
  array<Offset, Place> counts;    ///< how many of them belong to each seed
  array<Offset, Place> edge_ids;  ///< empty unless asked for

  template <place Other>
  using at = neighbor_sample<Node, Offset, Other>;
  static auto fields(auto& self) { return std::tie(self.neighbors, self.counts, self.edge_ids); }
};

namespace detail {

template <class Offset>
struct column_length {
  const Offset* colptr;
  Offset* counts;

  KHOP_HOST_DEVICE void operator()(std::size_t i) const { counts[i] = colptr[i + 1] - colptr[i]; }
};

}  // namespace detail

/// The neighbors that a rule gives for each seed.
template <context Ctx, untimed_graph Graph, integer_range Seeds = id_list,
          rule<typename Graph::node_type> Rule>
auto sample_neighbors(Ctx& ctx, const Graph& graph, const Seeds& seeds, const Rule& rule,
                      const sample_options& options = {}) {
  using node = Graph::node_type;
  using offset = Graph::offset_type;
  detail::refuse_replace(options.replace);
  const auto request = detail::make_request(ctx, graph, options);
  typename Ctx::job job(ctx);
  const auto nodes = detail::load_seeds(job, graph, seeds);
  detail::keep_ids global;
  auto hop =
      expand(job, detail::for_one_hop(graph), detail::frontier<node>{nodes.data(), 0, nodes.size()},
             rule, request.hop(0), global);
  auto counts = job.template allocate<offset>(nodes.size());
  job.for_each(nodes.size(), detail::column_length<offset>{hop.colptr.data(), counts.data()});
  job.wait();
  hop.row.truncate(job.size(hop.edges));
  hop.edge_ids.truncate(job.size(hop.edges));
  neighbor_sample<node, offset, Ctx::memory> out{std::move(hop.row), std::move(counts),
                                                 std::move(hop.edge_ids)};
  job.fit(out);
  return out;
}

/// Up to `fanout` neighbors of each seed, uniformly. A column with no more is given as stored.
template <context Ctx, untimed_graph Graph, integer_range Seeds = id_list, integer Fanout = int>
auto sample_neighbors(Ctx& ctx, const Graph& graph, const Seeds& seeds,
                      Fanout fanout = all_neighbors, sample_options options = {}) {
  const uniform rule(fanout, std::exchange(options.replace, false));
  return sample_neighbors(ctx, graph, seeds, rule, options);
}

}  // namespace khop
