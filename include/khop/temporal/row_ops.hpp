// Operators that leave a block with fewer rows.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <utility>

#include "khop/temporal/block.hpp"

namespace khop {
namespace detail {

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

}  // namespace detail

/// Keeps the distinct rows of a block, in order of first appearance, and registers a hook that
/// gives an output its rows back. dstdata keeps that of the first copies.
template <class Context, class Value>
temporal_block<Context, Value>& dedup(temporal_block<Context, Value>& block) {
  using namespace detail;
  using block_type = temporal_block<Context, Value>;
  require_no_nbrs(block, "dedup");
  const std::size_t size = block.num_dst();
  auto found = block.in_job([&](auto& job) {
    const row_keys<typename block_type::node_type, typename block_type::time_type> keys{
        block.dstnodes().data(), block.dsttimes().data()};
    const auto firsts = first_positions(job, size, keys);
    auto kept = select(job, size, is_own_first{firsts.data()});
    return std::pair(std::move(kept.positions),
                     take_elements(job, kept.ranks.data(), firsts.data(), size));
  });
  const std::size_t distinct = found.first.size();
  if (distinct == size) return block;
  keep_rows(block, found.first);
  block.register_hook([distinct, inverse = std::make_shared<decltype(found.second)>(
                                     std::move(found.second))](block_type& self, Value output) {
    require_rows(self, output, distinct);
    return value_traits<Value>::take(self.context().compute(), output, *inverse);
  });
  return block;
}

/// Leaves one row for each node, ascending, with its latest edge and that edge's row's time and
/// data. Among equal times the later event wins.
template <class Context, class Value>
temporal_block<Context, Value>& coalesce(temporal_block<Context, Value>& block) {
  using namespace detail;
  using block_type = temporal_block<Context, Value>;
  using node = block_type::node_type;
  block.require_nbrs();
  if (block.has_hooks() || block.prev() != nullptr)
    fail("coalesce would change the rows that a hook or the block before expects");
  auto& sampling = block.context().sampling();
  typename std::remove_reference_t<decltype(sampling)>::job job(sampling);
  const auto& old = block.edges();
  const auto nodes = distinct_ids(job, block.dstnodes().data(), block.num_dst(),
                                  block.context().graph().num_nodes());
  const std::size_t size = nodes.values.size();
  const auto owners =
      take_elements(job, nodes.inverse.data(), old.dstindex.data(), block.num_edges());
  const auto rows_of = group_by(job, nodes.inverse.data(), block.num_dst(), size);
  const auto edges_of = group_by(job, owners.data(), owners.size(), size);
  auto rows = job.template allocate<std::size_t>(size);
  auto latest = job.template allocate<std::size_t>(size);
  const auto linked =
      select(job, size,
             find_latest<node, element_of<decltype(old.eid)>, typename block_type::time_type>{
                 rows_of.starts.data(), rows_of.members.data(), edges_of.starts.data(),
                 edges_of.members.data(), block.dsttimes().data(), old.dstindex.data(),
                 old.eid.data(), old.ets.data(), rows.data(), latest.data()});

  const std::size_t count = linked.positions.size();
  const auto kept = take_elements(job, latest.data(), linked.positions.data(), count);
  const auto keep = [&](const auto& values) {
    return take_elements(job, values.data(), kept.data(), count);
  };
  typename block_type::edges_type edges{converted<node>(job, linked.positions.data(), count),
                                        keep(old.srcnodes), keep(old.eid), keep(old.ets)};
  job.wait();
  auto srcdata = block.srcdata().take(block.context().compute(), kept);
  auto edata = block.edata().take(block.context().compute(), kept);
  keep_rows(block, rows);
  block.replace_edges(std::move(edges));
  block.srcdata() = std::move(srcdata);
  block.edata() = std::move(edata);
  return block;
}

}  // namespace khop
