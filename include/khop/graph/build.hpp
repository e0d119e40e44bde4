// Builds a graph from a list of edges. Each column keeps the order of the input.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>

#include <type_traits>

#include "khop/core/check.hpp"
#include "khop/core/copy.hpp"
#include "khop/core/edges.hpp"
#include "khop/cpu/backend.hpp"
#include "khop/graph/csc.hpp"

namespace khop {
namespace detail {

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

}  // namespace detail

/// The graph of the edges src[i] -> dst[i], in the context's memory. Unless `Node` is given, ids
/// are 64-bit if the input's are, else 32-bit.
template <class Node = void, index_type Offset = std::int64_t, context Ctx, integer_range Src,
          integer_range Dst, integer Count>
auto make_csc(Ctx& ctx, const Src& src, const Dst& dst, Count num_nodes,
              build_options options = {}) {
  using node = detail::node_for<Node, Src, Dst>;
  const std::size_t nodes = detail::checked_node_count<node>(num_nodes);
  typename Ctx::job job(ctx);
  return detail::sorted_columns<node, Offset>(job, detail::checked_edges(job, src, dst, nodes),
                                              options);
}

/// With as many nodes as the largest id needs.
template <class Node = void, index_type Offset = std::int64_t, context Ctx, integer_range Src,
          integer_range Dst>
auto make_csc(Ctx& ctx, const Src& src, const Dst& dst, build_options options = {}) {
  using node = detail::node_for<Node, Src, Dst>;
  typename Ctx::job job(ctx);
  auto edges = detail::checked_edges(job, src, dst, detail::max_nodes<node>);
  edges.num_nodes =
      std::max(count_nodes(job, edges.src, edges.size), count_nodes(job, edges.dst, edges.size));
  return detail::sorted_columns<node, Offset>(job, edges, options);
}

}  // namespace khop
