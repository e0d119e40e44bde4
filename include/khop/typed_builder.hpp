// Builds a graph with several types of nodes and edges.
#pragma once

#include <algorithm>
#include <memory>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "khop/build.hpp"
#include "khop/detail/graph/symmetry.hpp"
#include "khop/typed_graph.hpp"

namespace khop {

/// Collects node types and relations from the host, and builds a typed_graph. Node ids count from 0
/// within each type, and edge ids within each relation.
///
/// With a `Time`, every edge has a time: its own, or that of the neighbor that it gives, or the
/// later of the two.
template <index_type Node = std::int32_t, class Time = untimed>
class typed_builder {
 public:
  /// Adds a type with `count` nodes. Throws invalid_argument if the name is taken.
  template <integer Count>
  typed_builder& add_nodes(std::string type, Count count) {
    for (const auto& known : schema_.node_types) {
      if (known.name == type) detail::fail("the node type '", type, "' has been added already");
    }
    detail::checked_node_count<Node>(schema_.num_nodes() + detail::checked_node_count<Node>(count));
    node_times_.emplace_back();
    schema_.node_types.push_back({std::move(type), detail::as_size(count), schema_.num_nodes()});
    return *this;
  }

  /// The same, with a node for each of `times`.
  template <time_range Times>
  typed_builder& add_nodes(std::string type, const Times& times) {
    auto exact = copy_times(times, std::size(times));
    add_nodes(std::move(type), std::size(times));
    node_times_.back() = std::move(exact);
    return *this;
  }

  /// Adds a relation, as in `add_edges({"user", "rates", "movie"}, src, dst)`, and copies its
  /// edges.
  ///
  /// Throws invalid_argument for a name that is taken, an unknown type, or an id outside its type.
  template <integer_range Src = id_list, integer_range Dst = id_list>
  typed_builder& add_edges(relation named, const Src& src, const Dst& dst) {
    require_new(named.name);
    detail::pair_count(src, dst);
    auto from = copy_ids(src, named.src_type, "src");
    auto to = copy_ids(dst, named.dst_type, "dst");
    parts_.push_back({std::move(named), std::move(from), std::move(to), {}});
    return *this;
  }

  /// The same, with a time for each edge.
  template <integer_range Src = id_list, integer_range Dst = id_list,
            time_range Times = std::initializer_list<Time>>
  typed_builder& add_edges(relation named, const Src& src, const Dst& dst, const Times& times) {
    auto exact = copy_times(times, std::size(src));
    add_edges(std::move(named), src, dst);
    parts_.back().times = std::move(exact);
    return *this;
  }

  /// Adds the relation `name`, which has the edges of `of` turned around, with their ids and times.
  /// It declares the two each other's reverse.
  typed_builder& add_reverse(std::string_view of, const std::string& name) {
    const std::size_t index = find(of);
    const part& forward = parts_[index];
    require_new(name);
    parts_.push_back({{forward.named.dst_type, name, forward.named.src_type, forward.named.name},
                      forward.dst,
                      forward.src,
                      forward.times});
    parts_[index].named.reverse = name;
    return *this;
  }

  /// Builds the graph in the context's memory. `sampled` says which edges of a node are sampled;
  /// results keep each relation's own orientation either way.
  ///
  /// Throws invalid_argument for a declared reverse that does not match, a relation that lacks
  /// times, or more pairs of a relation and a node than `Node` can count.
  ///
  /// Cost: that of make_csc or make_temporal_graph, for all edges together.
  template <index_type Offset = std::int64_t, context Ctx>
  [[nodiscard]] auto build(Ctx& ctx, direction sampled = direction::incoming) const {
    using namespace detail;
    auto schema = std::make_shared<graph_schema>(with_relations(sampled));
    std::size_t size = schema->num_nodes();
    std::size_t edges = 0;
    for (const auto& type : schema->relations) {
      size = checked_node_count<Node>(
          std::max(size, type.first_column + schema->node_types[type.near].size));
      edges += type.num_edges;
    }
    typename Ctx::job job(ctx);
    auto far = job.template allocate_once<Node>(edges);
    auto columns = job.template allocate_once<Node>(edges);
    auto times = job.template allocate_once<Time>(time_type<Time> ? edges : 0);
    for (std::size_t r = 0; r < parts_.size(); ++r) {
      const std::size_t first = schema->relations[r].first_edge;
      flatten(ctx, *schema, r, far.data() + first, columns.data() + first,
              times.data() + (times.empty() ? 0 : first));
    }
    if constexpr (time_type<Time>) {
      const auto flat = make_temporal_graph<Node, Offset, Time>(ctx, far, columns, times, size,
                                                                {.directed = true});
      flat.state().node_times = flat_node_times();
      return typed_graph(flat, std::move(schema));
    } else {
      return typed_graph(
          sorted_columns<Node, Offset>(
              job, edge_input<Node, Node>{far.data(), columns.data(), edges, size}, {}),
          std::move(schema));
    }
  }

 private:
  struct part {
    relation named;
    detail::placed_bytes src;
    detail::placed_bytes dst;
    detail::placed_bytes times;
  };

