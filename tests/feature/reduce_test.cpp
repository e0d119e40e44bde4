#include <bit>

#include "support/verify.hpp"

using khop::reduction;
using test::ids;
using test::on_host;

namespace {

template <class T>
T narrow(float value) {
  if constexpr (std::is_floating_point_v<T>) {
    return value;
  } else {
    return T::from(value);
  }
}

/// Eighths up to 16, which every type holds exactly.
float value_at(std::size_t i) { return static_cast<float>(i * 37 % 251) / 8 - 15; }

template <class T, class Ctx>
void check_reduction(Ctx& ctx, std::size_t width) {
  CAPTURE(to_string(khop::dtype_of<T>), width);
  std::vector<T> table(300 * width);
  for (std::size_t i = 0; i < table.size(); ++i) table[i] = narrow<T>(value_at(i));
  const auto x = test::placed(ctx, khop::feature(table, {300, width}));
  if (width == 1) khop::cache_rows(ctx, x, "2K", test::iota(300));
  const auto graph = test::graph_for(ctx, test::random_edges(300, 3000, 1));
  const auto made = khop::sample_blocks(ctx, graph, test::iota(300), {7});
  const auto batch = khop::to_host(ctx, made);
  const auto& block = batch.blocks[0];
  for (const reduction how : {reduction::sum, reduction::mean}) {
    const auto out = on_host(ctx, khop::gather_reduce(ctx, x, made.nodes, made.blocks[0], how));
    REQUIRE(out.shape() == khop::shape(300, width));
    std::size_t wrong = 0;
    for (std::size_t i = 0; i < out.size(); ++i) {
      const std::size_t first = test::at(block.colptr[i / width]);
      const std::size_t last = test::at(block.colptr[i / width + 1]);
      double expected = 0;
      for (std::size_t edge = first; edge < last; ++edge) {
        expected += value_at(test::at(batch.nodes[test::at(block.row[edge])]) * width + i % width);
      }
      if (how == reduction::mean && last > first) expected /= static_cast<double>(last - first);
      wrong += std::abs(out[i] - expected) < 1e-5 ? 0U : 1U;
    }
    CHECK(wrong == 0);
  }
}

template <class T, class Ctx>
void check_every_value(Ctx& ctx) {
  std::vector<T> table(65'536);
  for (std::size_t i = 0; i < table.size(); ++i) table[i] = {static_cast<std::uint16_t>(i)};
  const auto x = test::placed(ctx, khop::feature(table, {1024, 64}));
  const auto floats = on_host(ctx, x.read_as_float(ctx, test::iota(1024)));
  std::size_t wrong = 0;
  for (std::size_t i = 0; i < table.size(); ++i) {
    const auto expected = static_cast<float>(table[i]);
    wrong += std::bit_cast<int>(floats[i]) == std::bit_cast<int>(expected) ? 0U : 1U;
    wrong += std::isnan(expected) || T::from(expected).bits == i ? 0U : 1U;
  }
  CHECK(wrong == 0);
}

}  // namespace

TEMPLATE_TEST_CASE("gather_reduce equals a plain loop", "[feature]", ALL_BACKENDS) {
  TestType ctx;
  for (const std::size_t width : {1U, 7U, 16U, 43U, 150U}) {
    check_reduction<float>(ctx, width);
    check_reduction<double>(ctx, width);
    check_reduction<khop::half>(ctx, width);
    check_reduction<khop::bfloat16>(ctx, width);
  }
}

TEMPLATE_TEST_CASE("gather_reduce takes global ids, and checks them", "[feature]", ALL_BACKENDS) {
  TestType ctx;
  const auto x = test::placed(ctx, khop::feature(std::vector<float>{2, 4, 12}));
  const auto mean = [&](const ids& colptr, const ids& rows) {
    return test::values(on_host(ctx, khop::gather_reduce(ctx, x, colptr, rows, reduction::mean)));
  };
  test::check_error([&] { return mean({0, 1}, {3}); }, "ids[0] is 3");
  test::check_error([&] { return mean({0, 3}, {0, 0}); }, "colptr[1] is 3");
  test::check_error([&] { return mean({}, {}); }, "colptr is empty");
  CHECK(mean({0, 2, 2, 5}, {0, 1, 2, 2, 2}) == ids{3, 0, 12});
  CHECK(mean({0, 0}, {}) == ids{0});
}

TEMPLATE_TEST_CASE("every 16-bit float is widened exactly", "[feature]", ALL_BACKENDS) {
  TestType ctx;
  check_every_value<khop::half>(ctx);
  check_every_value<khop::bfloat16>(ctx);
}

TEST_CASE("each instruction set widens and sums alike", "[feature]") {
  for (const khop::isa set : {khop::isa::scalar, khop::isa::avx2}) {
    khop::cpu ctx({.threads = 3, .max_isa = set});
    check_every_value<khop::half>(ctx);
    check_every_value<khop::bfloat16>(ctx);
    check_reduction<float>(ctx, 100);
    check_reduction<double>(ctx, 43);
  }
}

TEST_CASE("a group's rows are added in their order, however many and wide", "[feature]") {
  const ids colptr{0, 1, 13, 26, 70, 100};
  ids rows = test::random_seeds(30, 70, 1);
  for (const std::int64_t adjacent : test::iota(30)) rows.push_back(adjacent);
  for (const khop::isa set : {khop::isa::scalar, khop::isa::avx2, khop::isa::avx512}) {
    khop::cpu ctx({.max_isa = set});
    for (std::size_t width = 1; width <= 170; ++width) {
      CAPTURE(set, width);
      std::vector<float> table(30 * width), expected(5 * width);
      for (std::size_t i = 0; i < table.size(); ++i) table[i] = value_at(i) / 7;
      for (std::size_t i = 0; i < expected.size(); ++i) {
        const std::int64_t first = colptr[i / width], last = colptr[i / width + 1];
        for (std::int64_t edge = first; edge < last; ++edge)
          expected[i] += table[test::at(rows[test::at(edge)]) * width + i % width];
        expected[i] *= 1 / static_cast<float>(last - first);
      }
      const auto out = khop::gather_reduce(ctx, khop::feature(table, {30, width}), colptr, rows,
                                           reduction::mean);
      CHECK(std::equal(out.begin(), out.end(), expected.begin(), expected.end()));
    }
  }
}

TEST_CASE("adjacent rows of a table too large for the caches are summed", "[feature]") {
  khop::cpu ctx;
  constexpr std::int64_t rows = khop::detail::streaming_bytes / 400 + 1;
  const std::vector<float> table(rows * 100, 1);
  const auto out = khop::gather_reduce(ctx, khop::feature(table, {rows, 100}), {0, rows},
                                       test::iota(rows), reduction::sum);
  CHECK(test::values(out) == ids(100, rows));
}

TEST_CASE("floats narrow to nearest, ties to even", "[feature]") {
  CHECK(khop::half::from(1).bits == 0x3C00);
  CHECK(khop::half::from(0.0F) == khop::half::from(-0.0F));
  CHECK(khop::half::from(-65'504).bits == 0xFBFF);
  CHECK(khop::half::from(65'520).bits == 0x7C00);
  CHECK(khop::half::from(1 + 0x1p-11F).bits == 0x3C00);
  CHECK(khop::half::from(1 + 0x3p-11F).bits == 0x3C02);
  CHECK(khop::half::from(0x1p-25F).bits == 0);
  CHECK(khop::half::from(0x3p-25F).bits == 2);
  CHECK(khop::bfloat16::from(1 + 0x3p-8F).bits == 0x3F82);
  CHECK(std::isnan(static_cast<float>(khop::bfloat16::from(std::nanf("")))));
}

TEMPLATE_TEST_CASE("a long mean does not drift", "[feature]", ALL_BACKENDS) {
  TestType ctx;
  const std::int64_t count = test::is_cpu<TestType> ? 10'000'000 : 100'000;
  const auto x = test::placed(ctx, khop::feature(std::vector{0.1F}));
  const auto mean =
      khop::gather_reduce(ctx, x, ids{0, count}, std::vector<int>(static_cast<std::size_t>(count)),
                          khop::reduction::mean);
  CHECK(std::abs(khop::to_host(ctx, mean)[0] - 0.1F) < 2e-7F);
}
