// Brings a GPU's copy of a temporal graph up to date, by sending what the appends since have
// written.
#pragma once

#include <algorithm>
#include <vector>

#include "khop/detail/cpu/backend.hpp"
#include "khop/detail/graph/temporal_state.hpp"

namespace khop::detail {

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
template <class Ctx, class Graph, class Time>
bool send_changes(Ctx& gpu, const Graph& graph, temporal_state<Time>& copy) {
  using node = Graph::node_type;
  using offset = Graph::offset_type;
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
  send_entries(job, source.memory.row, copy.memory.row, sizeof(node), positions);
  send_entries(job, source.memory.edge_ids, copy.memory.edge_ids, sizeof(offset), positions);
  send_entries(job, source.memory.times, copy.memory.times, sizeof(Time), positions);
  send_entries(job, source.memory.capacities, copy.memory.capacities, sizeof(offset), nodes);
  send_entries(job, source.memory.spans, copy.memory.spans, sizeof(column_span<offset>), nodes);
  copy.memory.used = source.memory.used;
  return true;
}

}  // namespace khop::detail
