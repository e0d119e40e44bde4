// Node classification with GraphSAGE: sampled batches for training, and for testing one layer at a
// time over the whole graph.
#include <filesystem>
#include <khop/interop/torch.hpp>
#include <numeric>

#include "batches.hpp"
#include "trainer.hpp"

namespace {

constexpr const char* usage =
    R"(Trains GraphSAGE, and prints the test accuracy of the best epoch on the validation nodes.

  --data DIR     edges.txt, and as .npy files features (float32), labels, train_ids, val_ids and
                 test_ids; by default a graph is generated
  --rows TYPE    how the features are stored: float, half or scaled8 (float)
  --epochs N     (30)
  --seed N       (0)
  --device NAME  cpu or cuda (cpu)
)";

struct dataset {
  khop::csc<> graph;
  torch::Tensor x, y, train, validation, test;
};

dataset load(khop::cpu& ctx, const std::filesystem::path& folder) {
  const auto ids = [&](const char* name) {
    return khop::to_tensor(khop::load_npy<std::int64_t>(folder / name)).flatten();
  };
  const auto x = khop::to_tensor(khop::load_npy<float>(folder / "features.npy"));
  const auto edges = khop::read_edge_list(folder / "edges.txt");
  return {khop::make_csc(ctx, edges.src, edges.dst, x.size(0)),
          x,
          ids("labels.npy"),
          ids("train_ids.npy"),
          ids("val_ids.npy"),
          ids("test_ids.npy")};
}

/// Node v is of the class v % 5. Its features are too noisy to tell that, but most neighbors share
/// it.
dataset generate(khop::cpu& ctx) {
  constexpr std::int64_t nodes = 3000, edges = 8 * nodes;
  const auto all = torch::arange(nodes);
  const auto src = torch::randint(nodes, edges, torch::kInt);
  const auto dst =
      (src + 5 * torch::randint(nodes, edges, torch::kInt) + (torch::rand(edges) < 0.2)) % nodes;
  return {khop::make_csc(ctx, khop::from_tensor<int>(src), khop::from_tensor<int>(dst), nodes,
                         {.add_reverse = true}),
          torch::randn({5, 32}).index_select(0, all % 5) + 4 * torch::randn({nodes, 32}),
          all % 5,
          all.slice(0, 0, 500),
          all.slice(0, 500, 1000),
          all.slice(0, 1000)};
}

struct sage_layer : torch::nn::Module {
  sage_layer(std::int64_t in, std::int64_t out, bool is_last)
      : own(register_module("own", torch::nn::Linear(in, out))),
        others(register_module("others",
                               torch::nn::Linear(torch::nn::LinearOptions(in, out).bias(false)))),
        last(is_last) {}

  /// The destinations are the first rows of `h`.
  template <class Layer>
  torch::Tensor forward(const torch::Tensor& h, Layer& layer) {
    const auto src = khop::to_tensor(std::move(layer.edges.src));
    const auto dst = khop::to_tensor(std::move(layer.edges.dst));
    const auto out = own(h.slice(0, 0, static_cast<std::int64_t>(layer.num_dst)));
    const auto sums = torch::zeros_like(out).index_add(0, dst, others(h).index_select(0, src));
    const auto result = out + sums / dst.bincount({}, out.size(0)).clamp_min(1).unsqueeze(1);
    return last ? result : torch::dropout(result.relu(), 0.5, is_training());
  }

  torch::nn::Linear own, others;
  bool last;
};

using layers = std::vector<std::shared_ptr<sage_layer>>;

khop::any_feature stored_as(const std::string& type, const torch::Tensor& values) {
  khop::cpu ctx;
  const khop::feature x(khop::from_tensor<float>(values));
  if (type == "half") return khop::narrow<khop::half>(ctx, x);
  if (type == "scaled8") return khop::narrow<khop::scaled8>(ctx, x);
  if (type != "float") throw std::invalid_argument("--rows takes float, half or scaled8");
  return x;
}

