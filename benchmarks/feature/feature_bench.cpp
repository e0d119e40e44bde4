// Reading random rows of a 1 GiB table, beside the floor: one copy of as many bytes from the same
// place.
#include "../support/backend.hpp"

namespace {

void read(benchmark::State& state, khop::place where, std::size_t width, std::size_t count,
          bool floor) {
  bench::context ctx;
  const std::size_t rows = std::min<std::size_t>((1U << 30) / width, 1U << 24);
  const khop::feature on_host(workloads::make_table(rows, width / sizeof(float)));
  const auto x = bench::placed(ctx, on_host, where);
  const auto order = workloads::permutation(rows, 5);
  const auto ids = bench::input(ctx, order);
  auto out = x.read(ctx, workloads::batch(ids, count, 0));
  const auto in_context = bench::input(ctx, on_host.read());
  const float* const table =
      where == khop::place::device ? in_context.data() : on_host.read().data();
  std::size_t index = 1;
  for (auto _ : state) {
    if (floor) {
      const std::size_t first = index++ * count % (rows - count) * width / sizeof(float);
      bench::copy(ctx, out.data(), table + first, count * width);
    } else {
      x.read(ctx, workloads::batch(ids, count, index++), out);
    }
    benchmark::ClobberMemory();
  }
  state.SetBytesProcessed(state.iterations() * static_cast<std::int64_t>(count * width));
}

/// Times call(ctx, x, batch) on a batch of products, with rows of 100 values.
template <class T, class Call>
void add_on_batch(const char* name, const Call& call) {
  for (const khop::place where : bench::places) {
    for (const std::size_t seeds : {8U, 1024U}) {
      const auto run = [=](benchmark::State& state) {
        bench::context ctx;
        const auto& data = bench::products();
        khop::array<T> table(
            {data.graph.num_nodes(), std::is_same_v<T, khop::scaled8> ? 104 : 100});
        std::memset(table.data(), 0x3C, table.size() * sizeof(T));
        auto x = bench::placed(ctx, khop::feature(std::move(table)), where);
        const auto graph = bench::placed(ctx, data.graph, *bench::places.begin());
        if (std::string_view(name).ends_with("cached"))
          khop::cache_rows(ctx, x, "200MB", khop::out_degrees(ctx, graph));
        std::vector<khop::block_batch<int, std::int64_t, bench::context::memory>> batches(64);
        for (std::size_t i = 0; i < batches.size(); ++i) {
          batches[i] =
              khop::sample_blocks(ctx, graph, workloads::batch(data.seeds, seeds, i), {15, 10, 5});
          if (i < 4) call(ctx, x, batches[i]);
        }
        std::size_t index = 4;
        for (auto _ : state) call(ctx, x, batches[index++ % batches.size()]);
        if (khop::report_cache(x).reads > 0)
          state.counters["hit_rate"] = khop::report_cache(x).hit_rate();
      };
      bench::add(run, name, "/", name_of(where), "/", seeds);
    }
  }
}

void add_batch_calls() {
  constexpr auto mean = khop::reduction::mean;
  const auto read_nodes = [](auto& ctx, auto& x, const auto& batch) {
    std::ignore = x.read(ctx, batch.nodes);
  };
  add_on_batch<float>("read", read_nodes);
  add_on_batch<float>("read_cached", read_nodes);
  const auto as_float = [](auto& ctx, auto& x, const auto& batch) {
    std::ignore = x.template read_as<float>(ctx, batch.nodes);
  };
  const auto as_half = [](auto& ctx, auto& x, const auto& batch) {
    std::ignore = x.template read_as<khop::half>(ctx, batch.nodes);
  };
  add_on_batch<float>("read_as/float/half", as_half);
  add_on_batch<khop::half>("read_as/half/float", as_float);
  add_on_batch<khop::half>("read_as/half/half", as_half);
  add_on_batch<khop::bfloat16>("read_as/bfloat16/float", as_float);
  add_on_batch<khop::bfloat16>("read_as/bfloat16/half", as_half);
  add_on_batch<khop::scaled8>("read_as/scaled8/float", as_float);
  add_on_batch<khop::scaled8>("read_as/scaled8/half", as_half);
  add_on_batch<float>("read_then_update", [](auto& ctx, auto& x, const auto& batch) {
    x.update(ctx, x.read(ctx, batch.nodes), batch.nodes);
  });
  add_on_batch<float>("gather_reduce", [=](auto& ctx, auto& x, const auto& batch) {
    std::ignore = khop::gather_reduce(ctx, x, batch.nodes, batch.blocks[2], mean);
  });
  add_on_batch<float>("gather_then_mean", [=](auto& ctx, auto& x, const auto& batch) {
    const auto rows = x.read(ctx, batch.nodes);
    std::ignore = khop::gather_reduce(ctx, khop::feature(rows), batch.blocks[2].colptr,
                                      batch.blocks[2].row, mean);
  });
}

}  // namespace

void bench::add_feature() {
  add_batch_calls();
  const std::pair<std::size_t, std::size_t> shapes[] = {
      {4, 553'000}, {400, 1000}, {400, 553'000}, {512, 553'000}, {2408, 100'000}};
  for (const khop::place where : places) {
    for (const auto& shape : shapes) {
      for (const bool floor : {false, true}) {
        add([=](benchmark::State& state) { read(state, where, shape.first, shape.second, floor); },
            floor ? "copy/" : "gather/", name_of(where), "/", shape.first, "x", shape.second);
      }
    }
  }
}
