// The tables that a sampler of negatives draws from, and how they are built.
#pragma once

#include <algorithm>
#include <numeric>
#include <optional>
#include <utility>
#include <vector>

#include "khop/detail/graph/symmetry.hpp"
#include "khop/detail/sample/negative_draws.hpp"
#include "khop/pairs.hpp"

namespace khop::detail {

template <class Node, class Time>
struct negative_tables {
  pair_space space;
  bool allows_edges;
  bool allows_self;
  csc<Node> banned;
  placed_bytes masses = {};  ///< this and the next are for a sampler without times
  placed_bytes covered = {};
  std::optional<csc<Node>> partners = {};  ///< and the rest for one with them
  placed_bytes times = {};
  placed_bytes candidates = {};
  placed_bytes births = {};

  template <class F>
  negative_tables with_memory(const F& f) const {
    return {space,
            allows_edges,
            allows_self,
            banned.with_memory(f),
            f(masses),
            f(covered),
            partners.transform([&](const csc<Node>& own) { return own.with_memory(f); }),
            f(times),
            f(candidates),
            f(births)};
  }

  template <class Job>
  auto view_for(const Job& job) const {
    if constexpr (time_type<Time>) {
      return timed_negative_view<Node, Time>{
          banned.view_for(job),
          partners->view_for(job),
          or_null<Time>(times),
          or_null<Node>(candidates),
          or_null<Time>(births),
          candidates.size > 0 ? candidates.size / sizeof(Node) : space.destinations(),
          banned.num_edges() > 0,
          allows_self};
    } else {
      return negative_view<Node>{banned.view_for(job), or_null<std::size_t>(masses),
                                 or_null<std::size_t>(covered), space.destinations()};
    }
  }

 private:
  template <class T>
  static const T* or_null(const placed_bytes& bytes) {
    return bytes.size == 0 ? nullptr : bytes.as<T>().data();
  }
};

/// Builds the tables from edges that have been checked.
template <class Job, class Node, class Time>
class negative_builder {
  using ids = array<Node, Job::memory>;
  using edges = edge_input<Node, Node>;

 public:
  negative_builder(Job& job, const edges& given, pair_space space, const negative_options& options)
      : job_(job),
        edges_(given),
        space_(space),
        options_(options),
        avoid_src_(read_back(job, options.avoid_src.load(job))),
        avoid_dst_(read_back(job, options.avoid_dst.load(job))),
        candidates_(read_back(job, options.candidates.load(job))) {
    pair_count(avoid_src_, avoid_dst_);
    require_below_on_host(avoid_src_, space.num_src, "avoid_src");
    require_below_on_host(avoid_dst_, space.destinations(), "avoid_dst");
    require_below_on_host(candidates_, space.destinations(), "candidates");
    if (options.by_degree && time_type<Time>)
      fail("negatives in time cannot go by degree, which counts the future");
    if (options.by_degree && !options.candidates.empty())
      fail("negatives go by degree or come from .candidates, not both");
  }

  negative_tables<Node, Time> build_untimed() {
    auto made = start(!options_.allow_edges, !allows_self());
    if (options_.by_degree) weigh(made, edges_.dst, edges_.size);
    if (const auto& listed = candidates_; !listed.empty())
      weigh(made, converted<Node>(job_, job_.input(listed), listed.size()).data(), listed.size());
    job_.wait();
    return made;
  }

  negative_tables<Node, Time> build_timed(const Time* times, const node_births<Time>& births) {
    auto made = start(!options_.allow_edges && births.timeless_edges, false);
    list_partners(made, times, options_.allow_edges || births.timeless_edges ? 0 : edges_.size);
    list_candidates(made, births.times);
    return made;
  }

 private:
  bool allows_self() const { return space_.num_dst || options_.allow_self; }

