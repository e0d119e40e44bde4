// The built-in sampling rules but `weighted`. Every sampling call takes a rule in place of a
// fanout. A fanout of -1 takes all edges, and one below that throws invalid_argument.
#pragma once

#include <cstring>
#include <utility>
#include <vector>

#include "khop/detail/portable/heap.hpp"
#include "khop/detail/portable/keeper.hpp"
#include "khop/detail/sample/labor.hpp"

namespace khop {

namespace detail {

template <class Rule>
struct team_rule;

}  // namespace detail

/// Picks `fanout` distinct edges of a node, with each subset equally likely. A node with no more
/// than that gives all of them, as stored.
///
/// Cost: one draw for each pick, by Floyd's algorithm, whatever the degree.
class uniform {
 public:
  uniform() = default;

  /// With `replace`, each node that has an edge gives exactly `fanout` independent draws.
  template <integer Fanout>
  explicit uniform(Fanout fanout, bool replace = false)
      : fanout_(detail::checked_fanout(fanout)), replace_(replace && fanout_ != unbounded) {
    if (replace_ && fanout_ > max_batch_nodes) {
      detail::fail("the fanout is ", fanout, ": with replacement the limit is ", max_batch_nodes);
    }
  }

  // For khop's own use.
  KHOP_HOST_DEVICE std::size_t bound() const { return fanout_; }
  KHOP_HOST_DEVICE bool replace() const { return replace_; }

  /// The state is the degree.
  template <class Node, class Query>
  KHOP_HOST_DEVICE selection<std::size_t> plan(column<Node> edges, Query /*asked*/) const {
    const bool whole = edges.degree <= (replace_ ? 0 : fanout_);
    return {whole ? edges.degree : fanout_, edges.degree, whole};
  }

  /// The highest offset that a draw can give when `left` picks remain.
  KHOP_HOST_DEVICE std::size_t last_for(std::size_t degree, std::size_t left) const {
    return degree - (replace_ ? 1 : left);
  }

  KHOP_HOST_DEVICE void pick(std::size_t degree, generator& random, picks& out) const {
    for (std::size_t left = out.wanted(); left > 0; --left) {
      const std::size_t last = last_for(degree, left);
      const std::size_t drawn = random.below(last + 1);
      if (replace_) {
        out.push(drawn);
      } else if (!out.insert(drawn)) {
        out.insert(last);
      }
    }
  }

 private:
  std::size_t fanout_ = unbounded;
  bool replace_ = false;
};

/// Picks the latest events that a row sees, newest first. Among equal times the later event comes
/// first. In a graph without times it picks the end of the column.
class most_recent {
 public:
  most_recent() = default;
  /// Picks up to `fanout` events.
  template <integer Fanout>
  explicit most_recent(Fanout fanout) : fanout_(detail::checked_fanout(fanout)) {}

  // For khop's own use.
  KHOP_HOST_DEVICE std::size_t bound() const { return fanout_; }

  /// The state is the degree.
  template <class Node>
  KHOP_HOST_DEVICE selection<std::size_t> plan(column<Node> edges, query /*asked*/) const {
    return {detail::lesser(edges.degree, fanout_), edges.degree};
  }

  KHOP_HOST_DEVICE static void pick(std::size_t degree, generator& /*random*/, picks& out) {
    while (out.size() < out.wanted()) out.push(--degree);
  }

 private:
  std::size_t fanout_ = unbounded;
};

/// Picks uniformly among the edges that a mask allows. The others do not count toward the degree.
///
/// Cost: it reads each column whole. The mask may change between calls; for one that does not, a
/// weight_index of it is faster.
class masked {
 public:
  /// `mask` has a byte or bool for each edge id, where the context can read it, and 0 forbids the
  /// edge. A temporary or moved mask is taken over. Any other is borrowed, and must outlive the
  /// rule.
  template <contiguous Mask, integer Fanout>
    requires(sizeof(element_of<Mask>) == 1)
  masked(Mask&& mask, Fanout fanout, bool replace = false)
      : masked(uniform(fanout, replace), detail::hold(std::forward<Mask>(mask))) {}

