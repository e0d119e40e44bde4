// What partitioning costs, with one thread for each rank and batches of 1,024 seeds at 15, 10, 5:
//
//   mpirun -n RANKS khop_mpi_costs FOLDER [owners]
//
// FOLDER is a graph of benchmarks/peers/compare, with its features.npy. With "owners", node v is
// rank v % RANKS's, by an owner array.
#include <cstdio>
#include <khop/interop/mpi.hpp>

#include "../support/measure.hpp"
#include "../support/workloads.hpp"

namespace {

double status_bytes(const std::string& field) {
  return 1024 * bench::process_figure("status", field);
}

double most_of_all(double value) {
  MPI_Allreduce(MPI_IN_PLACE, &value, 1, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD);
  return value;
}

template <class Call>
double median_milliseconds(const Call& call) {
  return 1e3 * bench::median_seconds(60, call);
}

void measure(const std::filesystem::path& folder, bool by_owners) {
  const khop::mpi_group ranks;
  const bool prints = ranks.rank() == 0;
  khop::cpu ctx({.threads = 1});
  const auto seeds = khop::load_npy<std::int32_t>(folder / "seeds.npy");
  std::vector<std::size_t> owners(by_owners ? seeds.size() : 0);
  for (std::size_t node = 0; node < owners.size(); ++node) owners[node] = node % ranks.size();

  const double before = status_bytes("VmRSS:");
  const auto book = by_owners ? khop::partition_book::by_owners(ranks, owners)
                              : khop::partition_book::by_edges(ranks, folder / "graph");
  const khop::partitioned_graph graph(ctx, book, folder / "graph");
  const khop::partitioned_feature<float> x(book, folder / "features.npy");
  double whole = 0;
  for (const char* name : {"graph/colptr.npy", "graph/row.npy", "features.npy"})
    whole += static_cast<double>(file_size(folder / name));
  const double peak = most_of_all(status_bytes("VmHWM:") - before);
  if (prints)
    std::printf("peak while loading, mapped pages included: %.1f%% of the files\n",
                100 * peak / whole);

  const auto sample = [&](const auto& from, std::size_t i) {
    return khop::sample_blocks(
        ctx, from, workloads::batch(seeds, 1024, i * ranks.size() + ranks.rank()), {15, 10, 5});
  };
  const auto report = [&](const char* name, const auto& call) {
    const khop::mpi_traffic start = ranks.traffic();
    const double took = most_of_all(median_milliseconds(call));
    const khop::mpi_traffic end = ranks.traffic();
    if (prints)
      std::printf("%s: %.2f ms, %.2f MB and %zu messages a batch\n", name, took,
                  static_cast<double>(end.bytes - start.bytes) / 60e6,
                  (end.messages - start.messages) / 60);
  };
  report("sampling", [&](std::size_t i) { sample(graph, i); });
  report("with features", [&](std::size_t i) { x.read(ctx, sample(graph, i).nodes); });
  if (ranks.size() > 1) return;
  const auto local = khop::load_csc(ctx, folder / "graph");
  report("sampling, not partitioned", [&](std::size_t i) { sample(local, i); });
  const auto table = khop::open_feature<float>(folder / "features.npy", khop::access::load);
  report("with features, not partitioned",
         [&](std::size_t i) { std::ignore = table.read(ctx, sample(local, i).nodes); });
}

}  // namespace

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  if (argc > 1) measure(argv[1], argc > 2);
  MPI_Finalize();
  return argc > 1 ? 0 : 2;
}
