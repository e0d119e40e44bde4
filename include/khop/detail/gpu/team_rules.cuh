// The forms of the built-in rules in which a whole block works on one query. They give the same
// picks as the rules themselves. Each has
//
//   shares_plan(column, query)          whether the block is to call plan(column, query)
//   shares_pick(state, count, row)      whether the block is to call pick(state, random, out)
#pragma once

#include "khop/detail/gpu/team.cuh"
#include "khop/detail/sample/relation_rules.hpp"
#include "khop/weights.hpp"

namespace khop::detail {

/// One thread is quicker than a block up to about so many picks, or so many edges to read.
inline constexpr std::size_t many_picks = 128;
inline constexpr std::size_t many_edges = 1024;

/// A block counts in 32 bits.
__device__ inline bool is_team_work(std::size_t size, std::size_t most_alone) {
  return size > most_alone && size <= max_batch_nodes;
}

/// Where a block puts the picks of one query, in the form of picks::words().
struct team_picks {
  std::size_t* words;
  std::size_t count;
  std::size_t first;
  std::size_t* room;  ///< twice `count` words of scratch
  std::size_t row;

  /// Picks the offsets below `degree` that pass, which are `count`.
  template <class Test>
  __device__ void select(std::size_t degree, const Test& test) const {
    team::select(degree, test,
                 [&](std::size_t rank, std::size_t offset) { words[rank] = first + offset; });
  }
};

/// What a rule with no such form leaves to one thread.
template <class Rule>
struct alone {
  const Rule& rule;

  __device__ static bool shares_plan(const edge_run& /*edges*/, query /*asked*/) { return false; }
  template <class Node, class Query>
  __device__ auto plan([[maybe_unused]] column<Node> edges, [[maybe_unused]] Query asked) const {
    return decltype(rule.plan(edges, asked)){};
  }

  template <class State>
  __device__ static bool shares_pick(const State& /*state*/, std::size_t /*count*/,
                                     std::size_t /*row*/) {
    return false;
  }
  template <class State>
  __device__ static void pick(const State& /*state*/, generator /*random*/,
                              const team_picks& /*out*/) {}
};

template <class Rule>
struct team_rule : alone<Rule> {};

template <>
struct team_rule<most_recent> : alone<most_recent> {
  __device__ static bool shares_pick(std::size_t /*degree*/, std::size_t count,
                                     std::size_t /*row*/) {
    return count > many_picks;
  }
  __device__ static void pick(std::size_t degree, generator /*random*/, const team_picks& out) {
    team::for_each(out.count, [&](std::size_t i) { out.words[i] = out.first + degree - 1 - i; });
  }
};

/// Floyd's draws do not depend on one another. A draw gives way to its step's last offset if an
/// earlier draw was the same, or if it hit the last offset of an earlier step that gave way.
template <>
struct team_rule<uniform> : alone<uniform> {
  __device__ static bool shares_pick(std::size_t /*degree*/, std::size_t count,
                                     std::size_t /*row*/) {
    return is_team_work(count, many_picks);
  }

  __device__ void pick(std::size_t degree, generator random, const team_picks& out) const {
    for (std::size_t done = 0; done < out.count;) {
      done += team::draw(random, out.count - done, [&, step = done + threadIdx.x](generator& own) {
        out.words[step] = out.first + own.below(rule.last_for(degree, out.count - step) + 1);
      });
    }
    if (rule.replace()) return;
    const team::first_indexes drawn(out.words, out.room, out.count);
    const std::size_t first_last = out.first + rule.last_for(degree, out.count);
    std::size_t* const kept = out.room + out.count;
    team::for_each(out.count, [&](std::size_t step) { drawn.enter(step); });
    team::for_each(out.count, [&](std::size_t step) {
      bool gives_way = drawn.is_repeat(step);
      for (std::size_t at = step; !gives_way && out.words[at] - first_last < at;)
        gives_way = drawn.is_repeat(at = out.words[at] - first_last);
      kept[step] = gives_way ? first_last + step : out.words[step];
    });
    team::for_each(out.count, [&](std::size_t step) { out.words[step] = kept[step]; });
  }
};

template <>
struct team_rule<labor> : alone<labor> {
  __device__ static bool shares_pick(const edge_run& edges, std::size_t count,
                                     std::size_t /*row*/) {
    return is_team_work(edges.degree, count > many_picks ? 0 : many_edges);
  }

  template <class Node>
  __device__ static void pick(const column<Node>& edges, generator random, const team_picks& out) {
    const auto word = [&](std::size_t offset) {
      return labor::word_of(edges, offset, random.key());
    };
    const std::uint64_t most = team::threshold(edges.degree, out.count, word);
    out.select(edges.degree, [&](std::size_t offset) { return word(offset) <= most; });
  }
};

template <>
struct team_rule<masked> : alone<masked> {
  __device__ static bool shares_plan(const edge_run& edges, query /*asked*/) {
    return is_team_work(edges.degree, many_edges);
  }

  /// The block will pick too, and so needs no `first_bits`.
  template <class Node>
  __device__ auto plan(column<Node> edges, query asked) const {
    const auto allows = [&](std::size_t offset) { return rule.allows(edges, offset); };
    return rule.plan_among(team::count(edges.degree, allows), edges, asked, 0);
  }

  template <class Node>
  __device__ static bool shares_pick(const masked::state<Node>& from, std::size_t count,
                                     std::size_t /*row*/) {
    return is_team_work(from.edges.degree, count > many_picks ? 0 : many_edges);
  }

