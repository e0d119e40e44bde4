// How to sample: the options of a call, and a fanout or rule for each hop and relation.
#pragma once

#include <array>
#include <limits>
#include <optional>
#include <string>
#include <tuple>
#include <utility>
#include <vector>

#include "khop/rules.hpp"

namespace khop {

/// The options of sample_neighbors, sample_blocks and sample_subgraph in a graph without times.
struct sample_options {
  /// The same seed gives the same sample. By default it is the context's next one.
  std::optional<std::uint64_t> seed = std::nullopt;
  /// Give the id of each sampled edge.
  bool edge_ids = false;
  /// Let fanouts draw with replacement. A rule says itself whether it does.
  bool replace = false;
  /// Keep a separate tree for each seed, and fill the result's `seed_of`. The neighbors of one hop
  /// are always apart.
  bool disjoint = false;
};

/// A length of time, for options that serve every graph. It is any number, and is read in the
/// graph's time type.
class time_span {
 public:
  /// Converts from any integer or floating type.
  template <class T>
    requires(integer<T> || std::floating_point<T>)
  time_span(T length) : length_(static_cast<long double>(length)) {}

  // For khop's own use.

  /// A long double holds every 64-bit integer and every double exactly.
  long double length() const { return length_; }

 private:
  long double length_;
};

/// A time_span that can be read as a `Time`, to which it is then clamped.
template <class Time>
struct time_span_in : time_span {
  using time_span::time_span;

  /// The length.
  operator Time() const {
    constexpr Time most = std::numeric_limits<Time>::max();
    return length() < static_cast<long double>(most) ? static_cast<Time>(length()) : most;
  }
};

/// The options of the sampling calls in a graph with times.
template <class Time = std::int64_t>
struct temporal_options {
  /// The same seed gives the same sample. By default it is the context's next one.
  std::optional<std::uint64_t> seed = std::nullopt;
  /// A seed at the time t sees only the events from t - window on. By default it sees all the past.
  std::optional<time_span_in<Time>> window = std::nullopt;
  /// A seed sees the events at its own time too.
  bool inclusive = false;
  /// Give the id of each sampled edge. sample_temporal always does.
  bool edge_ids = false;
  /// Let fanouts draw with replacement. A rule says itself whether it does.
  bool replace = false;
  /// Keep a separate tree for each seed. A subgraph in time always does.
  bool disjoint = false;
};

/// The options that go with a graph: sample_options, or temporal_options if it has times.
template <class Graph>
using hop_options =
    std::conditional_t<timed<Graph>, temporal_options<typename Graph::time_type>, sample_options>;

/// Another name of hop_options.
template <class Graph>
using options_for = hop_options<Graph>;

/// The most hops of one call.
inline constexpr std::size_t max_hops = 64;

/// A fanout for each hop, that of the seeds first: a braced list, or any range of integers.
///
/// Throws invalid_argument for a fanout below -1, or for more than max_hops.
class fanouts {
 public:
  fanouts() = default;
  /// Copies a braced list.
  fanouts(id_list values) { assign(values); }
  /// Copies a range on the host.
  template <integer_range R>
  fanouts(const R& values) {
    assign(values);
  }

  /// How many hops there are.
  std::size_t size() const { return size_; }
  /// The fanout of one hop.
  std::int64_t operator[](std::size_t hop) const { return values_[hop]; }

  // For khop's own use.

  /// The rule that `make` gives for the fanout of one hop.
  auto rule(std::size_t hop, const auto& make) const { return make(values_[hop]); }

 private:
  template <class R>
  void assign(const R& values) {
    if (std::size(values) > max_hops)
      detail::fail("there are ", std::size(values), " hops, but the limit is ", max_hops);
    for (const auto value : values) {
      if (!detail::fits<std::int64_t>(value) || static_cast<std::int64_t>(value) < all_neighbors) {
        detail::fail("fanouts[", size_, "] is ", value,
                     ": it must be at least 0, or -1 for all neighbors");
      }
      values_[size_++] = static_cast<std::int64_t>(value);
    }
  }

