// Negatives for link prediction: the options, and the tables that a sampler builds from them.
#pragma once

#include <cstddef>
#include <cstdint>
#include <numeric>
#include <optional>
#include <vector>

#include "khop/graph/edge_lookup.hpp"
#include "khop/graph/temporal_build.hpp"
#include "khop/sample/negative_draws.hpp"

namespace khop {

struct negative_options {
  /// Draw destinations in proportion to their edges, not uniformly.
  bool by_degree = false;
  /// Allow a negative to be an edge.
  bool allow_edges = false;
  /// Where sources and destinations are of one type: allow a node to be its own negative.
  bool allow_self = false;
  /// Further pairs that are no negatives, such as held-out edges.
  std::vector<std::int64_t> avoid_src = {};
  std::vector<std::int64_t> avoid_dst = {};
};

struct draw_options {
  /// By default, the context's next one.
  std::optional<std::uint64_t> seed = std::nullopt;
  /// Give -1 to a source that has no possible negative, in place of an error.
  bool mask_impossible = false;
  /// If not empty, a further destination for each source that it must not get: its pair's.
  std::vector<std::int64_t> avoid = {};
};

/// How many sources and destinations there are. If `num_dst` is left out, they are the same nodes.
struct pair_space {
  std::size_t num_src;
  std::optional<std::size_t> num_dst = std::nullopt;
};

/// Built once from the edges, in the context's memory. With times, a pair counts as an edge only
/// from its first event on.
template <index_type Node = std::int32_t, class Time = untimed>
class negative_sampler {
 public:
  template <context Ctx, integer_range Src = id_list, integer_range Dst = id_list>
    requires(!time_type<Time>)
  negative_sampler(Ctx& ctx, const Src& src, const Dst& dst, pair_space space,
                   const negative_options& options = {})
      : negative_sampler(space, build(ctx, src, dst, view<const Time>(), space, options)) {}

  template <context Ctx, integer_range Src = id_list, integer_range Dst = id_list,
            time_range Times = std::initializer_list<Time>>
    requires time_type<Time>
  negative_sampler(Ctx& ctx, const Src& src, const Dst& dst, const Times& times, pair_space space,
                   const negative_options& options = {})
      : negative_sampler(space, build(ctx, src, dst, times, space, options)) {}

  /// `each` destinations for each source, as [sources, each]. They may repeat.
  template <context Ctx, integer_range Sources = id_list, integer Count = int>
    requires(!time_type<Time>)
  array<Node, Ctx::memory> sample(Ctx& ctx, const Sources& sources, Count each = 1,
                                  const draw_options& options = {}) const {
    typename Ctx::job job(ctx);
    return draw(ctx, job, sources, nullptr, detail::checked_count(each, "each"), options);
  }

  template <context Ctx, integer_range Sources = id_list,
            time_range Times = std::initializer_list<Time>, integer Count = int>
    requires time_type<Time>
  array<Node, Ctx::memory> sample(Ctx& ctx, const Sources& sources, const Times& times,
                                  Count each = 1, const draw_options& options = {}) const {
    typename Ctx::job job(ctx);
    return draw(ctx, job, sources, detail::load_times<Time>(job, times, std::size(sources)).data(),
                detail::checked_count(each, "each"), options);
  }

  bool allows_edges() const { return tables_.allows_edges; }

  template <class F>
  negative_sampler with_memory(const F& f) const {
    return {space_,
            {tables_.banned.with_memory(f), allows_edges(), f(tables_.masses), f(tables_.covered),
             f(tables_.since)}};
  }
  template <class F>
  void replace_memory(const F& f) {
    *this = with_memory(f);
  }

 private:
  struct tables {
    csc<Node> banned;
    bool allows_edges;
    detail::placed_bytes masses = {};
    detail::placed_bytes covered = {};
    detail::placed_bytes since = {};
  };

  negative_sampler(pair_space space, tables made) : space_(space), tables_(std::move(made)) {}