  template <class Node>
  __device__ void pick(const masked::state<Node>& from, generator random,
                       const team_picks& out) const {
    const auto allows = [&](std::size_t offset) { return rule.allows(from.edges, offset); };
    if (from.whole) return out.select(from.edges.degree, allows);
    team_rule<uniform>{{rule.among_}}.pick(from.allowed, random, out);
    team::sort(out.words, out.count);
    std::size_t* const ranks = out.room;
    team::for_each(out.count, [&](std::size_t i) { ranks[i] = out.words[i] - out.first; });
    team::select(from.edges.degree, allows, [&](std::size_t rank, std::size_t offset) {
      for (std::size_t i = count_below(ranks, out.count, rank); i < out.count && ranks[i] == rank;
           ++i)
        out.words[i] = out.first + offset;
    });
  }
};

template <class Weight>
struct team_rule<weighted<Weight>> : alone<weighted<Weight>> {
  using state = weighted<Weight>::state;
  using alone<weighted<Weight>>::rule;

  __device__ bool shares_plan(const edge_run& edges, query /*asked*/) const {
    return rule.index_.has_zeros && rule.most_whole() > many_picks &&
           is_team_work(edges.degree, many_edges);
  }

  template <class Node>
  __device__ auto plan(column<Node> edges, query asked) const {
    const auto counts = [&](std::size_t offset) {
      return rule.is_positive(edges.position(offset));
    };
    return rule.plan_among(team::count(edges.degree, counts), edges, asked);
  }

  __device__ static bool shares_pick(const state& /*from*/, std::size_t count,
                                     std::size_t /*row*/) {
    return is_team_work(count, many_picks);
  }

  __device__ void pick(const state& from, generator random, const team_picks& out) const {
    const edge_run& edges = from.edges;
    if (from.whole) {
      return out.select(edges.degree, [&](std::size_t offset) {
        return rule.is_positive(edges.position(offset));
      });
    }
    const std::size_t size = draw_tickets(from, random, out);
    team::for_each(size < out.count ? 1 : 0, [&](std::size_t /*only*/) {
      rule.draw_rest(edges, random, out.words, size, out.count);
    });
    team::for_each(out.count,
                   [&](std::size_t i) { out.words[i] -= edges.holes_before(out.words[i]); });
  }

 private:
  /// Gives how many edges it has picked. `room` is a hash set of them.
  __device__ std::size_t draw_tickets(const state& from, generator& random,
                                      const team_picks& out) const {
    __shared__ std::size_t drawn[threads_per_block], round_room[threads_per_block];
    const std::size_t slots = 2 * out.count;
    const auto is_new = [&](std::size_t at) {
      for (std::size_t slot = hash_slot(at, slots);; slot = next_slot(slot, slots)) {
        const std::size_t held =
            atomicCAS(reinterpret_cast<unsigned long long*>(out.room + slot), unbounded, at);
        if (held == unbounded || held == at) return held == unbounded;
      }
    };
    team::for_each(slots, [&](std::size_t slot) { out.room[slot] = unbounded; });
    std::size_t size = 0;
    for (std::size_t tries = rule.most_tries(out.count); tries > 0 && size < out.count;) {
      const std::size_t made =
          team::draw(random, lesser(tries, out.count - size),
                     [&](generator& own) { drawn[threadIdx.x] = rule.draw_ticket(from, own); });
      const team::first_indexes round(drawn, round_room, threads_per_block);
      team::for_each(made, [&](std::size_t i) { round.enter(i); });
      const std::size_t at = threadIdx.x < made ? drawn[threadIdx.x] : unbounded;
      const bool keeps = at != unbounded &&
                         (rule.counts_.replace() || (!round.is_repeat(threadIdx.x) && is_new(at)));
      const partial_sum kept = sum_over_block(keeps ? 1 : 0);
      if (keeps) out.words[size + kept.before] = at;
      size += kept.total, tries -= made;
    }
    __syncthreads();
    return size;
  }
};

template <class Node, class Query, class... Rules>
struct team_rule<relation_rules<Node, Query, Rules...>>
    : alone<relation_rules<Node, Query, Rules...>> {
  using all_rules = relation_rules<Node, Query, Rules...>;
  using any_state = all_rules::any_state;
  using alone<all_rules>::rule;

  __device__ bool shares_plan(const edge_run& edges, query asked) const {
    return rule.with_rule(asked.row, [&]<class Rule>(const Rule& own) {
      return team_rule<Rule>{{own}}.shares_plan(edges, asked);
    });
  }

  __device__ auto plan(column<Node> edges, Query asked) const {
    return rule.with_rule(asked.row, [&]<class Rule>(const Rule& own) {
      return rule.plan_by(team_rule<Rule>{{own}}, edges, asked);
    });
  }

  __device__ bool shares_pick(const any_state& state, std::size_t count, std::size_t row) const {
    return rule.with_rule(row, [&]<class Rule>(const Rule& own) {
      return team_rule<Rule>{{own}}.shares_pick(state_for<Rule>(state), count, row);
    });
  }

  __device__ void pick(const any_state& state, generator random, const team_picks& out) const {
    rule.with_rule(out.row, [&]<class Rule>(const Rule& own) {
      team_rule<Rule>{{own}}.pick(state_for<Rule>(state), random, out);
    });
  }

 private:
  template <class Rule>
  __device__ static const auto& state_for(const any_state& state) {
    return state.template as<typename all_rules::template state_of<Rule>>();
  }
};

}  // namespace khop::detail