  std::array<std::int64_t, max_hops> values_{};
  std::size_t size_ = 0;
};

/// The rules of one hop in a typed graph: one for all relations, and others for those named. Each
/// may be a fanout, which samples uniformly, or a rule of any type.
///
/// `by_relation(10).with("rates", weighted(stars, 5)).with("follows", 0)`
template <class Rule, class... Others>
class by_relation {
 public:
  /// A list of relations by name, each with its rule.
  template <class R>
  using named = list<std::pair<std::string, R>>;

  /// Gives every relation the rule `all`.
  explicit by_relation(Rule all, std::tuple<named<Rule>, named<Others>...> some = {})
      : all_(std::move(all)), some_(std::move(some)) {}
  /// Samples every relation uniformly.
  template <integer Fanout>
  explicit by_relation(Fanout fanout) : by_relation(uniform(fanout)) {}

  /// A copy in which one relation has another fanout or rule. If a relation is named twice, the
  /// later rule holds.
  template <class Next>
  [[nodiscard]] auto with(std::string relation, const Next& rule) const {
    using last = std::tuple_element_t<sizeof...(Others), std::tuple<Rule, Others...>>;
    if constexpr (integer<Next>) {
      return with(std::move(relation), uniform(rule));
    } else if constexpr (std::same_as<Next, last>) {
      by_relation more = *this;
      std::get<sizeof...(Others)>(more.some_).emplace_back(std::move(relation), rule);
      return more;
    } else {
      return by_relation<Rule, Others..., Next>(
          all_, std::tuple_cat(some_, std::make_tuple(named<Next>{{std::move(relation), rule}})));
    }
  }

  // For khop's own use.

  /// The rule of the relations that are not named.
  const Rule& all() const { return all_; }

  /// The named relations, in a list for each type of rule.
  const auto& some() const { return some_; }

 private:
  Rule all_;
  std::tuple<named<Rule>, named<Others>...> some_;
};

template <class Rule>
by_relation(Rule) -> by_relation<std::conditional_t<integer<Rule>, uniform, Rule>>;

/// Fanouts for all relations of a typed graph, and others for those named, as in
/// `{{10, 5}, {{"rates", {20, 0}}}}`.
///
/// Throws invalid_argument unless all have as many hops.
class typed_fanouts {
 public:
  /// Gives every relation the same fanouts.
  typed_fanouts(id_list all) : all_(all) {}
  /// Gives `all` to every relation that `others` does not name.
  typed_fanouts(const fanouts& all, std::vector<std::pair<std::string, fanouts>> others = {})
      : all_(all), others_(std::move(others)) {
    for (const auto& [name, own] : others_) {
      if (own.size() != all.size())
        detail::fail("'", name, "' has ", own.size(), " fanouts, but there are ", all.size(),
                     " hops");
    }
  }

  /// How many hops there are.
  std::size_t size() const { return all_.size(); }

  // For khop's own use.

  /// The rules that `make` gives for the fanouts of one hop.
  auto rule(std::size_t hop, const auto& make) const {
    using rules = by_relation<decltype(make(all_[hop]))>;
    list<std::pair<std::string, decltype(make(all_[hop]))>> some;
    for (const auto& [name, own] : others_) some.emplace_back(name, make(own[hop]));
    return rules(make(all_[hop]), std::make_tuple(std::move(some)));
  }

 private:
  fanouts all_;
  std::vector<std::pair<std::string, fanouts>> others_;
};

/// What a braced list of fanouts is taken as.
template <class Graph>
using fanouts_for = std::conditional_t<typed<Graph>, typed_fanouts, fanouts>;

/// Makes a Rule of a fanout, for per_hop.
template <class Rule>
inline constexpr auto by = [](std::int64_t fanout) { return Rule(fanout); };

/// Fanouts, and what makes a rule of each: `per_hop({15, 10}, by<labor>)`, or with a weight_index
/// `per_hop({15, 10}, weights)`. For rules of different types, pass a std::tuple instead.
template <class Make, class Fanouts = fanouts>
struct per_hop {
  /// Keeps a copy of both.
  per_hop(std::type_identity_t<Fanouts> each, Make maker)
      : sizes(std::move(each)), make(std::move(maker)) {}

  Fanouts sizes;  ///< The fanouts or typed_fanouts.
  Make make;      ///< Called with each fanout.
};

template <std::same_as<typed_fanouts> Fanouts, class Make>
per_hop(Fanouts, Make) -> per_hop<Make, typed_fanouts>;

}  // namespace khop
