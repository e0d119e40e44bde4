// The two built-in samplers of a loader, for nodes and for pairs. Each keeps the arguments of a
// sampling call, which its copies share, and makes that call for each batch.
#pragma once

#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "khop/detail/loader/tables.hpp"
#include "khop/detail/sample/link_batch.hpp"
#include "khop/detail/sample/mistakes.hpp"

namespace khop::detail {

/// Hops that own their values: a range may be only a view.
template <class Hops>
auto copy_hops(const Hops& hops) {
  if constexpr (integer_range<const Hops>) {
    return fanouts(hops);
  } else if constexpr (contiguous<const Hops>) {
    return std::vector(std::begin(hops), std::end(hops));
  } else {
    return hops;
  }
}

/// `Rows` is what the loader's seeds number, or nothing if they are nodes.
template <class Source, class Rows, class Hops, class Options>
struct kept_call {
  Source source;
  seed_meaning seeds;
  Rows rows;
  decltype(copy_hops(std::declval<const Hops&>())) hops;
  Options options;

  Options options_with(std::uint64_t seed) const {
    Options how = options;
    how.seed = seed;
    return how;
  }
};

template <layout Layout, bool Induces, class Graph, class Hops>
class node_sampler {
  using time = Graph::time_type;
  using call = kept_call<Graph, std::conditional_t<timed<Graph>, typed_seeds<time>, untimed>, Hops,
                         hop_options<Graph>>;

 public:
  /// For seeds that are nodes of a type.
  [[gnu::cold]] node_sampler(const Graph& graph, const std::string& type, const Hops& hops,
                             const hop_options<Graph>& options)
      : call_(new call{graph, {seed_meaning::nodes, type}, {}, copy_hops(hops), options}) {
    check();
  }

  /// For seeds that number rows of a node and a time.
  node_sampler(const Graph& graph, typed_seeds<time> rows, const Hops& hops,
               const hop_options<Graph>& options)
    requires timed<Graph>
      : call_(new call{graph,
                       {seed_meaning::rows, rows.type, rows.ids.size()},
                       std::move(rows),
                       copy_hops(hops),
                       options}) {
    if (call_->rows.times.size() != seeds().count) fail("the rows need a time each");
    check();
  }

  const Graph& graph() const { return call_->source; }
  const seed_meaning& seeds() const { return call_->seeds; }

  template <class Ctx>
  auto operator()(Ctx& ctx, const auto& batch, std::uint64_t seed) const {
    if constexpr (timed<Graph>) {
      require_below_on_host(batch, seeds().count, "seeds");
      const typed_seeds<time> some(seeds().type, call_->rows.ids.take(ctx, batch),
                                   call_->rows.times.take(ctx, batch));
      typename Ctx::job job(ctx);
      const auto times = some.times.load(job);
      auto made = [&] {
        if constexpr (typed<Graph>) {
          return sample(ctx, seeds_for<Graph>{some}, no_times, times, seed);
        } else {
          return sample(ctx, some.ids.load(job), times, times, seed);
        }
      }();
      job.finish();
      return made;
    } else if constexpr (typed<Graph>) {
      return sample(ctx, seeds_for<Graph>{{seeds().type, batch}}, no_times, no_times, seed);
    } else {
      return sample(ctx, batch, no_times, no_times, seed);
    }
  }

 private:
  void check() const {
    if constexpr (typed<Graph>) graph().num_nodes(seeds().type);
    bound_of<time>(call_->options);
  }

  auto sample(auto& ctx, const auto& nodes, const auto& times,
              [[maybe_unused]] const auto& seed_times, std::uint64_t seed) const {
    hop_options<Graph> how = call_->options_with(seed);
    how.edge_ids = how.edge_ids && !Induces;
    auto sampled = sample_hops<Layout>(ctx, graph(), nodes, times, call_->hops, how);
    if constexpr (Induces) {
      return induce_by(ctx, graph(), sampled, seed_times, call_->options);
    } else {
      return sampled;
    }
  }

  std::shared_ptr<const call> call_;
};

template <layout Layout, class Graph, class Hops>
class pair_sampler {
  using pairs = node_pairs<typename Graph::time_type>;
  using call = kept_call<link_index<Graph>, pairs, Hops, link_options>;

 public:
  pair_sampler(const link_index<Graph>& index, pairs given, const Hops& hops,
               const link_options& options)
      : call_(new call{index,
                       {seed_meaning::pairs, index.relation().name, given.src.size()},
                       std::move(given),
                       copy_hops(hops),
                       options}) {
    check_pairs(index, call_->rows, options);
    bound_of<typename Graph::time_type>(options);
    const auto check_early = [](const any_ids& ids, std::size_t limit, const char* name) {
      if (!ids.on_device()) require_below_on_host(ids, limit, name);
    };
    check_early(call_->rows.src, index.pairs().num_src, "src");
    check_early(call_->rows.dst, index.pairs().destinations(), "dst");
    check_early(call_->rows.edge_ids, largest<std::int64_t>, "edge_ids");
  }

  const Graph& graph() const { return call_->source.graph(); }
  const seed_meaning& seeds() const { return call_->seeds; }
  const any_ids& edge_ids_of_pairs() const { return call_->rows.edge_ids; }

  template <class Ctx>
  auto operator()(Ctx& ctx, const auto& batch, std::uint64_t seed) const {
    require_below_on_host(batch, seeds().count, "seeds");
    const pairs& all = call_->rows;
    return sample_links<Layout>(ctx, call_->source,
                                {all.src.take(ctx, batch), all.dst.take(ctx, batch),
                                 all.times.take(ctx, batch), all.edge_ids.take(ctx, batch)},
                                call_->hops, call_->options_with(seed));
  }

 private:
  std::shared_ptr<const call> call_;
};

template <layout Layout, bool Induces, class Graph, class Hops>
inline constexpr bool is_built_in<node_sampler<Layout, Induces, Graph, Hops>> = true;
template <layout Layout, class Graph, class Hops>
inline constexpr bool is_built_in<pair_sampler<Layout, Graph, Hops>> = true;

template <layout Layout, bool Induces = false, class Graph, class Rows, class Hops>
auto make_sampler(const Graph& graph, Rows rows, const Hops& hops,
                  const hop_options<Graph>& options) {
  if constexpr (is_right<mistake_in_hops<Graph, Hops>>())
    return node_sampler<Layout, Induces, Graph, Hops>(graph, std::move(rows), hops, options);
}

}  // namespace khop::detail
