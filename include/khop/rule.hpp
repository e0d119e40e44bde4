// What you need to write a sampling rule of your own. Start at the concept `rule`.
#pragma once

#include "khop/detail/portable/arithmetic.hpp"
#include "khop/detail/portable/philox.hpp"

namespace khop {

/// The random numbers of one query, which are the same on every backend.
class generator {
 public:
  /// Word n of the stream is word `n % 4` of `Philox(key, counter = {n / 4, stream})`.
  KHOP_HOST_DEVICE constexpr generator(std::uint64_t key, std::uint64_t stream)
      : key_(key), stream_(stream) {}

  /// A number that all queries of a hop share, for rules whose draws must agree.
  KHOP_HOST_DEVICE constexpr std::uint64_t key() const { return key_; }

  /// Draws uniformly from [0, 1), in steps of 2^-53.
  KHOP_HOST_DEVICE double fraction() { return static_cast<double>(next64() >> 11) * 0x1p-53; }

  /// Draws 32 random bits.
  KHOP_HOST_DEVICE constexpr std::uint32_t next32() {
    if (drawn_ % 4 == 0) words_ = detail::philox::encrypt(key_, {drawn_ / 4, stream_});
    const std::uint32_t word = detail::philox::low_word(words_.low);
    words_ = {words_.low >> 32 | words_.high << 32, words_.high >> 32};
    ++drawn_;
    return word;
  }

  /// Draws 64 random bits.
  KHOP_HOST_DEVICE constexpr std::uint64_t next64() {
    const std::uint64_t low = next32();
    return std::uint64_t{next32()} << 32 | low;
  }

  /// Draws uniformly from [0, range), for a range of at least 1.
  KHOP_HOST_DEVICE std::uint64_t below(std::uint64_t range) {
    if (range >> 32 != 0) return below_wide(range);
    const auto narrow = static_cast<std::uint32_t>(range);
    for (;;) {
      const std::uint64_t product = next32() * range;
      const auto rest = static_cast<std::uint32_t>(product);
      if (rest >= narrow || rest >= (0U - narrow) % narrow) return product >> 32;
    }
  }

  // For khop's own use.

  KHOP_HOST_DEVICE constexpr std::uint64_t words_drawn() const { return drawn_; }

