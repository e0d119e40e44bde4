// What only the emulated driver can observe. cuda_test.cu has those about streams for real ones.
#include "support/graphs.hpp"

using test::ids;
using test::values;

namespace {
test::emulated_device& device() { return test::emulated_device::get(); }
}  // namespace

TEST_CASE("a bounded batch waits once, on the caller's stream", "[gpu]") {
  const khop::stream_handle handle = device().new_stream();
  auto& stream = device().streams[handle];
  test::emulated_gpu gpu({.stream = handle});
  const auto graph = test::graph_for(gpu, test::star(3));
  auto seeds = gpu.allocate<std::int64_t>(1);
  stream.queued.emplace_back([late = seeds.data()] { *late = 0; });
  const std::size_t before = stream.waits;
  const auto batch = khop::sample_blocks(gpu, graph, seeds, {15, 10, 5});
  khop::sample_subgraph(gpu, graph, seeds, {15, 10, 5});
  CHECK(stream.waits == before + 2);
  CHECK(values(khop::to_host(gpu, batch.nodes)) == ids{0, 1, 2, 3});
}

TEST_CASE("memory in use on another stream is not reused", "[gpu]") {
  test::emulated_gpu gpu;
  const khop::stream_handle consumer = device().new_stream();
  const auto x = khop::to_device(gpu, khop::feature(ids{10, 11}));
  auto rows = x.read(gpu, ids{0});
  const std::int64_t* const address = rows.data();
  std::int64_t seen = 0;
  device().streams[consumer].queued.emplace_back([&] { seen = *address; });
  rows.used_on(consumer);
  rows = {};
  for (int i = 0; i < 5; ++i) CHECK(x.read(gpu, ids{1}).data() != address);
  CHECK(gpu.usage().used_bytes > 0);
  device().streams[consumer].finish();
  CHECK(seen == 10);
  x.read(gpu, ids{1});
  CHECK(gpu.usage().used_bytes == 0);
}

TEST_CASE("a loader keeps in order with the trainer's stream", "[gpu]") {
  const khop::stream_handle handle = device().new_stream();
  auto& trainer = device().streams[handle];
  const auto queue = [&](std::function<void()> work) {
    const std::lock_guard lock(device().mutex);
    trainer.queued.push_back(std::move(work));
  };
  test::emulated_gpu gpu({.stream = handle});
  auto table = khop::to_device(gpu, ids(20));
  const khop::loader loader(gpu, test::iota(20),
                            khop::block_sampler(test::graph_for(gpu, test::star(19)), {}),
                            {{"x", khop::feature(table)}},
                            {.batch_size = 1, .shuffle = false, .features = {"x"}, .workers = 1});
  queue([rows = table.data()] { std::iota(rows, rows + 20, 100); });
  ids seen;
  for (const auto& batch : loader.epoch(0)) {
    queue([&seen, row = batch.features.get<std::int64_t>("x").data()] { seen.push_back(*row); });
  }
  gpu.driver().wait();
  CHECK(seen == test::iota(20, 100));
}

TEST_CASE("pinned memory waits for the context's own stream", "[gpu]") {
  test::emulated_gpu gpu;
  auto staging = gpu.allocate<int, khop::place::pinned>(1);
  const int* const address = staging.data();
  device().streams[nullptr].queued.emplace_back([] {});
  staging = {};
  CHECK(gpu.allocate<int, khop::place::pinned>(1).data() != address);
}

TEST_CASE("pins and allocations end with their owners", "[gpu]") {
  const ids table = test::iota(100);
  {
    test::emulated_gpu gpu;
    khop::feature whole(table);
    {
      khop::feature part(khop::view<const std::int64_t>(&table[20], 10));
      khop::pin(gpu, part);
      khop::pin(gpu, whole);
    }
    CHECK(std::all_of(table.begin(), table.end(),
                      [](const std::int64_t& value) { return device().is_registered(&value); }));
    whole.read(gpu, ids{1});
  }
  CHECK(device().registered.empty());
  CHECK(device().allocations.empty());
}

TEST_CASE("a GPU context takes its device memory from a given allocator", "[gpu]") {
  static int held = 0;
  const khop::device_allocator counting{
      [](std::size_t bytes, khop::stream_handle) {
        return ++held, test::emulated_driver::allocate(khop::place::device, bytes);
      },
      [](void* data) { --held, test::emulated_driver::free(khop::place::device, data); }};
  {
    test::emulated_gpu gpu({.allocator = counting});
    const auto graph = test::graph_for(gpu, test::star(3));
    const int first = held;
    auto other = gpu.sibling(1);
    const auto hop = khop::sample_neighbors(other, graph, {0});
    CHECK((hop.neighbors.size() == 3 && first >= 3 && held > first));
  }
  CHECK(held == 0);
}
