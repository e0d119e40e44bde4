// Edges to CSC on the CPU: a stable two-pass radix sort by destination. The first pass deals edges
// into buckets of consecutive nodes, straight into the result arrays; the second orders each bucket
// within the caches. In between, the low 16 bits of a destination ride in the top of a 64-bit edge
// id, or else in an array of their own. If the source fits between the two, an edge is moved as
// that one word, and one thread needs no first pass for a graph that fits its caches. Beyond the
// result, each thread needs a copy of one bucket.
#pragma once

#include <algorithm>
#include <bit>
#include <utility>
#include <vector>

#include "khop/detail/cpu/drop_repeats.hpp"
#include "khop/detail/cpu/sort.hpp"
#include "khop/graph.hpp"

namespace khop::detail {

/// At least `size` elements of an array that is used again and again. Its contents may be lost.
template <class T>
T* room_for(std::size_t size, array<T>& scratch) {
  if (scratch.size() < size) {
    scratch = {};  // first, so that the two are never held together
    scratch = array<T>(size + size / 4);
  }
  return scratch.data();
}

template <class Node, class Offset>
class edge_sorter {
 public:
  edge_sorter(cpu_job& job, std::size_t num_nodes, std::size_t edges, build_options options)
      : job_(job),
        options_(options),
        workers_(job.workers_for(edges + num_nodes, 16384)),
        shift_(lesser(16, bits_for(num_nodes / wanted_buckets(edges)))),
        buckets_{num_nodes, std::size_t{1} << shift_},
        words_{bits_for(edges), 64 - shift_},
        packs_(options.edge_ids && sizeof(Offset) == 8 &&
               words_.source_shift + bits_for(num_nodes) <= words_.column_shift && shift_ > 0),
        out_{job.allocate<Offset>(num_nodes + 1), {}, {}},
        starts_(buckets_.count() + 1) {}

  template <class Src, class Dst>
  csc_arrays<Node, Offset, place::host> run(edge_input<Src, Dst> edges) {
    std::vector<array<std::byte>> scratch(workers_);
    if (packs_ && buckets_.count() == 1 && edges.size <= most_cached && !options_.add_reverse) {
      allocate(starts_[1] = edges.size);
      order_words(
          0, reinterpret_cast<std::size_t*>(out_.edge_ids.data()),
          [edges](std::size_t i) { return as_size(edges.dst[i]); },
          [edges, words = words_](std::size_t i) {
            return words.pack(as_size(edges.src[i]), as_size(edges.dst[i]), i);
          });
    } else {
      deal(edges);
      job_.parallel(buckets_.count(), workers_, [&](std::size_t bucket, std::size_t worker) {
        if (!packs_) return order(bucket, scratch[worker]);
        std::byte* const sorted = room_for(size_of(bucket) * sizeof(std::size_t), scratch[worker]);
        const Offset* const from = out_.edge_ids.data() + starts_[bucket];
        order_words(
            bucket, reinterpret_cast<std::size_t*>(sorted),
            [from, shift = words_.column_shift](std::size_t i) {
              return as_size(from[i]) >> shift;
            },
            [from](std::size_t i) { return as_size(from[i]); });
      });
    }
    out_.colptr[0] = 0;
    return std::move(out_);
  }

 private:
  static constexpr int id_bits = 48;
  static constexpr std::size_t most_cached = std::size_t{1} << 18;

  /// From the top: a destination's low bits, the source, and the id.
  struct packing {
    std::size_t source_shift;
    std::size_t column_shift;

    std::size_t pack(std::size_t src, std::size_t dst, std::size_t id) const {
      return dst << column_shift | src << source_shift | id;
    }
  };

  struct unpack_edge {
    static constexpr bool elementwise = true;
    packing words;
    const std::size_t* from;
    Node* row;
    Offset* ids;

    void operator()(std::size_t i) const {
      row[i] =
          static_cast<Node>(from[i] % (std::size_t{1} << words.column_shift) >> words.source_shift);
      ids[i] = static_cast<Offset>(from[i] % (std::size_t{1} << words.source_shift));
    }
  };

