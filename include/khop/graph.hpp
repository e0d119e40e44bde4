// The graph: compressed sparse columns, where column v lists the sources of the edges into v. It
// never changes once made, so it is checked once, and its copies share its memory.
#pragma once

#include <utility>

#include "khop/detail/memory/placed.hpp"
#include "khop/detail/primitives/graph_views.hpp"

namespace khop {

/// Which edges of a node its column lists, and so which are sampled and walked.
enum class direction { incoming, outgoing };

struct build_options {
  /// Each edge is followed by its reverse, with the same id. A self loop is its own reverse.
  bool add_reverse = false;
  /// Of the edges with the same source and destination, keep the first.
  bool drop_repeats = false;
  /// Keep each edge's position in the input as its id.
  bool edge_ids = true;
  khop::direction direction = direction::incoming;
};

/// What a graph gives as the id of an edge.
enum class edge_id_kind {
  position,  ///< where it stands in `row`
  stored,    ///< the graph's own ids
  dropped    ///< nothing: it was built with `.edge_ids = false`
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

/// Made by make_csc, borrow_csc, adopt_csc, load_csc or map_csc.
template <index_type Node = std::int32_t, index_type Offset = std::int64_t>
class csc {
 public:
  using node_type = Node;
  using offset_type = Offset;
  using time_type = untimed;

  explicit csc(detail::csc_memory checked) : memory_(std::move(checked)) {}
  // A move copies too, so that no graph is left pointing at memory that it does not hold.
  csc(const csc&) = default;
  csc& operator=(const csc&) = default;

  std::size_t num_nodes() const { return memory_.colptr.size / sizeof(Offset) - 1; }
  std::size_t num_edges() const { return memory_.row.size / sizeof(Node); }
  /// The place of `row`.
  place where() const { return memory_.row.where; }
  edge_id_kind id_kind() const { return memory_.id_kind; }

  khop::direction direction() const { return memory_.direction; }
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

  /// The arrays, for a graph that is not on a device. `edge_ids` is empty unless they are stored.
  khop::view<const Offset> colptr() const& { return on_host<Offset>(memory_.colptr); }
  khop::view<const Node> row() const& { return on_host<Node>(memory_.row); }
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
