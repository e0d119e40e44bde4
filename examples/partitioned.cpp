// An epoch over a graph and features that the ranks of an MPI job hold between them:
//
//   mpirun -n 4 --bind-to none khop_partitioned GRAPH_FOLDER FEATURES.npy    saved by save_csc and
//   save_npy mpirun -n 4 --bind-to none khop_partitioned --nodes N                    generated, on
//   one machine
#include <chrono>
#include <cstdio>
#include <khop/interop/mpi.hpp>
#include <numeric>
#include <string>

namespace {

namespace fs = std::filesystem;

void generate(khop::cpu& ctx, const fs::path& folder, std::size_t nodes) {
  khop::generator random(1, 0);
  std::vector<int> src(20 * nodes), dst(20 * nodes);
  for (auto* ends : {&src, &dst}) {
    for (int& node : *ends) node = static_cast<int>(random.below(nodes));
  }
  fs::create_directories(folder);
  khop::save_csc(folder / "graph", khop::make_csc(ctx, src, dst, nodes));
  khop::save_npy(folder / "x.npy", std::vector<float>(nodes * 100, 1), {nodes, 100});
}

void run_epoch(const khop::mpi_group& ranks, khop::cpu& ctx, const fs::path& folder,
               const fs::path& features) {
  const auto book = khop::partition_book::by_edges(ranks, folder);
  const khop::partitioned_graph graph(ctx, book, folder);
  const khop::partitioned_feature<float> x(book, features);
  std::vector<std::size_t> seeds(std::min<std::size_t>(graph.num_nodes(), 100'000));
  std::ranges::iota(seeds, 0);
  const auto loader = khop::partitioned_loader(
      ranks, ctx, seeds, khop::block_sampler(graph, {15, 10, 5}), {{"x", x}}, {.features = {"x"}});

  const auto start = std::chrono::steady_clock::now();
  std::size_t rows = 0;
  for (const auto& batch : loader.epoch(0)) rows += batch.features["x"].shape[0];
  const std::chrono::duration<double> took = std::chrono::steady_clock::now() - start;
  std::printf("rank %zu: %zu of %zu edges; %zu batches with %zu rows in %.2f s; sent %zu bytes\n",
              ranks.rank(), graph.num_own_edges(), graph.num_edges(), loader.size(), rows,
              took.count(), ranks.traffic().bytes);
}

}  // namespace

int main(int argc, char** argv) {
  int provided = 0;
  MPI_Init_thread(&argc, &argv, MPI_THREAD_MULTIPLE, &provided);
  try {
    if (argc != 3) throw std::invalid_argument("give GRAPH_FOLDER FEATURES.npy, or --nodes N");
    const khop::mpi_group ranks;
    khop::cpu ctx;
    if (argv[1] == std::string("--nodes")) {
      std::uint64_t name = ctx.seed();
      MPI_Bcast(&name, 1, MPI_UINT64_T, 0, MPI_COMM_WORLD);
      const fs::path folder = fs::temp_directory_path() / ("khop-" + std::to_string(name));
      if (ranks.rank() == 0) generate(ctx, folder, std::stoul(argv[2]));
      MPI_Barrier(MPI_COMM_WORLD);
      run_epoch(ranks, ctx, folder / "graph", folder / "x.npy");
      if (ranks.rank() == 0) fs::remove_all(folder);
    } else {
      run_epoch(ranks, ctx, argv[1], argv[2]);
    }
  } catch (const std::exception& failure) {
    std::fprintf(stderr, "%s\n", failure.what());
    MPI_Abort(MPI_COMM_WORLD, 1);
  }
  MPI_Finalize();
}
