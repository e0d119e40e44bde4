// Edges to CSC on the GPU: a stable radix sort of edge numbers by destination. With reverses added,
// edge 2i is input edge i and edge 2i + 1 its reverse. An edge that is left out gets the
// destination num_nodes, and so sorts past the last column.
#pragma once

#include <bit>

#include "khop/detail/gpu/job.cuh"
#include "khop/detail/primitives/edges.hpp"
#include "khop/graph.hpp"

namespace khop::detail {

template <class Src, class Dst, class Key, class Number>
struct edge_order {
  edge_input<Src, Dst> edges;
  bool add_reverse;
  Key* keys;
  Number* numbers;

  __device__ std::size_t id(std::size_t edge) const { return add_reverse ? edge / 2 : edge; }
  __device__ bool reversed(std::size_t edge) const { return add_reverse && edge % 2 == 1; }
  __device__ std::size_t source(std::size_t edge) const {
    return reversed(edge) ? as_size(edges.dst[id(edge)]) : as_size(edges.src[id(edge)]);
  }
  __device__ std::size_t destination(std::size_t edge) const {
    if (!reversed(edge)) return as_size(edges.dst[id(edge)]);
    const std::size_t node = as_size(edges.src[id(edge)]);
    return node == source(edge) ? edges.num_nodes : node;
  }
};

/// Numbers the edges in input order, keyed by source or by destination.
template <class Order, class Key, class Number>
struct number_edges : Order {
  bool by_source;
  const bool* repeated;

  __device__ void operator()(std::size_t edge) const {
    const bool dropped = repeated != nullptr && repeated[edge];
    const std::size_t node = by_source ? this->source(edge) : this->destination(edge);
    this->keys[edge] = static_cast<Key>(dropped ? this->edges.num_nodes : node);
    this->numbers[edge] = static_cast<Number>(edge);
  }
};

template <class Order, class Key>
struct key_by_destination : Order {
  __device__ void operator()(std::size_t i) const {
    this->keys[i] = static_cast<Key>(this->destination(this->numbers[i]));
  }
};

template <class Order>
struct mark_repeats : Order {
  bool* repeated;

  __device__ void operator()(std::size_t i) const {
    repeated[this->numbers[i]] =
        i > 0 && this->keys[i] == this->keys[i - 1] &&
        this->source(this->numbers[i]) == this->source(this->numbers[i - 1]);
  }
};

template <class Order, class Offset>
struct find_column : Order {
  std::size_t count;
  Offset* colptr;
  std::size_t* kept;

  __device__ void operator()(std::size_t node) const {
    const std::size_t start = count_below(this->keys, count, node);
    colptr[node] = static_cast<Offset>(start);
    if (node == this->edges.num_nodes) *kept = start;
  }
};

template <class Order, class Node, class Offset>
struct write_edge : Order {
  Node* row;
  Offset* edge_ids;

  __device__ void operator()(std::size_t i) const {
    row[i] = static_cast<Node>(this->source(this->numbers[i]));
    if (edge_ids != nullptr) edge_ids[i] = static_cast<Offset>(this->id(this->numbers[i]));
  }
};

template <class Node, class Offset, class Src, class Dst>
auto sort_edges(gpu_job& job, edge_input<Src, Dst> edges, build_options options) {
  using key = std::make_unsigned_t<Node>;
  using number = std::make_unsigned_t<Offset>;
  using order = edge_order<Src, Dst, key, number>;

  const std::size_t count = options.add_reverse ? 2 * edges.size : edges.size;
  const auto bits = static_cast<int>(std::bit_width(edges.num_nodes | 1U));
  auto keys = job.allocate_once<key>(count);
  auto numbers = job.allocate_once<number>(count);
  auto repeated = job.allocate_once<bool>(options.drop_repeats ? count : 0);
  const auto now = [&] { return order{edges, options.add_reverse, keys.data(), numbers.data()}; };
  job.wait();  // a sort has no guard, and after a failed check would be a long wait for nothing

  if (options.drop_repeats) {
    job.for_each(count, number_edges<order, key, number>{now(), true, nullptr});
    job.sort(keys, numbers, bits);
    job.for_each(count, key_by_destination<order, key>{now()});
    job.sort(keys, numbers, bits);
    job.for_each(count, mark_repeats<order>{now(), repeated.data()});
  }
  job.for_each(count, number_edges<order, key, number>{now(), false, repeated.data()});
  job.sort(keys, numbers, bits);

  csc_arrays<Node, Offset, place::device> out;
  out.colptr = job.allocate_once<Offset>(edges.num_nodes + 1);
  std::size_t* const total = job.new_size();
  job.for_each(out.colptr.size(),
               find_column<order, Offset>{now(), count, out.colptr.data(), total});
  job.wait();
  const std::size_t kept = job.size({count, total});
  keys = {};
  out.row = job.allocate_once<Node>(kept);
  out.edge_ids = job.allocate_once<Offset>(options.edge_ids ? kept : 0);
  job.for_each(kept, write_edge<order, Node, Offset>{now(), out.row.data(), out.edge_ids.data()});
  job.wait();
  return out;
}

}  // namespace khop::detail
