// A graph as a folder of .npy files: colptr.npy, row.npy, and edge_ids.npy unless ids are
// positions. For a graph that kept no ids, edge_ids.npy is empty.
#pragma once

#include <cstdint>
#include <filesystem>
#include <system_error>
#include <utility>

#include "khop/graph/borrow.hpp"
#include "khop/graph/csc.hpp"
#include "khop/io/file.hpp"
#include "khop/io/npy.hpp"

namespace khop {
namespace detail {

template <contiguous R>
void write_npy(const std::filesystem::path& path, const R& values) {
  write_npy(path, detail::data_of(values), dtype_of<element_of<R>>, std::size(values));
}

template <class Ctx>
load_options loading_by([[maybe_unused]] const Ctx& ctx) {
  load_options options;
  if constexpr (Ctx::memory == place::host) options.threads = static_cast<int>(ctx.threads());
  return options;
}

inline edge_id_kind saved_id_kind(const std::filesystem::path& folder, std::size_t num_edges) {
  if (!exists(folder / "edge_ids.npy")) return edge_id_kind::position;
  const bool empty = read_npy_header(folder / "edge_ids.npy").shape.elements() == 0;
  return empty && num_edges > 0 ? edge_id_kind::dropped : edge_id_kind::stored;
}

template <class Node, class Offset, class Ctx, class Open>
csc<Node, Offset> open_csc(Ctx& ctx, const std::filesystem::path& folder, const Open& open) {
  auto colptr = open(Offset{}, folder / "colptr.npy");
  auto row = open(Node{}, folder / "row.npy");
  const edge_id_kind kind = saved_id_kind(folder, row.size());
  if (kind == edge_id_kind::stored)
    return adopt_csc(ctx, std::move(colptr), std::move(row),
                     open(Offset{}, folder / "edge_ids.npy"));
  borrow_csc(ctx, colptr, row);
  return csc<Node, Offset>({hold(std::move(colptr)), hold(std::move(row)), {}, kind});
}

}  // namespace detail

/// Writes the folder, or replaces it whole or not at all. One that holds other files is refused.
template <class Node, class Offset>
void save_csc(const std::filesystem::path& folder, const csc<Node, Offset>& graph) {
  const detail::folder_draft replacement(folder, {"colptr.npy", "row.npy", "edge_ids.npy"});
  const std::filesystem::path& draft = replacement.path();
  detail::write_npy(draft / "colptr.npy", graph.colptr());
  detail::write_npy(draft / "row.npy", graph.row());
  if (graph.id_kind() != edge_id_kind::position)
    detail::write_npy(draft / "edge_ids.npy", graph.edge_ids());
  replacement.publish();
}

/// Reads a saved graph into host memory, and checks it.
template <index_type Node = std::int32_t, index_type Offset = std::int64_t, context Ctx>
csc<Node, Offset> load_csc(Ctx& ctx, const std::filesystem::path& folder) {
  const load_options options = detail::loading_by(ctx);
  return detail::open_csc<Node, Offset>(
      ctx, folder,
      [=]<class T>(T, const std::filesystem::path& path) { return load_npy<T>(path, options); });
}

/// Maps a saved graph, and checks it.
template <index_type Node = std::int32_t, index_type Offset = std::int64_t, context Ctx>
csc<Node, Offset> map_csc(Ctx& ctx, const std::filesystem::path& folder) {
  return detail::open_csc<Node, Offset>(
      ctx, folder, []<class T>(T, const std::filesystem::path& path) { return map_npy<T>(path); });
}

}  // namespace khop
