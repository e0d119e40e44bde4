#include "support/verify.hpp"

using khop::place;
using test::contents;
using test::ids;
using test::values;

TEST_CASE("a graph gives the same batch from every place", "[gpu]") {
  khop::cpu cpu;
  khop::gpu gpu;
  const auto graph = test::graph_for(cpu, test::random_edges(500, 9000, 1));
  const ids seeds = test::random_seeds(500, 30, 2);
  const auto expected = contents(khop::sample_blocks(cpu, graph, seeds, {5, 5}, {1, true}));
  const auto on_device = khop::to_device(gpu, graph);
  auto in_place = graph;
  khop::pin(gpu, in_place);
  CHECK(in_place.where() == place::pinned);
  CHECK(in_place.row().data() == graph.row().data());

  const auto colptr = khop::to_device(gpu, graph.colptr());
  const auto row = khop::to_device(gpu, graph.row());
  const auto edge_ids = khop::to_pinned(gpu, graph.edge_ids());
  const auto device_seeds = khop::to_device(gpu, seeds);
  for (const auto& readable : {on_device, in_place, khop::to_pinned(gpu, on_device),
                               khop::borrow_csc(gpu, colptr, row, edge_ids)}) {
    const auto batch = khop::sample_blocks(gpu, readable, device_seeds, {5, 5}, {1, true});
    CHECK(contents(khop::to_host(gpu, batch)) == expected);
  }
  for (const auto& readable : {in_place, khop::to_host(gpu, on_device)}) {
    CHECK(contents(khop::sample_blocks(cpu, readable, seeds, {5, 5}, {1, true})) == expected);
  }
}

TEST_CASE("memory that a backend cannot read is named", "[gpu]") {
  khop::cpu cpu;
  khop::gpu gpu;
  const auto graph = test::graph_for(cpu, test::star(3));
  const khop::feature x(test::iota(4));
  const auto on_device = khop::to_device(gpu, x);
  ids out(1);
  test::check_error([&] { return khop::sample_blocks(gpu, graph, out, {1}); },
                    "khop::pin or khop::to_device");
  test::check_error([&] { return x.read(gpu, out); }, "the feature is in host memory");
  test::check_error([&] { return on_device.read(gpu, ids{0}, out); }, "out is in host memory");
  test::check_error([&] { return on_device.read(cpu, out); }, "khop::to_host");
  const auto device_graph = khop::to_device(gpu, graph);
  test::check_error([&] { return device_graph.row(); }, "khop::to_host");
  const khop::device_view<const std::int64_t> mislabeled(out.data(), 1);
  test::check_error([&] { return on_device.read(gpu, mislabeled); },
                    "is not in the memory of device");
}

TEST_CASE("pinned rows are read in place", "[gpu]") {
  khop::gpu gpu;
  ids table = test::iota(30);
  khop::feature x(table, {10, 3});
  khop::pin(gpu, x);
  table[4] = -1;
  auto out = gpu.allocate<std::int64_t, place::pinned>(3);
  x.read(gpu, ids{1}, out);
  CHECK(values(out) == ids{3, -1, 5});

  khop::feature empty(ids{});
  khop::pin(gpu, empty);
  CHECK(empty.read(gpu, ids{}).empty());
}

TEST_CASE("overlapping pins are released in any order", "[gpu]") {
  khop::gpu gpu;
  const ids table = test::iota(10'000);
  const std::vector<khop::view<const std::int64_t>> ranges{{table.data(), 10'000},
                                                           {&table[3000], 2000}};
  for (const std::size_t pinned_first : {0U, 1U}) {
    for (const std::size_t survivor : {0U, 1U}) {
      std::map<std::size_t, khop::feature<std::int64_t>> pins;
      for (const std::size_t i : {pinned_first, 1 - pinned_first}) {
        khop::pin(gpu, pins.emplace(i, khop::feature(ranges[i])).first->second);
      }
      pins.erase(1 - survivor);
      const auto all = pins.at(survivor).read(gpu, test::iota(ranges[survivor].size()));
      CHECK((values(khop::to_host(gpu, all)) == values(ranges[survivor])));
      CHECK((values(khop::to_host(gpu, khop::to_device(gpu, table))) == table));
    }
  }
}

TEST_CASE("results outlive the context, and a loop's memory is flat", "[gpu]") {
  khop::device_array<int> nodes;
  {
    khop::gpu gpu;
    const auto graph = test::graph_for(gpu, test::star(3));
    const auto allocations_after = [&](int batches) {
      for (int i = 0; i < batches; ++i)
        nodes = khop::sample_blocks(gpu, graph, ids{0}, {3, 3}).nodes;
      return gpu.usage().allocations;
    };
    const std::size_t warm = allocations_after(5);
    CHECK(allocations_after(200) == warm);
    gpu.trim();
    CHECK(gpu.usage().idle_bytes + gpu.usage(place::pinned).idle_bytes == 0);
  }
  khop::gpu other;
  CHECK(values(khop::to_host(other, nodes)) == ids{0, 1, 2, 3});
}

TEST_CASE("pinned arrays are borrowed in place, and a result keeps little more than its size",
          "[gpu]") {
  khop::gpu gpu;
  const auto colptr = khop::to_pinned(gpu, test::iota(100'001));
  const auto row = khop::to_pinned(gpu, std::vector<int>(100'000));
  const auto graph = khop::borrow_csc(gpu, colptr, row);
  CHECK(gpu.usage().used_bytes + gpu.usage().idle_bytes < 100'000);
  const auto batch = khop::sample_blocks(gpu, graph, test::iota(64), {1000});
  CHECK((batch.num_edges() == 64 && gpu.usage().used_bytes < 20'000));
}

TEST_CASE("the pools of a loader's workers are counted and freed", "[gpu]") {
  khop::gpu gpu;
  const khop::loader loader(gpu, test::ids{0},
                            khop::block_sampler(test::graph_for(gpu, test::star(3)), {5}));
  gpu.trim();
  CHECK(loader.epoch(0).begin()->num_seeds == 1);
  CHECK(gpu.usage().used_bytes + gpu.usage().idle_bytes > 0);
  gpu.trim();
  CHECK(gpu.usage().used_bytes + gpu.usage().idle_bytes == 0);
}

TEST_CASE("memory that another library has pinned in part is pinned and copied", "[gpu]") {
  khop::gpu gpu;
  test::ids table = test::iota(5000);
  REQUIRE(cudaHostRegister(&table[1001], 2000 * sizeof table[0], cudaHostRegisterPortable) ==
          cudaSuccess);
  {
    khop::feature x(table);
    const auto copy = khop::to_pinned(gpu, x);
    CHECK((test::values(copy.read()) == table));
    khop::pin(gpu, x);
    CHECK((test::values(khop::to_host(gpu, x.read(gpu, table))) == table));
  }
  CHECK(cudaHostUnregister(&table[1001]) == cudaSuccess);
}

TEST_CASE("a store's copy on a GPU is not sampled when it is out of date", "[gpu]") {
  khop::cpu ctx;
  khop::gpu gpu;
  khop::temporal_store store(
      khop::make_temporal_graph(ctx, test::ids{0}, test::ids{1}, test::ids{1}, 2));
  store.refresh(gpu);
  store.append(ctx, {0}, {1}, {2});
  test::check_error([&] { return store.graph_for(gpu); }, "call refresh");
}
