// Saves and loads graphs, features and stores as .npy files, and shares them between processes. A
// save replaces the one before whole or not at all. A file that cannot be read or written, or is
// damaged, is an io_error.
#pragma once

#include <fcntl.h>

#include <array>
#include <filesystem>

#include "khop/detail/io/features.hpp"
#include "khop/detail/io/shared.hpp"
#include "khop/temporal_store.hpp"

namespace khop {

/// Saves a graph as a folder with `colptr.npy`, `row.npy` and, unless ids are positions,
/// `edge_ids.npy`.
///
/// Throws invalid_argument for a graph on a device, and io_error for a folder that holds other
/// files.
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

/// Reads a saved graph into host memory, and checks it. Ids are converted to `Node` and `Offset` if
/// they fit.
template <index_type Node = std::int32_t, index_type Offset = std::int64_t, context Ctx>
[[nodiscard]] csc<Node, Offset> load_csc(Ctx& ctx, const std::filesystem::path& folder) {
  return detail::load_columns<Node, Offset>(ctx, {folder, detail::graph_folder});
}

/// Maps a saved graph read-only, and checks it. The files must hold exactly `Node` and `Offset`.
///
/// Cost: the check reads the files once, and nothing is copied.
template <index_type Node = std::int32_t, index_type Offset = std::int64_t, context Ctx>
[[nodiscard]] csc<Node, Offset> map_csc(Ctx& ctx, const std::filesystem::path& folder) {
  return detail::open_csc<Node, Offset>(
      ctx, {folder, detail::graph_folder}, "",
      []<class T>(T, detail::file& part) { return detail::map_as<const T>(part); });
}

/// Saves a temporal graph that is not on a device: as save_csc does, with its times.
template <class Node, class Offset, class Time>
void save_temporal_graph(const std::filesystem::path& folder,
                         const temporal_graph<Node, Offset, Time>& graph) {
  using namespace detail;
  const use reading = graph.begin_use(use::reads);
  folder_save save(folder, temporal_graph_folder, temporal_graph_parts(graph, ""),
                   {"khop_node_times.npy"});
  add_temporal_graph(save, "", graph);
  save.publish();
}

/// Reads a saved temporal graph into host memory, and checks it.
template <index_type Node = std::int32_t, index_type Offset = std::int64_t,
          time_type Time = std::int64_t>
[[nodiscard]] temporal_graph<Node, Offset, Time> load_temporal_graph(
    cpu& ctx, const std::filesystem::path& folder) {
  return detail::read_temporal_graph<Node, Offset, Time>(
      ctx, {folder, detail::temporal_graph_folder}, "");
}

/// Opens a .npy file as a feature of whatever type it holds, with its metadata.
[[nodiscard]] inline any_feature open_feature(const std::filesystem::path& path,
                                              access how = access::map, load_options options = {}) {
  detail::file source(path, how == access::map_write ? O_RDWR : O_RDONLY);
  return detail::read_feature(source, how, options);
}

/// The same, with the element type. Throws io_error unless the file holds `T`.
template <class T>
[[nodiscard]] feature<T> open_feature(const std::filesystem::path& path, access how = access::map,
                                      load_options options = {}) {
  const any_feature opened = open_feature(path, how, options);
  if (opened.type() != dtype_of<T>) detail::reject_type(path.string(), opened.type(), dtype_of<T>);
  return feature<T>(opened);
}

/// Saves a feature and its metadata as one .npy file, which NumPy can read.
inline void save_feature(const std::filesystem::path& path, const any_feature& values) {
  detail::draft replacement(path);
  detail::write_feature(replacement.start(), values.table_to_read());
  replacement.publish();
}

/// Opens a folder's files `NAME.npy`, `node/TYPE/NAME.npy`, `edge/NAME.npy` and
/// `edge/TYPE/NAME.npy` as a store.
[[nodiscard]] inline feature_store open_store(const std::filesystem::path& folder,
                                              access how = access::map, load_options options = {}) {
  detail::saved_folder saved(folder, detail::store_folder);
  return detail::read_store(saved, "", how, options);
}

/// Saves a store as open_store reads it. Throws io_error for a folder that holds other features.
inline void save_store(const std::filesystem::path& folder, const feature_store& store) {
  detail::store_to_save tables;
  tables.add(store);
  detail::folder_save save(folder, detail::store_folder, tables.names());
  tables.write(save);
  save.publish();
}

/// Saves the graph, features, memory and mailbox in one folder. None may be in device memory.
///
/// Throws io_error for a folder that holds other tables.
template <class Graph>
void save_temporal_store(const std::filesystem::path& folder, const temporal_store<Graph>& store) {
  using namespace detail;
  const use reading = store.graph().begin_use(use::reads);
  store_to_save tables;
  tables.add(store.features, "features/");
  if (store.memory) tables.add(store.memory->tables(), "memory/");
  if (store.mailbox) tables.add(store.mailbox->tables(), "mailbox/");
  part_names names = temporal_graph_parts(store.graph(), "graph/");
  names.emplace_back("first_edge.npy");
  names.append_range(tables.names());

  folder_save save(folder, temporal_store_folder, names, {"graph/khop_node_times.npy"});
  add_temporal_graph(save, "graph/", store.graph());
  add_array(save, "first_edge.npy", std::array{store.first_edge()});
  tables.write(save);
  save.publish();
}

/// Reads a saved temporal_store into host memory. `how` applies only to its features.
template <index_type Node = std::int32_t, index_type Offset = std::int64_t,
          time_type Time = std::int64_t>
[[nodiscard]] auto load_temporal_store(cpu& ctx, const std::filesystem::path& folder,
                                       access how = access::load) {
  detail::saved_folder saved(folder, detail::temporal_store_folder);
  const auto graph = detail::read_temporal_graph<Node, Offset, Time>(ctx, saved, "graph/");
  const auto first_edge = detail::load_as<std::size_t>(saved["first_edge.npy"]);
  if (first_edge.size() != 1 || first_edge[0] > graph.first_edge_id())
    detail::fail<io_error>(folder.string(), ": first_edge.npy is damaged");
  const auto open = [&](const char* name, access way) {
    return detail::read_store(saved, name, way, detail::loading_by(ctx));
  };
  temporal_store store(graph, open("features/", how), first_edge[0]);
  if (const auto tables = open("memory/", access::load); tables.size() > 0)
    store.memory.emplace(tables);
  if (const auto tables = open("mailbox/", access::load); tables.size() > 0)
    store.mailbox.emplace(tables);
  return store;
}

/// Copies a range, a result, a graph, a feature or a store into shared memory. Processes forked
/// afterwards use the same pages, and see each other's writes. No file outlasts them.
///
/// Throws io_error if the mount is full.
template <transferable T>
[[nodiscard]] auto share(const T& source, const std::filesystem::path& mount = "/dev/shm") {
  return detail::copy_with<place::host>(
      source,
      [&]<class To>(To& to, const auto& from) {
        to = detail::shared_copy<typename To::value_type>(detail::bytes_of(from), shape_of(from),
                                                          mount);
      },
      [&](const detail::placed_bytes& from) {
        return detail::hold(detail::shared_copy<std::byte>(from, from.size, mount));
      });
}

}  // namespace khop
