// A graph whose columns are spread over the ranks of an MPI job.
#pragma once

#include <algorithm>
#include <filesystem>
#include <memory>
#include <numeric>
#include <utility>

#include "khop/detail/feature/reduce.hpp"
#include "khop/detail/mpi/part_reader.hpp"
#include "khop/detail/mpi/remote_hop.hpp"

namespace khop {

/// A saved graph, of which each rank holds the columns of its own nodes. Copies share their memory.
///
/// sample_neighbors, sample_blocks, sample_subgraph and sample_temporal take it on the CPU, and
/// give what a single process would. They are then collective, with two exchanges for each hop, and
/// each rank gives its own seeds.
template <index_type Node = std::int32_t, index_type Offset = std::int64_t, class Time = untimed>
class partitioned_graph {
  template <class T>
  static auto local_of() {
    if constexpr (khop::time_type<T>) {
      return std::type_identity<temporal_graph<Node, Offset, T>>();
    } else {
      return std::type_identity<csc<Node, Offset>>();
    }
  }

 public:
  using node_type = Node;      ///< The type of node ids.
  using offset_type = Offset;  ///< The type of offsets, counts and edge ids.
  using time_type = Time;      ///< The type of times, or `untimed`.
  using local_type = decltype(local_of<Time>())::type;  ///< The type of a rank's part.

  /// Reads this rank's part of what save_csc wrote, or with a `Time` save_temporal_graph. It is
  /// collective.
  ///
  /// Throws io_error for files that are damaged or do not hold exactly these types, and
  /// invalid_argument for a book of another size.
  partitioned_graph(cpu& ctx, const partition_book& book, const std::filesystem::path& folder)
      : book_(book),
        part_(book.group().channel().together([&] { return load(ctx, book, folder); })) {}
  partitioned_graph(const partitioned_graph&) = default;
  partitioned_graph& operator=(const partitioned_graph&) = default;

  const partition_book& book() const { return book_; }        ///< Which rank owns each node.
  std::size_t num_nodes() const { return book_.size(); }      ///< Those of all ranks together.
  std::size_t num_edges() const { return part_->num_edges; }  ///< Those of all ranks together.
  std::size_t num_own_edges() const { return local().num_edges(); }  ///< Those of this rank.

  /// Indexes this rank's edges, from a .npy file with a weight for each edge id. It is collective.
  template <class Weight = float>
  weight_index<Weight> load_weights(cpu& ctx, const std::filesystem::path& path) const {
    return book_.group().channel().together([&] {
      detail::require_edge_ids(*this);
      detail::file source(path);
      detail::part_reader<Weight> all(source);
      array<Weight> own(num_own_edges());
      const auto columns = local().view_for(detail::cpu_job(ctx));
      for (std::size_t column = 0, edge = 0; column < book_.num_own(); ++column) {
        for (std::size_t left = columns[column].degree; left > 0; --left, ++edge)
          own[edge] = all[detail::as_size(global_id(column, static_cast<Offset>(edge)))];
      }
      return weight_index<Weight>(ctx, local(), own);
    });
  }

  // For khop's own use.
  graph_facts facts() const {
    return {local().facts().identity, part_->id_limit, part_->id_kind != edge_id_kind::dropped};
  }

  /// Runs one sampling call on all ranks at once, so that an error on one is an error on all.
  auto collectively(const auto& call) const { return book_.group().channel().together(call); }

  std::uint64_t serial() const { return part_->serial; }
  const local_type& local() const { return part_->edges; }

  /// Of the edge with the id `local_id` in the column `column` of the part.
  Offset global_id(std::size_t column, Offset local_id) const {
    return part_->id_kind == edge_id_kind::stored ? part_->ids[detail::as_size(local_id)]
                                                  : local_id + part_->ids[column];
  }