  // clang-format off
  masked(const std::vector<bool>&, std::int64_t, bool = false) = delete;  // takes a byte for each edge: use std::vector<std::uint8_t>
  // clang-format on

  // For khop's own use.
  template <class Node>
  struct state {
    column<Node> edges;
    std::uint64_t first_bits;  ///< see bits_from
    std::size_t allowed;
    bool whole;
  };

  static constexpr bool keeps_memory = true;

  template <class Job>
  void check(const Job& job, const graph_facts& graph) const {
    detail::require_entry_for_each_edge(graph, mask_.size(), "mask entries");
    job.check_readable({mask_.data(), mask_.size(), where_, nullptr}, "the mask");
  }

  KHOP_HOST_DEVICE std::size_t bound() const { return among_.bound(); }

  template <class Node>
  KHOP_HOST_DEVICE selection<state<Node>> plan(column<Node> edges, query asked) const {
    const std::uint64_t first_bits = bits_from(edges, 0);
    std::size_t allowed = detail::count_bits(first_bits);
    for (std::size_t at = 64; at < edges.degree; at += 64)
      allowed += detail::count_bits(bits_from(edges, at));
    return plan_among(allowed, edges, asked, first_bits);
  }

  /// Picks ranks among the allowed edges, and then finds the edges of those ranks, 64 at a time.
  template <class Node>
  KHOP_HOST_DEVICE void pick(const state<Node>& from, generator& random, picks& out) const {
    std::size_t* const words = out.words();
    while (from.whole && out.size() < out.wanted()) out.push(out.size());
    if (!from.whole) {
      among_.pick(from.allowed, random, out);
      detail::sort_values(words, out.wanted());
    }
    for (std::size_t at = 0, rank = from.edges.first, done = 0; done < out.wanted(); at += 64) {
      std::uint8_t offsets[64];
      std::size_t count = 0;
      for (std::uint64_t bits = at == 0 ? from.first_bits : bits_from(from.edges, at); bits != 0;
           bits &= bits - 1)
        offsets[count++] = static_cast<std::uint8_t>(detail::lowest_bit(bits));
      for (; done < out.wanted() && words[done] - rank < count; ++done)
        words[done] = from.edges.first + at + offsets[words[done] - rank];
      rank += count;
    }
  }

  /// Asks for what `plan` reads first.
  template <class Node>
  void prefetch(const column<Node>& edges) const {
    const auto* const first =
        edges.ids == nullptr ? mask_.data() : static_cast<const std::byte*>(edges.ids);
    const std::size_t width = edges.ids == nullptr ? 1 : edges.wide_ids ? 8 : 4;
    for (std::size_t part = 0; part <= 2; ++part)
      detail::prefetch(first + (edges.first + edges.degree * part / 2) * width);
  }

 private:
  friend detail::team_rule<masked>;

  masked(uniform among, const detail::placed_bytes& mask)
      : among_(among), mask_(mask.data, mask.size), where_(mask.where), owner_(mask.owner) {}

  template <class Node>
  KHOP_HOST_DEVICE selection<state<Node>> plan_among(std::size_t allowed, const column<Node>& edges,
                                                     query asked, std::uint64_t first_bits) const {
    column<Node> rest = edges;
    rest.degree = allowed;
    const auto among = among_.plan(rest, asked);
    return {among.count,
            {edges, first_bits, allowed, among.as_stored},
            among.as_stored && allowed == edges.degree};
  }

  template <class Node>
  KHOP_HOST_DEVICE bool allows(const column<Node>& edges, std::size_t offset) const {
    const std::size_t id = edges.flat_edge_id(offset);
    return id < mask_.size() && mask_[id] != std::byte{0};
  }

