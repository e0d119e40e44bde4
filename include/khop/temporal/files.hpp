// A temporal store as one folder: the graph in graph/, and stores of features in features/, memory/
// and mailbox/. first_edge.npy is the edge id of the edge features' first row.
#pragma once

#include <array>
#include <filesystem>
#include <string>
#include <utility>
#include <vector>

#include "khop/feature/files.hpp"
#include "khop/graph/temporal_files.hpp"
#include "khop/temporal/store.hpp"

namespace khop {
namespace detail {

inline part_names temporal_store_parts(const std::filesystem::path& folder) {
  part_names names = those_in(folder, {"first_edge.npy"});
  for (const std::string& name : graph_parts(folder / "graph")) names.push_back("graph/" + name);
  for (const std::string store : {"features/", "memory/", "mailbox/"}) {
    if (!file::exists(folder / store)) continue;
    for (const std::string& name : store_parts(folder / store)) names.push_back(store + name);
  }
  return names;
}

inline constexpr folder_kind temporal_store_folder{"temporal store", temporal_store_parts};

}  // namespace detail

/// Writes the folder, or replaces the store in it, whole or not at all. One that holds other tables
/// is refused. Nothing may be in device memory.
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

/// Reads a saved store into host memory; `how` is for the features.
template <index_type Node = std::int32_t, index_type Offset = std::int64_t,
          time_type Time = std::int64_t>
auto load_temporal_store(cpu& ctx, const std::filesystem::path& folder, access how = access::load) {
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

}  // namespace khop
