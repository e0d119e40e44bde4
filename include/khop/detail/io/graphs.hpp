// A graph as a folder of .npy files: colptr.npy, row.npy, and edge_ids.npy unless ids are
// positions. For a graph that kept no ids, edge_ids.npy is empty. A graph that is outgoing or
// rectangular has khop_layout.npy too, with 1 for the first plus 2 for the second.
//
// A temporal graph as a folder of .npy files: a CSC in colptr.npy, row.npy and edge_ids.npy, the
// time of each entry in times.npy, and in about.npy the format's version, 1 if the graph is
// directed plus 2 if it has node times, and its first and next edge id. Its nodes' times, if it has
// them, are in khop_node_times.npy.
#pragma once

#include <array>
#include <cmath>
#include <filesystem>
#include <string>
#include <utility>
#include <vector>

#include "khop/detail/io/folder.hpp"
#include "khop/detail/io/npy.hpp"
#include "khop/temporal_graph.hpp"

namespace khop::detail {

/// With those of a temporal graph, whose columns can be read as a graph's.
inline part_names graph_parts(const std::filesystem::path& folder) {
  return those_in(folder, {"colptr.npy", "row.npy", "edge_ids.npy", "khop_layout.npy", "times.npy",
                           "about.npy", "khop_node_times.npy"});
}

inline constexpr folder_kind graph_folder{"graph", graph_parts};

template <contiguous R>
void add_array(const folder_save& save, const std::string& part, const R& values) {
  save.add(part, [&](file& out) {
    write_npy(out, detail::data_of(values), dtype_of<element_of<R>>, std::size(values));
  });
}

template <class Ctx>
load_options loading_by([[maybe_unused]] const Ctx& ctx) {
  load_options options;
  if constexpr (Ctx::memory == place::host) options.threads = static_cast<int>(ctx.threads());
  return options;
}

inline edge_id_kind saved_id_kind(const saved_folder& saved, const std::string& part,
                                  std::size_t num_edges) {
  if (!saved.has(part)) return edge_id_kind::position;
  const bool empty = parse_npy_header(saved[part]).shape.elements() == 0;
  return empty && num_edges > 0 ? edge_id_kind::dropped : edge_id_kind::stored;
}

/// Of the parts whose names start with `prefix`.
template <class Node, class Offset, class Ctx, class Open>
csc<Node, Offset> open_csc(Ctx& ctx, const saved_folder& saved, const std::string& prefix,
                           const Open& open) {
  std::int64_t layout = 0;
  if (saved.has(prefix + "khop_layout.npy")) {
    const auto found = load_as<std::int64_t>(saved[prefix + "khop_layout.npy"]);
    if (found.size() != 1 || as_size(found[0]) > 3)
      saved[prefix + "khop_layout.npy"].reject("it is damaged");
    layout = found[0];
  }
  const direction listed = (layout & 1) != 0 ? direction::outgoing : direction::incoming;
  auto colptr = open(Offset{}, saved[prefix + "colptr.npy"]);
  auto row = open(Node{}, saved[prefix + "row.npy"]);
  const edge_id_kind kind = saved_id_kind(saved, prefix + "edge_ids.npy", row.size());
  const csc_claims claims{listed, (layout & 2) != 0};
  if (kind == edge_id_kind::stored)
    return checked_csc(ctx, claims, std::move(colptr), std::move(row),
                       open(Offset{}, saved[prefix + "edge_ids.npy"]));
  const auto graph = checked_csc(ctx, claims, std::move(colptr), std::move(row));
  return kind == edge_id_kind::dropped ? graph.without_edge_ids() : graph;
}

template <class Node, class Offset, class Ctx>
csc<Node, Offset> load_columns(Ctx& ctx, const saved_folder& saved,
                               const std::string& prefix = "") {
  const load_options options = loading_by(ctx);
  return open_csc<Node, Offset>(ctx, saved, prefix,
                                [=]<class T>(T, file& part) { return load_as<T>(part, options); });
}

inline constexpr std::int64_t temporal_format = 1;
inline constexpr folder_kind temporal_graph_folder{"temporal graph", graph_parts};

template <class Graph>
part_names temporal_graph_parts(const Graph& graph, const std::string& prefix) {
  part_names names{"colptr.npy", "row.npy", "edge_ids.npy", "times.npy", "about.npy"};
  if (graph.state().counts.node_timed) names.emplace_back("khop_node_times.npy");
  for (std::string& name : names) name.insert(0, prefix);
  return names;
}

template <class Node, class Offset, class Time>
void add_temporal_graph(const folder_save& save, const std::string& prefix,
                        const temporal_graph<Node, Offset, Time>& graph) {
  using graph_type = temporal_graph<Node, Offset, Time>;
  cpu ctx({.seed = 0});
  cpu_job job(ctx);
  const later_events<typename graph_type::view_type> all{graph.view_for(job), dawn<Time>};
  const temporal_memory dense =
      lay_out<graph_type>(job, all, graph.num_nodes(), {.roomy = false}).memory;
  std::vector<Offset> colptr{0};
  for (const column_span<Offset> span : dense.spans.as<column_span<Offset>>())
    colptr.push_back(span.first + span.degree);
  const std::array<std::int64_t, 4> about{
      temporal_format, (graph.directed() ? 1 : 0) + (graph.state().counts.node_timed ? 2 : 0),
      static_cast<std::int64_t>(graph.first_edge_id()),
      static_cast<std::int64_t>(graph.next_edge_id())};
  add_array(save, prefix + "colptr.npy", colptr);
  add_array(save, prefix + "row.npy", dense.row.as<Node>());
  add_array(save, prefix + "edge_ids.npy", dense.edge_ids.as<Offset>());
  add_array(save, prefix + "times.npy", dense.times.as<Time>());
  add_array(save, prefix + "about.npy", about);
  if (graph.state().counts.node_timed)
    add_array(save, prefix + "khop_node_times.npy", graph.state().node_times);
}

template <class Graph>
struct stored_events {
  csc_view<typename Graph::node_type, typename Graph::offset_type> columns;
  const Graph::time_type* times;