  template <class Ctx, class Src, class Dst, class Times>
  static tables build(Ctx& ctx, const Src& src, const Dst& dst, const Times& times,
                      pair_space space, const negative_options& options) {
    using namespace detail;
    const std::size_t num_dst = space.num_dst.value_or(space.num_src);
    const std::size_t size = checked_node_count<Node>(std::max(space.num_src, num_dst));
    const std::size_t edges = pair_count(src, dst);
    pair_count(options.avoid_src, options.avoid_dst);
    if (time_type<Time> && options.by_degree)
      fail("negatives in time cannot go by degree, which counts the future");
    typename Ctx::job job(ctx);
    std::vector<Node> selves(space.num_dst || options.allow_self ? 0 : size);
    std::ranges::iota(selves, 0);

    // The pairs that are always banned come first, and then the edges in time order.
    const std::size_t always = options.avoid_src.size() + selves.size();
    const std::size_t count = always + (options.allow_edges ? 0 : edges);
    const auto side = [&](const auto& avoided, const auto& ends, std::size_t limit,
                          const char* name, const char* avoid_name) {
      auto all = job.template allocate_once<Node>(always + edges);
      const auto add = [&](const auto& part, std::size_t at, const char* called) {
        const auto* const values = job.input(part);
        require_below(job, values, std::size(part), limit, called);
        job.for_each(std::size(part),
                     convert_element<Node, element_of<decltype(part)>>{values, all.data() + at});
      };
      add(avoided, 0, avoid_name), add(selves, avoided.size(), name), add(ends, always, name);
      return all;
    };
    auto from = side(options.avoid_src, src, space.num_src, "src", "avoid_src");
    auto to = side(options.avoid_dst, dst, num_dst, "dst", "avoid_dst");
    auto since = job.template allocate_once<Time>(time_type<Time> ? always + edges : 0);
    if constexpr (time_type<Time>) {
      job.for_each(always, set_element<Time>{since.data(), dawn<Time>});
      job.for_each(edges, convert_element<Time, element_of<Times>>{
                              checked_times<Time>(job, times, edges), since.data() + always});
      if (const auto order = time_order(job, since.data(), count); !order.empty()) {
        for (auto* ids : {&from, &to}) *ids = take_elements(job, ids->data(), order.data(), count);
        since = take_elements(job, since.data(), order.data(), count);
      }
    }

    const auto by_dst = sorted_columns<Node, std::int64_t>(
        job, edge_input<Node, Node>{from.data(), to.data(), count, size},
        {.drop_repeats = true, .edge_ids = time_type<Time>});
    tables made{transposed(job, by_dst, time_type<Time>), options.allow_edges};
    if constexpr (time_type<Time>)
      made.since =
          hold(take_elements(job, since.data(), by_dst.view_for(job).edge_ids, by_dst.num_edges()));
    if (options.by_degree) {
      const auto degrees = sorted_columns<Node, std::int64_t>(
          job, edge_input<Node, Node>{from.data() + always, to.data() + always, edges, size},
          {.edge_ids = false});
      auto masses = converted<std::size_t>(job, degrees.view_for(job).colptr, num_dst + 1);
      auto covered = job.template allocate_once<std::size_t>(made.banned.num_edges() + 1);
      job.scan(made.banned.num_edges(),
               mass_of_entry<Node>{made.banned.view_for(job).row, masses.data()}, covered.data());
      job.wait();
      made.masses = hold(std::move(masses));
      made.covered = hold(std::move(covered));
    }
    job.wait();
    return made;
  }

  template <class Ctx, class Job, class Sources>
  array<Node, Ctx::memory> draw(Ctx& ctx, Job& job, const Sources& sources, const Time* times,
                                std::size_t each, const draw_options& options) const {
    using namespace detail;
    using id = element_of<Sources>;
    const std::size_t count = list_size(sources, "sources");
    const auto optional = [](const placed_bytes& bytes) {
      return bytes.size == 0 ? nullptr : bytes.as<std::size_t>().data();
    };
    const negative_view<Node, Time> table{
        tables_.banned.view_for(job), optional(tables_.masses), optional(tables_.covered),
        tables_.since.template as<Time>().data(), space_.num_dst.value_or(space_.num_src)};
    if (!options.avoid.empty() && options.avoid.size() != count)
      fail("avoid has ", options.avoid.size(), " entries for ", count, " sources");
    const id* const ids = job.input(sources);
    require_below(job, ids, count, space_.num_src, "sources");
    auto out = job.template allocate<Node>({count, each});
    const std::uint64_t key = derive_key(seed_or_next(ctx, options.seed), purpose::negatives, 0, 1);
    job.for_each(
        divide_up(count, Job::lockstep),
        draw_negatives<Node, Time, id>{table,
                                       {ids, count},
                                       options.avoid.empty() ? nullptr : job.input(options.avoid),
                                       times,
                                       each,
                                       Job::lockstep,
                                       key,
                                       out.data()},
        16 * Job::lockstep * lesser(each + 1, 16));
    if (!options.mask_impossible && each > 0) {
      job.require(count, has_negative<Node, id>{ids, out.data(), each},
                  {"sources", "it has no possible negative; .mask_impossible gives it -1"});
    }
    job.wait();
    return out;
  }

  pair_space space_;
  tables tables_;
};

}  // namespace khop