  /// Edges between the two passes.
  struct dealt {
    Node* row;
    Offset* ids;         ///< null if none are kept
    std::uint16_t* low;  ///< null if the ids carry these bits

    std::size_t column(std::size_t i) const {
      return low != nullptr ? low[i] : as_size(ids[i]) >> id_bits;
    }
    Offset id(std::size_t i) const {
      return static_cast<Offset>(as_size(ids[i]) % (std::size_t{1} << id_bits));
    }
  };

  std::size_t wanted_buckets(std::size_t edges) const {
    if (edges <= most_cached && workers_ == 1) return 1;
    return std::clamp<std::size_t>(edges / 16384, 16, 1024);
  }

  static std::size_t bits_for(std::size_t value) { return as_size(std::bit_width(value)); }

  std::size_t size_of(std::size_t bucket) const { return starts_[bucket + 1] - starts_[bucket]; }

  void allocate(std::size_t edges) {
    out_.row = job_.allocate<Node>(edges);
    out_.edge_ids = job_.allocate<Offset>(options_.edge_ids ? edges : 0);
    low_bits_ = array<std::uint16_t>(options_.edge_ids && sizeof(Offset) == 8 ? 0 : edges);
  }

  /// Calls f(source, destination, id, position) for the edges of one slice, added reverses
  /// included, with the positions that their buckets' cursors give.
  template <class Edges, class F>
  void for_slice(const Edges edges, tiling slices, std::size_t slice, std::size_t* cursors,
                 const F f) const {
    const std::size_t shift = shift_;
    const std::size_t end = slices.end(slice);
    if (!options_.add_reverse) {
      return advance_cursors(
          slices.begin(slice), end, cursors,
          [=](std::size_t i) { return as_size(edges.dst[i]) >> shift; },
          [=](std::size_t i, std::size_t at) {
            f(as_size(edges.src[i]), as_size(edges.dst[i]), i, at);
          });
    }
    for (std::size_t i = slices.begin(slice); i < end; ++i) {
      const std::size_t src = as_size(edges.src[i]);
      const std::size_t dst = as_size(edges.dst[i]);
      f(src, dst, i, cursors[dst >> shift]++);
      if (src != dst) f(dst, src, i, cursors[src >> shift]++);
    }
  }

  template <class Edges>
  void deal(const Edges edges) {
    const tiling slices{edges.size, edges.size / workers_ + 1};
    const std::size_t stride = round_up(buckets_.count(), 16);
    std::vector<std::size_t> cursors(slices.count() * stride);
    job_.parallel(slices.count(), workers_, [&](std::size_t slice, std::size_t) {
      for_slice(edges, slices, slice, &cursors[slice * stride], [](auto... /*unused*/) {});
    });

    std::size_t total = 0;
    for (std::size_t bucket = 0; bucket < buckets_.count(); ++bucket) {
      for (std::size_t i = bucket; i < cursors.size(); i += stride) {
        total += std::exchange(cursors[i], total);
      }
      starts_[bucket + 1] = total;
    }
    allocate(total);

    job_.parallel(slices.count(), workers_, [&](std::size_t slice, std::size_t) {
      const auto place_word = [to = out_.edge_ids.data(), words = words_, total](
                                  std::size_t src, std::size_t dst, std::size_t id,
                                  std::size_t at) {
        prefetch(to + std::min(at + 16, total));
        to[at] = static_cast<Offset>(words.pack(src, dst, id));
      };
      const auto place_edge = [to = dealt_from(0), shift = shift_, total](
                                  std::size_t src, std::size_t dst, std::size_t id,
                                  std::size_t at) {
        const std::size_t ahead = std::min(at + 16, total);
        const std::size_t low = dst & ((std::size_t{1} << shift) - 1);
        prefetch(to.row + ahead);
        to.row[at] = static_cast<Node>(src);
        if (to.low != nullptr) to.low[at] = static_cast<std::uint16_t>(low);
        if (to.ids == nullptr) return;
        prefetch(to.ids + ahead);
        to.ids[at] = static_cast<Offset>(id | low << id_bits);
      };
      std::size_t* const own = &cursors[slice * stride];
      packs_ ? for_slice(edges, slices, slice, own, place_word)
             : for_slice(edges, slices, slice, own, place_edge);
    });
  }

