// Tables on the disk. The files go to the temporary folder, which must not be in RAM.
#include <set>

#include "../support/backend.hpp"

namespace {

namespace fs = std::filesystem;

/// "read" is the bytes fetched from the disk, over those of the pages that the rows touch.
void cold_read(benchmark::State& state) {
  khop::cpu ctx;
  const auto& order = bench::products().seeds;
  const workloads::scratch_file file;
  khop::save_npy(file.path(), workloads::make_table(order.size(), 100));
  const auto ids = workloads::batch(order, 20'000, 0);
  std::set<std::int64_t> pages;
  for (const std::int64_t id : ids)
    pages.insert({(128 + 400 * id) / 4096, (527 + 400 * id) / 4096});
  const double before = bench::process_figure("io", "read_bytes:");
  for (auto _ : state) {
    state.PauseTiming();
    workloads::evict(file.path());
    state.ResumeTiming();
    std::ignore = khop::open_feature<float>(file.path()).read(ctx, ids);
  }
  const double fetched = bench::process_figure("io", "read_bytes:") - before;
  state.counters["read"] =
      fetched / 4096 / static_cast<double>(pages.size()) / static_cast<double>(state.iterations());
}

/// An epoch over all of arxiv, whose rows are spread over a sparse file of twice the RAM, with a
/// cache of 1 GB.
void larger_than_ram(benchmark::State& state) {
  khop::cpu ctx;
  const auto& data = bench::arxiv();
  const auto ram = static_cast<std::size_t>(::sysconf(_SC_PHYS_PAGES) * ::sysconf(_SC_PAGESIZE));
  const std::size_t width = 2 * ram / data.graph.num_nodes() + 1;
  const workloads::scratch_file file;
  const std::string header = khop::detail::format_npy_header(khop::dtype_of<std::uint8_t>,
                                                             {data.graph.num_nodes(), width}, 0);
  std::ofstream(file.path(), std::ios::binary) << header;
  fs::resize_file(file.path(), header.size() + data.graph.num_nodes() * width);

  const double before = bench::process_figure("status", "RssAnon:");
  const auto x = khop::open_feature(file.path());
  khop::cache_rows(ctx, x, "1GB", khop::out_degrees(ctx, data.graph));
  const khop::loader loader(ctx, data.seeds, khop::block_sampler(data.graph, {1}), {{"x", x}},
                            {.batch_size = 256, .features = {"x"}});
  double most = 0;
  std::size_t largest = 0;
  for (auto _ : state) {
    for (const auto& batch : loader.epoch(0)) {
      most = std::max(most, bench::process_figure("status", "RssAnon:") - before);
      largest = std::max(largest, batch.features["x"].bytes.size());
    }
  }
  state.counters["file_MiB"] = static_cast<double>(file_size(file.path()) >> 20);
  state.counters["anonymous_MiB"] = most / 1024;
  state.counters["batch_MiB"] = static_cast<double>(largest >> 20);
  state.counters["hit_rate"] = khop::report_cache(x).hit_rate();
}

}  // namespace

void bench::add_disk() {
  add(cold_read, "disk/cold_read");
  add(larger_than_ram, "disk/larger_than_ram");
}
