// One hop on the GPU. A block takes a tile of queries: a thread plans each, a running sum places
// their columns, the rule picks, and a thread for each edge fetches it and claims its label. With a
// small fanout all of that is one launch, and the picks stay in shared memory.
//
// Buffers are sized by queries x the rule's bound, so the host does not wait. If there is no bound,
// or it passes the context's budget, the same kernel first only counts.
#pragma once

#include <algorithm>

#include "khop/detail/gpu/relabeler.cuh"
#include "khop/detail/gpu/team_rules.cuh"
#include "khop/detail/primitives/graph_views.hpp"

namespace khop::detail {

/// The most picks of one tile in shared memory.
inline constexpr std::size_t tile_edges = 2048;

template <class Graph>
struct edge_writer {
  Graph graph;
  Graph::node_type* row;
  Graph::offset_type* edge_ids;
  Graph::time_type* times;

  __device__ auto fetch(std::size_t position, std::size_t edge) const {
    const auto neighbor = graph.row[position];
    if (edge_ids != nullptr) edge_ids[edge] = graph.edge_id(position);
    if constexpr (timed<Graph>) {
      if (times != nullptr) times[edge] = graph.times[position];
    }
    return row[edge] = neighbor;
  }
};

/// The picks of a large fanout, which a launch of their own fetches so that a hub is shared out.
struct long_picks {
  std::size_t* positions;
  std::size_t* tables;
  edge_run* stored;  ///< for each query: its column if that is taken as stored, or else nothing
};

template <class Graph>
struct fetch_long_pick {
  edge_writer<Graph> out;
  const Graph::offset_type* colptr;
  long_picks picked;

  __device__ void operator()(std::size_t row, std::size_t edge) const {
    const edge_run& stored = picked.stored[row];
    out.fetch(
        stored.degree > 0 ? stored.position(edge - as_size(colptr[row])) : picked.positions[edge],
        edge);
  }
};

template <class Graph, class Queries, class Rule>
struct hop_work {
  using plan = planned_row<plan_of<Rule, Graph, Queries>>;

  edge_writer<Graph> out;
  Queries queries;
  Rule rule;
  std::uint64_t key;
  std::size_t per_tile;
  std::size_t* total;
  std::size_t* long_count;               ///< set to 0 if any query needs the table of `picks`
  Graph::offset_type* colptr = nullptr;  ///< null: only count
  long_picks picked = {};                ///< null: fetch at once
  label_words<typename Graph::node_type> labels = {};  ///< null: claim none

  /// This and the next are for all threads of a block, of which the i-th has the query first + i.
  __device__ plan plan_tile(std::size_t first, bool has_query,
                            const column<typename Graph::node_type>& edges) const {
    const team_rule<Rule> together{{rule}};
    const std::size_t row = first + threadIdx.x;
    const bool shares = has_query && together.shares_plan(edges, queries[row]);
    plan own{};
    if (has_query && !shares) own = {rule.plan(edges, queries[row]), edges.first};
    team::for_each_thread(shares, [&](unsigned i) {
      const auto made = together.plan(broadcast(edges, i == threadIdx.x), queries[first + i]);
      if (i == threadIdx.x) own = {made, edges.first};
    });
    return own;
  }

  __device__ void pick_tile(std::size_t first, const plan& own, const edge_run& edges,
                            std::size_t* positions, std::size_t* table) const {
    __shared__ std::size_t small_table[2 * picks::scan_limit];
    const team_rule<Rule> together{{rule}};
    const std::size_t row = first + threadIdx.x;
    const bool shares =
        own.count > 0 && !own.as_stored && together.shares_pick(own.state, own.count, row);
    if (own.count > 0 && !shares) {
      pick_row(rule_for(rule, row), own, generator(key, queries.stream(row)), positions, table);
      for (std::size_t i = 0; pruned<Graph> && i < own.count; ++i)
        step_over_holes(edges, positions[i]);
    }
    team::for_each_thread(shares, [&](unsigned i) {
      const bool source = i == threadIdx.x;
      std::size_t* const room = own.count > picks::scan_limit ? table : small_table;
      const auto to = broadcast(team_picks{positions, own.count, own.first, room, row}, source);
      together.pick(broadcast(own.state, source), generator(key, queries.stream(to.row)), to);
      if constexpr (pruned<Graph>) {
        const edge_run run = broadcast(edges, source);
        team::for_each(to.count, [&](std::size_t j) { step_over_holes(run, to.words[j]); });
      }
    });
  }

