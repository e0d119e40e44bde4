// The weighted rule: successive draws, each in proportion to the weights of the edges not yet
// taken.
//
// A draw takes a ticket of the column, and is thrown away if its edge is taken or excluded, or in
// proportion to how much of an edge's last ticket is rounding. If too many go that way, the rest
// are drawn in rounds from the true weights of what remains, and only repeats within a round are
// lost.
#pragma once

#include <cstddef>
#include <cstdint>

#include "khop/core/heap.hpp"
#include "khop/core/keeper.hpp"
#include "khop/graph/symmetry.hpp"
#include "khop/graph/weights.hpp"
#include "khop/sample/uniform.hpp"

namespace khop {
namespace detail {

/// The stretches of a run between its holes and some ascending taken positions.
struct gaps {
  edge_run run;
  const std::size_t* taken;
  std::size_t num_taken;
  std::size_t first = run.first;
  std::size_t end = run.first - 1;

  KHOP_HOST_DEVICE bool next() {
    first = end + 1;
    const std::size_t last = run.end();
    if (first > last) return false;
    end = lesser(hole_ < run.num_holes ? run.holes[hole_] : last, num_taken > 0 ? *taken : last);
    if (num_taken > 0 && end == *taken) {
      ++taken, --num_taken;
    } else {
      ++hole_;
    }
    return true;
  }

  std::size_t hole_ = 0;
};

/// Fills words[size .. wanted) with independent draws from all but words[0 .. excluded), ascending.
template <class Weight>
KHOP_HOST_DEVICE void draw_exactly(const sum_tree<Weight>& tree, const edge_run& run,
                                   generator& random, std::size_t* words, std::size_t excluded,
                                   std::size_t size, std::size_t wanted) {
  sort_values(words, excluded);
  double total = 0;
  for (gaps gap{run, words, excluded}; gap.next();) total += tree.sum(gap.first, gap.end);
  // As bits, which sort as the masses do, and which keep the product out of any fused sum.
  for (std::size_t i = size; i < wanted; ++i) words[i] = bits_of(random.fraction() * total);
  sort_values(words + size, wanted - size);
  double passed = 0;
  for (gaps gap{run, words, excluded}; size < wanted && gap.next();) {
    const double reached = passed + tree.sum(gap.first, gap.end);
    for (; size < wanted && reached > passed; ++size) {
      double mass = 0;
      memcpy(&mass, words + size, sizeof mass);
      if (mass >= reached && reached < total) break;
      words[size] = tree.find(gap.first, gap.end, mass - passed);
    }
    passed = reached;
  }
}

}  // namespace detail

/// Edges of weight 0 do not count: a column with at most `fanout` others gives those, as stored.
template <class Weight>
class weighted {
 public:
  struct state {
    edge_run edges;
    std::size_t node;
    bool whole;
  };

  static constexpr bool keeps_memory = true;

  template <integer Fanout>
  weighted(const weight_index<Weight>& index, Fanout fanout, bool replace = false)
      : counts_(fanout, replace),
        index_(index.memory()->template view<Weight>()),
        memory_(index.memory()) {}

  template <class Job>
  void check(const Job& job, const graph_facts& graph) const {
    if (graph.identity != memory_->graph)
      detail::fail("the weights were indexed for another graph, or before this one changed");
    job.check_readable(memory_->tickets, "the weight index");
  }

  KHOP_HOST_DEVICE std::size_t bound() const { return counts_.bound(); }
  bool replace() const { return counts_.replace(); }

  /// Whether each edge of the graph has a reverse of the same weight.
  template <class Job, class Graph>
  bool is_symmetric(Job& job, const Graph& graph) const {
    check(job, graph.facts());
    return memory_->symmetry.get([&] { return detail::mirrors(job, graph, index_.tree.weights); });
  }

