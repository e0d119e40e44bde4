// A graph as a folder of .npy files: colptr.npy, row.npy, and edge_ids.npy unless ids are
// positions. For a graph that kept no ids, edge_ids.npy is empty. A graph that is outgoing or
// rectangular has khop_layout.npy too, with 1 for the first plus 2 for the second.
#pragma once

#include <array>
#include <cstdint>
#include <filesystem>
#include <string>
#include <utility>

#include "khop/graph/borrow.hpp"
#include "khop/graph/csc.hpp"
#include "khop/io/folder.hpp"
#include "khop/io/npy.hpp"

namespace khop {
namespace detail {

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

}  // namespace detail

/// Writes the folder, or replaces what was saved in it, whole or not at all.
template <class Node, class Offset>
void save_csc(const std::filesystem::path& folder, const csc<Node, Offset>& graph) {
  using namespace detail;
  const auto colptr = graph.colptr();
  const bool has_ids = graph.id_kind() != edge_id_kind::position;
  const std::array<std::int64_t, 1> layout{(graph.direction() == direction::outgoing ? 1 : 0) +
                                           (graph.rectangular() ? 2 : 0)};
  part_names parts{"colptr.npy", "row.npy"};
  if (has_ids) parts.emplace_back("edge_ids.npy");
  if (layout[0] != 0) parts.emplace_back("khop_layout.npy");
  folder_save save(folder, graph_folder, parts, {"edge_ids.npy", "khop_layout.npy"});
  add_array(save, "colptr.npy", colptr);
  add_array(save, "row.npy", graph.row());
  if (has_ids) add_array(save, "edge_ids.npy", graph.edge_ids());
  if (layout[0] != 0) add_array(save, "khop_layout.npy", layout);
  save.publish();
}

/// Reads a saved graph into host memory, and checks it.
template <index_type Node = std::int32_t, index_type Offset = std::int64_t, context Ctx>
csc<Node, Offset> load_csc(Ctx& ctx, const std::filesystem::path& folder) {
  return detail::load_columns<Node, Offset>(ctx, {folder, detail::graph_folder});
}

/// Maps a saved graph, and checks it.
template <index_type Node = std::int32_t, index_type Offset = std::int64_t, context Ctx>
csc<Node, Offset> map_csc(Ctx& ctx, const std::filesystem::path& folder) {
  return detail::open_csc<Node, Offset>(
      ctx, {folder, detail::graph_folder}, "",
      []<class T>(T, detail::file& part) { return detail::map_as<const T>(part); });
}

}  // namespace khop