  KHOP_HOST_DEVICE column_run span(std::size_t node) const {
    return {columns[node].first, columns[node].degree};
  }
  KHOP_HOST_DEVICE void copy(std::size_t position, const arena_of<Graph>& out,
                             std::size_t to) const {
    out.set(to, columns.row[position], columns.edge_ids[position], times[position]);
  }

  /// The first entry that is out of order, NaN or has an id outside the counts', or `unbounded`.
  std::size_t first_bad(const temporal_counts& counts) const {
    const auto key = [&](std::size_t i) { return std::pair(times[i], columns.edge_ids[i]); };
    for (std::size_t node = 0; node < counts.nodes; ++node) {
      const column_run run = span(node);
      for (std::size_t i = run.first; i < run.first + run.size; ++i) {
        const std::size_t id = as_size(columns.edge_ids[i]);
        if (std::isnan(times[i]) || id < counts.first_edge_id || id >= counts.next_edge_id ||
            (i > run.first && key(i) <= key(i - 1)))
          return i;
      }
    }
    return unbounded;
  }
};

template <class Node, class Offset, class Time>
temporal_graph<Node, Offset, Time> read_temporal_graph(cpu& ctx, const saved_folder& saved,
                                                       const std::string& prefix) {
  const std::filesystem::path folder = prefix.empty() ? saved.path() : saved.path() / prefix;
  using graph = temporal_graph<Node, Offset, Time>;
  const auto about = load_as<std::int64_t>(saved[prefix + "about.npy"]);
  if (about.size() != 4 || about[0] != temporal_format || about[2] < 0 || about[2] > about[3] ||
      !fits<Offset>(about[3])) {
    fail<io_error>(folder.string(),
                   ": about.npy is damaged, from a later khop, or has ids past these offsets");
  }
  const auto columns = load_columns<Node, Offset>(ctx, saved, prefix);
  const auto times = load_as<Time>(saved[prefix + "times.npy"], loading_by(ctx));
  if (times.size() != columns.num_edges() || columns.edge_ids().size() != times.size()) {
    fail<io_error>(folder.string(), ": row.npy, edge_ids.npy and times.npy differ in length");
  }
  cpu_job job(ctx);
  const stored_events<graph> source{columns.view_for(job), times.data()};
  const temporal_counts counts{columns.num_nodes(), times.size(),        as_size(about[2]),
                               as_size(about[3]),   (about[1] & 1) != 0, (about[1] & 2) != 0};
  if (const std::size_t bad = source.first_bad(counts); bad != unbounded) {
    fail<io_error>(folder.string(), ": entry ", bad,
                   " is out of order, or has a bad time or edge id");
  }
  const graph made(lay_out<graph>(job, source, counts.nodes).memory, counts);
  std::vector<Time>& node_times = made.state().node_times;
  if (counts.node_timed && saved.has(prefix + "khop_node_times.npy")) {
    node_times.assign_range(load_as<Time>(saved[prefix + "khop_node_times.npy"]));
    if (node_times.size() != counts.nodes)
      fail<io_error>(folder.string(), ": khop_node_times.npy does not have a time for each node");
  } else if (counts.node_timed) {
    node_times.assign(counts.nodes, dawn<Time>);
    for (std::size_t i = 0; i < times.size(); ++i)
      made.state().learn_node_time(as_size(columns.row()[i]), times[i]);
  }
  return made;
}

}  // namespace khop::detail
