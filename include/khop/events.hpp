// Cuts events into batches in time order, with negatives, for training temporal models.
#pragma once

#include <memory>
#include <numeric>
#include <optional>
#include <utility>
#include <vector>

#include "khop/negatives.hpp"
#include "khop/temporal_block.hpp"

namespace khop {

/// The options of an event_stream.
struct event_options {
  /// The same seed gives the same negatives. By default it is the context's next one.
  std::optional<std::uint64_t> seed = std::nullopt;
  /// How many events a batch has. The last may have fewer.
  std::size_t batch_size = 200;
  /// How many negatives each event gets.
  std::size_t negatives = 1;
  /// What negatives are drawn from, uniformly. By default, each node that is some event's
  /// destination.
  any_ids candidates = {};
};

/// Consecutive events and their negatives, on the host.
template <class Time = std::int64_t>
struct event_batch {
  std::vector<std::int64_t> src;  ///< Each event's source.
  std::vector<std::int64_t> dst;  ///< Each event's destination.
  std::vector<std::int64_t> neg;  ///< Every event's first negative, then every second, and so on.
  std::vector<std::int64_t> eid;  ///< Each event's edge id.
  std::vector<Time> ts;           ///< Each event's time.

  std::size_t size() const { return eid.size(); }  ///< How many events there are.

  /// The sources, then the destinations, then the negatives.
  std::vector<std::int64_t> nodes() const { return join({&src, &dst, &neg}); }

  /// The time of the event that each of `nodes()` belongs to.
  std::vector<Time> times() const {
    std::vector<Time> all;
    all.reserve(2 * size() + neg.size());
    while (all.size() < 2 * size() + neg.size()) all.insert(all.end(), ts.begin(), ts.end());
    return all;
  }

  /// Makes the head of a chain of blocks, whose rows are `nodes()` at `times()`.
  template <class Value = void, class Context>
  block_of<Context, Value> block(Context& ctx) const {
    return make_block<Value>(ctx, nodes(), times());
  }

  /// Makes a block of the events themselves: a row for each source and then each destination, with
  /// an edge from the other end.
  template <class Value = void, class Context>
  block_of<Context, Value> block_adj(Context& ctx) const {
    std::vector<Time> twice = times();
    twice.resize(2 * size());
    std::vector<std::size_t> rows(twice.size());
    std::ranges::iota(rows, std::size_t{0});
    return {ctx, 0, join({&src, &dst}), twice, rows, join({&dst, &src}), join({&eid, &eid}), twice};
  }

 private:
  static std::vector<std::int64_t> join(
      std::initializer_list<const std::vector<std::int64_t>*> parts) {
    std::vector<std::int64_t> all;
    all.reserve(parts.size() * (*parts.begin())->size());
    for (const auto* part : parts) all.insert(all.end(), part->begin(), part->end());
    return all;
  }
};

/// A copy of some events, ordered by time and then by edge id. Copies share it.
///
/// Batches are made when asked for and read nothing from a store, so a model sees memory and mail
/// as the last batch left them.
template <time_type Time = std::int64_t>
class event_stream {
  struct data;

 public:
  class batches;

  /// Takes the events as make_temporal_graph does, so that event i has the edge id i.
  ///
  /// Throws what make_temporal_graph throws, and invalid_argument for a batch_size of 0.
  ///
  /// Cost: a sort by time, and building a negative_sampler.
  template <integer_range Src, integer_range Dst, time_range Times, integer Count>
  event_stream(cpu& ctx, const Src& src, const Dst& dst, const Times& times, Count num_nodes,
               event_options options = {}) {
    using namespace detail;
    cpu_job job(ctx);
    const auto events = checked_edges(job, src, dst, checked_count(num_nodes, "num_nodes"));
    if (options.batch_size == 0) fail("batch_size must be at least 1");
    check_batch_size(checked_product(lesser(options.batch_size, events.size),
                                     checked_count(options.negatives, "negatives") + 2));
    options.seed = seed_or_next(ctx, options.seed);
    const auto when = load_times<Time>(job, times, events.size);
    const auto order = order_by(job, events.size, number_key<Time>{when.data()}).positions;
    const auto in_order = [&](const auto* ends) {
      return converted<std::int64_t>(
          job, take_elements(job, ends, order.data(), order.size()).data(), order.size());
    };
    auto from = in_order(events.src);
    auto to = in_order(events.dst);
    auto at = take_elements(job, when.data(), order.data(), order.size());
    if (options.candidates.empty())
      options.candidates = distinct_ids(job, to.data(), to.size(), events.num_nodes).values;
    const auto both = [&](const auto& a, const auto& b) { return joined(job, a.view(), b.view()); };
    const negative_sampler<std::int64_t, Time> negatives(
        ctx, both(from, to), both(to, from), both(at, at), {events.num_nodes},
        {.candidates = std::move(options.candidates)});
    const auto draws = negatives.view_for(job);
    array<view<const std::int64_t>> partners(events.size);
    job.for_each(
        events.size,
        [&](std::size_t i) {
          const auto present = draws.partners_at(as_size(from[i]), at[i]);
          partners[i] = present.subview(0, present.size() > 1 ? present.size() : 0);
        },
        64);
    data_ = std::make_shared<const data>(data{
        std::move(from), std::move(to), converted<std::int64_t>(job, order.data(), order.size()),
        std::move(at), std::move(options), negatives, draws, std::move(partners)});
    last_ = events.size;
  }

