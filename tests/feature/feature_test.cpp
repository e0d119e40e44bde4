#include <cstring>

#include "support/files.hpp"
#include "support/verify.hpp"

using test::ids;
using test::on_host;
using test::values;

namespace {

using bytes = std::vector<unsigned char>;

bytes numbered_bytes(std::size_t size) {
  bytes made(size);
  for (std::size_t i = 0; i < size; ++i) made[i] = static_cast<unsigned char>(i % 251);
  return made;
}

bytes rows_of(const bytes& table, std::size_t width, const ids& wanted) {
  bytes rows;
  for (const std::int64_t id : wanted) {
    const unsigned char* const first = table.data() + test::at(id) * width;
    rows.insert(rows.end(), first, first + width);
  }
  return rows;
}

}  // namespace

TEMPLATE_TEST_CASE("rows of any width keep their order and repeats", "[feature]", ALL_BACKENDS) {
  TestType ctx;
  const ids wanted = test::random_seeds(50, 70, 1);
  for (const std::size_t width : {0U, 1U, 2U, 3U, 4U, 8U, 12U, 16U, 24U, 33U, 64U, 400U, 2408U}) {
    CAPTURE(width);
    const bytes table = numbered_bytes(50 * width);
    const auto x = test::placed(ctx, khop::feature(table, {50, width}));
    const auto rows = on_host(ctx, x.read(ctx, wanted));
    CHECK(rows.shape() == khop::shape(70, width));
    CHECK((bytes(rows.begin(), rows.end()) == rows_of(table, width, wanted)));
    CHECK(x.read(ctx, ids{}).shape() == khop::shape(0, width));
  }
}

TEMPLATE_TEST_CASE("elements and rows may be of any kind", "[feature]", ALL_BACKENDS) {
  struct colour {
    char red, green, blue;
  };
  TestType ctx;
  const auto colours = test::placed(ctx, khop::feature(std::vector<colour>{{1, 2, 3}, {4, 5, 6}}));
  CHECK(colours.row_shape() == khop::shape(1));
  CHECK(on_host(ctx, colours.read(ctx, {1}))[0].green == 5);

  const auto cubes = test::placed(ctx, khop::feature(test::iota(12), {3, 2, 2}));
  const auto rows = on_host(ctx, cubes.read(ctx, std::vector<std::uint8_t>{2, 0}));
  CHECK(rows.shape() == khop::shape(2, 2, 2));
  CHECK(values(rows) == ids{8, 9, 10, 11, 0, 1, 2, 3});
  test::check_error([] { return khop::feature(test::iota(5), {2, 3}); },
                    "(2, 3) does not fit 5 values");
}

TEMPLATE_TEST_CASE("a bad read leaves the caller's buffer alone", "[feature]", ALL_BACKENDS) {
  TestType ctx;
  const auto x = test::placed(ctx, khop::feature(test::iota(6), {3, 2}));
  auto out = x.read(ctx, ids{0, 0, 0});
  x.read(ctx, ids{2, 1}, out);
  test::check_error([&] { return x.read(ctx, ids{0, 3}, out); }, "ids[1] is 3");
  test::check_error([&] { return x.read(ctx, ids{-1}, out); }, "ids[0] is -1");
  test::check_error([&] { return x.read(ctx, ids{0, 0, 0, 0}, out); }, "out has room for 6 values");
  test::check_error([&] { return x.read(ctx, out.view().subview(0, 1), out); }, "out overlaps");
  CHECK(values(khop::to_host(ctx, out)) == ids{4, 5, 2, 3, 0, 1});
}

TEST_CASE("large reads are right at any alignment, on each instruction set", "[feature][slow]") {
  for (const khop::isa set : {khop::isa::scalar, khop::isa::avx2, khop::isa::avx512}) {
    khop::cpu ctx({.threads = 2, .max_isa = set});
    for (const std::size_t width : {20U, 64U, 65U, 127U, 400U, 1024U, 1027U, 2408U, 300'001U}) {
      CAPTURE(set, width);
      const bytes table = numbered_bytes(11 * width);
      const ids wanted = test::random_seeds(11, khop::detail::streaming_bytes / width + 1, 1);
      const std::size_t margin = 1 + width % 61;
      bytes expected = rows_of(table, width, wanted);
      expected.insert(expected.begin(), margin, 0xFF);
      expected.insert(expected.end(), 64, 0xFF);
      bytes out(expected.size(), 0xFF);
      khop::feature(table, {11, width})
          .read(ctx, wanted, khop::view<unsigned char>(&out[margin], wanted.size() * width));
      CHECK((out == expected));
    }
  }
}

TEST_CASE("a mapped row past byte 2^32 is found", "[feature]") {
  const test::scratch_folder folder;
  test::write_sparse_npy(folder / "x.npy",
                         "{'descr': '|u1', 'fortran_order': False, 'shape': (5000000, 1000), }",
                         5'000'000'000, 4'999'999'000, "\7");
  khop::cpu ctx;
  const khop::feature x(khop::map_npy<std::uint8_t>(folder / "x.npy"));
  CHECK(x.where() == khop::place::mapped);
  CHECK(x.read(ctx, std::vector<int>{4'999'999})[0] == 7);
}
