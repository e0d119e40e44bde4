#include "support/files.hpp"
#include "support/verify.hpp"

using khop::place;
using test::ids;
using test::on_host;
using test::values;

namespace {

template <class Ctx>
ids whole(Ctx& ctx, const khop::feature<std::int64_t>& x) {
  return values(on_host(ctx, x.read(ctx, test::iota(x.num_rows()))));
}

/// Where this backend's cache has something to save: pinned for a GPU.
template <class Ctx>
khop::feature<std::int64_t> far_table(Ctx& ctx, std::size_t rows, std::size_t width) {
  khop::feature x(test::iota(rows * width), {rows, width});
  test::pin_for(ctx, x);
  return x;
}

}  // namespace

TEMPLATE_TEST_CASE("GraphBolt's example of a feature in memory", "[feature]", ALL_BACKENDS) {
  TestType ctx;
  auto x = test::placed(ctx, khop::feature(test::iota(10), {2, 5}, {{"unit", "m"}}));
  CHECK(values(on_host(ctx, x.read(ctx))) == test::iota(10));
  CHECK(values(on_host(ctx, x.read(ctx, {0}))) == ids{0, 1, 2, 3, 4});
  x.update(ctx, ids{1, 1, 1, 1, 1}, {1});
  CHECK(whole(ctx, x) == ids{0, 1, 2, 3, 4, 1, 1, 1, 1, 1});
  CHECK(x.row_shape() == khop::shape(5));
  CHECK(x.metadata().at("unit") == "m");
}

TEST_CASE("GraphBolt's example of a feature on disk", "[feature]") {
  khop::cpu ctx;
  const test::scratch_folder folder;
  khop::save_npy(folder / "arr.npy", ids{1, 2, 3, 4}, {2, 2});
  khop::feature x(khop::map_npy_for_writing<std::int64_t>(folder / "arr.npy"));
  CHECK(values(x.read()) == ids{1, 2, 3, 4});
  CHECK(values(x.read(ctx, {0})) == ids{1, 2});

  x.update(ctx, ids{7, 8}, {1});
  x.flush();
  test::check_error([&] { return x.update(ctx, ids{9}); }, "whose shape cannot change");
  CHECK(values(khop::load_npy<int>(folder / "arr.npy")) == ids{1, 2, 7, 8});
  auto read_only = khop::open_feature<std::int64_t>(folder / "arr.npy");
  test::check_error([&] { return read_only.update(ctx, ids{0, 0}, {0}); }, "read-only");
}

#ifdef __CUDACC__
TEST_CASE("GraphBolt's example of a pinned feature", "[feature]") {
  khop::gpu gpu;
  auto x = far_table(gpu, 2, 5);
  const khop::device_array<std::int64_t> all = x.read(gpu);
  const khop::device_array<std::int64_t> first = x.read(gpu, khop::to_device(gpu, ids{0}));
  CHECK(values(khop::to_host(gpu, all)) == test::iota(10));
  CHECK(values(khop::to_host(gpu, first)) == test::iota(5));

  khop::cpu cpu;
  test::check_error([&] { return x.update(cpu, ids{1}); }, "replace it with a GPU context");
  khop::cache_rows(gpu, x, "1K", ids{1, 1});
  test::check_error([&] { return x.update(cpu, ids(5), {0}); }, "has a cache in device memory");
  CHECK(whole(cpu, x) == test::iota(10));
}
#endif

TEMPLATE_TEST_CASE("the last of repeated ids wins, cached or not", "[feature]", ALL_BACKENDS) {
  TestType ctx;
  for (const std::size_t width : {1U, 3U, 9U, 50U}) {
    CAPTURE(width);
    auto x = far_table(ctx, 900, width);
    if (width != 3) khop::cache_rows(ctx, x, 300 * (8 * width + 16), test::random_seeds(9, 900, 1));
    const ids rows = test::random_seeds(900, 3000, 2);
    const ids fresh = test::iota(3000 * width, -1'000'000);
    ids expected = test::iota(900 * width);
    for (std::size_t i = 0; i < rows.size(); ++i) {
      std::copy_n(&fresh[i * width], width, &expected[test::at(rows[i]) * width]);
    }
    x.update(ctx, fresh, rows);
    CHECK((whole(ctx, x) == expected));
    CHECK((values(x.read()) == expected));
  }
}