  /// The number of events.
  std::size_t size() const { return last_ - first_; }

  /// The events at the positions [first, last) in time order, as for a split. Nothing is copied.
  ///
  /// Throws invalid_argument unless they lie within this stream.
  event_stream slice(std::size_t first, std::size_t last) const {
    if (first > last || last > size())
      detail::fail("the events from ", first, " to ", last, " are not within these ", size());
    event_stream part = *this;
    part.first_ = first_ + first;
    part.last_ = first_ + last;
    return part;
  }

  /// The batches of one epoch. An event's negatives depend on the seed, the epoch and its id.
  batches epoch(std::uint64_t number) const { return {*this, number}; }

  /// The batches of one epoch, for a range-based `for` or by index.
  class batches {
   public:
    struct iterator {
      const batches* owner;
      std::size_t index;

      event_batch<Time> operator*() const { return (*owner)[index]; }
      iterator& operator++() { return ++index, *this; }
      bool operator==(const iterator&) const = default;
    };

    std::size_t size() const { return tiles_.count(); }  ///< How many batches there are.
    iterator begin() const { return {this, 0}; }         ///< Yields each event_batch by value.
    iterator end() const { return {this, size()}; }

    /// Makes one batch. Throws invalid_argument for an index past the end, or an event that has no
    /// possible negative.
    event_batch<Time> operator[](std::size_t index) const {
      if (index >= size()) detail::fail("batch ", index, " was asked for, of ", size());
      const auto part = [&](const auto& all) {
        return std::vector(all.begin() + first_ + tiles_.begin(index),
                           all.begin() + first_ + tiles_.end(index));
      };
      event_batch<Time> batch{
          part(data_->src), part(data_->dst), {}, part(data_->ids), part(data_->times)};
      const std::size_t size = batch.size();
      list<std::int64_t> drawn(data_->options.negatives);
      batch.neg.resize(size * drawn.size());
      for (std::size_t i = 0; i < size && !drawn.empty(); ++i) {
        generator random(key_, detail::as_size(batch.eid[i]));
        data_->draws.fill({drawn.data(), drawn.size()}, detail::as_size(batch.src[i]),
                          detail::as_size(batch.dst[i]), random, batch.ts[i],
                          data_->partners[first_ + tiles_.begin(index) + i]);
        if (drawn[0] == -1)
          detail::fail("the event ", batch.eid[i],
                       " has no possible negative: give more .candidates, or set .negatives = 0");
        for (std::size_t j = 0; j < drawn.size(); ++j) batch.neg[j * size + i] = drawn[j];
      }
      return batch;
    }

    // For khop's own use.
    batches(const event_stream& events, std::uint64_t epoch)
        : data_(events.data_),
          first_(events.first_),
          tiles_{events.size(), detail::lesser(data_->options.batch_size, events.size() + 1)},
          key_(detail::derive_key(*data_->options.seed, detail::purpose::negatives, epoch)) {}

   private:
    std::shared_ptr<const data> data_;
    std::size_t first_;
    detail::tiling tiles_;
    std::uint64_t key_;
  };

 private:
  struct data {
    array<std::int64_t> src;
    array<std::int64_t> dst;
    array<std::int64_t> ids;
    array<Time> times;
    event_options options;
    negative_sampler<std::int64_t, Time> negatives;
    detail::timed_negative_view<std::int64_t, Time> draws;  ///< of `negatives`
    array<view<const std::int64_t>> partners;  ///< of each source at its time, if it has several
  };

  std::shared_ptr<const data> data_;
  std::size_t first_ = 0;
  std::size_t last_ = 0;
};

template <class Src, class Dst, time_range Times, integer Count>
event_stream(cpu&, const Src&, const Dst&, const Times&, Count, event_options = {})
    -> event_stream<detail::time_for<void, Times>>;

}  // namespace khop
