// Plain uniform walks on the CPU, with their draws made in vector code and no branch on a degree. A
// walk with a draw that might have been rejected is redone by the scalar steps, so the result is
// theirs.
#pragma once

#include <cstring>

#include "khop/detail/sample/walk_steps.hpp"
#include "khop/rules.hpp"

namespace khop::detail {

template <class Node, class Offset>
using uniform_walks = advance_walks<csc_view<Node, Offset>, uniform, unbiased, cpu_job::lockstep>;

template <class Node, class Offset>
class walk_lanes {
  static constexpr std::size_t most = cpu_job::lockstep;

 public:
  /// Sets a bit of `doubtful` for each walk that must be redone.
  template <class Lanes>
  static void run(const uniform_walks<Node, Offset>* walks, std::size_t first, std::size_t size,
                  std::uint64_t* doubtful) {
    walk_lanes tile(*walks, first, size);
    for (std::size_t step = 0, leg = 0; step < walks->length;
         ++step, leg = next_slot(leg, walks->legs.size())) {
      if (step % 4 == 0) tile.draw<Lanes>();
      *doubtful |= tile.choose(walks->legs[leg]);
      tile.move(step, walks->legs[leg], walks->legs[next_slot(leg, walks->legs.size())]);
    }
  }

 private:
  walk_lanes(const uniform_walks<Node, Offset>& walks, std::size_t first, std::size_t size)
      : walks_(walks), first_(first), size_(size) {
    for (std::size_t i = 0; i < size; ++i) {
      here_[i] = as_size(walks.nodes[(first + i) * (walks.length + 1)] =
                             walks.starts[(first + i) / walks.per_start]);
      prefetch(walks.graph.colptr + walks.legs[0].first_column + here_[i]);
    }
  }

  /// Two blocks of each walk's stream, which hold its next four words.
  template <class Lanes>
  void draw() {
    using words = Lanes::words;
    for (std::size_t i = 0; i < size_; i += Lanes::count) {
      words streams, drawn;
      for (std::size_t lane = 0; lane < Lanes::count; ++lane)
        streams[lane] = static_cast<std::uint32_t>(first_ + i + lane);
      std::memcpy(&drawn, drawn_ + i, sizeof drawn);
      for (std::uint32_t next = 0; next < 2; ++next) {
        words block[4] = {drawn / 4 + next, words{}, streams, words{}};
        philox_lanes<Lanes>(walks_.key, block);
        for (std::size_t j = 0; j < 4; ++j)
          std::memcpy(&words_[4 * next + j][i], &block[j], sizeof(words));
      }
      drawn &= ~3U;
      std::memcpy(block_start_ + i, &drawn, sizeof drawn);
    }
  }

  /// A walk that has ended stays at the node 0, and takes the position 0.
  std::uint64_t choose(const flat_shift leg) {
    const std::size_t most_undrawn = walks_.rule.replace() ? 0 : 1;
    std::uint64_t doubtful = 0;
    for (std::size_t i = 0; i < size_; ++i) {
      const edge_run edges = walks_.graph[(leg.first_column + here_[i]) & ~ended_[i]];
      const std::uint64_t product = words_[drawn_[i] - block_start_[i]][i] * edges.degree;
      if (philox::low_word(product) < edges.degree) doubtful |= std::uint64_t{1} << i;
      drawn_[i] += std::uint32_t{edges.degree > most_undrawn};
      ended_[i] |= -std::size_t{edges.degree == 0};
      here_[i] = (edges.first + (product >> 32)) & ~ended_[i];
      prefetch(walks_.graph.row + here_[i]);
    }
    return doubtful;
  }

  void move(std::size_t step, const flat_shift leg, const flat_shift next) {
    const std::size_t length = walks_.length;
    for (std::size_t i = 0; walks_.edge_ids != nullptr && i < size_; ++i) {
      walks_.edge_ids[(first_ + i) * length + step] = static_cast<Offset>(
          (as_size(walks_.graph.edge_id(here_[i])) - leg.first_edge) | ended_[i]);
    }
    for (std::size_t i = 0; i < size_; ++i) {
      here_[i] = as_size(walks_.graph.row[here_[i]]) - leg.first_far;
      prefetch(walks_.graph.colptr + ((next.first_column + here_[i]) & ~ended_[i]));
      walks_.nodes[(first_ + i) * (length + 1) + step + 1] =
          static_cast<Node>(here_[i] | ended_[i]);
    }
  }

  const uniform_walks<Node, Offset> walks_;
  std::size_t first_;
  std::size_t size_;
  std::size_t here_[most];     ///< a node, and between `choose` and `move` a position
  std::size_t ended_[most]{};  ///< all bits or none
  std::uint32_t drawn_[most]{};
  std::uint32_t block_start_[most];
  std::uint32_t words_[8][most];
};

template <class Node, class Offset>
auto fastest_form(const cpu_job& job, const uniform_walks<Node, Offset>& walks) {
  const bool plain = walks.restart == 0 && walks.stop == 0 &&
                     (walks.walks | walks.length) >> 31 == 0 &&
                     walks.graph.colptr[walks.graph.num_nodes] > 0;
  return [&walks, set = plain ? job.instruction_set() : isa::scalar](std::size_t tile) {
    const std::size_t first = tile * cpu_job::lockstep;
    std::uint64_t doubtful = 0;
    if (!run_vectorized<walk_lanes<Node, Offset>>(
            set, &walks, first, lesser(cpu_job::lockstep, walks.walks - first), &doubtful))
      walks(tile);
    for (; doubtful != 0; doubtful &= doubtful - 1)
      walks.run(first + lowest_bit(doubtful), first + lowest_bit(doubtful) + 1);
  };
}

}  // namespace khop::detail
