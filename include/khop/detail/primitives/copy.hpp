// Copies of arrays, results, graphs and features in another place, on any backend.
#pragma once

#include "khop/result.hpp"

namespace khop::detail {

/// `bytes` of new memory in the same kind of place as `where`; a mapping's place is the host.
template <class Job>
placed_bytes allocate_like(Job& job, std::size_t bytes, place where) {
  if (where == place::host || where == place::mapped) return hold(array<std::byte>(bytes));
  if constexpr (Job::memory == place::device) {
    return where == place::pinned
               ? hold(job.template allocate_once<std::byte, place::pinned>(bytes))
               : hold(job.template allocate_once<std::byte>(bytes));
  } else {
    fail("the feature is in ", name_of(where),
         " memory: replace it with a GPU context, and grow it with one");
  }
}

template <class Ctx>
placed_bytes copy_like(Ctx& ctx, const placed_bytes& from, place where) {
  typename Ctx::job job(ctx);
  placed_bytes to = allocate_like(job, from.size, where);
  job.copy(to.mutable_data(), from);
  job.wait();
  return to;
}

template <place Place, class Ctx, class T>
auto copy_to(Ctx& ctx, const T& source) {
  typename Ctx::job job(ctx);
  auto copy = copy_with<Place>(
      source,
      [&]<class To>(To& to, const auto& from) {
        to = ctx.template allocate<typename To::value_type, Place>(shape_of(from));
        job.copy(to.data(), bytes_of(from));
      },
      [&](const placed_bytes& from) { return copy_like(ctx, from, Place); });
  if constexpr (Place == place::device) {
    job.finish();
  } else {
    job.wait();
  }
  return copy;
}

}  // namespace khop::detail
