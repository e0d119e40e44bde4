// A graph of timed events. Column v lists the events that are history for v, by time and then by
// edge id. Columns lie in one arena with gaps between them, so that each can grow in place.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <utility>
#include <vector>

#include "khop/core/placed.hpp"
#include "khop/core/time.hpp"
#include "khop/core/use.hpp"

namespace khop {

struct temporal_graph_options {
  /// An event is history for its destination only. Otherwise it is for both ends, a self loop once.
  bool directed = false;
};

namespace detail {

struct temporal_memory {
  placed_bytes spans;       ///< for each node, and zeros for some to come
  placed_bytes capacities;  ///< the same
  placed_bytes row;
  placed_bytes edge_ids;
  placed_bytes times;
  std::size_t used = 0;  ///< the arena is free from here on

  template <class F>
  temporal_memory with_memory(const F& f) const {
    return {f(spans), f(capacities), f(row), f(edge_ids), f(times), used};
  }
};

struct temporal_counts {
  std::size_t nodes = 0;
  std::size_t edges = 0;
  std::size_t first_edge_id = 0;
  std::size_t next_edge_id = 0;
  bool directed = false;
  bool node_timed = false;  ///< an edge has its source's time, and so may be in its own past
};

/// What one append did to one column.
template <class Time>
struct column_change {
  std::size_t node;
  std::size_t first;  ///< this position of the arena, and `count` from it on, were written
  std::size_t count;
  Time earliest;  ///< of the new events
};

template <class Time>
struct temporal_state {
  temporal_memory memory;
  temporal_counts counts;
  std::uint64_t layout = new_revision();
  std::vector<column_change<Time>> journal = {};
  revision copy_of = {};              ///< what this equals, if it is a copy
  std::vector<Time> node_times = {};  ///< if nodes have times; `dawn` where one is not known
  detail::users users = {};

  revision now() const { return {layout, journal.size()}; }
  revision identity() const { return copy_of == revision{} ? now() : copy_of; }

  /// From an edge that leaves the node.
  void learn_node_time(std::size_t node, Time time) {
    if (node_times[node] == dawn<Time>) node_times[node] = time;
  }

  void move_to(temporal_memory other) {
    memory = std::move(other);
    layout = new_revision();
    journal = {};
    copy_of = {};
  }
};

}  // namespace detail

/// Made by make_temporal_graph or load_temporal_graph. Copies are handles of one graph. Sampling is
/// safe from many threads; `append`, `drop_before` and `refresh` need the graph alone, and are
/// refused otherwise.
template <index_type Node = std::int32_t, index_type Offset = std::int64_t,
          khop::time_type Time = std::int64_t>
class temporal_graph {
 public:
  using node_type = Node;
  using offset_type = Offset;
  using time_type = Time;
  using view_type = detail::timed_view<Node, Offset, Time>;

  temporal_graph(detail::temporal_memory checked, detail::temporal_counts counts)
      : state_(std::make_shared<state_type>(state_type{std::move(checked), counts})) {}
  // A move copies too, so that no handle is left without a graph.
  temporal_graph(const temporal_graph&) = default;
  temporal_graph& operator=(const temporal_graph&) = default;

  std::size_t num_nodes() const { return reading()->counts.nodes; }
  /// The entries of all columns: an event that is history for both ends counts twice.
  std::size_t num_edges() const { return reading()->counts.edges; }
  /// Every edge id is at least the first of these and less than the second.
  std::size_t first_edge_id() const { return reading()->counts.first_edge_id; }
  std::size_t next_edge_id() const { return reading()->counts.next_edge_id; }
  bool directed() const { return reading()->counts.directed; }
  place where() const { return reading()->memory.row.where; }

  graph_facts facts() const {
    const auto now = reading();
    return {now->identity(), now->counts.next_edge_id, true};
  }

  /// Adds events in any order, and returns their edge ids. The graph must be in host memory.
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

}  // namespace khop
