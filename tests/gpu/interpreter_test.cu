// What only the PTX interpreter can observe: counts of calls, work that has not run, a second GPU.
#include "ptx/observe.hpp"
#include "support/graphs.hpp"
#include "support/streams.cuh"

using test::copy_late;
using test::ids;
using test::own_stream;
using test::values;

TEST_CASE("a bounded batch waits once", "[gpu]") {
  khop::gpu gpu;
  const auto graph = test::graph_for(gpu, test::star(3));
  const auto seeds = khop::to_device(gpu, ids{0});
  ptx::take_counts();
  std::ignore = khop::sample_blocks(gpu, graph, seeds, {15, 10, 5});
  CHECK(ptx::take_counts().waits == 1);
  std::ignore = khop::sample_subgraph(gpu, graph, seeds, {15, 10, 5});
  CHECK(ptx::take_counts().waits == 1);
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