TEMPLATE_TEST_CASE("a bad update writes nothing", "[feature]", ALL_BACKENDS) {
  TestType ctx;
  auto x = far_table(ctx, 3, 2);
  khop::cache_rows(ctx, x, "1K", ids{1, 2, 3});
  test::check_error([&] { return x.update(ctx, ids(4), {0, 3}); }, "ids[1] is 3");
  test::check_error([&] { return x.update(ctx, ids(3), {0, 1}); }, "these ids need (2, 2)");
  test::check_error([&] { return x.update(ctx, khop::array<std::int64_t>({1, 4}), {0, 1}); },
                    "(1, 4)");
  test::check_error([&] { return x.update(ctx, x.read().subview(0, 4), {1, 0}); }, "overlap");
  x.update(ctx, ids{}, ids{});
  CHECK(whole(ctx, x) == test::iota(6));
  CHECK(values(x.read()) == test::iota(6));
}

TEST_CASE("row updates reach a borrowed buffer, and a whole update lets it go", "[feature]") {
  khop::cpu ctx;
  std::vector<int> buffer{1, 2, 3};
  khop::feature x(buffer);
  const auto handle = x;
  x.update(ctx, std::vector{7}, {1});
  x.update(ctx, std::vector{5, 6});
  CHECK(buffer == std::vector{1, 7, 3});
  CHECK(values(handle.read()) == ids{5, 6});
  CHECK_FALSE(khop::feature(std::as_const(buffer)).writable());
}

TEMPLATE_TEST_CASE("a cache of any size gives the table's values", "[feature]", ALL_BACKENDS) {
  TestType ctx;
  constexpr std::size_t row_cost = 4 * 8 + 16;
  for (const std::size_t rows : {0U, 2U, 100U}) {
    CAPTURE(rows);
    auto x = far_table(ctx, 5, 4);
    const place before = x.where();
    khop::cache_rows(ctx, x, rows * row_cost + 10, ids{0, 9, 0, 8, 1});
    CHECK(whole(ctx, x) == test::iota(20));
    std::ignore = x.read(ctx, {1, 3, 3, 4, 0});
    const khop::cache_report report = khop::report_cache(x);
    CHECK(report.rows == std::min<std::size_t>(rows, 5));
    CHECK(report.bytes == report.rows * row_cost);
    CHECK(report.hit_rate() == (rows == 0 ? 0 : rows == 2 ? 0.5 : 1));

    x.update(ctx, khop::feature(test::iota(21, 100), {3, 7}));
    CHECK(x.where() == before);
    CHECK(x.row_shape() == khop::shape(7));
    CHECK(whole(ctx, x) == test::iota(21, 100));
    CHECK(khop::report_cache(x).rows == (rows == 0 ? 0 : rows == 2 ? 1 : 3));
    test::check_error([&] { return khop::cache_rows(ctx, x, 0, ids{1}); }, "1 scores for 3 rows");
    khop::drop_cache(x);
    CHECK(khop::report_cache(x).reads == 0);
  }
}

TEMPLATE_TEST_CASE("a cache by degree serves the most linked nodes", "[feature]", ALL_BACKENDS) {
  TestType ctx;
  const auto degrees =
      khop::out_degrees(ctx, test::graph_for(ctx, {{4000, 7, 4000, 7, 2}, ids(5), 5000}));
  CHECK(degrees[7] + degrees[4000] == 4);
  ids table = test::iota(5000);
  khop::feature x(table);
  test::pin_for(ctx, x);
  khop::cache_rows(ctx, x, 2 * (8 + 16), degrees);
  table[2] = table[7] = table[4000] = -1;  // behind the feature's back, to see where rows come from
  CHECK(values(on_host(ctx, x.read(ctx, {2, 7, 4000}))) == ids{-1, 7, 4000});
}

TEMPLATE_TEST_CASE("flat values of the same size keep a table's shape", "[feature]", ALL_BACKENDS) {
  TestType ctx;
  auto x = test::placed(ctx, khop::feature(ids(6), {3, 2}));
  x.update(ctx, test::iota(6));
  CHECK(values(khop::to_host(ctx, x.read(ctx, {2}))) == ids{4, 5});
}

TEST_CASE("a whole update reaches a file, shared memory and their caches", "[feature]") {
  khop::cpu ctx;
  const test::scratch_folder folder;
  khop::save_npy(folder / "x.npy", ids(4), {2, 2});
  auto mapped = khop::open_feature<std::int64_t>(folder / "x.npy", khop::access::map_write);
  auto shared = khop::share(mapped);
  for (auto* x : {&mapped, &shared}) {
    const std::int64_t* const pages = x->read().data();
    khop::cache_rows(ctx, *x, 1000, ids{0, 1});
    x->update(ctx, ids{1, 2, 3, 4});
    x->update(ctx, ids{7, 8}, {1});
    x->flush();
    CHECK((x->read().data() == pages && values(x->read(ctx, {0, 1})) == ids{1, 2, 7, 8}));
  }
  CHECK(values(khop::load_npy<int>(folder / "x.npy")) == ids{1, 2, 7, 8});
  mapped.metadata()["unit"] = "m";
  test::check_error([&] { return mapped.flush(); }, "changed metadata");
}
