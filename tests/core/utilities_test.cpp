#include "support/verify.hpp"

using test::ids;
using test::on_host;
using test::values;

TEST_CASE("sizes are read as people write them", "[core]") {
  CHECK(khop::parse_size("100") == 100);
  CHECK(khop::parse_size("7b") == 7);
  CHECK(khop::parse_size("1.5K") == 1536);
  CHECK(khop::parse_size(" 1 GB ") == 1U << 30);
  CHECK(khop::parse_size(".1mib") == 104'857);
  CHECK(khop::parse_size("2.T") == 2ULL << 40);
  CHECK(khop::parse_size("9223372036854775807") == (1ULL << 63) - 1);
  for (const char* text : {"", "K", "-1", "1,5K", "1..5", "1 KK", "1iB", "1e3", "1 K B"}) {
    test::check_error([&] { return khop::parse_size(text); }, "is not a size");
  }
  test::check_error([] { return khop::parse_size("8388608T"); }, "does not fit");
  test::check_error([] { return khop::byte_size(-1); }, "is -1");
}

TEMPLATE_TEST_CASE("ids map to their first positions", "[core]", ALL_BACKENDS) {
  TestType ctx;
  CHECK(values(on_host(ctx, khop::position_table(ctx, {3, 0, 3}, 5))) == ids{1, -1, -1, 0, -1});
  test::check_error([&] { return khop::position_table(ctx, {5}, 5); }, "ids[0] is 5");

  ids book = test::random_seeds(30'000, 50'000, 1);
  for (std::int64_t& id : book) id = (id - 100) * (1LL << 33);
  test::first_seen seen(book);
  ids expected;
  for (const std::int64_t id : book) expected.push_back(seen.label(id));
  const khop::id_map map(ctx, book);
  CHECK((values(on_host(ctx, map.find(ctx, book))) == expected));
  test::check_error([&] { return map.find(ctx, {book[0], 7}); }, "ids[1] is 7: it is missing");
  test::check_error([&] { return khop::id_map(ctx, ids{}).find(ctx, {0}); }, "it is missing");
}

TEMPLATE_TEST_CASE("arrays are cast, compared and squeezed", "[core]", ALL_BACKENDS) {
  TestType ctx;
  auto narrow = khop::cast<std::int16_t>(ctx, ids{1, -2, 3});
  test::check_error([&] { return khop::cast<std::uint16_t>(ctx, narrow); }, "values[1] is -2");
  CHECK(on_host(ctx, khop::cast<float>(ctx, narrow))[1] == -2.0F);
  const auto same = khop::cast<std::int16_t>(ctx, narrow);
  CHECK(khop::equal(ctx, narrow, same));
  CHECK_FALSE(khop::equal(ctx, narrow, khop::cast<std::int16_t>(ctx, ids{1, -2, 4})));
  CHECK(khop::equal(ctx, narrow, khop::to_host(ctx, narrow)) == test::is_cpu<TestType>);
  narrow.reshape({1, 3, 1});
  CHECK_FALSE(khop::equal(ctx, narrow, same));
  khop::squeeze(narrow);
  CHECK(khop::equal(ctx, narrow, same));

  const auto batch = khop::sample_blocks(ctx, test::graph_for(ctx, test::star(2)), ids{0}, {5});
  ids sizes;
  khop::for_each_array(batch, [&](const auto& part) { sizes.push_back(std::ssize(part)); });
  CHECK(sizes == ids{3, 2, 2, 0, 0});
}
