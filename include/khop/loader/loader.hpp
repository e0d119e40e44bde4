// A stream of ready mini-batches: for (auto& batch : loader.epoch(e)).
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <utility>

#include "khop/loader/epoch.hpp"
#include "khop/loader/samplers.hpp"

namespace khop {

/// Copies the seeds, and holds the sampler and handles of the named features. It works with
/// contexts of its own, made like the given ones.
template <context Sampling, context Delivery, class Sampler>
class loader {
  static_assert(
      std::is_invocable_v<const Sampler&, Sampling&, view<const std::int64_t>&, std::uint64_t&>,
      "a loader takes a sampler, such as khop::block_sampler(graph, {15, 10})");
  using source = detail::batch_source<Sampling, Delivery, Sampler>;

 public:
  template <integer_range Seeds>
  loader(Sampling& ctx, const Seeds& seeds, Sampler sampler, const feature_store& store = {},
         loader_options options = {})
      : loader(ctx, ctx, seeds, std::move(sampler), store, std::move(options)) {}

  /// Samples on the CPU, and hands each batch over to a GPU through pinned memory.
  template <integer_range Seeds>
  loader(Sampling& ctx, Delivery& trainer, const Seeds& seeds, Sampler sampler,
         const feature_store& store = {}, loader_options options = {})
      : source_(std::make_shared<source>(ctx, trainer, seeds, std::move(sampler), store,
                                         std::move(options))) {}

  // A move copies too, so that no loader is left without its source.
  loader(const loader&) = default;
  loader& operator=(const loader&) = default;

  /// The batches of an epoch, which are as many on every rank.
  std::size_t size() const { return source_->batches(); }
  std::uint64_t seed() const { return source_->seed(); }

  /// The batches of one epoch, from `first_batch` on.
  epoch_range<source> epoch(std::uint64_t number, std::size_t first_batch = 0) const {
    return {source_, number, first_batch};
  }

  /// How often each node comes up in trial batches, as scores for cache_rows. No feature is read,
  /// and the trials are epochs counted down from 2^64 - 1, so they are not those of the training.
  array<std::uint32_t> count_visits(std::size_t num_nodes, std::size_t batches) const {
    static_assert(
        !requires(const Sampler& sampler) { sampler.begin_epoch(0, 0); },
        "count the nodes of collective sampling calls instead");
    array<std::uint32_t> visits(num_nodes);
    std::ranges::fill(visits, 0);
    source_->await_consumer();
    auto crew = source_->hire();
    array<std::int64_t> order;
    for (std::size_t trial = 0; trial < batches && size() > 0; ++trial) {
      const std::uint64_t number = ~(trial / size());
      if (trial % size() == 0) order = source_->order(number);
      const auto sample = source_->sample(*crew[0], order, number, trial % size());
      for (const auto node : to_host(crew[0]->sampling(), sample.nodes)) {
        if (detail::as_size(node) >= num_nodes)
          detail::fail("num_nodes is ", num_nodes, ", but node ", node, " was sampled");
        ++visits[detail::as_size(node)];
      }
    }
    source_->dismiss(std::move(crew));
    return visits;
  }

 private:
  std::shared_ptr<source> source_;
};

template <context Ctx, integer_range Seeds, class Sampler>
loader(Ctx&, const Seeds&, Sampler, const feature_store& = {}, loader_options = {})
    -> loader<Ctx, Ctx, Sampler>;

}  // namespace khop
