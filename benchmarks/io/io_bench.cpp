// Files that are in the page cache.
#include <filesystem>
#include <fstream>
#include <tuple>

#include "../support/backend.hpp"

namespace {

/// Times call(path) on a file that write(path) has made.
template <class Write, class Call>
void on_file(benchmark::State& state, const Write& write, const Call& call) {
  const workloads::scratch_file file;
  write(file.path());
  for (auto _ : state) call(file.path());
  state.SetBytesProcessed(state.iterations() * static_cast<std::int64_t>(file_size(file.path())));
}

}  // namespace

void bench::add_io() {
  for (const std::size_t size : {1000U, 2'000'000U}) {
    const auto write_text = [=](const std::filesystem::path& path) {
      const auto edges = workloads::shuffled_edges(arxiv().graph);
      std::ofstream out(path);
      for (std::size_t i = 0; i < size; ++i) out << edges.src[i] << ' ' << edges.dst[i] << '\n';
    };
    const auto save = [=](const std::filesystem::path& path) {
      khop::save_npy(path, arxiv().graph.row().subview(0, size));
    };
    const auto load = [](const std::filesystem::path& path) {
      std::ignore = khop::load_npy<int>(path);
    };
    const auto read = [](const std::filesystem::path& path) {
      std::ignore = khop::read_edge_list(path);
    };
    add([=](benchmark::State& state) { on_file(state, write_text, read); }, "read_edge_list/",
        size);
    add([=](benchmark::State& state) { on_file(state, save, load); }, "load_npy/", size);
    add([=](benchmark::State& state) { on_file(state, save, khop::map_npy<int>); }, "map_npy/",
        size);
    add([=](benchmark::State& state) { on_file(state, save, save); }, "save_npy/", size);
  }
}