 private:
  struct part {
    local_type edges;
    edge_id_kind id_kind;
    array<Offset> ids;  ///< stored: for each edge; else for each column, global less local position
    std::size_t num_edges;
    std::size_t id_limit;
    std::uint64_t serial;
  };

  static std::shared_ptr<const part> load(cpu& ctx, const partition_book& book,
                                          const std::filesystem::path& folder) {
    using namespace detail;
    const std::uint64_t serial = book.number_table();
    const saved_folder saved(folder, graph_folder);
    for (const std::uint64_t other : book.group().channel().greet({}, 0, saved.save()).extras) {
      if (other != saved.save() && manifest::are_of_one_folder(other, saved.save()))
        fail<io_error>(folder.string(), ": it was saved again while the ranks opened it");
    }
    part_reader<Offset> whole(saved["colptr.npy"]);
    if (whole.size() != book.size() + 1)
      fail("the book has ", book.size(), " nodes, but ", folder.string(), " has a colptr of ",
           whole.size(), " entries");
    checked_node_count<Node>(book.size());
    array<Offset> colptr(book.num_own() + 1);
    array<Offset> shifts(book.num_own());
    const std::size_t num_edges = part_reader<Node>(saved["row.npy"]).size();
    std::size_t column = 0;
    colptr[0] = 0;
    book.for_each_own([&](std::size_t node) {
      const std::size_t first = as_size(whole[node]), end = as_size(whole[node + 1]);
      if (first > end || end > num_edges || (node == 0 && first != 0) ||
          (node + 1 == book.size() && end != num_edges) ||
          end - first > num_edges - as_size(colptr[column])) {
        fail<io_error>(folder.string(), ": colptr.npy is damaged at node ", node);
      }
      shifts[column] = static_cast<Offset>(first) - colptr[column];
      colptr[column + 1] = colptr[column] + static_cast<Offset>(end - first);
      ++column;
    });
    const auto own_part = [&]<class T>(const char* name, T /*type*/) {
      part_reader<T> all(saved[name]);
      array<T> own(colptr[column]);
      for (std::size_t i = 0; i < column; ++i)
        all.copy(as_size(colptr[i] + shifts[i]), as_size(colptr[i + 1] - colptr[i]),
                 own.data() + colptr[i]);
      return own;
    };

    cpu_job job(ctx);
    auto row = own_part("row.npy", Node{});
    require_below(job, row.data(), row.size(), book.size(), "this rank's part of row");
    const edge_id_kind kind = saved_id_kind(saved, "edge_ids.npy", num_edges);
    array<Offset> stored =
        kind == edge_id_kind::stored ? own_part("edge_ids.npy", Offset{}) : array<Offset>();
    const std::size_t own_limit =
        kind == edge_id_kind::stored ? count_nodes(job, stored.data(), stored.size()) : num_edges;
    const std::size_t id_limit = std::ranges::max(
        book.group().channel().greet({}, signature_of("edge ids"), own_limit).extras);
    const auto finish = [&](const local_type& edges) {
      return std::make_shared<const part>(
          part{edges, kind, std::move(kind == edge_id_kind::stored ? stored : shifts), num_edges,
               id_limit, serial});
    };
    if constexpr (khop::time_type<Time>) {
      const auto times = own_part("times.npy", Time{});
      array<Offset> positions(row.size());
      std::ranges::iota(positions, 0);
      const stored_events<local_type> source{{colptr.data(), row.data(), positions.data(), column},
                                             times.data()};
      const temporal_counts counts{column, row.size(), 0, row.size(), true};
      if (source.first_bad(counts) != unbounded)
        fail<io_error>(folder.string(), ": times.npy is out of order, or has a NaN");
      return finish({lay_out<local_type>(job, source, column, {.roomy = false}).memory, counts});
    } else {
      return finish(
          local_type({hold(std::move(colptr)), hold(std::move(row)), {}, edge_id_kind::position}));
    }
  }

  partition_book book_;
  std::shared_ptr<const part> part_;
};

}  // namespace khop
