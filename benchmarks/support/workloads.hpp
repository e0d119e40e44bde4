// Generated graphs for the benchmarks. Degrees are log-normal. 70% of a node's neighbors come from
// its community of 4,096 nodes and the rest from the whole graph, both in proportion to degree; ids
// are then shuffled.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <numeric>
#include <random>
#include <vector>

#include <khop/khop.hpp>

namespace workloads {

struct graph_spec {
  std::size_t nodes;
  std::size_t edges;
  double sigma = 1.1;
  std::size_t hub = 0;  ///< how many of the edges go into one node
};

inline khop::array<std::int32_t> permutation(std::size_t size, std::uint64_t seed) {
  khop::array<std::int32_t> ids(size);
  std::iota(ids.begin(), ids.end(), 0);
  std::shuffle(ids.begin(), ids.end(), std::mt19937_64(seed));
  return ids;
}

/// Where each node's edges start, before ids are shuffled.
inline std::vector<std::size_t> column_starts(const graph_spec& spec) {
  std::mt19937_64 random(1);
  std::normal_distribution<double> normal;
  std::vector<double> sums(spec.nodes);
  double total = 0;
  for (double& sum : sums)
    sum = total += spec.sigma == 0 ? 1 : std::exp(spec.sigma * normal(random));
  std::vector<std::size_t> starts(spec.nodes + 1);
  const double scale = static_cast<double>(spec.edges - spec.hub) / total;
  for (std::size_t node = 0; node < spec.nodes; ++node) {
    starts[node + 1] = spec.hub + static_cast<std::size_t>(std::llround(sums[node] * scale));
  }
  return starts;
}

inline khop::csc<> make_graph(const graph_spec& spec) {
  constexpr std::size_t community = 4096;
  const auto starts = column_starts(spec);
  const auto name = permutation(spec.nodes, 2);
  const auto index = [&](std::size_t node) { return static_cast<std::size_t>(name[node]); };
  khop::array<std::int32_t> owner(spec.edges);  // each node as often as its degree
  khop::array<std::int64_t> colptr(spec.nodes + 1);
  colptr[0] = 0;
  for (std::size_t node = 0; node < spec.nodes; ++node) {
    std::fill(owner.begin() + starts[node], owner.begin() + starts[node + 1], name[node]);
    colptr[index(node) + 1] = static_cast<std::int64_t>(starts[node + 1] - starts[node]);
  }
  std::partial_sum(colptr.begin(), colptr.end(), colptr.begin());

  khop::array<std::int32_t> row(spec.edges);
  khop::generator random(3, 0);
  for (std::size_t node = 0; node < spec.nodes; ++node) {
    const std::size_t first = starts[node / community * community];
    const std::size_t last = starts[std::min(spec.nodes, (node / community + 1) * community)];
    std::int32_t* out = row.data() + colptr[index(node)];
    for (std::size_t left = starts[node + 1] - starts[node]; left > 0; --left) {
      const bool near = random.below(10) < 7;
      *out++ = owner[(near ? first : 0) + random.below(near ? last - first : spec.edges)];
    }
  }
  khop::cpu ctx;
  return khop::adopt_csc(ctx, std::move(colptr), std::move(row));
}

/// The graph's edges in random order.
inline khop::edge_list<> shuffled_edges(const khop::csc<>& graph) {
  khop::edge_list<> edges{{graph.row().begin(), graph.row().end()}, {}, graph.num_nodes()};
  for (std::size_t node = 0; node < graph.num_nodes(); ++node) {
    edges.dst.resize(static_cast<std::size_t>(graph.colptr()[node + 1]),
                     static_cast<std::int32_t>(node));
  }
  khop::generator random(4, 0);
  for (std::size_t left = edges.src.size(); left > 1; --left) {
    const std::size_t other = random.below(left);
    std::swap(edges.src[left - 1], edges.src[other]);
    std::swap(edges.dst[left - 1], edges.dst[other]);
  }
  return edges;
}

inline std::vector<std::int64_t> ticks(std::size_t first, std::size_t count) {
  std::vector<std::int64_t> times(count);
  std::iota(times.begin(), times.end(), static_cast<std::int64_t>(first));
  return times;
}

/// One event a tick, with both ends drawn by a log-normal popularity (sigma 1.8).
inline khop::edge_list<> make_events(std::size_t nodes, std::size_t count) {
  const auto starts = column_starts({nodes, std::size_t{1} << 40, 1.8});
  khop::generator random(6, 0);
  khop::edge_list<> events{{}, {}, nodes, ticks(0, count)};
  for (auto* ends : {&events.src, &events.dst}) {
    while (ends->size() < count) {
      const auto after =
          std::upper_bound(starts.begin(), starts.end(), random.below(starts.back()));
      ends->push_back(static_cast<std::int32_t>(after - starts.begin() - 1));
    }
  }
  return events;
}

/// Uniform in (0, 1].
inline khop::array<float> make_weights(std::size_t count) {
  khop::array<float> weights(count);
  khop::generator random(7, 0);
  for (float& weight : weights) weight = static_cast<float>(1 + (random.next32() >> 8)) * 0x1p-24F;
  return weights;
}

inline khop::array<float> make_table(std::size_t rows, std::size_t width) {
  khop::array<float> table({rows, width});
  for (std::size_t i = 0; i < table.size(); ++i) table[i] = static_cast<float>(i % 1021 + 1);
  return table;
}

/// A name in the temporary folder, whose file is removed at the end.
class scratch_file : khop::detail::immovable {
 public:
  ~scratch_file() { ::unlink(path_.c_str()); }
  const std::filesystem::path& path() const { return path_; }

 private:
  std::filesystem::path path_ = std::filesystem::temp_directory_path() /
                                khop::detail::concat("khop-bench-", khop::detail::fresh_seed());
};

/// Drops a file that nobody has mapped from the page cache.
inline void evict(const std::filesystem::path& path) {
  const int descriptor = ::open(path.c_str(), O_RDONLY);
  ::fsync(descriptor);
  ::posix_fadvise(descriptor, 0, 0, POSIX_FADV_DONTNEED);
  ::close(descriptor);
}

/// The index-th run of `size` ids, starting over at the end.
template <class Ids>
auto batch(const Ids& ids, std::size_t size, std::size_t index) {
  using part = khop::view<const khop::element_of<const Ids>, khop::place_of<Ids>>;
  return part(ids.data() + index * size % (ids.size() - size + 1), size);
}

}  // namespace workloads
