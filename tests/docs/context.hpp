// The names that the docs' examples take for granted. It is compiled, never linked.
#pragma once

#include <torch/torch.h>

#include <iostream>
#include <khop/interop/dlpack.hpp>
#include <khop/interop/mpi.hpp>
#include <khop/interop/torch.hpp>
#include <khop/interop/torch_cuda.cuh>
#include <khop/khop.hpp>

using id_vector = std::vector<std::int64_t>;

extern khop::cpu ctx;
extern khop::gpu gpu;
extern khop::stream_handle stream;
extern khop::csc<> graph;
extern khop::temporal_graph<> history, on_device;
extern khop::typed_graph<khop::csc<>> pins, ratings;
extern khop::edge_lookup<> lookup;
extern khop::weight_index<> weights;
extern khop::feature<float> x, user_features, node_features, edge_features;
extern khop::feature_store store;
extern khop::temporal_store<khop::temporal_graph<>> state;
extern khop::neighbor_sample<std::int32_t, std::int64_t> hop;
extern khop::loader<khop::cpu, khop::cpu, decltype(khop::block_sampler(graph, {1}))> loader;
extern id_vector src, dst, times, node_times, seed_times, seeds, nodes, starts, ids, train_ids,
    colptr, users, movies, some_users, some_movies;
extern std::vector<std::int32_t> row;
extern std::vector<float> values, weight_of_each_edge_id;
extern std::size_t num_nodes, num_users, num_movies, width, size, u, v, edge_id;
extern std::int64_t now, week;
extern int e, epochs;
extern torch::Tensor tensor;
extern torch::nn::Linear own, others;
extern torch::optim::Adam optimizer;
extern DLManagedTensor* managed;

inline const auto train = [](const auto&...) {};
inline const auto layer = [](auto& block) { return block.dstfeat(); };
