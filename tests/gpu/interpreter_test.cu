// What only the PTX interpreter can observe: counts of calls, work that has not run, a second GPU.
#include "ptx/observe.hpp"
#include "support/graphs.hpp"
#include "support/streams.cuh"

using test::copy_late;
using test::ids;
using test::own_stream;
using test::values;

namespace {

ptx::counts cost_of(const auto& call) {
  ptx::take_counts();
  std::ignore = call();
  return ptx::take_counts();
}

}  // namespace

TEST_CASE("a batch of three hops takes 7 launches and one wait", "[gpu]") {
  khop::gpu gpu;
  const auto graph = test::graph_for(gpu, test::random_edges(500, 9000, 1));
  const auto blocks = cost_of([&] { return khop::sample_blocks(gpu, graph, {0, 9}, {15, 10, 5}); });
  CHECK((blocks.launches == 7 && blocks.waits == 1));
  const auto joined =
      cost_of([&] { return khop::sample_subgraph(gpu, graph, {0, 9}, {15, 10, 5}); });
  CHECK((joined.launches == 8 && joined.waits == 1));
}

TEST_CASE("typed, timed and link batches wait once", "[gpu]") {
  khop::gpu gpu;
  const test::edges list = test::random_edges(500, 9000, 1);
  const auto graph = khop::typed_builder<std::int32_t, std::int64_t>()
                         .add_nodes("a", 500)
                         .add_nodes("b", 500)
                         .add_edges({"a", "to", "b"}, list.src, list.dst, test::iota(9000))
                         .add_reverse("to", "from")
                         .build(gpu);
  const khop::link_index in_time(gpu, graph, "to");
  const khop::link_index plain(gpu, test::graph_for(gpu, list));
  const ids two{3, 4}, when{8000, 9000};
  CHECK(cost_of([&] {
          return khop::sample_blocks(gpu, graph, {{"a", two, when}}, {4, 3, 2});
        }).waits == 1);
  CHECK(cost_of([&] {
          return khop::sample_link_blocks(gpu, plain, {two, two}, {4, 3, 2});
        }).waits == 1);
  CHECK(cost_of([&] {
          return khop::sample_link_blocks(gpu, in_time, {two, two, when}, {4, 3, 2},
                                          {.inclusive = true});
        }).waits == 1);
}

TEST_CASE("a loader waits once for each batch, whatever it reads", "[gpu]") {
  khop::gpu gpu;
  khop::feature x(test::iota(10));
  khop::pin(gpu, x);
  khop::cache_rows(gpu, x, 3 * (8 + 16), test::iota(10));
  const auto waits_for = [&](std::size_t batches) {
    const khop::loader loader(
        gpu, test::iota(batches), khop::block_sampler(test::graph_for(gpu, test::star(9)), {3}),
        {{"x", x}}, {.batch_size = 1, .features = {"x"}, .labels = {"x"}, .workers = 1});
    return cost_of([&] { return std::ranges::distance(loader.epoch(0)); }).waits;
  };
  CHECK(waits_for(9) == waits_for(2) + 7);
}

TEST_CASE("no thread reads a hub alone", "[gpu]") {
  constexpr std::size_t degree = 20'000;
  khop::gpu gpu;
  const auto hub = test::graph_for(gpu, test::star(degree));
  std::vector<std::uint8_t> ones(degree, 1);
  ones[0] = 0;
  const auto mask = khop::to_device(gpu, ones);
  const auto longest = [&](const auto& rule) {
    return cost_of([&] { return khop::sample_neighbors(gpu, hub, {0}, rule); }).longest_thread;
  };
  CHECK(longest(khop::labor(10)) < degree);
  CHECK(longest(khop::masked(mask, 10)) < degree);
  CHECK(longest(khop::uniform(degree / 4)) < degree);
  CHECK(longest(khop::weight_index(gpu, hub, mask)(-1)) < degree);
  CHECK(cost_of([&] { return khop::weight_index(gpu, hub, mask); }).longest_thread < degree);
}

