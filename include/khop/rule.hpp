// TODO
#pragma once

#include "khop/detail/portable/arithmetic.hpp"
#include "khop/detail/portable/philox.hpp"

namespace khop {

/// One stream of draws. Word n of it is word n % 4 of Philox(key, counter = {n / 4, stream}).
class generator {
 public:
  KHOP_HOST_DEVICE constexpr generator(std::uint64_t key, std::uint64_t stream)
      : key_(key), stream_(stream) {}

  /// The same for all queries of a hop.
  KHOP_HOST_DEVICE constexpr std::uint64_t key() const { return key_; }

  /// Uniform in [0, 1), in steps of 2^-53.
  KHOP_HOST_DEVICE double fraction() { return static_cast<double>(next64() >> 11) * 0x1p-53; }

  KHOP_HOST_DEVICE constexpr std::uint32_t next32() {
    if (drawn_ % 4 == 0) words_ = detail::philox::encrypt(key_, {drawn_ / 4, stream_});
    const std::uint32_t word = detail::philox::low_word(words_.low);
    words_ = {words_.low >> 32 | words_.high << 32, words_.high >> 32};
    ++drawn_;
    return word;
  }

  KHOP_HOST_DEVICE constexpr std::uint64_t next64() {
    const std::uint64_t low = next32();
    return std::uint64_t{next32()} << 32 | low;
  }

  /// Uniform in [0, range), for a range of at least 1.
  KHOP_HOST_DEVICE std::uint64_t below(std::uint64_t range) {
    if (range >> 32 != 0) return below_wide(range);
    const auto narrow = static_cast<std::uint32_t>(range);
    for (;;) {
      const std::uint64_t product = next32() * range;
      const auto rest = static_cast<std::uint32_t>(product);
      if (rest >= narrow || rest >= (0U - narrow) % narrow) return product >> 32;
    }
  }

 private:
  KHOP_SELDOM KHOP_HOST_DEVICE std::uint64_t below_wide(std::uint64_t range) {
    for (;;) {
      const std::uint64_t word = next64();
      if (word * range >= (0U - range) % range) return detail::multiply_high(word, range);
    }
  }

  std::uint64_t key_;
  std::uint64_t stream_;
  std::uint64_t drawn_ = 0;
  detail::philox::block words_{};
};

inline constexpr std::size_t unbounded = ~std::size_t{0};

/// Some edges of a graph: those from the position `first` on, but for the holes. They have the
/// offsets 0 to `degree`.
struct edge_run {
  std::size_t first = 0;
  std::size_t degree = 0;
  const std::size_t* holes = nullptr;  ///< ascending positions
  std::size_t num_holes = 0;

  KHOP_HOST_DEVICE std::size_t end() const { return first + degree + num_holes; }

  KHOP_HOST_DEVICE std::size_t position(std::size_t offset) const {
    const std::size_t plain = first + offset;
    return plain +
           detail::count_while(num_holes, [&](std::size_t i) { return holes[i] - i <= plain; });
  }
  KHOP_HOST_DEVICE std::size_t holes_before(std::size_t at) const {
    return detail::count_below(holes, num_holes, at);
  }
  KHOP_HOST_DEVICE bool is_hole(std::size_t at) const {
    return holes_before(at + 1) != holes_before(at);
  }
};

/// The edges into one node that a query may pick: not the excluded ones, nor those of its future.
template <class Node>
struct column : edge_run {
  const Node* row = nullptr;  ///< this and the ids are the whole graph's
  const void* ids = nullptr;
  bool wide_ids = false;

  column() = default;

  template <class Offset>
  KHOP_HOST_DEVICE column(std::size_t from, std::size_t size, const Node* sources,
                          const Offset* edge_ids)
      : edge_run{from, size}, row(sources), ids(edge_ids), wide_ids(sizeof(Offset) == 8) {}

  KHOP_HOST_DEVICE Node neighbor(std::size_t offset) const { return row[position(offset)]; }

  KHOP_HOST_DEVICE std::size_t edge_id(std::size_t offset) const {
    const std::size_t at = position(offset);
    if (ids == nullptr) return at;
    return wide_ids ? static_cast<const std::uint64_t*>(ids)[at]
                    : static_cast<const std::uint32_t*>(ids)[at];
  }
};

/// A point in the life of one graph, which its copies in other places share. Between two with the
/// same layout, a temporal graph has only been appended to.
struct revision {
  std::uint64_t layout = 0;
  std::size_t changes = 0;
  std::size_t nodes = 0;

