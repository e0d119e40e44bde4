// Sampling in proportion to edge weights: an index that is built once, and the rule that uses it.
#pragma once

#include <memory>
#include <utility>
#include <vector>

#include "khop/detail/graph/symmetry.hpp"
#include "khop/detail/graph/weights.hpp"
#include "khop/detail/sample/exact_draws.hpp"
#include "khop/rules.hpp"

namespace khop {

template <class Weight>
class weighted;

/// A graph's edge weights, arranged for fast draws. It serves that graph and its copies until the
/// graph changes. to_device, pin and share take it as they take a graph.
template <class Weight = float>
class weight_index {
 public:
  /// Indexes a weight for each edge id, in the context's memory. A mask of bools will do. In a
  /// typed graph the relations come one after another, in the order in which they were added.
  ///
  /// Throws invalid_argument for too few weights, or one that is neither 0 nor from 1e-250 to
  /// 1e250.
  ///
  /// Cost: a few passes over the edges. A GPU waits.
  template <context Ctx, class Graph, contiguous Weights>
  weight_index(Ctx& ctx, const Graph& graph, const Weights& weights)
      : weight_index(detail::index_weights<Weight>(ctx, detail::flat(graph), weights)) {
    static_assert(std::is_same_v<Weight, double> || sizeof(element_of<Weights>) <= 2 ||
                      std::is_same_v<element_of<Weights>, float>,
                  "these weights need an index of doubles");
  }
  // clang-format off
  weight_index(auto&, const auto&, const std::vector<bool>&) = delete;  // takes a byte for each edge: use std::vector<std::uint8_t>
  // clang-format on
  // A move copies too, so that no index is left without its memory.
  weight_index(const weight_index&) = default;
  weight_index& operator=(const weight_index&) = default;

  /// How much memory the index takes.
  std::size_t bytes() const {
    return memory_->weights.size + memory_->levels.size + memory_->tickets.size +
           memory_->units.size;
  }
  std::shared_ptr<const detail::weight_memory> memory() const { return memory_; }

  /// The rule for a fanout, so that an index can go into a per_hop.
  weighted<Weight> operator()(std::int64_t fanout) const { return {*this, fanout}; }

  template <class F>
  weight_index with_memory(const F& f) const {
    const detail::weight_memory& old = *memory_;
    return weight_index(
        {f(old.weights), f(old.levels), f(old.tickets), f(old.units), old.has_zeros, old.graph});
  }
  template <class F>
  void replace_memory(const F& f) {
    *memory_ = *with_memory(f).memory();
  }

 private:
  explicit weight_index(detail::weight_memory memory)
      : memory_(std::make_shared<detail::weight_memory>(std::move(memory))) {}

  std::shared_ptr<detail::weight_memory> memory_;
};

template <context Ctx, class Graph, contiguous Weights>
weight_index(Ctx&, const Graph&, const Weights&) -> weight_index<std::conditional_t<
    sizeof(element_of<Weights>) <= 2 || std::is_same_v<element_of<Weights>, float>, float, double>>;

/// Picks edges by successive draws, each in proportion to the weights of the edges not yet taken.
/// Edges of weight 0 do not count, so a node with at most `fanout` others gives those, as stored.
///
/// A sampling call throws invalid_argument if the index is of another graph.
///
/// Cost: about one binary search of the column for each pick.
template <class Weight>
class weighted {
 public:
  /// Keeps the index alive. With `replace`, the draws are independent.
  template <integer Fanout>
  weighted(const weight_index<Weight>& index, Fanout fanout, bool replace = false)
      : counts_(fanout, replace),
        index_(index.memory()->template view<Weight>()),
        memory_(index.memory()) {}

  // For khop's own use.
  struct state {
    edge_run edges;
    std::size_t node;
    bool whole;
  };

  static constexpr bool keeps_memory = true;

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
    std::size_t positive = edges.degree;
    if (index_.has_zeros) {
      positive = 0;
      for (std::size_t at = next_positive(edges, edges.first);
           at < edges.end() && positive <= most_whole(); at = next_positive(edges, at + 1))
        ++positive;
    }
    return plan_among(positive, edges, asked);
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
  friend detail::team_rule<weighted>;

  KHOP_HOST_DEVICE std::size_t most_whole() const { return counts_.replace() ? 0 : bound(); }
  KHOP_HOST_DEVICE static std::size_t most_tries(std::size_t wanted) { return 3 * wanted + 8; }

  KHOP_HOST_DEVICE selection<state> plan_among(std::size_t positive, const edge_run& edges,
                                               query asked) const {
    const bool whole = positive <= most_whole();
    return {whole ? positive : bound(),
            {edges, asked.first_column + asked.node, whole},
            whole && positive == edges.degree};
  }

  KHOP_HOST_DEVICE bool is_positive(std::size_t at) const {
    return index_.tickets[at + 1] != index_.tickets[at];
  }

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
      if (!is_positive(at)) at = holder(at, edges.end(), 0);
      if (!edges.is_hole(at)) break;
    }
    return at;
  }

  /// A position, or `unbounded` if the ticket is thrown away.
  KHOP_HOST_DEVICE std::size_t draw_ticket(const state& from, generator& random) const {
    const edge_run& edges = from.edges;
    const std::uint32_t* const tickets = index_.tickets;
    const std::uint32_t total = tickets[edges.end()] - tickets[edges.first];
    const auto ticket = static_cast<std::uint32_t>(random.below(total));
    const std::size_t at = holder(edges.first, edges.end(), ticket);
    const bool last = tickets[at + 1] - tickets[edges.first] == ticket + 1;
    if (last &&
        random.fraction() >= index_.scaled(from.node, at) - (tickets[at + 1] - tickets[at] - 1))
      return unbounded;
    return edges.is_hole(at) ? unbounded : at;
  }

  KHOP_HOST_DEVICE void draw_tickets(const state& from, generator& random, picks& out) const {
    const edge_run& edges = from.edges;
    for (std::size_t tries = most_tries(out.wanted()); tries > 0 && out.size() < out.wanted();
         --tries) {
      const std::size_t at = draw_ticket(from, random);
      if (at == unbounded) continue;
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

}  // namespace khop
