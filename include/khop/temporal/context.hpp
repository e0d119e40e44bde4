// What the blocks of one thread share: where to sample, where to compute, and the mode.
#pragma once

#include <cstdint>
#include <optional>

#include "khop/temporal/store.hpp"

namespace khop {

/// A block's ids and times are in the memory of the sampling context, and the features and values
/// that a model sees in that of the computing one. The contexts and the store must outlive this.
template <context Sampling, context Compute, timed Graph>
class temporal_context : detail::immovable {
 public:
  using graph_type = Graph;
  static constexpr place sampling_memory = Sampling::memory;
  static constexpr place compute_memory = Compute::memory;

  /// `seed` is for inference; by default it is the sampling context's next one.
  temporal_context(Sampling& ctx, const temporal_store<Graph>& store,
                   std::optional<std::uint64_t> seed = std::nullopt)
      : temporal_context(ctx, ctx, store, seed) {}

  /// Samples on the CPU, and computes on a GPU.
  temporal_context(Sampling& ctx, Compute& trainer, const temporal_store<Graph>& store,
                   std::optional<std::uint64_t> seed = std::nullopt)
      : sampling_(ctx), compute_(trainer), store_(store), seed_(detail::seed_or_next(ctx, seed)) {}

  temporal_context(Sampling&, const temporal_store<Graph>&&,
                   std::optional<std::uint64_t> = {}) = delete;
  temporal_context(Sampling&, Compute&, const temporal_store<Graph>&&,
                   std::optional<std::uint64_t> = {}) = delete;

  /// A context starts in training mode, in which every sample is fresh and nothing is cached.
  void train() {
    training_ = true;
    spell_ = detail::new_revision();
  }
  /// At inference a row always gets the same sample.
  void eval() { training_ = false; }
  bool training() const { return training_; }

  Sampling& sampling() const { return sampling_; }
  Compute& compute() const { return compute_; }
  const temporal_store<Graph>& store() const { return store_; }
  const Graph& graph() const { return store_.graph_for(sampling_); }

  std::uint64_t next_seed() { return training_ ? sampling_.next_seed() : seed_; }

  /// Differs between contexts, and after each turn to training.
  std::uint64_t spell() const { return spell_; }

  /// Whether any sample has included the events at its own time.
  bool has_seen_present() const { return seen_present_; }
  void see_present() { seen_present_ = true; }

 private:
  Sampling& sampling_;
  Compute& compute_;
  const temporal_store<Graph>& store_;
  std::uint64_t seed_;
  std::uint64_t spell_ = detail::new_revision();
  bool training_ = true;
  bool seen_present_ = false;
};

template <context Ctx, class Graph>
temporal_context(Ctx&, const temporal_store<Graph>&, std::optional<std::uint64_t> = {})
    -> temporal_context<Ctx, Ctx, Graph>;

}  // namespace khop
