// One hop on the CPU. The work is cache misses, so it runs as separate passes that can each
// prefetch far ahead: plan every query from colptr; then, chunk by chunk, pick positions without
// waiting for `row`, and fetch them. The caller's thread relabels finished chunks, in order, while
// the others pick and fetch.
#pragma once

#include <algorithm>
#include <utility>

#include "khop/detail/cpu/fetch.hpp"
#include "khop/detail/cpu/locate.hpp"
#include "khop/detail/cpu/relabeler.hpp"

namespace khop::detail {

/// How far past its last position a batched rule may write.
inline constexpr std::size_t position_slack = 24;

struct no_look_ahead {
  template <class State>
  void operator()(const State& /*later*/) const {}
};

/// Consecutive queries whose picks go, one after another, to `positions`.
template <class Rows, class Queries, class Node>
struct pick_task {
  Rows rows;              ///< gives each query's planned_row
  const Node* neighbors;  ///< the graph's `row`, to prefetch from
  Queries queries;
  std::size_t begin;
  std::size_t end;
  std::uint64_t key;
  std::size_t* positions;
  std::size_t* table;
  std::size_t table_size;  ///< at least what `picks` needs

  /// The same task, with its plans read through `other`.
  template <class Other>
  pick_task<Other, Queries, Node> with_rows(Other other) const {
    return {other, neighbors, queries, begin, end, key, positions, table, table_size};
  }

  template <class Rule>
  void pick_one(const Rule& rule, std::size_t row, std::size_t* out) const {
    pick_row(rule, rows[row], generator(key, queries.stream(row)), out, table);
  }

  /// Calls pick(row, out) for each row, after look_ahead(state) for one a little further on.
  template <class Pick, class LookAhead>
  void for_each_row(const Pick& pick, const LookAhead& look_ahead) const {
    constexpr std::size_t lookahead = 8;
    std::size_t* out = positions;
    for (std::size_t row = begin; row < end; out += rows[row++].count) {
      if (row + lookahead < end && !rows[row + lookahead].as_stored)
        look_ahead(rows[row + lookahead].state);
      pick(row, out);
    }
  }

  template <class Rule, class LookAhead = no_look_ahead>
  void pick_each(const Rule& rule, const LookAhead& look_ahead = {}) const {
    for_each_row([&](std::size_t row, std::size_t* out) { pick_one(rule, row, out); }, look_ahead);
  }
};

/// A rule may specialise this with a faster form that gives the same picks: `pick` to write their
/// positions, or fetch(rule, task, set, from, to) to copy their values from one array.
template <class Rule>
struct batched_rule {
  template <class Task>
  static void pick(const Rule& rule, const Task& task, isa /*set*/) {
    task.pick_each(rule);
  }
};

struct chunk_summary {
  std::size_t first_edge;
  std::size_t edges;
  std::size_t most_picks;  ///< of one query; 0 if every column is taken as stored
};

template <class Graph, class Queries, class Rule>
class cpu_hop {
  using offset = Graph::offset_type;
  using selection_type = plan_of<Rule, Graph, Queries>;
  using row_type = planned_row<selection_type>;
  using task_type = pick_task<const row_type*, Queries, typename Graph::node_type>;

 public:
  cpu_hop(cpu_job& job, const Graph& graph, const Queries& queries, const Rule& rule,
          hop_request request)
      : job_(job),
        graph_(graph),
        queries_(queries),
        rule_(rule),
        request_(request),
        tiles_{queries.size.get(), rows_per_chunk(rule.bound())},
        rows_(job.allocate<row_type>(tiles_.size)),
        runs_(job.allocate<edge_run>(pruned<Graph> ? tiles_.size : 0)),
        chunks_(job.allocate<chunk_summary>(tiles_.count())) {}

  expansion<Graph, place::host> run(cpu_relabeler<typename Graph::node_type>* labels) {
    job_.parallel(chunks_.size(), job_.workers_for(tiles_.size, rows_per_worker),
                  [this](std::size_t chunk, std::size_t) { plan(chunk); });
    const std::size_t workers = allocate();
    const auto produce = [this](std::size_t chunk, std::size_t worker) { fill(chunk, worker); };
    if (labels == nullptr) {
      job_.parallel(chunks_.size(), workers, produce);
    } else {
      labels->begin_hop(out_.row.size());
      job_.pipeline(chunks_.size(), workers, produce, [&](std::size_t chunk) {
        labels->relabel(out_.row.data() + chunks_[chunk].first_edge, chunks_[chunk].edges);
      });
    }
    return std::move(out_);
  }

 private:
  static constexpr std::size_t rows_per_worker = 1024;
  static constexpr std::size_t edges_per_worker = 2048;
  static constexpr std::size_t least_table = 8192;

  /// About 4,096 edges: enough to prefetch ahead in, and few enough to stay in the cache.
  static std::size_t rows_per_chunk(std::size_t bound) {
    return bound == unbounded ? 128 : std::clamp<std::size_t>(256 / (bound + 1), 1, 64) * 16;
  }

  void plan(std::size_t chunk) {
    const Rule rule = rule_;
    row_type* const rows = rows_.data();
    if constexpr (requires(column<typename Graph::node_type> edges) { rule.prefetch(edges); }) {
      locate(graph_, queries_, tiles_.begin(chunk), tiles_.end(chunk),
             [&](auto edges, auto /*asked*/) { rule.prefetch(edges); });
    }
    chunk_summary summary{};
    locate(graph_, queries_, tiles_.begin(chunk), tiles_.end(chunk), [&](auto edges, auto asked) {
      const selection_type chosen = rule.plan(edges, asked);
      row_type& row = rows[asked.row];  // member by member, or GCC stalls on a copy on the stack
      row.count = chosen.count;
      row.state = chosen.state;
      row.as_stored = chosen.as_stored;
      row.first = edges.first;
      if constexpr (pruned<Graph>) runs_[asked.row] = edges;
      summary.edges += chosen.count;
      summary.most_picks = std::max(summary.most_picks, chosen.count * !chosen.as_stored);
    });
    chunks_[chunk] = summary;
  }

