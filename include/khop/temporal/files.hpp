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

/// Writes the folder, or replaces it whole or not at all. One that holds other files is refused.
/// Nothing may be in device memory.
template <class Graph>
void save_temporal_store(const std::filesystem::path& folder, const temporal_store<Graph>& store) {
  std::vector<std::pair<std::string, any_feature>> tables;
  const auto add = [&](const std::string& part, const feature_store& features) {
    for (const auto& [key, values] : features)
      tables.emplace_back(part + detail::file_name_of(key), values);
  };
  add("features/", store.features);
  if (store.memory) add("memory/", store.memory->tables());
  if (store.mailbox) add("mailbox/", store.mailbox->tables());
  std::vector<std::string> names{"first_edge.npy"};
  for (const char* name : detail::temporal_graph_files)
    names.push_back(detail::concat("graph/", name));
  for (const auto& entry : tables) names.push_back(entry.first);

  const detail::folder_draft replacement(folder, names);
  detail::write_temporal_graph(replacement.path() / "graph", store.graph());
  detail::write_npy(replacement.path() / "first_edge.npy", std::array{store.first_edge()});
  for (const auto& [name, values] : tables)
    detail::write_feature(replacement.path() / name, values.table());
  replacement.publish();
}

/// Reads a saved store into host memory; `how` is for the features.
template <index_type Node = std::int32_t, index_type Offset = std::int64_t,
          time_type Time = std::int64_t>
auto load_temporal_store(cpu& ctx, const std::filesystem::path& folder, access how = access::load) {
  const auto graph = load_temporal_graph<Node, Offset, Time>(ctx, folder / "graph");
  const auto first_edge = load_npy<std::size_t>(folder / "first_edge.npy");
  if (first_edge.size() != 1 || first_edge[0] > graph.first_edge_id())
    detail::fail<io_error>(folder.string(), ": first_edge.npy is damaged");
  const auto open = [&](const char* name, access way) {
    return open_store(folder / name, way, detail::loading_by(ctx));
  };
  temporal_store store(graph, exists(folder / "features") ? open("features", how) : feature_store(),
                       first_edge[0]);
  if (exists(folder / "memory")) store.memory.emplace(open("memory", access::load));
  if (exists(folder / "mailbox")) store.mailbox.emplace(open("mailbox", access::load));
  return store;
}

}  // namespace khop