  friend bool operator==(const revision&, const revision&) = default;
};

struct graph_facts {
  revision identity;
  std::size_t edge_id_limit;  ///< all ids are less
  bool has_edge_ids;
};

/// The node that a rule is asked about, and its row among the nodes of this hop.
struct query {
  std::size_t node;
  std::size_t row;
};

template <class State>
struct selection {
  std::size_t count = 0;
  State state{};
  /// Take the first `count` edges as stored, with no call of `pick`. Backends copy such runs in
  /// bulk, and a GPU spreads them over threads.
  bool as_stored = false;
};

/// Where a rule puts exactly `wanted()` offsets into its column, all by `push` or all by `insert`.
class picks {
 public:
  /// Up to this many picks, `insert` scans; beyond, it needs a hash table.
  static constexpr std::size_t scan_limit = 32;

  KHOP_HOST_DEVICE static constexpr std::size_t table_size(std::size_t wanted) {
    return wanted > scan_limit ? 2 * wanted : 0;
  }

  KHOP_HOST_DEVICE picks(std::size_t* positions, std::size_t wanted, std::size_t first,
                         std::size_t* table)
      : positions_(positions), table_(table), wanted_(wanted), first_(first) {}

  KHOP_HOST_DEVICE std::size_t wanted() const { return wanted_; }
  KHOP_HOST_DEVICE std::size_t size() const { return size_; }

  /// For a rule that reworks its picks in place: `wanted()` words, which must end up as the
  /// column's `first` plus each offset. What has been pushed is in that form.
  KHOP_HOST_DEVICE std::size_t* words() const { return positions_; }

  KHOP_HOST_DEVICE void push(std::size_t offset) { positions_[size_++] = first_ + offset; }

  /// Pushes `offset` unless it is there already, in constant time, and says whether it did.
  KHOP_HOST_DEVICE bool insert(std::size_t offset) {
    const bool fresh = wanted_ > scan_limit ? enter_table(offset) : absent(offset);
    if (fresh) push(offset);
    return fresh;
  }

 private:
  KHOP_HOST_DEVICE bool absent(std::size_t offset) const {
    for (std::size_t i = 0; i < size_; ++i) {
      if (positions_[i] == first_ + offset) return false;
    }
    return true;
  }

  KHOP_HOST_DEVICE bool enter_table(std::size_t offset) {
    constexpr std::size_t vacant = unbounded;
    const std::size_t slots = table_size(wanted_);
    if (size_ == 0) {
      for (std::size_t slot = 0; slot < slots; ++slot) table_[slot] = vacant;
    }
    std::size_t slot = detail::hash_slot(offset, slots);
    for (; table_[slot] != vacant; slot = detail::next_slot(slot, slots)) {
      if (table_[slot] == offset) return false;
    }
    table_[slot] = offset;
    return true;
  }

  std::size_t* positions_;
  std::size_t* table_;
  std::size_t wanted_;
  std::size_t first_;
  std::size_t size_ = 0;
};

/// A built-in rule that keeps an index or a mask alive, and so is not trivially copyable.
template <class R>
concept carries_memory = requires { R::keeps_memory; };

/// What a sampling rule is: a small functor that says which edges one node gives.
///
/// It knows no threads, streams or allocation, runs on every backend, and defines the answer:
///
///     std::size_t bound() const;                          // the most edges of one node, or
///     unbounded selection<State> plan(column<Node>, query) const;   // how many edges, and what
///     pick must know void pick(State, generator&, picks&) const;         // which ones void
///     check(job, graph_facts) const;                 // optional: throws unless it can run on
///     these
template <class R, class Node = std::int32_t, class Query = query>
concept rule =
    (std::is_trivially_copyable_v<R> || carries_memory<R>) &&
    requires(const R& r, column<Node> edges, Query asked, generator& random, picks& out) {
      { r.bound() } -> std::convertible_to<std::size_t>;
      r.pick(r.plan(edges, asked).state, random, out);
    };

template <class Time>
struct timed_query : query {
  Time time;
};

/// The most seeds of a call, and the most nodes of a batch.
inline constexpr std::size_t max_batch_nodes = detail::largest<std::int32_t>;

/// The fanout that takes every neighbor.
inline constexpr int all_neighbors = -1;

/// What the rules of a graph are asked.
template <class Graph>
using query_for = std::conditional_t<timed<Graph>, timed_query<typename Graph::time_type>, query>;

}  // namespace khop
