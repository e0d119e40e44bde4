#include <ranges>
#include <thread>

#include "support/catch.hpp"

static_assert(std::ranges::contiguous_range<khop::array<float>>);
static_assert(std::ranges::contiguous_range<khop::view<const int>>);
static_assert(!std::ranges::range<khop::device_array<float>>);
static_assert(!std::is_copy_constructible_v<khop::array<int>>);
static_assert(std::is_trivially_copyable_v<khop::device_view<int>>);
static_assert(!std::is_convertible_v<khop::device_view<int>, khop::view<int>>);
static_assert(std::is_base_of_v<std::exception, khop::error>);

TEST_CASE("an array has a shape of any rank", "[core]") {
  khop::array<int> values({2, 3});
  values.reshape({1, 2, 1, 3, 1, 1});
  CHECK(to_string(values.shape()) == "(1, 2, 1, 3, 1, 1)");
  values.reshape({3, 2});
  values.truncate(2);
  CHECK(values.shape() == khop::shape(2, 2));
  CHECK(values.size() == 4);
  test::check_error([&] { return values.reshape(5); }, "cannot give 4 elements the shape (5,)");
  test::check_error([] { return khop::array<int>({1LL << 40, 1LL << 40}); }, "does not fit");
  test::check_error([] { return khop::array<int>(-1); }, "is -1");
}

TEST_CASE("a pool reuses memory, within its cap", "[core]") {
  khop::cpu ctx({.max_idle_bytes = 10'000});
  const void* const first = ctx.allocate<char>(4000).data();
  CHECK(ctx.allocate<char>(4090).data() == first);
  CHECK(ctx.usage().allocations == 1);
  for (int size = 1000; size < 20'000; size += 1000) {
    ctx.allocate<char>(size);
    CHECK(ctx.usage().idle_bytes <= 10'000);
  }
  CHECK(ctx.usage().idle_bytes > 0);
  ctx.trim();
  CHECK(ctx.usage().idle_bytes == 0);
  CHECK(ctx.usage().used_bytes == 0);
}

TEST_CASE("an array outlives its context, and is freed on any thread", "[core]") {
  auto values = khop::cpu().allocate<int>(1'000'000);
  values[999'999] = 7;
  int seen = 0;
  std::thread([&seen, kept = std::move(values)] { seen = kept[999'999]; }).join();
  CHECK(seen == 7);
}

TEST_CASE("integers are checked before they are narrowed", "[core]") {
  using khop::detail::fits;
  CHECK(fits<std::int32_t>(-5LL));
  CHECK(fits<std::uint32_t>(4'000'000'000LL));
  CHECK_FALSE(fits<std::int32_t>(4'000'000'000U));
  CHECK_FALSE(fits<std::uint32_t>(-1));
  CHECK_FALSE(fits<std::uint64_t>(-1));
  CHECK_FALSE(fits<std::int64_t>(~0ULL));
}
