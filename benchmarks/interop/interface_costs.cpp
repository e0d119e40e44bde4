// What the loader and the libtorch adapter add to a call. Prints a Markdown table of microseconds
// for one batch: called directly, with tensors in and out, and from a loader.
#include <cstdio>
#include <string>

#include <khop/interop/torch.hpp>

#include "../support/measure.hpp"
#include "../support/workloads.hpp"

namespace {

constexpr std::size_t epoch_batches = 64;

/// The median over several epochs, for one of their batches.
template <class Epoch>
double microseconds(const Epoch& epoch) {
  const double first = bench::seconds([&] { epoch(0); });
  return 1e6 / epoch_batches *
         bench::median_seconds(5 + static_cast<std::size_t>(0.3 / first), epoch);
}

class workload {
 public:
  workload(std::string name, workloads::graph_spec spec, std::size_t batch, std::size_t width)
      : name_(std::move(name)),
        batch_(batch),
        graph_(workloads::make_graph(spec)),
        edges_(workloads::shuffled_edges(graph_)),
        seeds_(workloads::permutation(spec.nodes, 5)),
        x_(workloads::make_table(spec.nodes, width)) {}

  void run() {
    khop::cpu ctx;
    const std::vector<int> hops{10, 5};
    const auto ticks = workloads::ticks(0, edges_.src.size());
    const std::vector<std::int64_t> now(seeds_.size(), ticks.back() / 2);
    const auto history =
        khop::make_temporal_graph(ctx, edges_.src, edges_.dst, ticks, seeds_.size());
    const auto typed = khop::typed_builder<>()
                           .add_nodes("a", seeds_.size())
                           .add_edges({"a", "aa", "a"}, edges_.src, edges_.dst)
                           .build(ctx);
    const khop::node_pairs<> pairs{{edges_.src.begin(), edges_.src.begin() + std::ssize(seeds_)},
                                   {edges_.dst.begin(), edges_.dst.begin() + std::ssize(seeds_)}};
    time("blocks", khop::block_sampler(graph_, hops));
    time("subgraph", khop::subgraph_sampler(graph_, hops));
    time("induced", khop::induced_sampler(graph_, {2}));
    time("typed", khop::block_sampler(typed, "a", hops));
    time("temporal", khop::subgraph_sampler(history, {"", seeds_, now}, hops));
    time("link", khop::link_block_sampler(khop::link_index(ctx, graph_), pairs, hops));
    time("walks", [this](auto& by, const auto& seeds, std::uint64_t seed) {
      return khop::random_walks(by, graph_, seeds, 10, {.seed = seed, .against_edges = true});
    });
    time("blocks and rows", khop::block_sampler(graph_, hops), true);
  }

 private:
  template <class Sampler>
  void time(const char* call, const Sampler& sampler, bool reads = false) {
    const auto all =
        khop::cast<std::int64_t>(host_, workloads::batch(seeds_, epoch_batches * batch_, 0));
    std::vector<at::Tensor> tensors;
    for (std::size_t i = 0; i < epoch_batches; ++i)
      tensors.push_back(khop::copy_to_tensor(workloads::batch(all, batch_, i)));
    double direct[2], adapted[2], loaded[2];
    for (const int i : {0, 1}) {
      khop::cpu ctx({.threads = i + 1});
      const auto each_batch = [&](const auto& input, const auto& output) {
        return microseconds([&](std::size_t epoch) {
          for (const at::Tensor& seeds : tensors) {
            auto sample = sampler(ctx, input(seeds), epoch);
            if (reads) output(x_.read(ctx, sample.nodes));
            khop::for_each_array(sample, [&](auto& values) { output(std::move(values)); });
          }
        });
      };
      direct[i] = each_batch(
          [this](const at::Tensor& seeds) {
            return khop::view<const std::int64_t>(seeds.data_ptr<std::int64_t>(), batch_);
          },
          [](const auto& /*values*/) {});
      adapted[i] =
          each_batch([](const at::Tensor& seeds) { return khop::from_tensor<std::int64_t>(seeds); },
                     [](auto values) { std::ignore = khop::to_tensor(std::move(values)); });
      const khop::loader loader(
          ctx, all, sampler, {{"x", x_}},
          {.batch_size = batch_, .features = std::vector<std::string>(reads ? 1 : 0, "x")});
      loaded[i] = microseconds([&](std::size_t epoch) {
        for ([[maybe_unused]] const auto& batch : loader.epoch(epoch)) {
        }
      });
    }
    std::printf("| %s %s | %.1f / %.1f | %.1f / %.1f | %.1f / %.1f |\n", name_.c_str(), call,
                direct[0], direct[1], adapted[0], adapted[1], loaded[0], loaded[1]);
  }

  khop::cpu host_;
  std::string name_;
  std::size_t batch_;
  khop::csc<> graph_;
  khop::edge_list<> edges_;
  khop::array<std::int32_t> seeds_;
  khop::feature<float> x_;
};

}  // namespace

int main() try {
  std::puts("| Call | Direct | With tensors | From a loader |\n|---|---|---|---|");
  workload("small", {19'717, 88'648}, 64, 500).run();
  workload("large", {716'847, 13'954'819}, 4096, 300).run();
} catch (const std::exception& failure) {
  std::puts(failure.what());
  return 1;
}
