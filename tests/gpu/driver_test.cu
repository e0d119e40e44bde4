// How khop behaves beside other users of the driver, as far as the PTX interpreter models that.
#include "ptx/observe.hpp"
#include "support/files.hpp"
#include "support/graphs.hpp"
#include "support/streams.cuh"

using test::ids;
using test::own_stream;
using test::values;

TEST_CASE("work on one GPU starts no other, and breaks no capture", "[gpu]") {
  ptx::take_counts();
  {
    khop::gpu gpu({.device = 1});
    const khop::loader loader(gpu, ids{0, 1},
                              khop::block_sampler(test::graph_for(gpu, test::star(3)), {5}), {},
                              {.batch_size = 1});
    for (const auto& batch : loader.epoch(0)) CHECK(batch.num_seeds == 1);
  }
  const ptx::counts seen = ptx::take_counts();
  CHECK(seen.devices == std::set{1});
  CHECK(seen.broken_captures == 0);
  CHECK(khop::available_device() == 0);
}

TEST_CASE("memory whose event cannot be asked about is not reused", "[gpu]") {
  const own_stream consumer;
  khop::gpu gpu;
  auto busy = gpu.allocate<std::int64_t>(1);
  const std::int64_t* const address = busy.data();
  busy.used_on(consumer.handle);
  busy = {};
  ptx::fail_event_queries(true);
  CHECK(gpu.allocate<std::int64_t>(1).data() != address);
  ptx::fail_event_queries(false);
}

TEST_CASE("a stream brings its device", "[gpu]") {
  std::optional<own_stream> stream;
  {
    const khop::device_guard second(1);
    stream.emplace();
  }
  khop::gpu gpu({.stream = stream->handle});
  CHECK(gpu.device() == 1);
  CHECK(khop::sample_blocks(gpu, test::graph_for(gpu, test::star(3)), ids{0}, {5}).nodes.size() ==
        4);
  test::check_error([&] { return khop::gpu({.stream = stream->handle, .device = 0}); },
                    "the stream is of GPU 1");
}

TEST_CASE("each GPU has its own cache, which every update reaches", "[gpu]") {
  khop::gpu first({.device = 0}), second({.device = 1});
  khop::feature x(test::iota(4, 10));
  khop::pin(first, x);
  khop::cache_rows(first, x, 1000, test::iota(4));
  CHECK(values(khop::to_host(second, x.read(second, ids{3, 0}))) == ids{13, 10});
  khop::cache_rows(second, x, 2 * (8 + 16), ids{1, 1, 0, 0});
  khop::cache_rows(first, x, 3 * (8 + 16), ids{1, 0, 1, 1});
  CHECK(khop::report_cache(x).rows == 5);
  const auto check_both = [&](const ids& expected) {
    for (khop::gpu* gpu : {&first, &second})
      CHECK(values(khop::to_host(*gpu, x.read(*gpu, test::iota(4)))) == expected);
  };
  x.update(second, khop::to_device(second, ids{20, 23}), ids{0, 3});
  check_both({20, 11, 12, 23});
  CHECK(khop::report_cache(x).hits == 5);
  x.update(first, test::iota(4, 30));
  check_both(test::iota(4, 30));
  CHECK(khop::report_cache(x).rows == 5);
}

TEST_CASE("a borrowed read-only mapping is pinned", "[gpu]") {
  khop::gpu gpu;
  const test::scratch_folder folder;
  khop::save_npy(folder / "x.npy", ids{7, 8});
  const auto mapping = khop::map_npy<std::int64_t>(folder / "x.npy");
  khop::feature x(khop::view<const std::int64_t>(mapping.data(), 2));
  khop::pin(gpu, x);
  CHECK(values(khop::to_host(gpu, x.read(gpu, ids{1}))) == ids{8});
}
