// Draws negatives for link prediction, without a sample around them.
#pragma once

#include <algorithm>
#include <optional>
#include <utility>

#include "khop/detail/sample/negative_tables.hpp"

namespace khop {

/// The options of one draw of negatives.
struct draw_options {
  /// The same seed gives the same negatives. By default it is the context's next one.
  std::optional<std::uint64_t> seed = std::nullopt;
  /// Give -1 to a source that has no possible negative, in place of an error.
  bool mask_impossible = false;
  /// Nothing, or for each source one more destination that it must not get, such as its pair's.
  any_ids avoid = {};
};

/// Draws destinations that a source has no edge to. It lies in the memory of the context that made
/// it, and to_device, pin and share take it as they take a graph.
///
/// With a `Time`, a source does not get the partners that it has at that very time, but may get
/// earlier and later ones.
template <index_type Node = std::int32_t, class Time = untimed>
class negative_sampler {
  using tables = detail::negative_tables<Node, Time>;

 public:
  /// Indexes the edges src[i] -> dst[i].
  ///
  /// Throws invalid_argument for an id outside `space`, or options that contradict each other.
  ///
  /// Cost: sorting the edges. A GPU waits.
  template <context Ctx, integer_range Src = id_list, integer_range Dst = id_list>
    requires(!time_type<Time>)
  negative_sampler(Ctx& ctx, const Src& src, const Dst& dst, pair_space space,
                   const negative_options& options = {})
      : tables_(build(ctx, src, dst, space, options,
                      [](auto& /*job*/, auto& builder) { return builder.build_untimed(); })) {}

  /// The same for events, each with its time.
  template <context Ctx, integer_range Src = id_list, integer_range Dst = id_list,
            time_range Times = std::initializer_list<Time>>
    requires time_type<Time>
  negative_sampler(Ctx& ctx, const Src& src, const Dst& dst, const Times& times, pair_space space,
                   const negative_options& options = {}, const node_births<Time>& births = {})
      : tables_(build(ctx, src, dst, space, options, [&](auto& job, auto& builder) {
          const auto exact = detail::load_times<Time>(job, times, std::size(src));
          job.wait();
          return builder.build_timed(exact.data(), births);
        })) {}

  /// Draws `each` destinations for each source, with the shape [sources, each]. They may repeat.
  ///
  /// Throws invalid_argument for a source that is out of range, or has no possible negative.
  ///
  /// Cost: one search of the source's edges for each draw, however many they are. A GPU waits.
  template <context Ctx, integer_range Sources = id_list, integer Count = int>
    requires(!time_type<Time>)
  [[nodiscard]] array<Node, Ctx::memory> sample(Ctx& ctx, const Sources& sources, Count each = 1,
                                                const draw_options& options = {}) const {
    typename Ctx::job job(ctx);
    return draw(ctx, job, sources, nullptr, detail::checked_count(each, "each"), options);
  }

  /// The same, with a time for each source. A draw that the source must not get is made again.
  template <context Ctx, integer_range Sources = id_list,
            time_range Times = std::initializer_list<Time>, integer Count = int>
    requires time_type<Time>
  [[nodiscard]] array<Node, Ctx::memory> sample(Ctx& ctx, const Sources& sources,
                                                const Times& times, Count each = 1,
                                                const draw_options& options = {}) const {
    typename Ctx::job job(ctx);
    return draw(ctx, job, sources, detail::load_times<Time>(job, times, std::size(sources)).data(),
                detail::checked_count(each, "each"), options);
  }

  /// Whether a negative may be an edge.
  bool allows_edges() const { return tables_.allows_edges; }

  // For khop's own use.

  /// For checked sources in the job's memory. It does not wait.
  template <class Job, class Id>
  array<Node, Job::memory> queue_draws(Job& job, view<const Id> sources, const Time* times,
                                       const std::int64_t* avoided, std::size_t each,
                                       std::uint64_t seed, bool mask_impossible) const {
    using namespace detail;
    auto out = job.template allocate<Node>({sources.size(), each});
    const std::uint64_t key = derive_key(seed, purpose::negatives, 0, 1);
    job.for_each(divide_up(sources.size(), Job::lockstep),
                 draw_negatives<decltype(view_for(job)), Node, Time, Id>{
                     view_for(job), sources, avoided, times, each, Job::lockstep, key, out.data()},
                 16 * Job::lockstep * lesser(each + 1, 16));
    if (!mask_impossible && each > 0) {
      job.require(sources.size(), has_negative<Node, Id>{sources.data(), out.data(), each},
                  {"sources", "it has no possible negative; .mask_impossible gives it -1"});
    }
    return out;
  }

  /// The tables, for a backend; throws if that backend cannot read them.
  template <class Job>
  auto view_for(const Job& job) const {
    return tables_.view_for(job);
  }

  template <class F>
  negative_sampler with_memory(const F& f) const {
    return negative_sampler(tables_.with_memory(f));
  }
  template <class F>
  void replace_memory(const F& f) {
    *this = with_memory(f);
  }

 private:
  explicit negative_sampler(tables made) : tables_(std::move(made)) {}

  template <class Ctx, class Src, class Dst, class Finish>
  static tables build(Ctx& ctx, const Src& src, const Dst& dst, pair_space space,
                      const negative_options& options, const Finish& finish) {
    using namespace detail;
    const std::size_t nodes =
        checked_node_count<Node>(std::max(space.num_src, space.destinations()));
    const std::size_t count = pair_count(src, dst);
    typename Ctx::job job(ctx);
    const auto load = [&](const auto& ends, std::size_t limit, const char* name) {
      const auto* const values = job.input(ends);
      require_below(job, values, count, limit, name);
      auto narrow = job.template allocate_once<Node>(count);
      job.for_each(count, convert_element<Node, element_of<decltype(ends)>>{values, narrow.data()});
      return narrow;
    };
    const auto from = load(src, space.num_src, "src");
    const auto to = load(dst, space.destinations(), "dst");
    job.wait();
    negative_builder<typename Ctx::job, Node, Time> builder(
        job, {from.data(), to.data(), count, nodes}, space, options);
    return finish(job, builder);
  }

  template <class Ctx, class Job, class Sources>
  array<Node, Ctx::memory> draw(Ctx& ctx, Job& job, const Sources& sources, const Time* times,
                                std::size_t each, const draw_options& options) const {
    using namespace detail;
    using id = element_of<Sources>;
    const std::size_t count = list_size(sources, "sources");
    if (!options.avoid.empty() && options.avoid.size() != count)
      fail("avoid has ", options.avoid.size(), " entries for ", count, " sources");
    const id* const ids = job.input(sources);
    require_below(job, ids, count, tables_.space.num_src, "sources");
    const auto avoided = options.avoid.load(job);
    auto out = queue_draws(job, view<const id>(ids, count), times, avoided.data(), each,
                           seed_or_next(ctx, options.seed), options.mask_impossible);
    job.wait();
    return out;
  }

  tables tables_;
};

}  // namespace khop