  /// A bit for each of up to 64 edges from the offset `at` on: set if the mask allows it.
  template <class Node>
  KHOP_HOST_DEVICE std::uint64_t bits_from(const column<Node>& edges, std::size_t at) const {
    const std::size_t size = detail::lesser(edges.degree - at, 64);
    std::uint64_t bits = 0;
    if (edges.ids == nullptr && edges.num_holes == 0 && edges.first + at + 64 <= mask_.size()) {
      for (std::size_t i = 0; i < 64; i += 8)
        bits |= nonzero_bytes(&mask_[edges.first + at + i]) << i;
      return size == 64 ? bits : bits & ((std::uint64_t{1} << size) - 1);
    }
    for (std::size_t i = size; i-- > 0;) bits = 2 * bits + std::uint64_t{allows(edges, at + i)};
    return bits;
  }

  /// A bit for each of 8 bytes.
  KHOP_HOST_DEVICE static std::uint64_t nonzero_bytes(const std::byte* bytes) {
    constexpr std::uint64_t low_bits = 0x7F7F7F7F7F7F7F7FU;
    std::uint64_t word = 0;
    memcpy(&word, bytes, sizeof word);
    return ((((word & low_bits) + low_bits) | word) & ~low_bits) * 0x0002040810204081U >> 56;
  }

  uniform among_;
  view<const std::byte> mask_;
  place where_;
  detail::keeper<void> owner_;
};

/// LABOR-0 (Balin and Catalyurek, 2023). Each hop gives every node one random number, and a column
/// picks the neighbors with the smallest. Columns then agree on their picks, so a batch has fewer
/// nodes. The picks come in stored order. It cannot be the step of a walk.
///
/// Cost: it reads each column whole.
class labor {
 public:
  labor() = default;
  /// Picks up to `fanout` edges.
  template <integer Fanout>
  explicit labor(Fanout fanout) : fanout_(detail::checked_fanout(fanout)) {}

  // For khop's own use.

  /// The queries of a hop do not draw independently, so this is no rule for a walk's step.
  static constexpr bool shares_draws = true;

  KHOP_HOST_DEVICE std::size_t bound() const { return fanout_; }

  template <class Node>
  KHOP_HOST_DEVICE selection<column<Node>> plan(column<Node> edges, query /*asked*/) const {
    return {detail::lesser(edges.degree, fanout_), edges, edges.degree <= fanout_ || fanout_ == 0};
  }

  /// The edges with the least of these words win. A word has the neighbor's number above the bits
  /// in `offsets`, which hold the offset.
  template <class Node>
  KHOP_HOST_DEVICE static std::size_t word_of(const column<Node>& edges, std::size_t offset,
                                              std::uint64_t key, std::size_t offsets = 0xFFFFFFFF) {
    const std::size_t number =
        detail::labor_hash(key, detail::as_size(edges.row[edges.position(offset)]));
    return (number << 32 & ~offsets) | offset;
  }

  /// Keeps a heap of words. A column of 2^32 edges or more gives up the low bits of the numbers.
  template <class Node>
  KHOP_HOST_DEVICE static void pick(const column<Node>& edges, generator& random, picks& out) {
    std::size_t offsets = 0xFFFFFFFF;
    while (offsets < edges.degree) offsets = 2 * offsets + 1;
    const auto word = [&](std::size_t offset) {
      return word_of(edges, offset, random.key(), offsets);
    };
    std::size_t* const heap = out.words();
    const std::size_t k = out.wanted();
    for (std::size_t i = 0; i < k; ++i) heap[i] = word(i);
    detail::make_heap(heap, k);
    for (std::size_t i = k; i < edges.degree; ++i) {
      if (const std::size_t next = word(i); next < heap[0]) detail::sift_down(heap, k, 0, next);
    }
    for (std::size_t i = 0; i < k; ++i) heap[i] = edges.first + (heap[i] & offsets);
    detail::sort_values(heap, k);
  }

 private:
  std::size_t fanout_ = unbounded;
};

}  // namespace khop
