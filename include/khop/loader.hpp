// Prepares mini-batches, with their samples, features and labels, on background threads.
#pragma once

#include <algorithm>
#include <iterator>
#include <memory>
#include <optional>
#include <string>
#include <utility>

#include "khop/detail/loader/prefetcher.hpp"
#include "khop/detail/loader/source.hpp"

namespace khop {

/// The batches of one epoch, for a range-based `for`. Its workers start when it is made, and stop
/// when it is destroyed, which waits only for the batches already begun.
///
/// A batch lives until the next one is asked for, unless it is moved from. An error in a worker is
/// thrown at that batch's turn.
template <class Source>
class epoch_range {
 public:
  /// The mini_batch that it yields.
  using batch_type =
      decltype(std::declval<Source&>().make(std::declval<typename Source::worker&>(), {}, 0, 0));

  class iterator {
   public:
    using value_type = batch_type;
    using difference_type = std::ptrdiff_t;

    explicit iterator(epoch_range* range = nullptr) : range_(range) {}

    batch_type& operator*() const { return **range_->state().current; }
    batch_type* operator->() const { return &**this; }
    iterator& operator++() {
      range_->state().advance();
      return *this;
    }
    void operator++(int) { ++*this; }
    bool operator==(std::default_sentinel_t /*end*/) const {
      return range_->state().current == nullptr;
    }

   private:
    epoch_range* range_;
  };

  /// An input iterator at the present batch. Only incrementing it goes on to the next.
  iterator begin() {
    if (state().current == nullptr) state().advance();
    return iterator(this);
  }
  std::default_sentinel_t end() const { return {}; }

  // For khop's own use.
  epoch_range(std::shared_ptr<Source> source, std::uint64_t epoch, std::size_t first)
      : running_(std::make_unique<running>(std::move(source), epoch, first)) {}

 private:
  struct slot {
    std::optional<batch_type> batch;
    decltype(std::declval<Source&>().mark(std::declval<typename Source::worker&>())) mark{};
  };

  struct running : detail::immovable {
    [[gnu::cold]] running(std::shared_ptr<Source> from, std::uint64_t number, std::size_t first)
        : source(std::move(from)),
          epoch(number),
          done(first),
          holds(source->begin_epoch(epoch, first)),
          order(source->order(epoch)),
          crew(source->hire()),
          ring_size(source->depth() + 1),
          ring(std::make_unique<slot[]>(ring_size)) {
      source->await_consumer();
      queue.emplace(first, source->batches(), source->workers(), source->depth(),
                    source->leaves_a_core(), [this](std::size_t index, std::size_t worker) {
                      if (source->workers() > 0)
                        detail::lasting_reads::of_this_thread = &holds->reads;
                      slot& made = ring[index % ring_size];
                      made.batch.emplace(source->make(*crew[worker], order, epoch, index));
                      made.mark = source->mark(*crew[worker]);
                    });
    }
    [[gnu::cold]] ~running() {
      queue.reset();
      if (holds) source->drain(crew);
      ring.reset();
      source->dismiss(std::move(crew));
    }

    void advance() {
      if (current != nullptr) std::exchange(current, nullptr)->reset();
      if (done == source->batches()) {
        if (holds) source->drain(crew);
        return holds.reset();
      }
      if (source->workers() == 0) source->await_consumer();
      const std::size_t index = done++;
      queue->next();
      source->deliver(ring[index % ring_size].mark);
      current = &ring[index % ring_size].batch;
      source->report(epoch, done);
    }

    std::shared_ptr<Source> source;
    std::uint64_t epoch;
    std::size_t done;
    std::unique_ptr<detail::epoch_holds> holds;
    array<std::int64_t> order;
    Source::crew crew;

    std::size_t ring_size;  ///< for the batches that are being made, and the present one
    std::unique_ptr<slot[]> ring;
    std::optional<batch_type>* current = nullptr;
    std::optional<detail::prefetcher> queue;
  };

  running& state() {
    if (running_.get() == nullptr)
      detail::fail("this epoch was moved from, or began before a fork");
    return *running_.get();
  }

  detail::process_local<running> running_;
};

/// Cuts seeds into batches, samples around each, and reads its features and labels.
///
/// A batch depends only on the seed, the epoch, its index and the rank, and never on workers or
/// timing. While an epoch's workers run, changing the graph or a feature that they read throws
/// invalid_argument.
template <context Sampling, context Delivery, class Sampler>
class loader {
  static_assert(
      std::is_invocable_v<const Sampler&, Sampling&, view<const std::int64_t>&, std::uint64_t&>,
      "a loader takes a sampler, such as khop::block_sampler(graph, {15, 10})");
  using source = detail::batch_source<Sampling, Delivery, Sampler>;

 public:
  /// Copies the seeds, and keeps the sampler and handles of the features that `options` names. It
  /// works with contexts of its own, made like `ctx`.
  ///
  /// Throws invalid_argument for a bad option, a name that the store lacks, or a table with a wrong
  /// number of rows.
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

  /// How many batches an epoch has. Every rank has as many.
  std::size_t size() const { return source_->batches(); }
  /// The seed that the order and the samples of every epoch follow from.
  std::uint64_t seed() const { return source_->seed(); }

  /// Starts one epoch, or resumes it at `first_batch`. Throws invalid_argument if that is past the
  /// end.
  [[nodiscard]] epoch_range<source> epoch(std::uint64_t number, std::size_t first_batch = 0) const {
    return {source_, number, first_batch};
  }

  /// Counts how often each node comes up in so many trial batches, as scores for cache_rows. The
  /// trials are epochs counted down from 2^64 - 1, so they are not those of the training. In a
  /// typed graph it counts the nodes of one `type`.
  ///
  /// Cost: sampling those batches in turn. No feature is read.
  [[nodiscard]] array<std::uint32_t> count_visits(
      std::size_t num_nodes, std::size_t batches,
      [[maybe_unused]] const std::string& type = "") const {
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
      for (const auto node : to_host(crew[0]->sampling(), detail::nodes_in(sample, type))) {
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
