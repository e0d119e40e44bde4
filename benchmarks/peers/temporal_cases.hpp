// The temporal cases. A batch is consecutive events from the middle: their sources, destinations
// and a negative each. Its hops carry their rows on.
#pragma once

#include <istream>

#include "cases.hpp"

namespace cases {

inline void generate_events(std::istream& in) {
  fs::path folder;
  std::size_t nodes = 0;
  std::size_t count = 0;
  in >> folder >> nodes >> count;
  fs::create_directories(folder);
  const auto events = workloads::make_events(nodes, count);
  khop::save_npy(folder / "src.npy", events.src);
  khop::save_npy(folder / "dst.npy", events.dst);
  khop::save_npy(folder / "seeds.npy", workloads::permutation(nodes, 5));
}

class temporal_case : public workload<> {
 public:
  explicit temporal_case(settings given)
      : workload(std::move(given)),
        src_(load("src")),
        dst_(load("dst")),
        times_(workloads::ticks(0, src_.size())),
        store_(build()),
        context_(ctx_, store_) {
    for (std::size_t i = 0; i < stored_batches; ++i) {
      const std::size_t half = src_.size() / 2;
      const std::size_t first = half + i * settings_.batch % (half - settings_.batch);
      rows& batch = batches_.emplace_back();
      for (std::size_t part = 0; part < 3; ++part) {
        for (std::size_t e = first; e < first + settings_.batch; ++e) {
          batch.nodes.push_back(part == 0   ? src_[e]
                                : part == 1 ? dst_[e]
                                            : seeds_[e % seeds_.size()]);
          batch.times.push_back(times_[e]);
        }
      }
    }
  }

  contenders prepare() {
    if (is("temporal-build")) return alone([this](std::size_t) { build(); });
    if (is("temporal-drop")) return drop_half();
    if (is("temporal-recent")) return hops<khop::most_recent>();
    if (is("temporal-uniform")) return hops<khop::uniform>();
    if (is("temporal-dedup") || is("temporal-cache")) return shrink_second_layer();
    if (is("temporal-trees"))
      return alone([this](std::size_t i) {
        std::ignore = khop::sample_subgraph(ctx_, store_.graph(), batch(i).nodes, batch(i).times,
                                            settings_.fanouts);
      });
    if (is("temporal-memory") || is("temporal-mailbox")) return remember();
    if (is("temporal-events") || is("temporal-coalesce")) return stream();
    return compute_on_edges();
  }

 private:
  static constexpr std::size_t stored_batches = 512;
  using context_type = khop::temporal_context<khop::cpu, khop::cpu, khop::temporal_graph<>>;
  using block_type = khop::block_of<context_type>;

  struct rows {
    std::vector<std::int32_t> nodes;
    std::vector<std::int64_t> times;
  };

  khop::temporal_graph<> build() {
    return khop::make_temporal_graph(ctx_, src_, dst_, times_, seeds_.size());
  }

  const rows& batch(std::size_t i) const { return batches_[i % stored_batches]; }
  block_type head(std::size_t i) { return {context_, 0, batch(i).nodes, batch(i).times}; }

  contenders drop_half() {
    const auto graph = shared(build());
    return {{"khop",
             {[=, this](std::size_t) { graph->drop_before(ctx_, times_[times_.size() / 2]); },
              [=, this] { *graph = build(); }}}};
  }

  template <class Rule>
  contenders hops() {
    return alone([this](std::size_t i) {
      head(i)
          .sample(Rule(settings_.fanouts[0]))
          .next_block(true)
          .sample(Rule(settings_.fanouts[1]));
    });
  }

  contenders shrink_second_layer() {
    for (std::size_t i = 0; i < stored_batches; ++i) {
      auto first = head(i);
      const auto& next = first.sample(settings_.fanouts[0]).next_block(true);
      batches_[i] = {{next.dstnodes().begin(), next.dstnodes().end()},
                     {next.dsttimes().begin(), next.dsttimes().end()}};
    }
    if (is("temporal-dedup"))
      return alone([this](std::size_t i) {
        auto block = head(i);
        khop::dedup(block);
      });
    context_.eval();
    return alone(
        [this, kept = khop::embedding_cache<context_type>(100'000)](std::size_t i) mutable {
          auto block = head(i);
          khop::cache(block, kept);
          block.run_hooks(ctx_.allocate<float>({block.num_dst(), settings_.width}));
        });
  }

  contenders remember() {
    const auto values = shared(workloads::make_table(batch(0).nodes.size(), settings_.width));
    if (is("temporal-memory"))
      return alone([=, this, memory = khop::node_memory(ctx_, seeds_.size(), settings_.width)](
                       std::size_t i) mutable {
        memory.update(ctx_, batch(i).nodes, *values, batch(i).times);
      });
    return alone([=, this, mailbox = khop::mailbox(ctx_, seeds_.size(), 4, settings_.width)](
                     std::size_t i) mutable {
      mailbox.store(ctx_, batch(i).nodes, *values, batch(i).times);
    });
  }

  contenders stream() {
    const auto batches = khop::event_stream(ctx_, src_, dst_, times_, seeds_.size(),
                                            {.batch_size = settings_.batch,
                                             .negatives = is("temporal-events") ? 1U : 0U})
                             .epoch(0);
    if (is("temporal-events"))
      return alone([=, this](std::size_t i) { batches[i % (batches.size() - 1)].block(context_); });
    return alone([=, this](std::size_t i) {
      auto block = batches[i % (batches.size() - 1)].block_adj(context_);
      khop::coalesce(block);
    });
  }

  /// The operators on a sampled block. The softmax has 4 heads.
  contenders compute_on_edges() {
    const auto block = std::make_shared<block_type>(context_, 0, batch(0).nodes, batch(0).times);
    block->sample(settings_.fanouts[0]);
    store("dstindex", block->dstindex());
    store("srcnodes", block->srcnodes());
    const auto values =
        shared(workloads::make_table(is("temporal-view") ? block->num_dst() : block->num_edges(),
                                     is("temporal-softmax") ? 4 : settings_.width));
    if (is("temporal-softmax")) {
      for (float& score : *values) score /= 256;
      return alone([=](std::size_t) { std::ignore = khop::edge_softmax(*block, *values); });
    }
    const std::size_t bytes = block->num_edges() * settings_.width * sizeof(float);
    if (is("temporal-view"))
      return with_floor([=](std::size_t) { std::ignore = khop::edge_view(*block, *values); },
                        bytes);
    if (is("temporal-reduce"))
      return with_floor([=](std::size_t) { std::ignore = khop::edge_reduce(*block, *values); },
                        bytes);
    return with_floor([=](std::size_t) { std::ignore = khop::src_scatter(*block, *values); },
                      bytes);
  }

  khop::array<std::int32_t> src_, dst_;
  std::vector<std::int64_t> times_;
  khop::temporal_store<khop::temporal_graph<>> store_;
  context_type context_;
  std::vector<rows> batches_;
};

}  // namespace cases
