// One pass over a loader's batches. Its workers start when it is made, and stop when it is
// destroyed.
#pragma once

#include <cstddef>
#include <cstdint>
#include <iterator>
#include <memory>
#include <optional>
#include <utility>

#include "khop/core/fork.hpp"
#include "khop/loader/prefetcher.hpp"
#include "khop/loader/source.hpp"

namespace khop {

/// An input range: a batch lives until the next one is asked for, unless it is moved from.
template <class Source>
class epoch_range {
 public:
  using batch_type =
      decltype(std::declval<Source&>().make(std::declval<typename Source::worker&>(), {}, 0, 0));

  class iterator {
   public:
    using value_type = batch_type;
    using difference_type = std::ptrdiff_t;

    explicit iterator(epoch_range* range = nullptr) : range_(range) {}

    batch_type& operator*() const { return *range_->state().current; }
    batch_type* operator->() const { return &**this; }
    iterator& operator++() {
      range_->state().advance();
      return *this;
    }
    void operator++(int) { ++*this; }
    bool operator==(std::default_sentinel_t /*end*/) const { return !range_->state().current; }

   private:
    epoch_range* range_;
  };

  epoch_range(std::shared_ptr<Source> source, std::uint64_t epoch, std::size_t first)
      : running_(std::make_unique<running>(std::move(source), epoch, first)) {}

  /// At the present batch: only moving the iterator goes on to the next.
  iterator begin() {
    if (!state().current) state().advance();
    return iterator(this);
  }
  std::default_sentinel_t end() const { return {}; }

 private:
  struct running : detail::immovable {
    running(std::shared_ptr<Source> from, std::uint64_t number, std::size_t first)
        : source(std::move(from)),
          epoch(number),
          done(first),
          holds(source->begin_epoch(epoch, first)),
          order(source->order(epoch)),
          crew(source->hire()) {
      source->await_consumer();
      const auto reads = std::make_shared<detail::lasting_reads>();
      holds.push_back(reads);
      queue.emplace(first, source->batches(), source->workers(), source->depth(),
                    source->leaves_a_core(),
                    [this, reads = reads.get()](std::size_t index, std::size_t worker) {
                      if (source->workers() > 0) detail::lasting_reads::of_this_thread = reads;
                      return source->make(*crew[worker], order, epoch, index);
                    });
    }
    ~running() {
      queue.reset();
      current.reset();
      source->dismiss(std::move(crew));
    }

    void advance() {
      current.reset();
      if (done == source->batches()) return holds.clear();
      if (source->workers() == 0) source->await_consumer();
      ++done;
      current.emplace(queue->next());
      source->report(epoch, done);
    }

    std::shared_ptr<Source> source;
    std::uint64_t epoch;
    std::size_t done;
    std::vector<std::shared_ptr<void>> holds;
    array<std::int64_t> order;
    Source::crew crew;

    std::optional<detail::prefetcher<batch_type>> queue;
    std::optional<batch_type> current;
  };

  running& state() {
    if (running_.get() == nullptr)
      detail::fail("this epoch was moved from, or began before a fork");
    return *running_.get();
  }

  detail::process_local<running> running_;
};

}  // namespace khop