  void require_new(const std::string& name) const {
    for (const part& known : parts_) {
      if (known.named.name == name)
        detail::fail("the relation '", name, "' has been added already");
    }
  }

  /// Writes one relation's edges in flat ids.
  template <class Ctx>
  void flatten(Ctx& ctx, graph_schema& schema, std::size_t index, Node* far, Node* columns,
               [[maybe_unused]] Time* times) const {
    using namespace detail;
    auto& type = schema.relations[index];
    const auto& far_type = schema.node_types[type.far];
    const part& given = parts_[index];
    const bool incoming = schema.direction == direction::incoming;
    typename Ctx::job job(ctx);
    const Node* const far_ids = job.input((incoming ? given.src : given.dst).template as<Node>());
    const Node* const near_ids = job.input((incoming ? given.dst : given.src).template as<Node>());
    job.for_each(type.num_edges, shift_id<Node, Node>{far_ids, far_type.first, far});
    job.for_each(type.num_edges, shift_id<Node, Node>{near_ids, type.first_column, columns});
    if constexpr (time_type<Time>) {
      job.copy(times, given.times);
      type.node_timed = given.times.size == 0 && type.num_edges > 0;
      const auto node_times = node_times_[type.far].template as<Time>();
      if (type.node_timed && node_times.empty())
        fail("'", type.name, "' has no times, nor have the nodes of '", far_type.name, "'");
      if (!node_times.empty())
        job.for_each(type.num_edges, await_node<Node, Time>{job.input(node_times), far_ids,
                                                            !type.node_timed, times});
    }
    job.wait();
  }

  /// None, if no type has times.
  std::vector<Time> flat_node_times() const {
    std::vector<Time> all;
    for (std::size_t type = 0; type < node_times_.size(); ++type) {
      const auto own = node_times_[type].template as<Time>();
      if (own.empty()) continue;
      all.resize(schema_.num_nodes(), detail::dawn<Time>);
      std::ranges::copy(own, &all[schema_.node_types[type].first]);
    }
    return all;
  }

  static bool is_symmetric(const part& edges) {
    std::size_t sum = 0;
    for (std::size_t i = 0; i < edges.src.size / sizeof(Node); ++i)
      sum += detail::skew(detail::as_size(edges.src.template as<Node>()[i]),
                          detail::as_size(edges.dst.template as<Node>()[i]));
    return sum == 0;
  }

  static bool mirrors(const part& a, const part& b) {
    return std::ranges::equal(a.src.template as<Node>(), b.dst.template as<Node>()) &&
           std::ranges::equal(a.dst.template as<Node>(), b.src.template as<Node>());
  }

  std::size_t find(std::string_view name) const {
    const auto found =
        std::ranges::find_if(parts_, [&](const part& each) { return each.named.name == name; });
    if (found == parts_.end()) detail::fail("the graph has no relation '", name, "'");
    return detail::as_size(found - parts_.begin());
  }

  template <class Ids>
  detail::placed_bytes copy_ids(const Ids& ids, const std::string& type, const char* name) {
    detail::cpu_job job(checker_);
    detail::require_below(job, job.input(ids), std::size(ids),
                          schema_.node_types[schema_.type_index(type)].size, name);
    return detail::hold(detail::converted<Node>(job, job.input(ids), std::size(ids)));
  }

  template <class Times>
  detail::placed_bytes copy_times(const Times& times, std::size_t count) {
    static_assert(!std::is_same_v<Time, untimed>,
                  "times need their type: use typed_builder<std::int32_t, std::int64_t>");
    detail::placed_bytes copy;
    [[maybe_unused]] detail::cpu_job job(checker_);
    if constexpr (time_type<Time>) copy = detail::hold(detail::load_times<Time>(job, times, count));
    return copy;
  }

  graph_schema with_relations(direction sampled) const {
    graph_schema schema = schema_;
    schema.direction = sampled;
    std::size_t columns = 0;
    std::size_t edges = 0;
    for (const part& each : parts_) {
      const relation& named = each.named;
      const bool has_reverse = named.reverse && *named.reverse != no_reverse;
      if (has_reverse) {
        const relation& back = parts_[find(*named.reverse)].named;
        if (back.src_type != named.dst_type || back.dst_type != named.src_type)
          detail::fail("'", back.name, "' cannot be the reverse of '", named.name,
                       "': their types differ");
        if (back.reverse.value_or(named.name) != named.name)
          detail::fail("'", named.name, "' has the reverse '", back.name,
                       "', which declares another");
      }
      std::size_t near = schema.type_index(named.dst_type);
      std::size_t far = schema.type_index(named.src_type);
      if (sampled == direction::outgoing) std::swap(near, far);
      schema.relations.push_back({named, near, far, columns, edges, each.src.size / sizeof(Node)});
      schema.relations.back().shares_ids =
          has_reverse && mirrors(each, parts_[find(*named.reverse)]);
      schema.relations.back().symmetric = near == far && is_symmetric(each);
      columns += schema.node_types[near].size;
      edges += each.src.size / sizeof(Node);
    }
    return schema;
  }

  cpu checker_{{.threads = 1, .seed = 0}};
  graph_schema schema_;
  std::vector<detail::placed_bytes> node_times_;
  std::vector<part> parts_;
};

}  // namespace khop
