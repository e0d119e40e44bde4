// Checks what a graph is made from, a list of edges or the arrays of a CSC, and makes the graph.
#pragma once

#include <utility>

#include "khop/detail/cpu/backend.hpp"

namespace khop::detail {

template <class Node, class Src, class Dst>
using node_for = std::conditional_t<
    !std::is_void_v<Node>, Node,
    std::conditional_t<sizeof(element_of<Src>) <= 4 && sizeof(element_of<Dst>) <= 4, std::int32_t,
                       std::int64_t>>;

template <class Node>
inline constexpr std::size_t max_nodes = lesser(largest<Node>, std::size_t{1} << 48);

template <class Node, integer Count>
std::size_t checked_node_count(Count num_nodes) {
  if (checked_count(num_nodes, "num_nodes") > max_nodes<Node>) {
    fail("num_nodes is ", num_nodes, ", but these node ids allow at most ", max_nodes<Node>);
  }
  return as_size(num_nodes);
}

template <class Src, class Dst>
std::size_t pair_count(const Src& src, const Dst& dst) {
  const std::size_t count = list_size(src, "src");
  if (list_size(dst, "dst") != count) {
    fail("src has ", count, " entries, but dst has ", std::size(dst));
  }
  return count;
}

template <class Job, class Src, class Dst>
edge_input<element_of<Src>, element_of<Dst>> checked_edges(Job& job, const Src& src, const Dst& dst,
                                                           std::size_t num_nodes) {
  const std::size_t count = pair_count(src, dst);
  if constexpr (requires { src.require_apart_from(dst); }) src.require_apart_from(dst);
  const edge_input<element_of<Src>, element_of<Dst>> edges{job.input(src), job.input(dst), count,
                                                           num_nodes};
  require_below(job, edges.src, count, num_nodes, "src");
  require_below(job, edges.dst, count, num_nodes, "dst");
  return edges;
}

template <class Node, class Offset, class Job, class Edges>
csc<Node, Offset> sorted_columns(Job& job, const Edges& edges, build_options options) {
  if (edges.size > largest<Offset> / (options.add_reverse ? 2 : 1)) {
    fail(edges.size, " edges are too many for 32-bit offsets");
  }
  auto sorted = options.direction == direction::incoming
                    ? sort_edges<Node, Offset>(job, edges, options)
                    : sort_edges<Node, Offset>(job, edges.reversed(), options);
  return csc<Node, Offset>({hold(std::move(sorted.colptr)), hold(std::move(sorted.row)),
                            hold(std::move(sorted.edge_ids)),
                            options.edge_ids ? edge_id_kind::stored : edge_id_kind::dropped,
                            edges.size, options.direction});
}

struct csc_claims {
  direction listed = direction::incoming;
  bool may_be_rectangular = true;
};

template <class Ctx, class Colptr, class Row, class... Ids>
auto checked_csc(Ctx& ctx, csc_claims claims, Colptr&& colptr, Row&& row, Ids&&... edge_ids) {
  using node = element_of<Row>;
  using offset = element_of<Colptr>;
  static_assert(index_type<node> && index_type<offset>,
                "colptr and row hold 32 or 64-bit integers");
  static_assert((std::is_same_v<element_of<Ids>, offset> && ...), "edge ids have colptr's type");
  const std::size_t num_edges = list_size(row, "row");
  if (((list_size(edge_ids, "edge_ids") != num_edges) || ...)) {
    fail("edge_ids has ", std::size(edge_ids)..., " entries, but row has ", num_edges);
  }

  typename Ctx::job job(ctx);
  const std::size_t num_nodes =
      require_colptr(job, job.in_place(colptr), list_size(colptr, "colptr"), num_edges);
  if (num_nodes > largest<node>) fail(num_nodes, " nodes are too many for row's 32-bit ids");
  const node* const sources = job.in_place(row);
  const bounded_size with_column = job.total(num_edges, below_limit<node>{sources, num_nodes});
  job.wait();
  const bool rectangular = job.size(with_column) != num_edges;
  if (rectangular)
    require_below(job, sources, num_edges,
                  claims.may_be_rectangular ? largest<std::make_signed_t<node>> : num_nodes, "row");
  std::size_t id_limit = 0;
  ((id_limit = count_nodes(
        job, reinterpret_cast<const std::make_unsigned_t<offset>*>(job.in_place(edge_ids)),
        num_edges)),
   ...);
  job.wait();

  csc_memory memory{hold(std::forward<Colptr>(colptr)),
                    hold(std::forward<Row>(row)),
                    {},
                    sizeof...(Ids) == 0 ? edge_id_kind::position : edge_id_kind::stored,
                    id_limit,
                    claims.listed,
                    rectangular};
  ((memory.edge_ids = hold(std::forward<Ids>(edge_ids))), ...);
  return csc<node, offset>(std::move(memory));
}

/// An edge is not seen before its neighbor's time.
template <class Node, class Time>
struct await_node {
  const Time* node_times;
  const Node* neighbors;
  bool has_own_time;
  Time* times;

  KHOP_HOST_DEVICE void operator()(std::size_t edge) const {
    const Time birth = node_times[neighbors[edge]];
    if (!has_own_time || times[edge] < birth) times[edge] = birth;
  }
};

template <class Time, class Times>
using time_for =
    std::conditional_t<!std::is_void_v<Time>, Time,
                       std::conditional_t<integer<element_of<Times>>, std::int64_t, double>>;

}  // namespace khop::detail
