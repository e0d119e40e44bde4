// Finds the rows that dedup and coalesce keep, and cuts a block down to them.
#pragma once

#include <utility>

#include "khop/temporal_context.hpp"

namespace khop::detail {

struct row_key {
  std::size_t node;
  std::uint64_t time;

  KHOP_HOST_DEVICE bool operator==(const row_key& other) const {
    return node == other.node && time == other.time;
  }
  KHOP_HOST_DEVICE friend std::uint64_t bits_of(row_key key) {
    return key.node * 0xBF58476D1CE4E5B9U ^ key.time;
  }
};

template <class Node, class Time>
struct row_keys {
  const Node* nodes;
  const Time* times;

  KHOP_HOST_DEVICE row_key at(std::size_t i) const {
    return {as_size(nodes[i]), bits_of(times[i])};
  }
};

struct is_own_first {
  const std::uint32_t* firsts;

  KHOP_HOST_DEVICE std::size_t operator()(std::size_t i) const { return firsts[i] == i ? 1 : 0; }
};

template <class Block>
void require_no_nbrs(const Block& block, const char* operation) {
  if (block.has_nbrs()) fail(operation, " comes before sampling, but the block has neighbors");
}

/// Keeps some rows of a block that has no neighbors, with their data.
template <class Block, class Index>
void keep_rows(Block& block, const Index& index) {
  auto rows = block.in_job(
      [&](auto& job) { return block.rows().take(job, job.input(index), std::size(index)); });
  block.replace_rows(std::move(rows), block.dstdata().take(block.context().compute(), index));
}

template <class Block, class Value>
void require_rows(const Block& block, const Value& value, std::size_t rows) {
  if (const std::size_t given = value_traits<Value>::rows(value); given != rows) {
    fail("the output of layer ", block.layer(), " has ", given, " rows, but the block has ", rows);
  }
}

/// For each node, its latest edge, and that edge's row or else the node's latest row.
template <class Node, class Offset, class Time>
struct find_latest {
  const std::size_t* row_starts;
  const std::size_t* rows;
  const std::size_t* edge_starts;
  const std::size_t* edges;
  const Time* row_times;
  const Node* dstindex;
  const Offset* eid;
  const Time* ets;
  std::size_t* latest_row;
  std::size_t* latest_edge;

  KHOP_HOST_DEVICE std::size_t operator()(std::size_t node) const {
    std::size_t row = rows[row_starts[node]];
    for (std::size_t i = row_starts[node]; i < row_starts[node + 1]; ++i) {
      if (row_times[rows[i]] >= row_times[row]) row = rows[i];
    }
    std::size_t best = unbounded;
    for (std::size_t i = edge_starts[node]; i < edge_starts[node + 1]; ++i) {
      const std::size_t edge = edges[i];
      if (best == unbounded || ets[edge] > ets[best] ||
          (ets[edge] == ets[best] && eid[edge] >= eid[best]))
        best = edge;
    }
    latest_row[node] = best == unbounded ? row : as_size(dstindex[best]);
    latest_edge[node] = best;
    return best == unbounded ? 0 : 1;
  }
};

}  // namespace khop::detail
