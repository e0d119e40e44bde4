// Building a graph from shuffled edges, and checking a borrowed one. Items are edges.
#include <fstream>
#include <string>

#include "../support/backend.hpp"

namespace {

double status_bytes(const char* field) { return 1024 * bench::process_figure("status", field); }

/// On the CPU, "peak" is the most memory in use, over the size of input plus output.
void build(benchmark::State& state, const khop::csc<>& source, khop::build_options options) {
  bench::context ctx;
  const auto edges = workloads::shuffled_edges(source);
  const auto src = bench::input(ctx, edges.src);
  const auto dst = bench::input(ctx, edges.dst);
  std::ofstream("/proc/self/clear_refs") << 5;  // resets the high-water mark
  const double before = status_bytes("VmRSS:");
  std::size_t kept = 0;
  for (auto _ : state) kept = khop::make_csc(ctx, src, dst, edges.num_nodes, options).num_edges();
  state.SetItemsProcessed(state.iterations() * static_cast<std::int64_t>(src.size()));
  if (bench::context::memory != khop::place::host) return;
  const auto in = static_cast<double>(8 * src.size());
  const auto out = static_cast<double>(12 * kept + 8 * edges.num_nodes);
  state.counters["peak"] = (status_bytes("VmHWM:") - before + in) / (in + out);
}

void borrow(benchmark::State& state, const khop::csc<>& source) {
  bench::context ctx;
  const auto colptr = bench::input(ctx, source.colptr());
  const auto row = bench::input(ctx, source.row());
  for (auto _ : state) std::ignore = khop::borrow_csc(ctx, colptr, row);
  state.SetItemsProcessed(state.iterations() * static_cast<std::int64_t>(row.size()));
}

}  // namespace

void bench::add_graph() {
  for (const auto data : {arxiv, products}) {
    const char* const name = data == arxiv ? "arxiv" : "products";
    add([=](benchmark::State& state) { build(state, data().graph, {}); }, "make_csc/", name);
    add([=](benchmark::State& state) { build(state, data().graph, {true, true}); },
        "make_csc/undirected/", name);
    add([=](benchmark::State& state) { borrow(state, data().graph); }, "borrow_csc/", name);
  }
}
