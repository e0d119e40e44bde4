// Removes parallel edges from a CSC, in place. Groups of columns close their own gaps in parallel,
// and are then moved together.
#pragma once

#include <algorithm>
#include <vector>

#include "khop/detail/cpu/job.hpp"
#include "khop/detail/primitives/edges.hpp"

namespace khop::detail {

/// Keeps the first edge from each source in each column.
template <class Node, class Offset>
void drop_repeats(cpu_job& job, csc_arrays<Node, Offset, place::host>& graph) {
  const std::size_t num_nodes = graph.colptr.size() - 1;
  const tiling groups{num_nodes, 1024};
  const bool has_ids = !graph.edge_ids.empty();
  const std::size_t workers = job.workers_for(graph.row.size(), 16384);
  std::vector<std::vector<std::uint64_t>> seen(workers);  // a bit for each node
  std::vector<std::size_t> ends(groups.count());
  job.parallel(groups.count(), workers, [&](std::size_t group, std::size_t worker) {
    std::vector<std::uint64_t>& bits = seen[worker];
    bits.resize(divide_up(num_nodes, 64));
    std::size_t from = as_size(graph.colptr[groups.begin(group)]);
    std::size_t to = from;
    for (std::size_t node = groups.begin(group); node < groups.end(group); ++node) {
      const std::size_t start = to;
      if (node > groups.begin(group)) graph.colptr[node] = static_cast<Offset>(start);
      for (const std::size_t end = as_size(graph.colptr[node + 1]); from < end; ++from) {
        const std::size_t source = as_size(graph.row[from]);
        const std::uint64_t bit = std::uint64_t{1} << source % 64;
        if ((bits[source / 64] & bit) != 0) continue;
        bits[source / 64] |= bit;
        if (has_ids) graph.edge_ids[to] = graph.edge_ids[from];
        graph.row[to++] = graph.row[from];
      }
      for (std::size_t i = start; i < to; ++i) bits[as_size(graph.row[i]) / 64] = 0;
    }
    ends[group] = to;
  });

  std::size_t total = 0;
  for (std::size_t group = 0; group < groups.count(); ++group) {
    const std::size_t first = as_size(graph.colptr[groups.begin(group)]);
    const auto close_gap = [&](auto* values) {
      if (total < first) std::copy(values + first, values + ends[group], values + total);
    };
    close_gap(graph.row.data());
    if (has_ids) close_gap(graph.edge_ids.data());
    for (std::size_t node = groups.begin(group); node < groups.end(group); ++node) {
      graph.colptr[node] -= static_cast<Offset>(first - total);
    }
    total += ends[group] - first;
  }
  graph.colptr[num_nodes] = static_cast<Offset>(total);
  graph.row.truncate(total);
  graph.edge_ids.truncate(total);
}

}  // namespace khop::detail