  __device__ static void step_over_holes(const edge_run& edges, std::size_t& picked_at) {
    picked_at = edges.position(picked_at - edges.first);
  }
};

template <class Graph, class Queries, class Rule>
__global__ void __launch_bounds__(threads_per_block, 1)
    hop_kernel(job_record* record, hop_work<Graph, Queries, Rule> hop, tile_chain chain) {
  __shared__ std::size_t staged[tile_edges];
  if (record->failed()) return;
  hop.labels.enter_nodes();
  const std::size_t tile = chain.take_tile();
  const std::size_t size = hop.queries.size.get(), first = tile * hop.per_tile;
  if (first > size) return;
  const std::size_t row = threadIdx.x < hop.per_tile ? first + threadIdx.x : unbounded;

  column<typename Graph::node_type> edges;
  if (row < size) edges = hop.out.graph.candidates(hop.queries[row]);
  auto own = hop.plan_tile(first, row < size, edges);
  const partial_sum in_tile = sum_over_block(own.count);
  const std::size_t tile_start = chain.sum_before(tile, in_tile.total);
  const std::size_t start = tile_start + in_tile.before;
  if (row == size) *hop.total = start;
  if (hop.colptr == nullptr) {
    if (!own.as_stored && own.count > picks::scan_limit) atomic_min(hop.long_count, std::size_t{0});
    return;
  }
  if (row <= size) hop.colptr[row] = static_cast<Graph::offset_type>(start);

  const bool at_once = hop.picked.stored == nullptr;
  if (!at_once && row < size) {
    hop.picked.stored[row] = own.as_stored ? edge_run(edges) : edge_run();
    if (own.as_stored) own.count = 0;
  }
  hop.pick_tile(first, own, edges, at_once ? staged + in_tile.before : hop.picked.positions + start,
                hop.picked.tables + 2 * start);
  __syncthreads();
  for (std::size_t i = threadIdx.x; at_once && i < in_tile.total; i += threads_per_block) {
    const auto neighbor = hop.out.fetch(staged[i], tile_start + i);
    if (hop.labels.words != nullptr) hop.labels.claim(neighbor, tile_start + i);
  }
}

template <class Graph, class Queries, class Rule>
auto expand_view(gpu_job& job, const Graph& graph, const Queries& queries, const Rule& rule,
                 hop_request request, gpu_relabeler<typename Graph::node_type>* labels = nullptr) {
  constexpr std::size_t bytes_per_edge = 48;  // with the relabeler's share
  const std::size_t count = queries.size.bound;
  const bool at_once = rule.bound() <= picks::scan_limit;
  const std::size_t most_per_tile =
      at_once ? lesser(tile_edges / std::max<std::size_t>(rule.bound(), 1), threads_per_block)
              : threads_per_block;
  // A small hop takes small tiles, and so reaches more of the GPU.
  const std::size_t per_tile =
      std::clamp<std::size_t>(count / job.multiprocessors() + 1, 16, most_per_tile);
  hop_work<Graph, Queries, Rule> hop{
      {graph, {}, {}, {}}, queries, rule, request.key, per_tile, job.new_size(), job.new_size()};
  const auto launch = [&, tiles = count / per_tile + 1] {
    job.launch(hop_kernel<Graph, Queries, Rule>, tiles, threads_per_block, hop,
               tile_chain(job, tiles));
  };

  const std::size_t most_edges = lesser(job.max_bound_bytes() / bytes_per_edge, max_batch_nodes);
  bool needs_tables = !at_once;
  bounded_size edges{count * rule.bound(), hop.total};
  if (count > 0 && rule.bound() > most_edges / count) {
    launch();
    job.wait();
    edges = job.size(edges);
    needs_tables = job.size({0, hop.long_count}) == 0;
    check_sample_size<typename Graph::offset_type>(edges.bound);
  }

  auto out = expansion<Graph, place::device>::allocate(job, count, edges, request);
  hop.out = {graph, out.row.data(), out.edge_ids.data(), out.times.data()};
  hop.colptr = out.colptr.data();
  if (at_once) {
    if (labels != nullptr) hop.labels = labels->begin_hop(job, edges);
    launch();
    if (labels != nullptr) labels->rank(job, out.row.data(), edges);
    return out;
  }
  auto positions = job.allocate<std::size_t>(edges.bound);
  auto tables = job.allocate<std::size_t>(needs_tables ? 2 * edges.bound : 0);
  auto stored = job.allocate<edge_run>(count + 1);
  hop.picked = {positions.data(), tables.data(), stored.data()};
  launch();
  job.for_each_edge(hop.colptr, queries.size, edges,
                    fetch_long_pick<Graph>{hop.out, hop.colptr, hop.picked});
  if (labels != nullptr) labels->relabel(job, out.row.data(), edges);
  return out;
}

template <class Node, class Offset>
struct join_edge {
  const hop_edges<Node, Offset>* hops;
  std::size_t num_hops;
  edge_lists<Node, Offset> out;

  __device__ void operator()(std::size_t at) const {
    for (std::size_t h = 0, edge = at; h < num_hops; edge -= hops[h++].edges.get()) {
      const hop_edges<Node, Offset>& hop = hops[h];
      if (edge >= hop.edges.get()) continue;
      out.src[at] = hop.row[edge];
      out.dst[at] = static_cast<Node>(hop.first_query.get() +
                                      count_below(hop.colptr + 1, hop.queries.get(), edge + 1));
      if (out.edge_ids != nullptr) out.edge_ids[at] = hop.edge_ids[edge];
      return;
    }
  }
};

/// One launch for all hops, which have at most so many edges.
template <class Node, class Offset>
void join_hops(gpu_job& job, const list<hop_edges<Node, Offset>>& hops, std::size_t most_edges,
               edge_lists<Node, Offset> out) {
  job.for_each(most_edges, join_edge<Node, Offset>{job.input(hops), hops.size(), out});
}

}  // namespace khop::detail
