// What the reader of edge lists returns.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "khop/core/arithmetic.hpp"

namespace khop {

template <index_type Node = std::int32_t, class Time = std::int64_t>
struct edge_list {
  std::vector<Node> src;
  std::vector<Node> dst;
  std::size_t num_nodes = 0;  ///< of a bipartite file, num_src + num_dst
  std::vector<Time> times{};
  std::vector<double> weights{};
  std::vector<std::int32_t> types{};  ///< positions in type_names
  std::vector<std::string> type_names{};
  std::vector<std::string> ids{};      ///< with mapped ids, the file's id of each node
  std::vector<std::string> src_ids{};  ///< this and the next: the same for a bipartite file
  std::vector<std::string> dst_ids{};
  std::size_t num_src = num_nodes;
  std::size_t num_dst = num_nodes;
  std::size_t num_rows = src.size();   ///< the edges that the file lists; mirrored ones follow them
  std::size_t first_id = 0;            ///< with ids as given, the file's id of node 0
  bool symmetric = false;              ///< whether the file says so
  std::vector<std::string> skipped{};  ///< the lines that were taken for titles and the header
};

}  // namespace khop
