// The graph whose edges are events in time, which can grow and forget.
#pragma once

#include <memory>
#include <utility>

#include "khop/detail/graph/temporal_append.hpp"
#include "khop/detail/graph/temporal_refresh.hpp"
#include "khop/detail/primitives/copy.hpp"

namespace khop {

/// Each node's events, in the order of time and then of edge id. make_temporal_graph,
/// make_node_timed_graph and load_temporal_graph make one. Copies are handles of one graph.
///
/// Many threads may sample it at once. A change throws invalid_argument while another uses it.
template <index_type Node = std::int32_t, index_type Offset = std::int64_t,
          khop::time_type Time = std::int64_t>
class temporal_graph {
 public:
  using node_type = Node;      ///< The type of node ids.
  using offset_type = Offset;  ///< The type of offsets, counts and edge ids.
  using time_type = Time;      ///< The type of times.
  using view_type = detail::timed_view<Node, Offset, Time>;

  temporal_graph(detail::temporal_memory checked, detail::temporal_counts counts)
      : state_(std::make_shared<state_type>(state_type{std::move(checked), counts})) {}
  // A move copies too, so that no handle is left without a graph.
  temporal_graph(const temporal_graph&) = default;
  temporal_graph& operator=(const temporal_graph&) = default;

  /// How many nodes there are, with or without events.
  std::size_t num_nodes() const { return reading()->counts.nodes; }
  /// The entries of all columns: an event that is history for both ends counts twice.
  std::size_t num_edges() const { return reading()->counts.edges; }
  /// No edge id is less than this. It rises as events are dropped.
  std::size_t first_edge_id() const { return reading()->counts.first_edge_id; }
  /// The id that the next appended event will get.
  std::size_t next_edge_id() const { return reading()->counts.next_edge_id; }
  /// Whether an event is history for its destination only.
  bool directed() const { return reading()->counts.directed; }
  place where() const { return reading()->memory.row.where; }  ///< Where the events are.

  graph_facts facts() const {
    const auto now = reading();
    return {now->identity(), now->counts.next_edge_id, true};
  }

  /// Adds events in any order, grows the graph to `num_nodes`, and returns the events' edge ids.
  ///
  /// Throws invalid_argument for a bad id or time, for fewer nodes than before, or unless the graph
  /// is in host memory that is not shared.
  ///
  /// Cost: amortised constant time for an event in time order. A late one also moves the later
  /// events of its nodes. Now and then a call lays the whole graph out again.
  template <class Cpu, integer_range Src = id_list, integer_range Dst = id_list,
            time_range Times = std::initializer_list<Time>, integer Count>
  array<Offset> append(Cpu& ctx, const Src& src, const Dst& dst, const Times& times,
                       Count num_nodes) {
    const detail::use alone = begin_use(detail::use::changes);
    return append_events(ctx, *this, src, dst, times, detail::checked_count(num_nodes, "num_nodes"),
                         *state_);
  }

  /// The same with no new nodes.
  template <class Cpu, integer_range Src = id_list, integer_range Dst = id_list,
            time_range Times = std::initializer_list<Time>>
  array<Offset> append(Cpu& ctx, const Src& src, const Dst& dst, const Times& times) {
    return append(ctx, src, dst, times, num_nodes());
  }

  /// Frees the events earlier than `time`. The others keep their ids.
  ///
  /// Throws invalid_argument for a time that `Time` does not hold exactly, or a graph that is not
  /// in the context's memory.
  ///
  /// Cost: in proportion to the events that are left.
  template <context Ctx, class When>
  void drop_before(Ctx& ctx, When time) {
    if (!detail::is_exact_time<Time, When>{&time}(0))
      detail::fail("the time is ", time, ", which the graph's time type does not hold exactly");
    const detail::use alone = begin_use(detail::use::changes);
    drop_events(ctx, *this, static_cast<Time>(time), *state_);
  }

  /// The arrays, for a backend; throws if that backend cannot read them.
  template <class Job>
  view_type view_for(const Job& job, detail::time_bound<Time> bound = {}) const {
    job.keep(begin_use(detail::use::reads));
    const detail::temporal_memory& memory = state_->memory;
    job.check_readable(memory.spans, "the graph");
    job.check_readable(memory.row, "the graph");
    return {memory.spans.as<detail::column_span<Offset>>().data(), memory.row.as<Node>().data(),
            memory.edge_ids.as<Offset>().data(), memory.times.as<Time>().data(), bound};
  }

  detail::use begin_use(detail::use::kind how) const {
    return {std::shared_ptr<const detail::users>(state_, &state_->users), how, "this graph"};
  }
  detail::temporal_state<Time>& state() const { return *state_; }

  template <class F>
  temporal_graph with_memory(const F& f) const {
    const auto held = reading();
    temporal_graph copy(state_->memory.with_memory(f), state_->counts);
    copy.state_->copy_of = state_->identity();
    copy.state_->node_times = state_->node_times;
    return copy;
  }

  template <class F>
  void replace_memory(const F& f) {
    const detail::use alone = begin_use(detail::use::changes);
    state_->memory = state_->memory.with_memory(f);
  }

 private:
  using state_type = detail::temporal_state<Time>;

  detail::in_use<const state_type> reading() const {
    return {{state_->users, detail::use::reads, "this graph"}, *state_};
  }

  std::shared_ptr<state_type> state_;
};

/// Brings `copy`, which to_device or to_pinned made of `graph`, up to date.
///
/// Throws invalid_argument if the copy is in any other memory.
///
/// Cost: it sends what the appends since then wrote, or everything if the graph has been laid out
/// again. The GPU waits.
template <gpu_context Gpu, class Node, class Offset, class Time>
void refresh(Gpu& gpu, temporal_graph<Node, Offset, Time>& copy,
             const temporal_graph<Node, Offset, Time>& graph) {
  if (copy.where() != place::device && copy.where() != place::pinned) {
    detail::fail("the copy is in ", name_of(copy.where()),
                 " memory: make it with khop::to_device or khop::to_pinned");
  }
  const detail::use alone = copy.begin_use(detail::use::changes);
  const detail::use reading = graph.begin_use(detail::use::reads);
  detail::temporal_state<Time>& state = copy.state();
  if (!detail::send_changes(gpu, graph, state)) {
    state.move_to(graph.state().memory.with_memory([&](const detail::placed_bytes& from) {
      return detail::copy_like(gpu, from, copy.where());
    }));
  }
  state.counts = graph.state().counts;
  state.node_times = graph.state().node_times;
  state.copy_of = graph.state().identity();
}

}  // namespace khop
