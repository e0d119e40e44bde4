// What a loader and its running epochs share: the seeds, the sampler, the features and idle
// workers.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <mutex>
#include <utility>
#include <vector>

#include "khop/core/array_ops.hpp"
#include "khop/loader/batch.hpp"
#include "khop/loader/options.hpp"
#include "khop/loader/schedule.hpp"

namespace khop::detail {

template <class Sampling, class Delivery, class Sampler>
class batch_source : immovable {
 public:
  using worker = batch_worker<Sampling, Delivery>;
  using crew = std::vector<std::unique_ptr<worker>>;

  template <class Seeds>
  batch_source(Sampling& sampling, Delivery& delivery, const Seeds& seeds, Sampler sampler,
               const feature_store& store, loader_options options)
      : options_(std::move(options)),
        shard_(list_size(seeds, "seeds"), options_.batch_size, options_.drop_last, options_.rank,
               options_.world_size),
        contents_(sampler, store, options_),
        sampler_(std::move(sampler)),
        sampling_(sampling.sibling(1)),
        delivery_(delivery.sibling(1)),
        seeds_(to_host(sampling, cast<std::int64_t>(sampling, seeds))) {
    if (options_.world_size > 1 && options_.shuffle && !options_.seed)
      fail("ranks must shuffle alike: give each the same .seed");
    if (options_.workers < -1 || options_.workers > cpu::max_threads) {
      fail("workers is ", options_.workers, ": it must be from -1 to ", cpu::max_threads);
    }
    contents_.check(sampler_);
    options_.seed = seed_or_next(sampling, options_.seed);
    if constexpr (std::is_same_v<Sampling, cpu>) {
      if (options_.workers == -1)
        options_.workers = static_cast<int>(lesser(sampling.threads(), 4));
    }
    if (options_.workers == -1) options_.workers = 2;
    if constexpr (Delivery::memory == place::device) {
      consumer_ = delivery.stream();
      await_consumer_ = [queue = delivery.queue()] { queue.wait(); };
    }
    if constexpr (Sampling::memory == place::device) {
      if (sampling.device() != delivery.device()) fail("a GPU samples only for itself");
    }
  }

  std::uint64_t seed() const { return *options_.seed; }
  std::size_t batches() const { return shard_.batches(); }
  std::size_t workers() const { return as_size(options_.workers); }
  std::size_t depth() const {
    return lesser(options_.prefetch > 0 ? options_.prefetch : 2 * workers(), batches());
  }

  /// Whether the consumer can wait without taking a core from the workers.
  bool leaves_a_core() const {
    if constexpr (std::is_same_v<Sampling, cpu>)
      return std::max(workers(), sampling_.threads()) < cores_;
    return workers() < cores_;
  }

  /// Workers have streams of their own, so the caller's queued writes to the tables must end first.
  void await_consumer() const { await_consumer_(); }

  /// What an epoch holds until its last batch is made.
  std::vector<std::shared_ptr<void>> begin_epoch(std::uint64_t epoch, std::size_t first) const {
    std::vector<std::shared_ptr<void>> holds;
    if constexpr (requires { sampler_.begin_epoch(epoch, first); })
      holds.push_back(sampler_.begin_epoch(epoch, first));
    if (first > batches()) fail("first_batch is ", first, ", but an epoch has ", batches());
    contents_.check(sampler_);
    if (workers() == 0) return holds;
    for (const auto* part : {&contents_.features, &contents_.labels, &contents_.edge_features}) {
      for (const named_feature& entry : *part)
        holds.push_back(std::make_shared<use>(entry.table.table_to_read().held));
    }
    if constexpr (requires { sampler_.graph.begin_use(use::reads); })
      holds.push_back(std::make_shared<use>(sampler_.graph.begin_use(use::reads)));
    return holds;
  }

  void report(std::uint64_t epoch, std::size_t done) const {
    if (options_.on_progress) options_.on_progress({epoch, done, batches()});
  }

  /// All ranks' seeds, in the order of one epoch.
  array<std::int64_t> order(std::uint64_t epoch) const {
    array<std::int64_t> seeds(seeds_.size());
    std::ranges::copy(seeds_, seeds.begin());
    if (options_.shuffle) shuffle(seeds.view(), derive_key(seed(), purpose::shuffle, epoch));
    return seeds;
  }

  auto sample(worker& by, const array<std::int64_t>& order, std::uint64_t epoch,
              std::size_t index) const {
    const std::uint64_t key = derive_key(seed(), purpose::batch, epoch);
    const std::size_t number = index * options_.world_size + options_.rank;
    return by.sample(sampler_, shard_.batch(order.view(), index),
                     derive_key(key, purpose::batch, number));
  }

  auto make(worker& by, const array<std::int64_t>& order, std::uint64_t epoch,
            std::size_t index) const {
    if constexpr (Delivery::memory == place::device) {
      if (workers() > 0) delivery_.queue().make_current();  // or the thread would start GPU 0 too
    }
    auto batch =
        by.complete(sample(by, order, epoch, index), shard_.batch(order.view(), index), contents_);
    batch.index = index;
    if constexpr (Delivery::memory == place::device) {
      static_assert(result<decltype(batch.sample)>,
                    "a GPU sampler's result must list its arrays in `fields`");
      for_each_array(batch, [&](const auto& values) { values.used_on(consumer_); });
    }
    return batch;
  }

  /// Workers keep their memory from one epoch to the next. Epochs that overlap get workers of their
  /// own.
  crew hire() {
    crew hired;
    {
      const std::lock_guard lock(mutex_);
      hired.swap(idle_);
    }
    const std::size_t size = std::max<std::size_t>(workers(), 1);
    while (hired.size() < size)
      hired.push_back(std::make_unique<worker>(sampling_, delivery_, size));
    return hired;
  }

  void dismiss(crew hired) {
    const std::lock_guard lock(mutex_);
    hired.swap(idle_);
  }

 private:
  loader_options options_;
  shard shard_;
  batch_contents contents_;
  Sampler sampler_;
  Sampling sampling_;  ///< this and the next are the patterns of the workers' contexts
  Delivery delivery_;
  array<std::int64_t> seeds_;
  std::size_t cores_ = usable_cores();
  stream_handle consumer_ = nullptr;
  std::function<void()> await_consumer_ = [] {};
  fork_safe_mutex mutex_;
  crew idle_;
};

}  // namespace khop::detail
