// The main job: an epoch of mini-batches, each sampled, reindexed and given its feature rows. Built
// by nvcc, it runs on the GPU if there is one.
#include <algorithm>
#include <chrono>
#include <cstdio>
#include <numeric>

#include <khop/khop.hpp>

#include "epoch_options.hpp"

namespace {

/// 25 edges for each node, with both ends skewed towards a few popular nodes.
khop::edge_list<> generate_edges(std::size_t nodes, std::uint64_t seed) {
  khop::generator random(seed, 0);
  const auto endpoint = [&] { return static_cast<int>(random.below(random.below(nodes) + 1)); };
  khop::edge_list<> edges{std::vector<int>(25 * nodes), std::vector<int>(25 * nodes), nodes};
  std::ranges::generate(edges.src, endpoint);
  std::ranges::generate(edges.dst, endpoint);
  return edges;
}

khop::any_feature generate_rows(std::size_t nodes) {
  khop::array<float> rows({nodes, 100});
  std::ranges::fill(rows, 1.0F);
  return khop::feature(std::move(rows));
}

void show_progress(const khop::progress& now) {
  if (now.done * 20 / now.total == (now.done - 1) * 20 / now.total) return;
  std::fprintf(stderr, "\rbatch %zu of %zu%s", now.done, now.total,
               now.done == now.total ? "\n" : "");
}

template <class Ctx>
auto make_loader(Ctx& ctx, const khop::csc<>& graph, const khop::any_feature& x,
                 const epoch_options& options, bool quiet = false) {
  std::vector<int> seeds(graph.num_nodes());
  std::ranges::iota(seeds, 0);
  return khop::loader(ctx, seeds, khop::block_sampler(graph, options.fanouts), {{"x", x}},
                      {.batch_size = options.batch,
                       .features = {"x"},
                       .on_progress = quiet ? nullptr : show_progress});
}

template <class Ctx>
void run_epoch(Ctx& ctx, const khop::csc<>& graph, const khop::any_feature& x,
               const epoch_options& options) {
  if (options.cache > 0) khop::cache_rows(ctx, x, options.cache, khop::out_degrees(ctx, graph));
  const auto loader = make_loader(ctx, graph, x, options);
  std::size_t nodes = 0;
  std::size_t edges = 0;
  std::size_t bytes = 0;
  const auto start = std::chrono::steady_clock::now();
  for (const auto& batch : loader.epoch(0)) {
    nodes += batch.sample.nodes.size();
    edges += batch.sample.num_edges();
    bytes += batch.features["x"].bytes.size();
  }
  const std::chrono::duration<double> took = std::chrono::steady_clock::now() - start;
  const std::size_t batches = loader.size();
  std::printf("%zu batches in %.3g s, on average %zu nodes, %zu edges and %zu kB of rows\n",
              batches, took.count(), nodes / batches, edges / batches, bytes / batches / 1000);
  if (options.cache > 0) std::printf("cache hit rate %.2f\n", khop::report_cache(x).hit_rate());
  std::printf("%.1f million edges a second\n", static_cast<double>(edges) / took.count() / 1e6);
}

#ifdef __CUDACC__
std::string name_of(const khop::gpu& gpu) {
  cudaDeviceProp found{};
  cudaGetDeviceProperties(&found, gpu.device());
  return found.name;
}

template <class Batch>
bool same_sample(const Batch& a, const Batch& b) {
  const auto fields = [](const auto& block) { return block.fields(block); };
  return a.nodes == b.nodes && std::ranges::equal(a.blocks, b.blocks, {}, fields, fields);
}

void compare_epochs(khop::cpu& cpu, khop::gpu& gpu, const khop::csc<>& graph,
                    const khop::any_feature& x, const epoch_options& options) {
  const auto on_cpu = make_loader(cpu, graph, x, options, true);
  const auto on_gpu = make_loader(gpu, khop::to_device(gpu, graph), x, options);
  auto epoch = on_cpu.epoch(0);
  auto expected = epoch.begin();
  for (const auto& batch : on_gpu.epoch(0)) {
    if (!same_sample(khop::to_host(gpu, batch.sample), expected->sample) ||
        khop::to_host(gpu, batch.features["x"].bytes) != expected->features["x"].bytes)
      throw std::runtime_error("batch " + std::to_string(batch.index) + " differs");
    ++expected;
  }
  std::printf("all %zu batches equal the CPU's\n", on_gpu.size());
}
#endif

void run(const epoch_options& options) {
  khop::cpu cpu({.threads = options.threads, .seed = options.seed});
  const auto edges = options.edges.empty() ? generate_edges(options.nodes, cpu.seed())
                                           : khop::read_edge_list(options.edges);
  if (edges.src.empty()) throw std::invalid_argument(options.edges + " has no edges");
  auto x = options.features.empty()
               ? generate_rows(edges.num_nodes)
               : khop::open_feature(options.features,
                                    options.map ? khop::access::map : khop::access::load);
  if (x.num_rows() < edges.num_nodes) {
    throw std::invalid_argument(options.features + " has " + std::to_string(x.num_rows()) +
                                " rows, but there are " + std::to_string(edges.num_nodes) +
                                " nodes");
  }
  const auto graph =
      khop::make_csc(cpu, edges.src, edges.dst, x.num_rows(),
                     {.add_reverse = options.undirected, .drop_repeats = options.undirected});
  std::printf("%zu nodes, %zu edges, rows of %zu %s, seed %s\n", graph.num_nodes(),
              graph.num_edges(), x.row_shape().elements(), to_string(x.type()).c_str(),
              std::to_string(cpu.seed()).c_str());
#ifdef __CUDACC__
  if (!options.cpu && khop::gpu_count() > 0) {
    khop::gpu gpu({.seed = cpu.seed()});
    std::printf("on %s, with the rows in pinned memory\n", name_of(gpu).c_str());
    khop::pin(gpu, x);
    if (options.compare) return compare_epochs(cpu, gpu, graph, x, options);
    return run_epoch(gpu, khop::to_device(gpu, graph), x, options);
  }
#endif
  if (options.compare) throw std::invalid_argument("--compare needs a GPU, and a build with CUDA");
  std::printf("on the CPU, threads: %zu\n", cpu.threads());
  run_epoch(cpu, graph, x, options);
}

}  // namespace

int main(int argc, char** argv) try {
  std::setvbuf(stdout, nullptr, _IOLBF, 0);
  const epoch_options options = parse_options({argv + 1, argv + argc});
  if (options.help) return std::fputs(usage, stdout) < 0 ? 1 : 0;
  run(options);
} catch (const std::exception& failure) {
  std::fprintf(stderr, "khop_epoch: %s\n", failure.what());
  return 1;
}
