// All edges among some nodes. Columns are cut into pieces of 64 edges, so that a hub is shared out.
// One pass finds which edges of each piece stay, by a bit for each node, and a second writes them.
#pragma once

#include <bit>

#include "khop/detail/sample/batch_nodes.hpp"
#include "khop/detail/sample/holes.hpp"
#include "khop/detail/sample/request.hpp"

namespace khop::detail {

inline constexpr std::size_t piece_edges = 64;
/// So many of a piece's sources are set aside, so that the second pass seldom reads the graph.
inline constexpr std::size_t noted_sources = 4;

/// Pairs of a group and a node, as tree_keys.
template <class Node>
struct node_set {
  const Node* nodes;
  const Node* groups;  ///< null if there is only one
  tree_keys packing;
  id_map_view map;
  std::uint32_t* absent;  ///< a bit for each value of a node's low bits: set if none has them
  std::size_t low_bits;
  bool bits_suffice;

  KHOP_HOST_DEVICE std::size_t key(std::size_t owner, Node node) const {
    return as_size(packing.key(groups != nullptr ? as_size(groups[owner]) : 0, as_size(node)));
  }
  /// Moves each group's bits elsewhere, or a node in one group would pass for all.
  KHOP_HOST_DEVICE std::size_t salt(std::size_t owner) const {
    return groups != nullptr ? scramble(as_size(groups[owner])) : 0;
  }
  KHOP_HOST_DEVICE std::size_t bit_of(std::size_t salted, Node node) const {
    return (as_size(node) + salted) & low_bits;
  }
  KHOP_HOST_DEVICE std::size_t may_hold(std::size_t bit) const {
    return ~absent[bit / 32] >> bit % 32 & 1U;
  }
};

template <class Node>
struct note_member {
  node_set<Node> set;
  std::int64_t* keys;

  template <class Access>
  KHOP_HOST_DEVICE void operator()(std::size_t i, Access access) const {
    const std::size_t bit = set.bit_of(set.salt(i), set.nodes[i]);
    keys[i] = static_cast<std::int64_t>(set.key(i, set.nodes[i]));
    access.keep_bits(set.absent + bit / 32, ~(1U << bit % 32));
  }
};

struct count_members {
  const std::uint32_t* absent;

  KHOP_HOST_DEVICE std::size_t operator()(std::size_t i) const {
    return 32 - count_bits(absent[i]);
  }
};

struct edge_piece {
  std::size_t first;
  std::uint32_t size;
  std::uint32_t owner;
};

template <class View, class Queries>
struct find_edges {
  Queries queries;
  View graph;
  node_set<typename View::node_type> set;
  bool has_map;  ///< without one, no node is repeated
  column_run* runs;

  KHOP_HOST_DEVICE void operator()(std::size_t i) const {
    graph.prefetch_column(queries[lesser(i + 32, queries.size.bound - 1)].node);
    const edge_run edges = graph.candidates(queries[i]);
    const std::size_t owner = queries.owner(i);
    const bool repeats = has_map && set.map.find(set.key(owner, set.nodes[owner])) != owner;
    runs[i] = {edges.first, repeats ? 0 : edges.end() - edges.first};
  }
};

/// Edges lead to a node's first copy, which at another time could show them the future.
template <class Node, class Time>
struct has_one_time {
  const Time* values;
  node_set<Node> set;

  KHOP_HOST_DEVICE bool operator()(std::size_t i) const {
    return values[set.map.find(set.key(i, set.nodes[i]))] == values[i];
  }
};

struct count_pieces {
  const column_run* runs;

  KHOP_HOST_DEVICE std::size_t operator()(std::size_t i) const {
    return divide_up(runs[i].size, piece_edges);
  }
};

template <class Queries>
struct cut_piece {
  Queries queries;
  const column_run* runs;
  const std::size_t* starts;
  edge_piece* pieces;

  KHOP_HOST_DEVICE void operator()(std::size_t row, std::size_t i) const {
    const std::size_t skipped = (i - starts[row]) * piece_edges;
    pieces[i] = {runs[row].first + skipped,
                 static_cast<std::uint32_t>(lesser(runs[row].size - skipped, piece_edges)),
                 static_cast<std::uint32_t>(queries.owner(row))};
  }
};

template <class View>
struct induction {
  View graph;
  node_set<typename View::node_type> set;
  view<const edge_piece> pieces;
  std::uint64_t* kept;  ///< a bit for each edge of each piece
  View::node_type* noted;
  std::size_t linked_pairs;  ///< edges between two different ones of the first so many nodes go

