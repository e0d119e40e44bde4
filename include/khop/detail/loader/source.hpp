// What a loader and its running epochs share: the seeds, the sampler, the features and idle
// workers. A batch follows from the loader's seed, the epoch and its index, so any worker, on any
// rank, at any time, makes the same one.
#pragma once

#include <algorithm>
#include <memory>
#include <mutex>
#include <utility>
#include <vector>

#include "khop/detail/loader/worker.hpp"

namespace khop::detail {

/// One rank's batches. Ranks get consecutive parts of an epoch's seeds, whose sizes differ by at
/// most 1.
class shard {
 public:
  shard(std::size_t seeds, std::size_t batch_size, bool drop_last, std::size_t rank,
        std::size_t ranks)
      : batch_size_(batch_size) {
    if (batch_size == 0 || batch_size > largest<std::int64_t>)
      fail("batch_size must be at least 1");
    if (rank >= ranks) fail("rank is ", rank, ", but world_size is ", ranks);
    first_ = rank * (seeds / ranks) + std::min(rank, seeds % ranks);
    size_ = seeds / ranks + (rank < seeds % ranks ? 1 : 0);
    batches_ =
        drop_last ? seeds / ranks / batch_size : divide_up(divide_up(seeds, ranks), batch_size);
    if (drop_last) size_ = batches_ * batch_size;
  }

  std::size_t batches() const { return batches_; }

  template <class T>
  view<const T> batch(view<const T> seeds, std::size_t index) const {
    return seeds.subview(first_ + start(index), start(index + 1) - start(index));
  }

 private:
  /// A rank that is one seed short saves one for its last batch, if it has one to spare.
  std::size_t start(std::size_t index) const {
    if (index == batches_) return size_;
    return std::min(index * batch_size_, size_ >= batches_ ? size_ - 1 : size_);
  }

  std::size_t batch_size_;
  std::size_t first_;
  std::size_t size_;
  std::size_t batches_;
};

/// Fisher-Yates.
template <class T>
void shuffle(view<T> values, std::uint64_t key) {
  generator random(key, 0);
  for (std::size_t left = values.size(); left > 1; --left)
    std::swap(values[left - 1], values[random.below(left)]);
}

/// What an epoch holds until its last batch is made.
struct epoch_holds {
  lasting_reads
      reads;  ///< the tables that it is known to read, and those that its workers have read
  std::shared_ptr<void> of_sampler;
};

template <class Sampling, class Delivery, class Sampler>
class batch_source : immovable {
 public:
  using worker = batch_worker<Sampling, Delivery>;
  using crew = std::vector<std::unique_ptr<worker>>;
  static constexpr bool on_gpu = Delivery::memory == place::device;

  template <class Seeds>
  [[gnu::cold]] batch_source(Sampling& sampling, Delivery& delivery, const Seeds& seeds,
                             Sampler sampler, const feature_store& store, loader_options options)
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
    if (options_.read_as) require_readable_as(*options_.read_as);
    contents_.check(sampler_);
    options_.seed = seed_or_next(sampling, options_.seed);
    if constexpr (std::is_same_v<Sampling, cpu>) {
      if (options_.workers == -1)
        options_.workers = static_cast<int>(lesser(sampling.threads(), 4));
    }
    if (options_.workers == -1) options_.workers = 2;
    if constexpr (Delivery::memory == place::device) consumer_ = delivery.stream();
    if constexpr (Sampling::memory == place::device) {
      if (sampling.device() != delivery.device()) fail("a GPU samples only for itself");
    }
  }

  [[gnu::cold]] ~batch_source() = default;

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
  void await_consumer() const {
    if constexpr (Delivery::memory == place::device) {
      auto queue = delivery_.queue();
      queue.handle = consumer_;
      queue.wait();
    }
  }

  [[gnu::cold]] std::unique_ptr<epoch_holds> begin_epoch(std::uint64_t epoch,
                                                         std::size_t first) const {
    auto holds = std::make_unique<epoch_holds>();
    if constexpr (requires { sampler_.begin_epoch(epoch, first); })
      holds->of_sampler = sampler_.begin_epoch(epoch, first);
    if (first > batches()) fail("first_batch is ", first, ", but an epoch has ", batches());
    contents_.check(sampler_);
    if (workers() == 0) return holds;
    for (const auto* part : {&contents_.features, &contents_.labels, &contents_.edge_features}) {
      for (const named_feature& entry : *part) holds->reads.keep(entry.table.table_to_read().held);
    }
    if constexpr (requires { sampler_.graph().begin_use(use::reads); })
      holds->reads.keep(sampler_.graph().begin_use(use::reads));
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
      by.delivery().chain_calls(has_checked_reads());
    }
    auto batch = by.complete(sample(by, order, epoch, index), shard_.batch(order.view(), index),
                             contents_, sampler_);
    batch.index = index;
    batch.seeds.assign_range(shard_.batch(order.view(), index));
    if constexpr (Delivery::memory == place::device) {
      static_assert(result<decltype(batch.sample)>,
                    "a GPU sampler's result must list its arrays in `fields`");
      for_each_array(batch, [&](const auto& values) { values.used_on(consumer_); });
    }
    return batch;
  }

  /// After a worker has made a batch, which on a GPU may still be queued.
  auto mark([[maybe_unused]] worker& by) const {
    if constexpr (on_gpu) {
      return std::optional(by.delivery().mark());
    } else {
      return nullptr;
    }
  }

  /// Lets the consumer's stream go on only once that batch is complete.
  void deliver([[maybe_unused]] const auto& made) const {
    if constexpr (on_gpu) made->hold_back({delivery_.device(), consumer_});
  }

  /// Before the tables that queued reads use may change.
  static void drain([[maybe_unused]] const crew& hired) noexcept {
    if constexpr (on_gpu) {
      for (const auto& each : hired) each->delivery().drain();
    }
  }

  /// Workers keep their memory from one epoch to the next. Epochs that overlap get workers of their
  /// own.
  [[gnu::cold]] crew hire() {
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

  [[gnu::cold]] void dismiss(crew hired) {
    const std::lock_guard lock(mutex_);
    hired.swap(idle_);
  }

 private:
  /// Whether no read can fail: a built-in sampler gives only ids that the tables were checked to
  /// have, and workers keep those tables from changing.
  bool has_checked_reads() const {
    return is_built_in<Sampler> && workers() > 0 &&
           std::ranges::none_of(contents_.labels, &named_feature::by_edge);
  }

  loader_options options_;
  shard shard_;
  batch_contents contents_;
  Sampler sampler_;
  Sampling sampling_;  ///< this and the next are the patterns of the workers' contexts
  Delivery delivery_;
  array<std::int64_t> seeds_;
  std::size_t cores_ = usable_cores();
  stream_handle consumer_ = nullptr;
  fork_safe_mutex mutex_;
  crew idle_;
};

}  // namespace khop::detail