batch_plan plan_for(const torch::Tensor& seeds, std::vector<int> fanouts,
                    const khop::any_feature& x, const torch::Tensor& y,
                    khop::loader_options options) {
  const auto ids = khop::from_tensor<std::int64_t>(seeds);
  return {{ids.begin(), ids.end()},
          std::move(fanouts),
          {{"x", x}, {"y", khop::feature(khop::from_tensor<std::int64_t>(y))}},
          std::move(options)};
}

/// Each layer's output for all nodes is the next one's feature, so no neighborhood is expanded
/// twice.
template <khop::place Place>
torch::Tensor predict(const layers& model, const dataset& data, khop::any_feature x,
                      const batch_maker<Place>& batches) {
  const torch::NoGradGuard no_gradients;
  torch::Tensor h = data.x;
  for (const auto& layer : model) {
    std::vector<torch::Tensor> parts;
    batches(plan_for(torch::arange(h.size(0)), {-1}, x, data.y,
                     {.batch_size = 4096, .shuffle = false}))(0, [&](auto& batch) {
      parts.push_back(layer->forward(khop::to_tensor(std::move(batch.x)), batch.layers[0]).cpu());
    });
    h = torch::cat(parts);
    x = stored_as("float", h);
  }
  return h.argmax(1);
}

template <khop::place Place>
void train(const flags& given, const dataset& data, const batch_maker<Place>& batches) {
  torch::nn::Module whole;
  const layers model{
      whole.register_module("first", std::make_shared<sage_layer>(data.x.size(1), 64, false)),
      whole.register_module(
          "second", std::make_shared<sage_layer>(64, data.y.max().item<std::int64_t>() + 1, true))};
  whole.to(given.device());
  torch::optim::Adam optimizer(whole.parameters(),
                               torch::optim::AdamOptions(0.01).weight_decay(5e-4));
  const khop::any_feature x = stored_as(given.at("--rows"), data.x);
  const auto run_epoch = batches(plan_for(data.train, {10, 10}, x, data.y,
                                          {.seed = given.number("--seed"), .batch_size = 64}));

  stopwatch all, computing;
  double best_validation = -1, test = 0;
  for (std::size_t epoch = 0; epoch < given.number("--epochs"); ++epoch) {
    double loss_sum = 0;
    whole.train();
    all.start();
    run_epoch(epoch, [&](auto& batch) {
      computing.start();
      torch::Tensor h = khop::to_tensor(std::move(batch.x));
      for (std::size_t i = 0; i < model.size(); ++i) h = model[i]->forward(h, batch.layers[i]);
      const torch::Tensor loss =
          torch::cross_entropy_loss(h, khop::to_tensor(std::move(batch.y)).flatten());
      optimizer.zero_grad();
      loss.backward();
      optimizer.step();
      loss_sum += loss.item<double>() * static_cast<double>(h.size(0));
      computing.stop();
    });
    all.stop();

    whole.eval();
    const torch::Tensor right = (predict(model, data, x, batches) == data.y).to(torch::kDouble);
    const auto validation = right.index_select(0, data.validation).mean().item<double>();
    if (validation > best_validation)
      best_validation = validation, test = right.index_select(0, data.test).mean().item<double>();
    std::printf("epoch %zu loss %.4f validation accuracy %.3f\n", epoch + 1,
                loss_sum / static_cast<double>(data.train.size(0)), validation);
  }
  std::printf("waiting for batches: %.1f%% of training\n",
              100 * (1 - computing.seconds() / all.seconds()));
  std::printf("test accuracy %.3f\n", test);
}

}  // namespace

int main(int argc, char** argv) {
  return run_trainer(argc, argv, usage,
                     {{"--data", ""},
                      {"--rows", "float"},
                      {"--epochs", "30"},
                      {"--seed", "0"},
                      {"--device", "cpu"}},
                     [](const flags& given) {
                       const auto ctx = std::make_shared<khop::cpu>();
                       const dataset data = given.at("--data").empty()
                                                ? generate(*ctx)
                                                : load(*ctx, given.at("--data"));
#ifdef WITH_CUDA
                       if (given.device().is_cuda())
                         return train(given, data, gpu_batches(data.graph));
#endif
                       train<khop::place::host>(given, data, [&](batch_plan plan) {
                         return run_with(ctx, data.graph, std::move(plan));
                       });
                     });
}
