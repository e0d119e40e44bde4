// Uniform sampling among the edges that a mask allows. It reads each column whole, so the mask may
// change from call to call; for one that does not, a weight_index of it is faster.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>

#include "khop/core/heap.hpp"
#include "khop/core/keeper.hpp"
#include "khop/core/placed.hpp"
#include "khop/sample/uniform.hpp"

namespace khop {

class masked {
 public:
  template <class Node>
  struct state {
    column<Node> edges;
    std::uint64_t first_bits;  ///< see bits_from
    std::size_t allowed;
    bool whole;
  };

  static constexpr bool keeps_memory = true;

  /// A byte or bool for each edge id, where the context can read it. The rule takes over a
  /// temporary or moved mask, and borrows an lvalue or a view, which must then outlive it.
  template <contiguous Mask, integer Fanout>
    requires(sizeof(element_of<Mask>) == 1)
  masked(Mask&& mask, Fanout fanout, bool replace = false)
      : masked(uniform(fanout, replace), detail::hold(std::forward<Mask>(mask))) {}

  template <class Job>
  void check(const Job& job, const graph_facts& graph) const {
    detail::require_entry_for_each_edge(graph, mask_.size(), "mask entries");
    job.check_readable({mask_.data(), mask_.size(), where_, nullptr}, "the mask");
  }

  KHOP_HOST_DEVICE std::size_t bound() const { return among_.bound(); }

  template <class Node>
  KHOP_HOST_DEVICE selection<state<Node>> plan(column<Node> edges, query asked) const {
    const std::uint64_t first_bits = bits_from(edges, 0);
    column<Node> allowed = edges;
    allowed.degree = detail::count_bits(first_bits);
    for (std::size_t at = 64; at < edges.degree; at += 64)
      allowed.degree += detail::count_bits(bits_from(edges, at));
    const auto among = among_.plan(allowed, asked);
    return {among.count,
            {edges, first_bits, allowed.degree, among.as_stored},
            among.as_stored && allowed.degree == edges.degree};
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
  masked(uniform among, const detail::placed_bytes& mask)
      : among_(among), mask_(mask.data, mask.size), where_(mask.where), owner_(mask.owner) {}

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
    for (std::size_t i = size; i-- > 0;) {
      const std::size_t id = edges.edge_id(at + i);
      bits = 2 * bits + std::uint64_t{id < mask_.size() && mask_[id] != std::byte{0}};
    }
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

}  // namespace khop