TEST_CASE("only the misses of a cache cross the bus, in their stored width", "[gpu]") {
  khop::gpu gpu;
  khop::cpu cpu;
  auto x = khop::narrow<khop::scaled8>(cpu, khop::feature(std::vector<float>(6000), {100, 60}));
  x = khop::to_pinned(gpu, x);
  khop::cache_rows(gpu, x, 25 * (64 + 16), test::iota(100));
  const std::size_t count_of_hits = sizeof(std::size_t);
  CHECK(cost_of([&] { return x.read_as<float>(gpu, test::iota(100)); }).bus_bytes ==
        75 * 64 + count_of_hits);
}

TEST_CASE("a hundred relations cost as many launches as two", "[gpu]") {
  khop::gpu gpu;
  const auto launches = [&](int relations) {
    khop::typed_builder<> builder;
    for (int r = 0; r < relations; ++r) {
      builder.add_nodes(std::to_string(r), 2)
          .add_edges({std::to_string(r), std::to_string(r), "0"}, {0, 1}, {0, 1});
    }
    const auto graph = builder.build(gpu);
    ptx::take_counts();
    std::ignore = khop::sample_subgraph(gpu, graph, {{"0", {0}}}, {2, 2});
    return ptx::take_counts().launches;
  };
  CHECK(launches(100) == launches(2));
}

TEST_CASE("memory in use on another stream is reused only afterwards", "[gpu]") {
  const own_stream consumer;
  khop::gpu gpu;
  const auto x = khop::to_device(gpu, khop::feature(ids{10, 11}));
  auto rows = x.read(gpu, ids{0});
  std::int64_t* const address = rows.data();
  copy_late<<<1, 1, 0, consumer.handle>>>(address, address);
  rows.used_on(consumer.handle);
  rows = {};
  for (int i = 0; i < 5; ++i) CHECK(x.read(gpu, ids{1}).data() != address);
  CHECK(gpu.usage().used_bytes > 0);
  REQUIRE(cudaStreamSynchronize(consumer.handle) == cudaSuccess);
  std::ignore = x.read(gpu, ids{1});
  CHECK(gpu.usage().used_bytes == 0);
}

TEST_CASE("pinned memory waits for the context's own stream", "[gpu]") {
  khop::gpu gpu;
  auto staging = gpu.allocate<std::int64_t, khop::place::pinned>(1);
  std::int64_t* const address = staging.data();
  *address = 0;
  copy_late<<<1, 1>>>(address, address);
  staging = {};
  CHECK(gpu.allocate<std::int64_t, khop::place::pinned>(1).data() != address);
}

TEST_CASE("pins and allocations end with their owners", "[gpu]") {
  const std::size_t before = ptx::live_resources();
  const ids table = test::iota(100);
  {
    khop::gpu gpu;
    khop::feature whole(table);
    {
      khop::feature part(khop::view<const std::int64_t>(&table[20], 10));
      khop::pin(gpu, part);
      khop::pin(gpu, whole);
    }
    CHECK(values(khop::to_host(gpu, whole.read(gpu, table))) == table);
  }
  CHECK(ptx::live_resources() == before);
}

TEST_CASE("another GPU's memory is refused", "[gpu]") {
  khop::gpu first({.device = 0});
  khop::gpu second({.device = 1});
  const auto graph = test::graph_for(second, test::star(3));
  const auto seeds = khop::to_device(first, ids{0});
  test::check_error([&] { return khop::sample_blocks(first, graph, seeds, {5}); },
                    "is not in the memory of device 0");
  test::check_error([&] { return khop::sample_blocks(second, graph, seeds, {5}); },
                    "is not in the memory of device 1");
  CHECK(khop::sample_blocks(second, graph, ids{0}, {5}).nodes.size() == 4);
}
