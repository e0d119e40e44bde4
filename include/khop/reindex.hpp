// Turns sampled edges into local indexes, as a model's tensors need them.
#pragma once

#include <algorithm>
#include <tuple>
#include <utility>

#include "khop/detail/cpu/backend.hpp"
#include "khop/detail/sample/reindex.hpp"

namespace khop {

/// One hop in local ids, as reindex gives it.
template <class Node, place Place = place::host>
struct reindexed {
  array<Node, Place> src;    ///< Each neighbor's index in `nodes`.
  array<Node, Place> dst;    ///< The index of the seed that it belongs to.
  array<Node, Place> nodes;  ///< The seeds as given, then new ids in order of first appearance.

  template <place Other>
  using at = reindexed<Node, Other>;
  static auto fields(auto& self) { return std::tie(self.src, self.dst, self.nodes); }
};

/// Numbers the seeds and their neighbors from 0, and gives the edges in those numbers.
///
/// `counts` says how many of the neighbors belong to each seed. For several edge types, it lists
/// all seeds once for each type. Ids may be any values. The result is a reindexed of the neighbors'
/// type, or of `int32_t` if that is narrower.
///
/// Throws invalid_argument for counts that do not fit the seeds or add up to the neighbors.
///
/// Cost: one table lookup for each seed and neighbor. A GPU waits.
template <context Ctx, integer_range Seeds = id_list, integer_range Neighbors = id_list,
          integer_range Counts = id_list>
[[nodiscard]] auto reindex(Ctx& ctx, const Seeds& seeds, const Neighbors& neighbors,
                           const Counts& counts) {
  using namespace detail;
  using count = element_of<Counts>;
  using node =
      std::conditional_t<index_type<element_of<Neighbors>>, element_of<Neighbors>, std::int32_t>;
  const std::size_t num_seeds = list_size(seeds, "seeds");
  const std::size_t edges = list_size(neighbors, "neighbors");
  const std::size_t rows = list_size(counts, "counts");
  check_batch_size(num_seeds);
  if (num_seeds == 0 ? rows != 0 : rows % num_seeds != 0) {
    fail("counts has ", rows, " entries, which is no multiple of the ", num_seeds, " seeds");
  }
  if (rows == 0 && edges != 0) fail("counts is empty, but there are ", edges, " neighbors");

  typename Ctx::job job(ctx);
  const auto* const seed_ids = job.input(seeds);
  const count* const lengths = job.input(counts);
  auto starts = job.template allocate<std::size_t>(rows + 1);
  require_fit<node>(job, seed_ids, num_seeds, "seeds");
  job.scan(rows, count_at<count>{lengths}, starts.data());
  job.require(
      rows, counts_add_up<count>{lengths, starts.data(), rows, edges},
      {"counts", "counts must be at least 0 and add up to the number of neighbors,", edges});

  reindexed<node, Ctx::memory> out{converted<node>(job, job.input(neighbors), edges),
                                   job.template allocate<node>(edges),
                                   converted<node>(job, seed_ids, num_seeds)};
  job.for_each_edge(starts.data(), rows, edges,
                    seed_of_edge<node>{out.dst.data(), static_cast<std::uint32_t>(num_seeds)});
  const std::size_t limit =
      std::max(id_limit(job, out.nodes.data(), num_seeds), id_limit(job, out.src.data(), edges));
  auto labels = relabeler(job, std::move(out.nodes), limit);
  relabel(job, labels, out.src.data(), edges);
  job.wait();
  const std::size_t num_nodes = job.size(labels.all().size);
  out.nodes = labels.take_nodes();
  out.nodes.truncate(num_nodes);
  job.fit(out);
  return out;
}

/// Edges as 64-bit indexes, which is what a tensor library's gathers and scatters take.
template <place Place = place::host>
struct edge_indexes {
  array<std::int64_t, Place> src;  ///< Each edge's source, as a local index.
  array<std::int64_t, Place> dst;  ///< Each edge's destination, as a local index.

  template <place Other>
  using at = edge_indexes<Other>;
  static auto fields(auto& self) { return std::tie(self.src, self.dst); }
};

/// Copies the edges of a block, a subgraph or one relation into 64-bit indexes. A GPU waits.
template <context Ctx, class Edges>
[[nodiscard]] edge_indexes<Ctx::memory> edge_index(Ctx& ctx, const Edges& edges) {
  typename Ctx::job job(ctx);
  const auto widened = [&](const auto& local) {
    return detail::converted<std::int64_t>(job, job.input(local), local.size());
  };
  edge_indexes<Ctx::memory> out;
  if constexpr (!requires { edges.src; }) {
    const auto* const colptr = job.input(edges.colptr);
    const std::size_t columns =
        detail::require_colptr(job, colptr, edges.colptr.size(), edges.row.size());
    out = {widened(edges.row), job.template allocate<std::int64_t>(edges.row.size())};
    job.number_rows(colptr, columns, out.dst.size(), out.dst.data());
  } else {
    out = {widened(edges.src), widened(edges.dst)};
  }
  job.wait();
  return out;
}

}  // namespace khop
