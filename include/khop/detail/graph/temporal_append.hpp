// Changes a temporal graph. New events are sorted into runs, one for each column, and each run is
// merged in from the column's end: it costs its own length, plus the later events that it
// displaces. Everything that can fail comes before the first write.
#pragma once

#include <algorithm>
#include <numeric>
#include <utility>

#include "khop/detail/graph/build.hpp"
#include "khop/detail/graph/temporal_layout.hpp"
#include "khop/detail/primitives/time.hpp"

namespace khop::detail {

template <class Graph>
class event_merger {
  using node = Graph::node_type;
  using offset = Graph::offset_type;
  using time = Graph::time_type;

 public:
  template <class Events>
  event_merger(cpu_job& job, const Graph& graph, const Events& events, const array<time>& times)
      : job_(job), graph_(graph), state_(graph.state()), nodes_(events.num_nodes) {
    auto entries = job.allocate<entry>(2 * events.size);
    auto columns = job.allocate<std::size_t>(entries.size());
    std::size_t size = 0;
    const auto add = [&](auto source, auto column, std::size_t event) {
      entries[size] = {static_cast<node>(source), static_cast<offset>(graph.next_edge_id() + event),
                       times[event]};
      columns[size++] = as_size(column);
    };
    for (const std::size_t i :
         order_by(job, events.size, number_key<time>{times.data()}).positions) {
      add(events.src[i], events.dst[i], i);
      if (!graph.directed() && as_size(events.src[i]) != as_size(events.dst[i]))
        add(events.dst[i], events.src[i], i);
    }
    columns.truncate(size);
    entries.truncate(size);
    sort(job, columns, entries, 64);
    columns_ = std::move(columns);
    entries_ = std::move(entries);
  }

  void run() {
    make_room();
    const arena_of<Graph> out(state_.memory);
    for (const std::size_t column : columns_) {
      const std::size_t end = as_size(out.spans[column].first + out.spans[column].degree);
      prefetch_far(out.row + end), prefetch_far(out.edge_ids + end), prefetch_far(out.times + end);
    }
    for_each_run([&](std::size_t column, view<const entry> added) { merge(out, column, added); });
    state_.counts.nodes = nodes_;
    state_.counts.edges += entries_.size();
    state_.copy_of = {};
  }

 private:
  struct entry {
    node source;
    offset id;
    time when;
  };

  static std::size_t grown(std::size_t degree) { return degree + degree / 2 + 2; }

  template <class Visit>
  void for_each_run(const Visit& visit) const {
    for (std::size_t first = 0, last = 0; first < columns_.size(); first = last) {
      while (last < columns_.size() && columns_[last] == columns_[first]) ++last;
      visit(columns_[first], entries_.view().subview(first, last - first));
    }
  }

  void make_room() {
    add_nodes();
    const arena_of<Graph> now(state_.memory);
    std::size_t needed = 0;
    std::size_t needed_if_all_move = 0;
    for (const std::size_t column : columns_)
      prefetch(now.spans + column), prefetch(now.capacities + column);
    for_each_run([&](std::size_t column, view<const entry> added) {
      const std::size_t degree = as_size(now.spans[column].degree) + added.size();
      needed += degree > as_size(now.capacities[column]) ? grown(degree) : 0;
      needed_if_all_move += grown(degree);
    });
    if (state_.memory.used + needed > state_.memory.row.size / sizeof(node)) {
      const later_events<typename Graph::view_type> all{graph_.view_for(job_), dawn<time>};
      state_.move_to(lay_out<Graph>(job_, all, nodes_, {.extra = needed_if_all_move}).memory);
    }
    auto& journal = state_.journal;
    if (journal.size() + columns_.size() > journal.capacity())
      journal.reserve(2 * journal.size() + columns_.size());
  }

  void add_nodes() {
    if (nodes_ <= state_.memory.capacities.size / sizeof(offset)) return;
    const auto longer = [&]<class T>(view<const T> old) {
      array<T> values(nodes_ + nodes_ / 2);
      std::fill(std::ranges::copy(old, values.begin()).out, values.end(), T{});
      return hold(std::move(values));
    };
    temporal_memory& memory = state_.memory;
    memory.spans = longer(memory.spans.as<column_span<offset>>());
    memory.capacities = longer(memory.capacities.as<offset>());
  }