  KHOP_HOST_DEVICE void look_ahead(std::size_t i) const {
    constexpr std::size_t step = cache_line / sizeof(*graph.row);
    const auto* const row = graph.row + pieces[i].first;
    const std::size_t last = pieces[i].size - 1;
    prefetch(row);
    prefetch(row + last);
    for (std::size_t at = step; last > step && at < piece_edges; at += step)
      prefetch(row + lesser(at, last));
  }
};

template <class View>
struct sift_piece : induction<View> {
  KHOP_HOST_DEVICE void operator()(std::size_t i) const {
    this->look_ahead(lesser(i + 12, this->pieces.size() - 1));
    const auto nodes = this->set;
    const edge_piece piece = this->pieces[i];
    const auto* const row = this->graph.row + piece.first;
    const std::size_t salt = nodes.salt(piece.owner);
    std::uint64_t bits = 0;
    for (std::size_t j = piece.size; j-- > 0;)
      bits = 2 * bits + nodes.may_hold(nodes.bit_of(salt, row[j]));
    for (std::uint64_t left = nodes.bits_suffice ? 0 : bits; left != 0; left &= left - 1) {
      const std::size_t j = lowest_bit(left);
      const std::size_t found = nodes.map.find(nodes.key(piece.owner, row[j]));
      const bool links_pair = piece.owner < this->linked_pairs && found < this->linked_pairs &&
                              row[j] != nodes.nodes[piece.owner];
      if (found == vacant_slot || links_pair) bits ^= std::uint64_t{1} << j;
    }
    if constexpr (pruned<View>) {
      for (const std::size_t hole : this->graph.holes({piece.first, piece.size}, {}))
        bits &= ~(std::uint64_t{1} << (hole - piece.first));
    }
    this->kept[i] = bits;
    for (std::size_t j = 0; j < noted_sources; ++j, bits &= bits - 1) {
      this->noted[i * noted_sources + j] =
          row[lowest_bit(bits | std::uint64_t{1} << (piece.size - 1))];
    }
  }
};

struct count_kept {
  const std::uint64_t* kept;

  KHOP_HOST_DEVICE std::size_t operator()(std::size_t i) const { return count_bits(kept[i]); }
};

/// Leaves the sources in global ids.
template <class View>
struct write_piece_edges : induction<View> {
  const std::size_t* starts;
  View::node_type* src;
  View::node_type* dst;
  View::offset_type* edge_ids;

  KHOP_HOST_DEVICE void operator()(std::size_t i) const {
    const std::size_t later = lesser(i + 12, this->pieces.size() - 1);
    if (starts[later + 1] - starts[later] > noted_sources) this->look_ahead(later);
    const edge_piece piece = this->pieces[i];
    std::size_t at = starts[i];
    for (std::uint64_t left = this->kept[i]; left != 0; left &= left - 1, ++at) {
      const std::size_t position = piece.first + lowest_bit(left);
      src[at] = at - starts[i] < noted_sources ? this->noted[i * noted_sources + (at - starts[i])]
                                               : this->graph.row[position];
      dst[at] = static_cast<View::node_type>(piece.owner);
      if (edge_ids != nullptr) edge_ids[at] = this->graph.edge_id(position);
    }
  }
};

template <class Node>
struct source_keys {
  node_set<Node> set;
  const Node* src;
  const Node* dst;