  /// Places the chunks, allocates the result and each worker's scratch, and counts the workers.
  std::size_t allocate() {
    std::size_t edges = 0;

    for (chunk_summary& chunk : chunks_) {
      chunk.first_edge = std::exchange(edges, edges + chunk.edges);
      if (!copies_columns(chunk))
        positions_size_ = std::max(positions_size_, chunk.edges + position_slack);
      if (chunk.most_picks > picks::scan_limit)
        table_size_ = std::max({table_size_, picks::table_size(chunk.most_picks), least_table});
    }
    check_sample_size<offset>(edges);
    out_ = out_.allocate(job_, tiles_.size, edges, request_);
    out_.colptr[tiles_.size] = static_cast<offset>(edges);
    const std::size_t workers = std::min(job_.workers_for(edges, edges_per_worker), chunks_.size());
    scratch_ = job_.allocate<std::size_t>({workers, round_up(positions_size_ + table_size_, 16)});
    return workers;
  }

  /// Long stored columns are copied whole; short ones are fetched faster by position.
  bool copies_columns(const chunk_summary& chunk) const {
    return !pruned<Graph> && chunk.most_picks == 0 && chunk.edges > 16 * tiles_.step;
  }

  void fill(std::size_t index, std::size_t worker) {
    const chunk_summary chunk = chunks_[index];
    const std::size_t begin = tiles_.begin(index);
    const auto rows = rows_.view().subview(begin, tiles_.end(index) - begin);
    offset* colptr = out_.colptr.data() + begin;
    for (std::size_t edge = chunk.first_edge; const row_type& row : rows) {
      *colptr++ = static_cast<offset>(std::exchange(edge, edge + row.count));
    }
    if (copies_columns(chunk)) {
      return fetch(chunk, [&](auto from, auto* to) { fetch_columns(from, rows, to); });
    }
    std::size_t* const positions = scratch_.data() + worker * scratch_.shape()[1];
    const task_type task{rows_.data(),      graph_.row,   queries_,  begin,
                         tiles_.end(index), request_.key, positions, positions + positions_size_,
                         table_size_};
    const isa set = job_.instruction_set();
    if constexpr (!pruned<Graph> && requires {
                    batched_rule<Rule>::fetch(rule_, task, set, graph_.row, out_.row.data());
                  }) {
      fetch(chunk,
            [&](auto from, auto* to) { batched_rule<Rule>::fetch(rule_, task, set, from, to); });
    } else {
      batched_rule<Rule>::pick(rule_, task, set);
      if constexpr (pruned<Graph>) skip_holes(task);
      fetch(chunk, [&](auto from, auto* to) { fetch_positions(from, positions, chunk.edges, to); });
    }
  }

  void skip_holes(const task_type& task) const {
    task.for_each_row(
        [&](std::size_t row, std::size_t* picked) {
          const edge_run edges = runs_[row];
          for (std::size_t i = 0; edges.num_holes > 0 && i < rows_[row].count; ++i)
            picked[i] = edges.position(picked[i] - edges.first);
        },
        no_look_ahead{});
  }

  /// Calls copy(from, to) for each array of the graph that is asked for.
  template <class Copy>
  void fetch(const chunk_summary& chunk, const Copy& copy) {
    copy(graph_.row, out_.row.data() + chunk.first_edge);
    if constexpr (timed<Graph>) {
      if (request_.times) copy(graph_.times, out_.times.data() + chunk.first_edge);
    }
    if (!request_.edge_ids) return;
    offset* const ids = out_.edge_ids.data() + chunk.first_edge;
    if constexpr (!timed<Graph>) {
      if (graph_.edge_ids == nullptr) return copy(own_positions<offset>{}, ids);
    }
    copy(graph_.edge_ids, ids);
  }

  cpu_job& job_;
  Graph graph_;
  Queries queries_;
  Rule rule_;
  hop_request request_;
  tiling tiles_;
  array<row_type> rows_;
  array<edge_run> runs_;  ///< only of a pruned graph
  array<chunk_summary> chunks_;
  array<std::size_t> scratch_;  ///< a row for each worker: positions, then the table of `picks`
  std::size_t positions_size_ = 0;
  std::size_t table_size_ = 0;
  expansion<Graph, place::host> out_;
};

/// With no `labels`, the sources keep their global ids.
template <class Graph, class Queries, class Rule>
auto expand_view(cpu_job& job, const Graph& graph, const Queries& queries, const Rule& rule,
                 hop_request request, cpu_relabeler<typename Graph::node_type>* labels = nullptr) {
  return cpu_hop(job, graph, queries, rule, request).run(labels);
}

template <class Node, class Offset>
void join_hops(cpu_job& job, const list<hop_edges<Node, Offset>>& hops, std::size_t /*most_edges*/,
               edge_lists<Node, Offset> out) {
  for (std::size_t at = 0; const hop_edges<Node, Offset>& hop : hops) {
    const std::size_t edges = hop.edges.get();
    job.copy(out.src + at, bytes_of(view(hop.row, edges)));
    if (out.edge_ids != nullptr) job.copy(out.edge_ids + at, bytes_of(view(hop.edge_ids, edges)));
    job.number_rows(hop.colptr, hop.queries, edges, out.dst + at, hop.first_query);
    at += edges;
  }
}

}  // namespace khop::detail