  template <class Node>
  KHOP_HOST_DEVICE selection<state> plan(column<Node> edges, query asked) const {
    const std::size_t most_whole = counts_.replace() ? 0 : bound();
    std::size_t positive = edges.degree;
    if (index_.has_zeros) {
      positive = 0;
      for (std::size_t at = next_positive(edges, edges.first);
           at < edges.end() && positive <= most_whole; at = next_positive(edges, at + 1))
        ++positive;
    }
    const bool whole = positive <= most_whole;
    return {
        whole ? positive : bound(), {edges, asked.node, whole}, whole && positive == edges.degree};
  }

  KHOP_HOST_DEVICE void pick(const state& from, generator& random, picks& out) const {
    const edge_run& edges = from.edges;
    if (from.whole) {
      for (std::size_t at = edges.first; out.size() < out.wanted(); ++at)
        out.push((at = next_positive(edges, at)) - edges.first);
    } else {
      draw_tickets(from, random, out);
      if (out.size() < out.wanted())
        draw_rest(edges, random, out.words(), out.size(), out.wanted());
    }
    for (std::size_t i = 0; edges.num_holes > 0 && i < out.wanted(); ++i)
      out.words()[i] -= edges.holes_before(out.words()[i]);
  }

  /// Asks for the lines that picks from this column will search first.
  void prefetch_tickets(const edge_run& edges) const {
    const std::size_t size = edges.end() - edges.first;
    for (std::size_t at = 0, step = size <= 256 ? 16 : size / 16; at < size; at += step)
      detail::prefetch_far(index_.tickets + edges.first + at);
    detail::prefetch_far(index_.tickets + edges.end());
  }

 private:
  /// The edge that holds a ticket, counted from those of the position `first`; or `end`.
  KHOP_HOST_DEVICE std::size_t holder(std::size_t first, std::size_t end,
                                      std::uint32_t ticket) const {
    const std::uint32_t* const totals = index_.tickets + first;
    return first + detail::count_while(end - first, [=, base = *totals](std::size_t i) {
             return totals[i + 1] - base <= ticket;
           });
  }

  KHOP_HOST_DEVICE std::size_t next_positive(const edge_run& edges, std::size_t at) const {
    for (; at < edges.end(); ++at) {
      if (index_.tickets[at + 1] == index_.tickets[at]) at = holder(at, edges.end(), 0);
      if (!edges.is_hole(at)) break;
    }
    return at;
  }

  KHOP_HOST_DEVICE void draw_tickets(const state& from, generator& random, picks& out) const {
    const edge_run& edges = from.edges;
    const std::uint32_t* const tickets = index_.tickets;
    const std::uint32_t total = tickets[edges.end()] - tickets[edges.first];
    for (std::size_t tries = 3 * out.wanted() + 8; tries > 0 && out.size() < out.wanted();
         --tries) {
      const auto ticket = static_cast<std::uint32_t>(random.below(total));
      const std::size_t at = holder(edges.first, edges.end(), ticket);
      const bool last = tickets[at + 1] - tickets[edges.first] == ticket + 1;
      if (last &&
          random.fraction() >= index_.scaled(from.node, at) - (tickets[at + 1] - tickets[at] - 1))
        continue;
      if (edges.is_hole(at)) continue;
      if (counts_.replace()) {
        out.push(at - edges.first);
      } else {
        out.insert(at - edges.first);
      }
    }
  }

  KHOP_HOST_DEVICE void draw_rest(const edge_run& edges, generator& random, std::size_t* words,
                                  std::size_t size, std::size_t wanted) const {
    if (counts_.replace())
      return detail::draw_exactly(index_.tree, edges, random, words, 0, size, wanted);
    while (size < wanted) {
      detail::draw_exactly(index_.tree, edges, random, words, size, size, wanted);
      for (std::size_t i = ++size; i < wanted; ++i) {
        if (words[i] != words[size - 1]) words[size++] = words[i];
      }
    }
  }

  uniform counts_;
  detail::weight_view<Weight> index_;
  detail::keeper<detail::weight_memory> memory_;
};

template <class Weight>
struct detail::batched_rule<weighted<Weight>> {
  template <class Task>
  static void pick(const weighted<Weight>& rule, const Task& task, isa /*set*/) {
    task.pick_each(rule, [&](const auto& later) { rule.prefetch_tickets(later.edges); });
  }
};

}  // namespace khop
