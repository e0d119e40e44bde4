// How the GPU backend keeps in order with streams, and gets on with the CUDA runtime and Thrust.
#include <thrust/device_vector.h>

#include "support/files.hpp"
#include "support/graphs.hpp"
#include "support/streams.cuh"

using test::copy_late;
using test::ids;
using test::own_stream;
using test::values;

TEST_CASE("seeds written late on the caller's stream are seen", "[gpu]") {
  const own_stream stream;
  khop::gpu gpu({.stream = stream.handle});
  const auto graph = test::graph_for(gpu, test::star(3));
  const auto zero = khop::to_device(gpu, ids{0});
  auto seeds = khop::to_device(gpu, ids{2});
  std::ignore =
      khop::sample_blocks(gpu, graph, seeds, {5});  // warm, so that no allocation synchronises
  copy_late<<<1, 1, 0, stream.handle>>>(zero.data(), seeds.data());
  const auto batch = khop::sample_blocks(gpu, graph, seeds, {5});
  CHECK(values(khop::to_host(gpu, batch.nodes)) == ids{0, 1, 2, 3});
}

TEST_CASE("a slow consumer sees the rows of a freed batch", "[gpu]") {
  const own_stream producer;
  const own_stream consumer;
  khop::gpu gpu({.stream = producer.handle});
  const auto x = khop::to_device(gpu, khop::feature(ids{10, 11}));
  auto seen = gpu.allocate<std::int64_t>(1);
  auto rows = x.read(gpu, ids{0});
  std::ignore = x.read(gpu, ids{1});
  copy_late<<<1, 1, 0, consumer.handle>>>(rows.data(), seen.data());
  rows.used_on(consumer.handle);
  rows = {};
  for (int i = 0; i < 5; ++i) std::ignore = x.read(gpu, ids{1});
  REQUIRE(cudaStreamSynchronize(consumer.handle) == cudaSuccess);
  CHECK(khop::to_host(gpu, seen)[0] == 10);
}

TEST_CASE("a loader keeps in order with the trainer's stream", "[gpu]") {
  const own_stream trainer;
  khop::gpu gpu({.stream = trainer.handle});
  const auto source = khop::to_device(gpu, test::iota(20, 100));
  auto table = khop::to_device(gpu, ids(20));
  auto seen = khop::to_device(gpu, ids(20));
  const khop::loader loader(gpu, test::iota(20),
                            khop::block_sampler(test::graph_for(gpu, test::star(19)), {}),
                            {{"x", khop::feature(table)}},
                            {.batch_size = 1, .shuffle = false, .features = {"x"}, .workers = 1});
  copy_late<<<1, 20, 0, trainer.handle>>>(source.data(), table.data());
  for (const auto& batch : loader.epoch(0)) {
    copy_late<<<1, 1, 0, trainer.handle>>>(batch.features.get<std::int64_t>("x").data(),
                                           seen.data() + batch.index);
  }
  CHECK(values(khop::to_host(gpu, seen)) == test::iota(20, 100));
}

TEST_CASE("a call that throws leaves no work queued", "[gpu]") {
  const own_stream stream;
  khop::gpu gpu({.stream = stream.handle});
  auto word = khop::to_device(gpu, ids{0});
  const khop::feature on_host(ids{7});
  const auto refused = [&] {
    test::check_error([&] { return on_host.read(gpu, word); }, "host memory");
  };
  refused();  // warm, so that no allocation waits
  copy_late<<<1, 1, 0, stream.handle>>>(word.data(), word.data());
  const test::marker copied(stream.handle);
  refused();
  CHECK(copied.passed());
}

TEST_CASE("a given allocator provides device memory, and gets it back idle", "[gpu]") {
  static int held = 0;
  static cudaStream_t reading = nullptr;
  const khop::device_allocator counting{[](std::size_t bytes, khop::stream_handle) {
                                          void* data = nullptr;
                                          REQUIRE(cudaMalloc(&data, bytes) == cudaSuccess);
                                          return ++held, data;
                                        },
                                        [](void* data) {
                                          CHECK(cudaStreamQuery(reading) == cudaSuccess);
                                          --held, cudaFree(data);
                                        }};
  const own_stream reader;
  reading = reader.handle;
  {
    khop::gpu gpu({.allocator = counting});
    const auto graph = test::graph_for(gpu, test::star(3));
    const int first = held;
    auto other = gpu.sibling(1);
    const auto hop = khop::sample_neighbors(other, graph, {0});
    CHECK((hop.neighbors.size() == 3 && first >= 3 && held > first));
    const auto unpooled = khop::to_device(gpu, khop::feature(ids{0}));
    auto* const word = reinterpret_cast<std::int64_t*>(unpooled.table().memory.mutable_data());
    copy_late<<<1, 1, 0, reader.handle>>>(word, word);
  }
  CHECK(held == 0);
}

TEST_CASE("empty and failed calls leave no CUDA error behind", "[gpu]") {
  khop::gpu gpu;
  const auto graph = test::graph_for(gpu, test::star(3));
  std::ignore = khop::sample_blocks(gpu, graph, ids{}, {0, -1, 2});
  test::check_error<khop::out_of_memory>([&] { return gpu.allocate<char>(1LL << 50); },
                                         "out of memory");
  test::check_error([] { return khop::gpu({.device = 1000}); }, "device is 1000");
  CHECK(cudaGetLastError() == cudaSuccess);

  void* unused = nullptr;
  REQUIRE(cudaMalloc(&unused, 1ULL << 50) == cudaErrorMemoryAllocation);
  CHECK(khop::sample_blocks(gpu, graph, ids{0}, {5}).nodes.size() == 4);
}

TEST_CASE("a mapped file is pinned in place, or the error says what to do", "[gpu]") {
  const test::scratch_folder folder;
  khop::save_npy(folder / "x.npy", test::iota(5000));
  khop::gpu gpu;
  khop::feature x(khop::map_npy<std::int64_t>(folder / "x.npy"));
  try {
    khop::pin(gpu, x);
  } catch (const khop::cuda_error& refusal) {
    CHECK(std::string(refusal.what()).contains("khop::to_pinned"));
    x = khop::to_pinned(gpu, x);
  }
  CHECK(khop::to_host(gpu, x.read(gpu, ids{4999}))[0] == 4999);
}

TEST_CASE("Thrust vectors are inputs", "[gpu]") {
  khop::gpu gpu;
  const thrust::device_vector<int> src(std::vector{1, 2}), dst(2, 0), seeds(1, 0);
  const auto hop = khop::sample_neighbors(gpu, khop::make_csc(gpu, src, dst), seeds);
  thrust::device_vector<float> table(std::vector<float>{5, 6, 7}), out(2);
  khop::feature(table).read(gpu, hop.neighbors, out);
  CHECK(test::values(khop::to_host(gpu, out)) == test::ids{6, 7});
}