  void merge(const arena_of<Graph>& out, std::size_t column, view<const entry> added) {
    const std::size_t old_first = as_size(out.spans[column].first);
    std::size_t kept = as_size(out.spans[column].degree);
    const std::size_t degree = kept + added.size();
    const bool moves = degree > as_size(out.capacities[column]);
    const std::size_t first = moves ? state_.memory.used : old_first;
    if (moves) {
      std::copy_n(out.row + old_first, kept, out.row + first);
      std::copy_n(out.edge_ids + old_first, kept, out.edge_ids + first);
      std::copy_n(out.times + old_first, kept, out.times + first);
      out.capacities[column] = static_cast<offset>(grown(degree));
      state_.memory.used += grown(degree);
    }
    for (std::size_t left = added.size(); left > 0; --left) {
      const entry& next = added[left - 1];
      for (; kept > 0 && out.times[first + kept - 1] > next.when; --kept) {
        const std::size_t from = first + kept - 1;
        out.set(from + left, out.row[from], out.edge_ids[from], out.times[from]);
      }
      out.set(first + kept + left - 1, next.source, next.id, next.when);
    }
    out.spans[column] = {static_cast<offset>(first), static_cast<offset>(degree)};
    const std::size_t untouched = moves ? 0 : kept;
    state_.journal.push_back({column, first + untouched, degree - untouched, added[0].when});
  }

  cpu_job& job_;
  const Graph& graph_;
  temporal_state<time>& state_;
  std::size_t nodes_;
  array<std::size_t> columns_;  ///< ascending, one for each entry
  array<entry> entries_;
};

template <class Graph, class Src, class Dst, class Times, class Time>
auto append_events(cpu& ctx, const Graph& graph, const Src& src, const Dst& dst, const Times& times,
                   std::size_t num_nodes, temporal_state<Time>& state) {
  using offset = Graph::offset_type;
  if (graph.where() != place::host) {
    fail("the graph is in ", name_of(graph.where()),
         " memory: append to one in host memory, and call khop::refresh");
  }
  if (state.memory.row.backing != nullptr)
    fail("the graph is in shared memory: append to a copy made with khop::to_host");
  if (num_nodes < graph.num_nodes())
    fail("num_nodes is ", num_nodes, ", but the graph has ", graph.num_nodes());
  cpu_job job(ctx);
  const auto events =
      checked_edges(job, src, dst, checked_node_count<typename Graph::node_type>(num_nodes));
  if (graph.next_edge_id() + events.size > largest<offset>) fail("the edge ids would pass 32 bits");
  auto ids = job.allocate<offset>(events.size);
  std::ranges::iota(ids, static_cast<offset>(graph.next_edge_id()));
  auto when = load_times<Time>(job, times, events.size);
  if (state.counts.node_timed) state.node_times.resize(num_nodes, dawn<Time>);
  for (std::size_t i = 0; state.counts.node_timed && i < events.size; ++i)
    when[i] = std::max(when[i], state.node_times[as_size(events.src[i])]);
  event_merger<Graph>(job, graph, events, when).run();
  for (std::size_t i = 0; state.counts.node_timed && i < events.size; ++i)
    state.learn_node_time(as_size(events.src[i]), when[i]);
  state.counts.next_edge_id += events.size;
  return ids;
}

/// Each thread takes a column.
template <class Graph>
struct find_first_id {
  arena_of<Graph> columns;
  std::size_t* least;

  KHOP_HOST_DEVICE void operator()(std::size_t node) const {
    const auto* const ids = columns.edge_ids + columns.spans[node].first;
    std::size_t first = unbounded;
    for (std::size_t i = 0; i < as_size(columns.spans[node].degree); ++i)
      first = lesser(first, as_size(ids[i]));
    atomic_min(least, first);
  }
};

template <class Ctx, class Graph, class Time>
void drop_events(Ctx& ctx, const Graph& graph, Time start, temporal_state<Time>& state) {
  if (graph.where() != Ctx::memory) {
    fail("the graph is in ", name_of(graph.where()),
         " memory, and this context drops events only in ", name_of(Ctx::memory), " memory");
  }
  typename Ctx::job job(ctx);
  auto kept = lay_out<Graph>(
      job, later_events<typename Graph::view_type>{graph.view_for(job), start}, graph.num_nodes());
  auto least = job.template allocate<std::size_t>(1);
  job.fill_with_ones(least);
  job.for_each(graph.num_nodes(), find_first_id<Graph>{arena_of<Graph>(kept.memory), least.data()},
               16);
  const bounded_size first_id = job.size_at(least.data(), unbounded);
  job.wait();
  state.counts.edges = kept.edges;
  state.counts.first_edge_id = lesser(job.size(first_id), graph.next_edge_id());
  state.move_to(std::move(kept.memory));
}

}  // namespace khop::detail
