// A loader for a graph and features that are spread over the ranks of an MPI job.
#pragma once

#include <mpi.h>

#include <map>
#include <string>
#include <utility>

#include "khop/detail/mpi/collective_sampler.hpp"
#include "khop/loader.hpp"

namespace khop {

/// Partitioned features, by the names that a loader's options use.
using partitioned_store = std::map<std::string, any_partitioned_feature>;

/// Makes a loader that samples on the CPU and delivers its batches to `trainer`.
///
/// It is collective, and all ranks give the same whole list of seeds and the same options. The rank
/// and world_size are the group's, and the seed is that of rank 0. During an epoch, make no other
/// khop call in this group.
///
/// Throws invalid_argument for more than one worker, or for one without `MPI_THREAD_MULTIPLE`.
template <context Delivery, integer_range Seeds, class Sampler>
[[nodiscard]] auto partitioned_loader(const mpi_group& group, cpu& ctx, Delivery& trainer,
                                      const Seeds& seeds, Sampler sampler,
                                      const partitioned_store& store = {},
                                      loader_options options = {}) {
  return group.channel().together([&] {
    int threads = 0;
    MPI_Query_thread(&threads);
    if (options.workers > 1)
      detail::fail(
          "a partitioned loader has at most one worker, which gets all of the context's threads");
    if (options.workers == -1) options.workers = 1;
    if (options.workers == 1 && threads != MPI_THREAD_MULTIPLE)
      detail::fail("a worker needs MPI_THREAD_MULTIPLE: ask for that, or set .workers = 0");
    options.seed =
        group.channel().greet({}, 0, options.seed ? *options.seed : ctx.next_seed()).extras[0];
    options.rank = group.rank();
    options.world_size = group.size();
    std::uint64_t digest =
        detail::signature_of("loader", options.batch_size, options.shuffle + 2 * options.drop_last,
                             options.workers, options.prefetch);
    for (const auto id : to_host(ctx, seeds)) digest = detail::signature_of("", digest, id);
    group.channel().agree(digest);
    detail::collective_sampler<Sampler> all(group, std::move(sampler), store, options);
    return loader<cpu, Delivery, decltype(all)>(ctx, trainer, seeds, std::move(all), {},
                                                std::move(options));
  });
}

/// The same, with batches in host memory.
template <integer_range Seeds, class Sampler>
[[nodiscard]] auto partitioned_loader(const mpi_group& group, cpu& ctx, const Seeds& seeds,
                                      Sampler sampler, const partitioned_store& store = {},
                                      loader_options options = {}) {
  return partitioned_loader(group, ctx, ctx, seeds, std::move(sampler), store, std::move(options));
}

}  // namespace khop