  KHOP_HOST_DEVICE std::size_t at(std::size_t edge) const {
    return set.key(as_size(dst[edge]), src[edge]);
  }
};

/// The nodes of an induced subgraph, checked. Edges join only nodes with the same root.
template <class Graph, place Place>
struct members : seed_rows<Graph, Place> {
  array<typename Graph::node_type, Place> roots = {};  ///< none if there is only one group
  std::size_t linked_pairs = 0;                        ///< see induction
};

template <class View, place Place>
struct induced_edges {
  expansion<View, Place> hop;
  array<typename View::node_type, Place> owners;  ///< the node that each edge was found for
};

/// The edges that each query sees from the nodes of its group, as an expand gives them. It waits.
template <class Job, class Graph, class Members, class Queries>
auto induce(Job& job, const Graph& graph, const Members& among, const Queries& queries,
            bool edge_ids) {
  using node = Graph::node_type;
  using offset = Graph::offset_type;
  if (edge_ids) require_edge_ids(graph);
  const auto columns = view_of(job, graph, queries);
  using view_type = std::remove_const_t<decltype(columns)>;
  const std::size_t size = among.nodes.size();
  const std::size_t asked = queries.size.bound;
  const std::size_t bits =
      std::bit_ceil((among.roots.empty() ? lesser(graph.num_nodes(), 512 * size) : 32 * size) + 32);
  auto absent = job.template allocate<std::uint32_t>(bits / 32);
  auto keys = job.template allocate<std::int64_t>(size);
  auto table = job.template allocate<std::uint32_t>(lesser(3 * size + 1, vacant_slot));
  const node_set<node> set{among.nodes.data(),
                           among.roots.empty() ? nullptr : among.roots.data(),
                           tree_keys::for_graph(graph.num_nodes(), among.roots.size()),
                           {keys.data(), table.data(), table.size()},
                           absent.data(),
                           bits - 1,
                           bits >= graph.num_nodes() && among.roots.empty()};
  job.fill_with_ones(absent);
  job.tally(size, note_member<node>{set, keys.data()});
  const auto fill_map = [&] {
    fill_table(job, table, listed_keys<std::int64_t>{keys.data()}, size);
  };
  const bounded_size distinct =
      job.total(set.bits_suffice ? absent.size() : 0, count_members{absent.data()});
  job.wait();
  const bool has_map = job.size(distinct) != size;
  if (has_map) fill_map();
  if constexpr (timed<Graph>) {
    job.require(has_map ? size : 0,
                has_one_time<node, typename Graph::time_type>{among.times.data(), set},
                {"times", "its node is also listed with another time"});
  }

  auto runs = job.template allocate<column_run>(asked);
  job.for_each(asked, find_edges<view_type, Queries>{queries, columns, set, has_map, runs.data()},
               4);
  auto first_pieces = job.template allocate<std::size_t>(asked + 1);
  job.scan(asked, count_pieces{runs.data()}, first_pieces.data());
  auto pieces = job.template allocate<edge_piece>(exact_size(job, first_pieces.data() + asked));
  auto kept = job.template allocate<std::uint64_t>(pieces.size());
  auto starts = job.template allocate<std::size_t>(pieces.size() + 1);
  auto noted = job.template allocate<node>({pieces.size(), noted_sources});
  const induction<view_type> shared{columns,     set,          {pieces.data(), pieces.size()},
                                    kept.data(), noted.data(), among.linked_pairs};
  job.for_each_edge(first_pieces.data(), asked, pieces.size(),
                    cut_piece<Queries>{queries, runs.data(), first_pieces.data(), pieces.data()});
  job.for_each(pieces.size(), sift_piece<view_type>{shared}, 32);
  job.scan(pieces.size(), count_kept{kept.data()}, starts.data());

  const std::size_t edges = exact_size(job, starts.data() + pieces.size());
  check_sample_size<offset>(edges);
  induced_edges<view_type, Job::memory> out{
      expansion<view_type, Job::memory>::allocate(job, asked, edges, {0, edge_ids}),
      job.template allocate<node>(edges)};
  node* const sources = out.hop.row.data();
  job.for_each(asked + 1, take_element<std::size_t, std::size_t, offset>{
                              starts.data(), first_pieces.data(), out.hop.colptr.data()});
  job.for_each(pieces.size(),
               write_piece_edges<view_type>{shared, starts.data(), sources, out.owners.data(),
                                            out.hop.edge_ids.data()},
               16);
  if (set.bits_suffice && size + edges <= max_batch_nodes) {
    auto labels = relabeler(job, converted<node>(job, among.nodes.data(), size), graph.num_nodes());
    relabel(job, labels, sources, edges);
  } else {
    if (!has_map) fill_map();
    const auto labels =
        find_all(job, set.map, source_keys<node>{set, sources, out.owners.data()}, edges);
    job.for_each(edges, convert_element<node, std::uint32_t>{labels.data(), sources});
  }
  job.wait();
  return out;
}

}  // namespace khop::detail
