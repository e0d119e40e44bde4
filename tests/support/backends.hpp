// One suite serves both backends: nvcc builds it for the GPU, and other compilers for the CPU.
#pragma once

#include <cstdint>
#include <type_traits>
#include <utility>
#include <vector>

#include "support/catch.hpp"

#ifdef __CUDACC__
#define ALL_BACKENDS khop::gpu
#else
#define ALL_BACKENDS khop::cpu
#endif

namespace test {

using ids = std::vector<std::int64_t>;

template <class Ctx>
inline constexpr bool is_cpu = std::is_same_v<Ctx, khop::cpu>;

/// A graph or a feature where `ctx` can read it.
template <class Ctx, class Table>
Table placed(Ctx& ctx, const Table& table) {
  if constexpr (is_cpu<Ctx>) {
    return table;
  } else {
    return to_device(ctx, table);
  }
}

template <class Ctx, class Table>
void pin_for(Ctx& ctx, Table& table) {
  if constexpr (!is_cpu<Ctx>) pin(ctx, table);
}

template <class Ctx, class T>
auto on_host(Ctx& ctx, T value) {
  if constexpr (is_cpu<Ctx>) {
    return value;
  } else {
    return khop::to_host(ctx, value);
  }
}

template <class Range>
ids values(const Range& range) {
  ids copy;
  for (const auto value : range) copy.push_back(static_cast<std::int64_t>(value));
  return copy;
}

/// Every number in a result on the host, for comparing two of them whole.
template <class T>
std::vector<ids> contents(const T& value) {
  std::vector<ids> parts;
  const auto add = [&](const auto& member) {
    for (ids& part : contents(member)) parts.push_back(std::move(part));
  };
  if constexpr (khop::result<T>) {
    std::apply([&](const auto&... members) { (add(members), ...); }, T::fields(value));
  } else if constexpr (khop::integer_range<const T>) {
    parts.push_back(values(value));
  } else if constexpr (std::is_floating_point_v<T>) {
    parts.push_back({static_cast<std::int64_t>(khop::detail::bits_of(value))});
  } else if constexpr (khop::contiguous<const T>) {
    for (const auto& member : value) add(member);
  } else if constexpr (std::is_integral_v<T>) {
    parts.push_back({static_cast<std::int64_t>(value)});
  }
  return parts;
}

/// Checks that run(context) gives the same on `ctx` as on plain and on parallel CPU contexts, and
/// returns that, on the host.
template <class Ctx, class Run>
auto same_everywhere(Ctx& ctx, const Run& run) {
  auto result = on_host(ctx, run(ctx));
  for (const khop::cpu_options& options :
       {khop::cpu_options{.threads = 1, .max_isa = khop::isa::scalar},
        {.threads = 8, .max_isa = khop::isa::avx2}}) {
    khop::cpu other(options);
    CHECK((contents(run(other)) == contents(result)));
  }
  return result;
}

}  // namespace test
