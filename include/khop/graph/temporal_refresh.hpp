// Brings a GPU's copy of a temporal graph up to date, by sending what the appends since have
// written.
#pragma once

#include <cstddef>
#include <vector>

#include "khop/core/copy.hpp"
#include "khop/cpu/backend.hpp"
#include "khop/graph/temporal.hpp"

namespace khop {
namespace detail {

/// Copies some entries of `width` bytes from the host to the same positions of `to`.
template <class Job>
void send_entries(Job& job, const placed_bytes& from, const placed_bytes& to, std::size_t width,
                  const std::vector<std::size_t>& positions) {
  array<std::byte> values({positions.size(), width});
  for (std::size_t i = 0; i < positions.size(); ++i)
    std::copy_n(from.data + positions[i] * width, width, &values[i * width]);
  scatter(job,
          row_target<std::size_t>{to.mutable_data(), width, job.input(positions), positions.size(),
                                  to.size / width},
          job.input(values));
  job.wait();
}

/// Does nothing, and says so, where a whole copy is needed or cheaper.
template <class Ctx, class Node, class Offset, class Time>
bool send_changes(Ctx& gpu, const temporal_graph<Node, Offset, Time>& graph,
                  temporal_state<Time>& copy) {
  const temporal_state<Time>& source = graph.state();
  if (copy.copy_of.layout != source.layout || copy.memory.spans.size != source.memory.spans.size ||
      graph.where() == place::device)
    return false;
  const auto first = source.journal.begin() + static_cast<std::ptrdiff_t>(copy.copy_of.changes);
  std::vector<std::size_t> nodes;
  std::vector<std::size_t> positions;
  for (auto change = first; change != source.journal.end(); ++change) {
    if (positions.size() + change->count > source.memory.used / 16 + 1024) return false;
    nodes.push_back(change->node);
    for (std::size_t i = 0; i < change->count; ++i) positions.push_back(change->first + i);
  }
  copy.journal.insert(copy.journal.end(), first, source.journal.end());
  typename Ctx::job job(gpu);
  job.check_readable(copy.memory.row, "the copy");
  send_entries(job, source.memory.row, copy.memory.row, sizeof(Node), positions);
  send_entries(job, source.memory.edge_ids, copy.memory.edge_ids, sizeof(Offset), positions);
  send_entries(job, source.memory.times, copy.memory.times, sizeof(Time), positions);
  send_entries(job, source.memory.capacities, copy.memory.capacities, sizeof(Offset), nodes);
  send_entries(job, source.memory.spans, copy.memory.spans, sizeof(column_span<Offset>), nodes);
  copy.memory.used = source.memory.used;
  return true;
}

}  // namespace detail

/// Makes `copy`, which is in device or pinned memory, equal `graph`. If it was copied from that
/// graph, this costs about as much as the appends since.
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
