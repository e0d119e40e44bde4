// One set of benchmarks serves both backends: nvcc builds it for the GPU, other compilers for the
// CPU.
#pragma once

#include <benchmark/benchmark.h>

#include <cstring>

#include "measure.hpp"
#include "workloads.hpp"

namespace bench {

#ifdef __CUDACC__
using context = khop::gpu;
inline constexpr std::initializer_list<khop::place> places{khop::place::device,
                                                           khop::place::pinned};

inline context with_threads(int /*threads*/) { return context(); }

template <class Table>
Table placed(context& ctx, Table table, khop::place where) {
  if (where == khop::place::device) return khop::to_device(ctx, table);
  khop::pin(ctx, table);
  return table;
}

template <class Range>
auto input(context& ctx, const Range& range) {
  return khop::to_device(ctx, range);
}

inline void copy(context& ctx, void* to, const void* from, std::size_t bytes) {
  khop::detail::cuda_check(cudaMemcpyAsync(to, from, bytes, cudaMemcpyDefault, ctx.stream()),
                           "copying");
  ctx.queue().wait();
}
#else
using context = khop::cpu;
inline constexpr std::initializer_list<khop::place> places{khop::place::host};

inline context with_threads(int threads) { return context({.threads = threads}); }

template <class Table>
Table placed(context& /*ctx*/, Table table, khop::place /*where*/) {
  return table;
}

template <class Range>
auto input(context& /*ctx*/, const Range& range) {
  return khop::view<const khop::element_of<const Range> >(range.data(), range.size());
}

inline void copy(context& /*ctx*/, void* to, const void* from, std::size_t bytes) {
  std::memcpy(to, from, bytes);
}
#endif

/// A generated graph, and its nodes in random order.
struct dataset {
  khop::csc<> graph;
  khop::array<std::int32_t> seeds;

  explicit dataset(workloads::graph_spec spec)
      : graph(workloads::make_graph(spec)), seeds(workloads::permutation(spec.nodes, 5)) {}
};

inline const dataset& arxiv() {
  static const dataset made({169'343, 2'315'598});
  return made;
}

inline const dataset& products() {
  static const dataset made({2'449'029, 123'718'280});
  return made;
}

/// Registers run(state) under a name made of the parts, timed by the wall clock.
template <class Run, class... Parts>
auto* add(const Run& run, const Parts&... name) {
  return benchmark::RegisterBenchmark(khop::detail::concat(name...), run)
      ->UseRealTime()
      ->Unit(benchmark::kMillisecond);
}

void add_sample();
void add_graph();
void add_feature();
void add_loader();
void add_temporal();
void add_hubs();
void add_disk();
void add_io();

}  // namespace bench
