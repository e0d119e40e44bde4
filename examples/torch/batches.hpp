// GraphSAGE's batches, on either backend. Nothing here needs torch, so nvcc has little to compile.
#pragma once

#include <functional>
#include <khop/khop.hpp>
#include <memory>
#include <vector>

template <khop::place Place>
struct layered_batch {
  struct layer {
    khop::edge_indexes<Place> edges;
    std::size_t num_dst;
  };

  khop::array<float, Place> x;
  khop::array<std::int64_t, Place> y;
  std::vector<layer> layers;  ///< in the order of a forward pass
};

/// `store` has "x" and "y".
struct batch_plan {
  std::vector<std::int64_t> seeds;
  std::vector<int> fanouts;
  khop::feature_store store;
  khop::loader_options options;
};

/// Calls visit(batch) for each batch of an epoch.
template <khop::place Place>
using epoch_runner =
    std::function<void(std::size_t epoch, const std::function<void(layered_batch<Place>&)>& visit)>;

template <khop::place Place>
using batch_maker = std::function<epoch_runner<Place>(batch_plan)>;

template <class Ctx>
epoch_runner<Ctx::memory> run_with(std::shared_ptr<Ctx> ctx, const khop::csc<>& graph,
                                   batch_plan plan) {
  plan.options.features = {"x"};
  plan.options.labels = {"y"};
  plan.options.read_as = khop::dtype_of<float>;
  const khop::loader loader(*ctx, plan.seeds, khop::block_sampler(graph, plan.fanouts), plan.store,
                            plan.options);
  return [ctx, loader](std::size_t epoch, const auto& visit) {
    for (auto& batch : loader.epoch(epoch)) {
      layered_batch<Ctx::memory> out{batch.features.template take<float>("x"),
                                     batch.labels.template take<std::int64_t>("y"),
                                     {}};
      for (const auto& block : batch.sample.outermost_first())
        out.layers.push_back({khop::edge_index(*ctx, block), block.num_dst()});
      visit(out);
    }
  };
}

batch_maker<khop::place::device> gpu_batches(const khop::csc<>& graph);
