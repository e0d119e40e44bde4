// Tables in 16 and 8 bits, and reads of rows of every width and alignment.
#include <cmath>
#include <limits>

#include "support/files.hpp"
#include "support/graphs.hpp"

namespace {

khop::feature<float> wavy_table(std::size_t rows, std::size_t width) {
  std::vector<float> values(rows * width);
  for (std::size_t i = 0; i < values.size(); ++i)
    values[i] = std::sin(static_cast<float>(i)) * static_cast<float>(i / width % 9);
  return {std::move(values), {rows, width}};
}

/// Each value is off by at most a share of its row's largest, which is below 8.
template <class Narrow, class Ctx>
void check_narrow(Ctx& ctx, std::size_t width, float share) {
  CAPTURE(to_string(khop::dtype_of<Narrow>), width);
  const auto x = wavy_table(40, width);
  const test::ids wanted = test::random_seeds(40, 30, 1);
  const auto read = [&](auto& on) {
    auto small = khop::narrow<Narrow>(on, test::placed(on, x));
    if (width % 2 == 1) {
      small = khop::to_host(on, small);
      test::pin_for(on, small);
      khop::cache_rows(on, small, 10 * (width + 20), test::iota(40));
    }
    return std::pair(test::on_host(on, small.template read_as<float>(on, wanted)),
                     test::on_host(on, small.template read_as<khop::half>(on, wanted)));
  };
  khop::cpu scalar({.max_isa = khop::isa::scalar});
  const auto [floats, halves] = read(ctx);
  REQUIRE(floats.shape() == khop::shape(wanted.size(), width));
  CHECK((floats == read(scalar).first));
  std::size_t wrong = 0;
  for (std::size_t i = 0; i < floats.size(); ++i) {
    const auto row = static_cast<std::size_t>(wanted[i / width]);
    const float error = std::abs(floats[i] - x.read()[row * width + i % width]);
    wrong += error <= share * static_cast<float>(row % 9) ? 0U : 1U;
    wrong += halves[i].bits == khop::half::from(floats[i]).bits ? 0U : 1U;
  }
  CHECK(wrong == 0);
}

}  // namespace

TEMPLATE_TEST_CASE("narrow rows are near the floats", "[feature]", ALL_BACKENDS) {
  TestType ctx;
  for (const std::size_t width : {1U, 7U, 16U, 100U, 601U}) {
    check_narrow<khop::half>(ctx, width, 0x1p-11F);
    check_narrow<khop::bfloat16>(ctx, width, 0x1p-8F);
    check_narrow<khop::scaled8>(ctx, width, 1.001F / 254);
  }
}

TEMPLATE_TEST_CASE("each vector of a row has its own scale", "[feature]", ALL_BACKENDS) {
  TestType ctx;
  const khop::feature x(std::vector<double>{127, -1.4, 0, 0, 254, 3.1}, {1, 3, 2}, {{"unit", "m"}});
  const auto small = khop::narrow<khop::scaled8>(ctx, test::placed(ctx, x));
  CHECK(small.row_shape() == khop::shape(3, 6));
  CHECK(small.metadata().at("unit") == "m");
  const auto rows = test::on_host(ctx, small.read_as_float(ctx, {0}));
  CHECK(rows.shape() == khop::shape(1, 3, 2));
  CHECK(test::values(rows) == test::ids{127, -1, 0, 0, 254, 4});
}

TEMPLATE_TEST_CASE("a value that a narrow type would lose is refused", "[feature]", ALL_BACKENDS) {
  TestType ctx;
  const float infinity = std::numeric_limits<float>::infinity();
  const auto x = test::placed(ctx, khop::feature(std::vector<float>{1, infinity, -70000}));
  test::check_error([&] { return khop::narrow<khop::half>(ctx, x); }, "values[2] is -70000");
  test::check_error([&] { return khop::narrow<khop::scaled8>(ctx, x); }, "values[1] is inf");
  const auto small = khop::narrow<khop::bfloat16>(ctx, x);
  CHECK(test::on_host(ctx, small.read_as_float(ctx, {1}))[0] == infinity);
}

TEMPLATE_TEST_CASE("a saved table of 8 bits reaches a batch as floats or halves", "[loader]",
                   ALL_BACKENDS) {
  TestType ctx;
  khop::cpu cpu;
  const test::scratch_folder folder;
  const auto small = khop::narrow<khop::scaled8>(cpu, wavy_table(9, 5));
  khop::save_feature(folder / "x.npy", small);
  const khop::feature_store store{
      {"x", test::placed(ctx, khop::open_feature<khop::scaled8>(folder / "x.npy"))}};
  const auto sampler = khop::block_sampler(test::graph_for(ctx, test::star(8)), {-1});
  const auto first_batch = [&](std::optional<khop::dtype> type) {
    const khop::loader loader(ctx, test::ids{0}, sampler, store,
                              {.features = {"x"}, .read_as = type});
    return khop::to_host(ctx, *loader.epoch(0).begin());
  };
  CHECK((first_batch({}).features.template take<float>("x") ==
         small.read_as<float>(cpu, test::iota(9))));
  CHECK((first_batch(khop::dtype_of<khop::half>).features.template take<khop::half>("x") ==
         small.read_as<khop::half>(cpu, test::iota(9))));
  test::check_error([&] { return first_batch(khop::dtype_of<int>); }, "not as int32");
}

TEST_CASE("a large converted read is right", "[feature]") {
  khop::cpu ctx, scalar({.max_isa = khop::isa::scalar});
  const auto small = khop::narrow<khop::scaled8>(ctx, wavy_table(50, 999));
  const test::ids wanted = test::random_seeds(50, 6500, 1);
  CHECK((small.read_as<float>(ctx, wanted) == small.read_as<float>(scalar, wanted)));
  CHECK((small.read_as<khop::half>(ctx, wanted) == small.read_as<khop::half>(scalar, wanted)));
}

TEMPLATE_TEST_CASE("pinned rows of any width and start are read whole", "[feature]", ALL_BACKENDS) {
  TestType ctx;
  std::vector<std::uint8_t> bytes(30'000);
  for (std::size_t i = 0; i < bytes.size(); ++i) bytes[i] = static_cast<std::uint8_t>(i * 7 % 251);
  for (const auto& [width, reads] :
       {std::pair{1UZ, 51'000UZ}, {6, 90}, {24, 90}, {65, 90}, {528, 90}}) {
    for (const std::size_t start : {0U, 4U}) {
      CAPTURE(width, start);
      khop::feature x(khop::view<const std::uint8_t>(&bytes[start], 50 * width), {50, width});
      test::pin_for(ctx, x);
      if (start == 0) khop::cache_rows(ctx, x, 20 * (width + 16), test::random_seeds(9, 50, 1));
      const test::ids wanted = test::random_seeds(50, reads, 2);
      const auto rows = test::on_host(ctx, x.read(ctx, wanted));
      std::size_t wrong = 0;
      for (std::size_t i = 0; i < rows.size(); ++i)
        wrong +=
            rows[i] == x.read()[static_cast<std::size_t>(wanted[i / width]) * width + i % width]
                ? 0U
                : 1U;
      CHECK(wrong == 0);
    }
  }
}