  dealt dealt_from(std::size_t first) {
    return {out_.row.data() + first, out_.edge_ids.empty() ? nullptr : out_.edge_ids.data() + first,
            low_bits_.empty() ? nullptr : low_bits_.data() + first};
  }

  /// Sets a bucket's part of colptr, and calls move(i, position) for each of its edges.
  template <class ColumnOf, class Move>
  void place_edges(std::size_t bucket, const ColumnOf column_of, const Move move) {
    const std::size_t size = size_of(bucket);
    // Each column's cursor is the entry after its own, where it comes to rest on the column's end.
    const view<Offset> ends(&out_.colptr[buckets_.begin(bucket) + 1],
                            buckets_.end(bucket) - buckets_.begin(bucket));
    std::ranges::fill(ends, 0);
    advance_cursors(0, size, ends.data(), column_of);
    auto start = static_cast<Offset>(starts_[bucket]);
    for (Offset& count : ends) start += std::exchange(count, start);
    advance_cursors(0, size, ends.data(), column_of, move);
  }

  template <class ColumnOf, class WordAt>
  void order_words(std::size_t bucket, std::size_t* sorted, const ColumnOf column_of,
                   const WordAt word_at) {
    const std::size_t first = starts_[bucket];
    place_edges(bucket, column_of,
                [=](std::size_t i, std::size_t at) { sorted[at - first] = word_at(i); });
    sweep(job_.instruction_set(),
          unpack_edge{words_, sorted, out_.row.data() + first, out_.edge_ids.data() + first}, 0,
          size_of(bucket));
  }

  void order(std::size_t bucket, array<std::byte>& scratch) {
    const std::size_t size = size_of(bucket);
    const auto permute = [&](bool with_row, bool with_ids) {
      const dealt from = copy_of(dealt_from(starts_[bucket]), size, with_row, with_ids, scratch);
      place_edges(
          bucket, [from](std::size_t i) { return from.column(i); },
          [=, to = dealt_from(0)](std::size_t i, std::size_t at) {
            if (with_row) to.row[at] = from.row[i];
            if (with_ids) to.ids[at] = from.id(i);
          });
    };
    // A hub's bucket may be most of the graph, and is copied one array at a time.
    const bool together = size * workers_ <= out_.row.size() / 4;
    permute(true, options_.edge_ids && together);
    if (options_.edge_ids && !together) permute(false, true);
  }

  static dealt copy_of(dealt edges, std::size_t size, bool with_row, bool with_ids,
                       array<std::byte>& scratch) {
    const std::size_t id_bytes = with_ids ? round_up(size * sizeof(Offset), cache_line) : 0;
    std::byte* const memory = room_for(id_bytes + (with_row ? size * sizeof(Node) : 0), scratch);
    const auto copy = [&]<class T>(const T* values, std::size_t offset) {
      return std::copy_n(values, size, reinterpret_cast<T*>(memory + offset)) - size;
    };
    return {with_row ? copy(edges.row, id_bytes) : edges.row,
            with_ids ? copy(edges.ids, 0) : edges.ids, edges.low};
  }

  cpu_job& job_;
  build_options options_;
  std::size_t workers_;
  std::size_t shift_;
  tiling buckets_;
  packing words_;
  bool packs_;
  csc_arrays<Node, Offset, place::host> out_;  ///< first, so that too many nodes fail cleanly
  std::vector<std::size_t> starts_;
  array<std::uint16_t> low_bits_;
};

template <class Node, class Offset, class Src, class Dst>
auto sort_edges(cpu_job& job, edge_input<Src, Dst> edges, build_options options) {
  auto graph = edge_sorter<Node, Offset>(job, edges.num_nodes, edges.size, options).run(edges);
  if (options.drop_repeats) drop_repeats(job, graph);
  return graph;
}

/// One more than the largest of these ids, which have been checked.
template <class T>
std::size_t count_nodes(cpu_job& /*job*/, const T* ids, std::size_t count) {
  return count == 0 ? 0 : as_size(*std::max_element(ids, ids + count)) + 1;
}

}  // namespace khop::detail
