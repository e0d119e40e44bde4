// The graph without types or times, stored as compressed sparse columns (CSC).
#pragma once

#include <utility>

#include "khop/detail/memory/placed.hpp"
#include "khop/detail/primitives/graph_views.hpp"

namespace khop {

/// Which edges of a node its column lists, and so which are sampled and walked.
enum class direction {
  incoming,  ///< It lists the sources of the edges into the node.
  outgoing   ///< It lists the destinations of the edges out of the node.
};

/// The options of make_csc.
struct build_options {
  /// Each edge is followed by its reverse, with the same id. A self loop is its own reverse.
  bool add_reverse = false;
  /// Of the edges with the same source and destination, keep the first.
  bool drop_repeats = false;
  /// Keep each edge's position in the input as its id. Without ids the graph is smaller, and throws
  /// invalid_argument when asked for them.
  bool edge_ids = true;
  /// Which edges a column lists. Neighbor sampling usually takes incoming ones, and walks outgoing.
  khop::direction direction = direction::incoming;
};

/// What a graph gives as the id of an edge.
enum class edge_id_kind {
  position,  ///< Its position in `row`.
  stored,    ///< Its entry in the graph's `edge_ids`.
  dropped    ///< Nothing, since the graph was built with `.edge_ids = false`.
};

namespace detail {

struct csc_memory {
  placed_bytes colptr;
  placed_bytes row;
  placed_bytes edge_ids;
  edge_id_kind id_kind;
  std::size_t edge_id_limit = 0;
  khop::direction direction = direction::incoming;
  bool rectangular = false;  ///< `row` has ids that have no column
  std::uint64_t identity = new_revision();
  known_symmetry of_edges = {};
  known_symmetry of_ids = {};
};

}  // namespace detail

/// A graph in which `row[colptr[v] .. colptr[v + 1])` lists the neighbors of node v: by default,
/// the sources of the edges into it. make_csc, borrow_csc, adopt_csc, load_csc and map_csc make
/// one.
///
/// It never changes, so many threads may read it at once, and its copies share its memory.
template <index_type Node = std::int32_t, index_type Offset = std::int64_t>
class csc {
 public:
  using node_type = Node;      ///< The type of node ids.
  using offset_type = Offset;  ///< The type of offsets, counts and edge ids.
  using time_type = untimed;   ///< It has no times.

  explicit csc(detail::csc_memory checked) : memory_(std::move(checked)) {}
  // A move copies too, so that no graph is left pointing at memory that it does not hold.
  csc(const csc&) = default;
  csc& operator=(const csc&) = default;

  /// How many columns there are.
  std::size_t num_nodes() const { return memory_.colptr.size / sizeof(Offset) - 1; }
  /// How many entries `row` has.
  std::size_t num_edges() const { return memory_.row.size / sizeof(Node); }
  place where() const { return memory_.row.where; }         ///< Where `row` is.
  edge_id_kind id_kind() const { return memory_.id_kind; }  ///< What serves as an edge's id.

  khop::direction direction() const { return memory_.direction; }  ///< Which edges a column lists.
  /// Whether it lists nodes that have no column, as a block does. It then serves one hop only.
  bool rectangular() const { return memory_.rectangular; }
  const detail::known_symmetry& symmetry(bool with_ids) const {
    return with_ids ? memory_.of_ids : memory_.of_edges;
  }

  graph_facts facts() const {
    return {{memory_.identity},
            id_kind() == edge_id_kind::position ? num_edges() : memory_.edge_id_limit,
            id_kind() != edge_id_kind::dropped};
  }

  /// Where each column starts, then the end. This and the next two throw invalid_argument for a
  /// graph on a device.
  khop::view<const Offset> colptr() const& { return on_host<Offset>(memory_.colptr); }
  /// The neighbors, column after column.
  khop::view<const Node> row() const& { return on_host<Node>(memory_.row); }
  /// The id of each entry of `row`. It is empty unless ids are stored.
  khop::view<const Offset> edge_ids() const& { return on_host<Offset>(memory_.edge_ids); }
  void colptr() const&& = delete;
  void row() const&& = delete;
  void edge_ids() const&& = delete;

  /// The arrays, for a backend; throws if that backend cannot read them.
  template <class Job>
  csc_view<Node, Offset> view_for(const Job& job) const {
    if (rectangular()) {
      detail::fail("the graph's `row` has ids of ", num_nodes(),
                   " or more, which have no column: only sample_neighbors takes such a graph");
    }
    return columns_for(job);
  }

  /// The same, for code that does not take an entry of `row` for a column.
  template <class Job>
  csc_view<Node, Offset> columns_for(const Job& job) const {
    const bool stored = id_kind() == edge_id_kind::stored;
    job.check_readable(memory_.colptr, "the graph");
    job.check_readable(memory_.row, "the graph");
    if (stored) job.check_readable(memory_.edge_ids, "the graph");
    return {memory_.colptr.as<Offset>().data(), memory_.row.as<Node>().data(),
            stored ? memory_.edge_ids.as<Offset>().data() : nullptr, num_nodes()};
  }

  template <class F>
  csc with_memory(const F& f) const {
    csc other = *this;
    for (detail::placed_bytes* part :
         {&other.memory_.colptr, &other.memory_.row, &other.memory_.edge_ids})
      *part = f(*part);
    return other;
  }

  /// A graph that shares this one's columns, but not its edge ids.
  csc without_edge_ids() const {
    return csc(
        {memory_.colptr, memory_.row, {}, edge_id_kind::dropped, 0, direction(), rectangular()});
  }

  template <class F>
  void replace_memory(const F& f) {
    *this = with_memory(f);
  }

 private:
  template <class T>
  static khop::view<const T> on_host(const detail::placed_bytes& bytes) {
    detail::require_on_host(bytes, "the graph");
    return bytes.as<T>();
  }

  detail::csc_memory memory_;
};

}  // namespace khop
