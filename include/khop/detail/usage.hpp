// What the compiler quotes for a call that fits no overload: see misuse.hpp.
#pragma once

#include "khop/detail/misuse.hpp"

namespace khop {

// clang-format off
void make_csc(KHOP_MISUSE) = delete;  // takes (non-const ctx, src, dst[, num_nodes][, options]); src and dst are arrays of integers
void borrow_csc(KHOP_MISUSE) = delete;  // takes (non-const ctx, colptr, row[, edge_ids]); for temporaries, call adopt_csc
void adopt_csc(KHOP_MISUSE) = delete;  // takes (non-const ctx, std::move(colptr), std::move(row)[, std::move(edge_ids)])
void make_temporal_graph(KHOP_MISUSE) = delete;  // takes (non-const ctx, src, dst, times, num_nodes[, options])
void sample_neighbors(KHOP_MISUSE) = delete;  // takes (non-const ctx, graph, seeds, one fanout or rule[, options]); for a temporal graph, call sample_temporal
void sample_temporal(KHOP_MISUSE) = delete;  // takes (non-const ctx, temporal graph, array of integer nodes, times, one fanout or rule[, options])
void sample_blocks(KHOP_MISUSE) = delete;  // takes (non-const ctx, graph, seeds, [times if temporal,] {fanout, ...} or std::tuple{rule, ...}[, options]); typed seeds are {{type, ids[, times]}}
void sample_subgraph(KHOP_MISUSE) = delete;  // takes (non-const ctx, graph, seeds, [times if temporal,] {fanout, ...} or std::tuple{rule, ...}[, options]); typed seeds are {{type, ids[, times]}}
void sample_link_blocks(KHOP_MISUSE) = delete;  // takes (non-const ctx, link_index, {src, dst[, times]}, {fanout, ...} or std::tuple{rule, ...}[, options])
void sample_link_subgraph(KHOP_MISUSE) = delete;  // takes (non-const ctx, link_index, {src, dst[, times]}, {fanout, ...} or std::tuple{rule, ...}[, options])
void reindex(KHOP_MISUSE) = delete;  // takes (non-const ctx, seeds, neighbors, counts), all arrays of integers
void induced_subgraph(KHOP_MISUSE) = delete;  // takes (non-const ctx, graph, nodes or a sample[, times if it has them][, options])
void random_walks(KHOP_MISUSE) = delete;  // takes (non-const ctx, graph, array of integer starts, [times if temporal,] length[, options[, rule]])
void gather_reduce(KHOP_MISUSE) = delete;  // takes (non-const ctx, feature of floats, nodes, block, reduction), or (..., colptr, ids, reduction)
void block_sampler(KHOP_MISUSE) = delete;  // takes (graph, [node type, or rows with times,] {fanout, ...} or std::tuple{rule, ...}[, options])
void subgraph_sampler(KHOP_MISUSE) = delete;  // takes (graph, [node type, or rows with times,] {fanout, ...} or std::tuple{rule, ...}[, options])
void induced_sampler(KHOP_MISUSE) = delete;  // takes (graph, [node type, or rows with times,] {fanout, ...} or std::tuple{rule, ...}[, options])
void to_device(KHOP_MISUSE) = delete;  // takes (khop::gpu, an array, result, graph, feature or store); khop::gpu needs nvcc
// clang-format on

}  // namespace khop