  /// The generator as it will be after so many more words.
  KHOP_HOST_DEVICE constexpr generator after(std::uint64_t words) const {
    generator later(key_, stream_);
    later.drawn_ = (drawn_ + words) / 4 * 4;
    while (later.drawn_ < drawn_ + words) later.next32();
    return later;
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

/// Stands for "no limit" where a size is expected.
inline constexpr std::size_t unbounded = ~std::size_t{0};

/// Consecutive edges of a graph, less the holes that excluded edges leave. A position counts within
/// the whole graph. An offset counts the edges that are left, from 0 to before `degree`.
struct edge_run {
  std::size_t first = 0;               ///< The position at which the run starts.
  std::size_t degree = 0;              ///< How many edges it has, without the holes.
  const std::size_t* holes = nullptr;  ///< The positions of the holes, ascending.
  std::size_t num_holes = 0;           ///< How many holes there are.

  /// The position after the last edge or hole.
  KHOP_HOST_DEVICE std::size_t end() const { return first + degree + num_holes; }

  /// The position of the edge at an offset.
  KHOP_HOST_DEVICE std::size_t position(std::size_t offset) const {
    const std::size_t plain = first + offset;
    return plain +
           detail::count_while(num_holes, [&](std::size_t i) { return holes[i] - i <= plain; });
  }
  /// How many holes lie before a position.
  KHOP_HOST_DEVICE std::size_t holes_before(std::size_t at) const {
    return detail::count_below(holes, num_holes, at);
  }
  /// Whether the edge at a position is excluded.
  KHOP_HOST_DEVICE bool is_hole(std::size_t at) const {
    return holes_before(at + 1) != holes_before(at);
  }
};

/// The edges of one node that a query may pick: not the excluded ones, nor those of its future.
template <class Node>
struct column : edge_run {
  /// The node at the other end of the edge at an offset. In a typed graph it is counted within its
  /// type.
  KHOP_HOST_DEVICE Node neighbor(std::size_t offset) const {
    return row[position(offset)] - first_neighbor;
  }

  /// The id of the edge at an offset. In a typed graph it is counted within its relation.
  KHOP_HOST_DEVICE std::size_t edge_id(std::size_t offset) const {
    return flat_edge_id(offset) - first_edge_id;
  }

  // For khop's own use.

  KHOP_HOST_DEVICE std::size_t flat_edge_id(std::size_t offset) const {
    const std::size_t at = position(offset);
    if (ids == nullptr) return at;
    return wide_ids ? static_cast<const std::uint64_t*>(ids)[at]
                    : static_cast<const std::uint32_t*>(ids)[at];
  }

  const Node* row = nullptr;  ///< this and the ids are the whole graph's
  const void* ids = nullptr;
  std::size_t first_edge_id = 0;  ///< this and the next are flat ids
  Node first_neighbor = 0;
  bool wide_ids = false;

  column() = default;

  template <class Offset>
  KHOP_HOST_DEVICE column(std::size_t from, std::size_t size, const Node* sources,
                          const Offset* edge_ids)
      : edge_run{from, size}, row(sources), ids(edge_ids), wide_ids(sizeof(Offset) == 8) {}
};

/// A point in the life of one graph, which its copies in other places share. An index can keep one,
/// and compare it to learn whether the graph has changed.
struct revision {
  std::uint64_t layout = 0;  ///< While this stays the same, a graph has only been appended to.
  std::size_t changes = 0;   ///< How many changes have been made within this layout.
  std::size_t nodes = 0;     ///< How many nodes a temporal graph has.

  friend bool operator==(const revision&, const revision&) = default;
};

/// What a rule's `check` is told about the graph.
struct graph_facts {
  revision identity;          ///< Which graph it is, and in which state.
  std::size_t edge_id_limit;  ///< Every edge id is less than this.
  bool has_edge_ids;          ///< False if it was built without them.
};

/// What a rule is asked about.
struct query {
  std::size_t node;  ///< The node whose edges are picked, counted within its type.
  std::size_t
      row;  ///< The query's index in this hop. With types, each relation has its own queries.

  // For khop's own use.
  std::size_t first_column = 0;  ///< of the relation that is asked about
};

/// What a rule's `plan` decides for one node.
template <class State>
struct selection {
  /// How many edges the node gives, which is at most the rule's `bound()`.
  std::size_t count = 0;
  /// What `pick` is given.
  State state{};
  /// Take the first `count` edges as stored, with no call of `pick`. Backends copy such runs in
  /// bulk, and a GPU spreads them over threads.
  bool as_stored = false;
};

/// Where a rule puts exactly `wanted()` offsets into its column, all by `push` or all by `insert`.
class picks {
 public:
  /// How many offsets the rule must give: its plan's `count`.
  KHOP_HOST_DEVICE std::size_t wanted() const { return wanted_; }
  /// How many it has given so far.
  KHOP_HOST_DEVICE std::size_t size() const { return size_; }

  /// For a rule that reworks its picks in place: `wanted()` words, which must end up as the
  /// column's `first` plus each offset. What has been pushed is in that form.
  KHOP_HOST_DEVICE std::size_t* words() const { return positions_; }

  /// Adds an offset, which may be a repeat.
  KHOP_HOST_DEVICE void push(std::size_t offset) { positions_[size_++] = first_ + offset; }

  /// Pushes `offset` unless it is there already, in constant time, and says whether it did.
  KHOP_HOST_DEVICE bool insert(std::size_t offset) {
    const bool fresh = wanted_ > scan_limit ? enter_table(offset) : absent(offset);
    if (fresh) push(offset);
    return fresh;
  }

  // For khop's own use.

  /// Up to this many picks, `insert` scans; beyond, it needs a hash table.
  static constexpr std::size_t scan_limit = 32;

  KHOP_HOST_DEVICE static constexpr std::size_t table_size(std::size_t wanted) {
    return wanted > scan_limit ? 2 * wanted : 0;
  }

  KHOP_HOST_DEVICE picks(std::size_t* positions, std::size_t wanted, std::size_t first,
                         std::size_t* table)
      : positions_(positions), table_(table), wanted_(wanted), first_(first) {}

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

/// A small, trivially copyable functor that says which edges one node gives. It knows no threads,
/// streams or allocation, and runs on every backend if its members are `KHOP_HOST_DEVICE`.
///
/// - `bound()` gives the most edges of one node, or `unbounded`.
/// - `plan(column, query)` gives a selection: how many edges, and the state that `pick` needs.
/// - `pick(state, generator&, picks&)` says which ones.
/// - `check(job, graph_facts)` is optional. It runs on the host, and throws if the rule cannot
///   serve this graph.
template <class R, class Node = std::int32_t, class Query = query>
concept rule =
    (std::is_trivially_copyable_v<R> || carries_memory<R>) &&
    requires(const R& r, column<Node> edges, Query asked, generator& random, picks& out) {
      { r.bound() } -> std::convertible_to<std::size_t>;
      r.pick(r.plan(edges, asked).state, random, out);
    };

/// What a rule is asked about in a graph with times.
template <class Time>
struct timed_query : query {
  Time time;  ///< The query sees only what came before this.
};

/// The most seeds of a call, and the most nodes of a batch: 2^31 - 1.
inline constexpr std::size_t max_batch_nodes = detail::largest<std::int32_t>;

/// The fanout that takes every neighbor.
inline constexpr int all_neighbors = -1;

/// What the rules of a graph are asked.
template <class Graph>
using query_for = std::conditional_t<timed<Graph>, timed_query<typename Graph::time_type>, query>;

}  // namespace khop
