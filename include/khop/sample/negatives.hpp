// Negatives for link prediction. Each source has an ascending list of the destinations that it must
// not get. A draw takes one number below the mass that is left, and one search of that list finds
// how much mass to step over: nothing is rejected, so a hub costs no more than a logarithm.
#pragma once

#include <cstddef>
#include <cstdint>
#include <numeric>
#include <optional>
#include <vector>

#include "khop/graph/edge_lookup.hpp"
#include "khop/graph/temporal_build.hpp"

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

namespace detail {

template <class Node, class Time>
struct negative_view {
  csc_view<Node, std::int64_t> banned;  ///< by source; with times, ids index `since`
  const std::size_t* masses;            ///< before each destination, and all; null if each has 1
  const std::size_t* covered;           ///< by the entries of `banned` before each; null likewise
  const Time* since;
  std::size_t num_dst;

  KHOP_HOST_DEVICE std::size_t mass_before(std::size_t node) const {
    return masses != nullptr ? masses[node] : node;
  }
  KHOP_HOST_DEVICE std::size_t covered_by(std::size_t first, std::size_t count) const {
    return covered != nullptr ? covered[first + count] - covered[first] : count;
  }

  /// Other than `own`, if that is a destination; `unbounded` if there is none.
  KHOP_HOST_DEVICE std::size_t draw(std::size_t source, std::size_t own, generator& random,
                                    untimed /*now*/) const {
    const edge_run list = banned[source];
    const column_run listed = own < num_dst ? find_pair(banned, source, own) : column_run{0, 1};
    const std::size_t own_mass = listed.size == 0 ? mass_before(own + 1) - mass_before(own) : 0;
    const std::size_t left = mass_before(num_dst) - covered_by(list.first, list.degree) - own_mass;
    if (left == 0) return unbounded;
    std::size_t drawn = random.below(left);
    if (own_mass > 0 &&
        drawn >= mass_before(own) - covered_by(list.first, listed.first - list.first))
      drawn += own_mass;
    const std::size_t passed = count_while(list.degree, [&](std::size_t i) {
      return mass_before(as_size(banned.row[list.first + i])) - covered_by(list.first, i) <= drawn;
    });
    const std::size_t mass = drawn + covered_by(list.first, passed);
    return masses != nullptr ? count_below(masses + 1, num_dst, mass + 1) : mass;
  }

  /// A pair is banned from its first event on. That is no run of the list, so this rejects, and
  /// reads the whole list only once that has cost as much.
  template <time_type Now>
  KHOP_HOST_DEVICE std::size_t draw(std::size_t source, std::size_t own, generator& random,
                                    Now now) const {
    const edge_run list = banned[source];
    const auto holds = [&](std::size_t at) -> std::size_t {
      return since[banned.edge_ids[at]] <= now;
    };
    const auto is_free = [&](std::size_t node) {
      const column_run found = find_pair(banned, source, node);
      return found.size == 0 || holds(found.first) == 0;
    };
    for (std::size_t tries = num_dst > 0 ? 8 + list.degree / 16 : 0; tries > 0; --tries) {
      if (const std::size_t node = random.below(num_dst); node != own && is_free(node)) return node;
    }
    const bool skips_own = own < num_dst && is_free(own);
    std::size_t left = num_dst - (skips_own ? 1 : 0);
    for (std::size_t at = list.first; at < list.end(); ++at) left -= holds(at);
    if (left == 0) return unbounded;
    const auto free_node = [&](std::size_t node) {
      for (std::size_t at = list.first; at < list.end() && as_size(banned.row[at]) <= node; ++at)
        node += holds(at);
      return node;
    };
    const std::size_t rank = random.below(left);
    return free_node(skips_own && free_node(rank) >= own ? rank + 1 : rank);
  }
};

/// A call draws for `lockstep` sources, whose lists it first asks for.
template <class Node, class Time, class Id>
struct draw_negatives {
  negative_view<Node, Time> table;
  view<const Id> sources;
  const std::int64_t* own;
  const Time* times;
  std::size_t each;
  std::size_t lockstep;
  std::uint64_t key;
  Node* out;

  KHOP_HOST_DEVICE void operator()(std::size_t tile) const {
    const std::size_t first = tile * lockstep;
    const std::size_t end = lesser(first + lockstep, sources.size());
    for (std::size_t i = first; i < end; ++i) prefetch(table.banned.colptr + sources[i]);
    for (std::size_t i = first; i < end && lockstep > 1; ++i)
      prefetch_search(table.banned, as_size(sources[i]));
    for (std::size_t i = first; i < end; ++i) {
      generator random(key, i);
      for (std::size_t j = 0; j < each; ++j)
        out[i * each + j] = static_cast<Node>(
            table.draw(as_size(sources[i]), own != nullptr ? as_size(own[i]) : unbounded, random,
                       times != nullptr ? times[i] : Time{}));
    }
  }
};

template <class Node, class Id>
struct has_negative {
  const Id* values;
  const Node* drawn;
  std::size_t each;

  KHOP_HOST_DEVICE bool operator()(std::size_t i) const {
    return drawn[i * each] != static_cast<Node>(-1);
  }
};

template <class Node>
struct mass_of_entry {
  const Node* nodes;
  const std::size_t* masses;

  KHOP_HOST_DEVICE std::size_t operator()(std::size_t i) const {
    return masses[nodes[i] + 1] - masses[nodes[i]];
  }
};

}  // namespace detail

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
  requires time_type<Time> negative_sampler(Ctx& ctx, const Src& src, const Dst& dst,
                                            const Times& times, pair_space space,
                                            const negative_options& options = {})
      : negative_sampler(space, build(ctx, src, dst, times, space, options)) {}

  /// `each` destinations for each source, as [sources, each]. They may repeat.
  template <context Ctx, integer_range Sources = id_list, integer Count = int>
  requires(!time_type<Time>) array<Node, Ctx::memory> sample(Ctx& ctx, const Sources& sources,
                                                             Count each = 1,
                                                             const draw_options& options = {})
  const {
    typename Ctx::job job(ctx);
    return draw(ctx, job, sources, nullptr, detail::checked_count(each, "each"), options);
  }

  template <context Ctx, integer_range Sources = id_list,
            time_range Times = std::initializer_list<Time>, integer Count = int>
  requires time_type<Time> array<Node, Ctx::memory> sample(Ctx& ctx, const Sources& sources,
                                                           const Times& times, Count each = 1,
                                                           const draw_options& options = {})
  const {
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
    std::iota(selves.begin(), selves.end(), 0);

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
