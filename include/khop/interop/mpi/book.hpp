// Says which rank of an MPI job owns each node.
#pragma once

#include <algorithm>
#include <filesystem>
#include <memory>
#include <utility>
#include <vector>

#include "khop/detail/io/graphs.hpp"
#include "khop/interop/mpi/group.hpp"

namespace khop {

/// The owner of each node, or of each row of a feature. Making one is collective, and copies share
/// their memory.
class partition_book {
 public:
  /// Gives each rank a range of nodes with about as many edges, from a saved graph's folder.
  template <index_type Offset = std::int64_t>
  static partition_book by_edges(const mpi_group& group, const std::filesystem::path& graph) {
    return {group, [&](layout& made) {
              const auto colptr = detail::map_as<const Offset>(
                  detail::saved_folder(graph, detail::graph_folder)["colptr.npy"]);
              if (colptr.empty()) detail::fail<io_error>(graph.string(), ": colptr.npy is empty");
              const std::size_t nodes = colptr.size() - 1;
              for (std::size_t rank = 0; rank < group.size(); ++rank) {
                const std::size_t start = detail::count_below(
                    colptr.data(), nodes, detail::as_size(colptr[nodes]) / group.size() * rank);
                made.starts.push_back(rank > 0 ? std::max(start, made.starts.back()) : 0);
              }
              made.starts.push_back(nodes);
            }};
  }

  /// Gives each rank a range of about equal size, as for the rows of an edge feature.
  static partition_book evenly(const mpi_group& group, std::size_t size) {
    return {
        group, [&](layout& made) {
          for (std::size_t rank = 0; rank <= group.size(); ++rank)
            made.starts.push_back(size / group.size() * rank + std::min(rank, size % group.size()));
        }};
  }

  /// Gives node i to the rank owners[i], as a partitioner such as METIS chose it.
  ///
  /// Throws invalid_argument for an owner that is no rank.
  ///
  /// Cost: 8 bytes for each node, on every rank.
  template <integer_range Owners>
  static partition_book by_owners(const mpi_group& group, const Owners& owners) {
    return {group, [&](layout& made) {
              made.starts.resize(group.size() + 1);
              made.homes = array<home>(detail::list_size(owners, "owners"));
              for (std::size_t node = 0; node < made.homes.size(); ++node) {
                const auto owner = detail::data_of(owners)[node];
                if (detail::as_size(owner) >= group.size())
                  detail::fail("owners[", node, "] is ", owner, ", but there are ", group.size(),
                               " ranks");
                std::size_t& count = made.starts[detail::as_size(owner) + 1];
                if (count >> 32 != 0)
                  detail::fail("a rank can own at most 2^32 nodes of an owner array");
                made.homes[node] = {static_cast<std::uint32_t>(owner),
                                    static_cast<std::uint32_t>(count++)};
              }
              std::partial_sum(made.starts.begin(), made.starts.end(), made.starts.begin());
            }};
  }

  partition_book(const partition_book&) = default;
  partition_book& operator=(const partition_book&) = default;

  const mpi_group& group() const { return group_; }            ///< The ranks that share the nodes.
  std::size_t size() const { return layout_->starts.back(); }  ///< How many nodes there are.
  /// How many of them this rank owns.
  std::size_t num_own() const {
    return layout_->starts[group_.rank() + 1] - layout_->starts[group_.rank()];
  }

  /// The rank that owns a node. The node is not checked.
  std::size_t owner(std::size_t node) const {
    const layout& all = *layout_;
    return all.homes.empty()
               ? detail::count_below(all.starts.data() + 1, all.starts.size() - 2, node + 1)
               : all.homes[node].owner;
  }
  /// A node's index among its owner's nodes, which ascend.
  std::size_t local(std::size_t node) const {
    return layout_->homes.empty() ? node - layout_->starts[owner(node)]
                                  : layout_->homes[node].local;
  }

  /// Calls `visit(node)` for each of this rank's nodes, ascending.
  template <class Visit>
  void for_each_own(const Visit& visit) const {
    const bool ranges = layout_->homes.empty();
    const std::size_t first = ranges ? layout_->starts[group_.rank()] : 0;
    for (std::size_t node = first; node < (ranges ? first + num_own() : size()); ++node) {
      if (ranges || owner(node) == group_.rank()) visit(node);
    }
  }

  // For khop's own use.

  /// Within a collective call: a number for a new table, once all ranks have given the same book.
  std::uint64_t number_table() const {
    group_.channel().agree(detail::signature_of("table", layout_->serial));
    return group_.channel().next_serial();
  }

 private:
  struct home {
    std::uint32_t owner;
    std::uint32_t local;
  };
  struct layout {
    std::vector<std::size_t> starts;
    array<home> homes;
    std::uint64_t serial;
  };

  template <class Fill>
  partition_book(const mpi_group& group, const Fill& fill) : group_(group) {
    layout_ = group.channel().together([&] {
      auto made = std::make_shared<layout>();
      made->serial = group.channel().next_serial();
      fill(*made);
      std::uint64_t digest = 0;
      for (const std::size_t start : made->starts) digest = detail::scramble(digest + start);
      for (const home each : made->homes) digest = detail::scramble(digest + each.owner);
      group.channel().agree(detail::signature_of("book", digest));
      return made;
    });
  }

  mpi_group group_;
  std::shared_ptr<const layout> layout_;
};

namespace detail {

/// Some ids, grouped by their owners.
struct routing {
  array<std::size_t> members;
  rank_starts starts;

  template <class NodeAt>
  routing(cpu_job& job, const partition_book& book, std::size_t count, const NodeAt& node_at) {
    auto groups = group_by_key(
        job, count, [&](std::size_t i) { return book.owner(node_at(i)); }, book.group().size());
    members = std::move(groups.members);
    starts.assign(groups.starts.begin(), groups.starts.end());
  }
};

}  // namespace detail
}  // namespace khop