  /// With the pairs that are banned at any time.
  negative_tables<Node, Time> start(bool bans_edges, bool bans_selves) {
    std::vector<Node> src(avoid_src_.begin(), avoid_src_.end());
    std::vector<Node> dst(avoid_dst_.begin(), avoid_dst_.end());
    if (!src.empty() && !space_.num_dst && edges_.size > 0 &&
        is_symmetric(job_, columns(edges_.src, edges_.dst, edges_.size,
                                   {.drop_repeats = true, .edge_ids = false}))) {
      src.insert(src.end(), avoid_dst_.begin(), avoid_dst_.end());
      dst.insert(dst.end(), avoid_src_.begin(), avoid_src_.end());
    }
    for (std::size_t node = 0; bans_selves && node < space_.num_src; ++node) {
      src.push_back(static_cast<Node>(node));
      dst.push_back(static_cast<Node>(node));
    }
    const std::size_t count = bans_edges ? edges_.size : 0;
    const auto with_edges = [&](const std::vector<Node>& listed, const Node* ends) {
      ids all = job_.template allocate_once<Node>(listed.size() + count);
      job_.copy(all.data(), bytes_of(listed));
      job_.for_each(count, convert_element<Node, Node>{ends, all.data() + listed.size()});
      return all;
    };
    const ids from = with_edges(src, edges_.src), to = with_edges(dst, edges_.dst);
    const auto by_dst =
        columns(from.data(), to.data(), from.size(), {.drop_repeats = true, .edge_ids = false});
    return {space_, options_.allow_edges, allows_self(), transposed(job_, by_dst, false)};
  }

  /// A destination's mass is how often it is among these.
  void weigh(negative_tables<Node, Time>& made, const Node* listed, std::size_t count) {
    const auto counted = columns(listed, listed, count, {.edge_ids = false});
    auto masses =
        converted<std::size_t>(job_, counted.view_for(job_).colptr, space_.destinations() + 1);
    auto covered = job_.template allocate_once<std::size_t>(made.banned.num_edges() + 1);
    job_.scan(made.banned.num_edges(),
              mass_of_entry<Node>{made.banned.view_for(job_).row, masses.data()}, covered.data());
    job_.wait();
    made.masses = hold(std::move(masses));
    made.covered = hold(std::move(covered));
  }

  /// Three stable sorts: by destination, by time, and by source.
  void list_partners(negative_tables<Node, Time>& made, const Time* times, std::size_t count) {
    const auto by_dst = order_by(job_, count, id_key<Node>{edges_.dst}, edges_.num_nodes).positions;
    const auto when = take_elements(job_, times, by_dst.data(), count);
    const auto by_time = order_by(job_, count, number_key<Time>{when.data()}).positions;
    const auto order = take_elements(job_, by_dst.data(), by_time.data(), count);
    const ids src = take_elements(job_, edges_.src, order.data(), count);
    const ids dst = take_elements(job_, edges_.dst, order.data(), count);
    const auto sorted = columns(dst.data(), src.data(), count, {});
    const auto events = take_elements(job_, order.data(), sorted.view_for(job_).edge_ids, count);
    made.times = hold(take_elements(job_, times, events.data(), count));
    made.partners = sorted.without_edge_ids();
    job_.wait();
  }

  void list_candidates(negative_tables<Node, Time>& made, const std::vector<Time>& births) {
    std::vector<Node> listed(candidates_.begin(), candidates_.end());
    std::vector<Time> sorted;
    if (!births.empty()) {
      if (births.size() != space_.destinations())
        fail("there are ", births.size(), " node times for ", space_.destinations(),
             " destinations");
      if (listed.empty()) {
        listed.resize(births.size());
        std::ranges::iota(listed, 0);
      }
      std::ranges::stable_sort(listed, {}, [&](Node node) { return births[as_size(node)]; });
      for (const Node node : listed) sorted.push_back(births[as_size(node)]);
    }
    made.candidates = hold(converted<Node>(job_, job_.input(listed), listed.size()));
    made.births = hold(load_times<Time>(job_, sorted, sorted.size(), "node times"));
    job_.wait();
  }

  csc<Node> columns(const Node* src, const Node* dst, std::size_t count, build_options how) {
    return sorted_columns<Node, std::int64_t>(job_, edges{src, dst, count, edges_.num_nodes}, how);
  }

  Job& job_;
  edges edges_;
  pair_space space_;
  const negative_options& options_;
  list<std::int64_t> avoid_src_;  ///< this and the next two are on the host
  list<std::int64_t> avoid_dst_;
  list<std::int64_t> candidates_;
};

}  // namespace khop::detail
