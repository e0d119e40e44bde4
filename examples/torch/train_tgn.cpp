// Temporal link prediction: each event is scored against one negative, before it reaches memory.
// Sampling and memory stay on the CPU; with --device cuda the model runs on a GPU.
#include <fstream>
#include <random>

#include "tgn.hpp"
#include "trainer.hpp"

namespace {

constexpr const char* usage =
    R"(Trains a TGN on the first 70% of some events, and prints its average precision on the last 15%,
for the best epoch on the 15% between.

  --events FILE  an edge list with times; by default events are generated
  --time COLUMN  the name or position of its times (2)
  --epochs N     (8)
  --rate X       the learning rate (0.004)
  --seed N       (0)
  --device NAME  cpu or cuda (cpu)
  --scores FILE  write each test event's id and score there
  --leak 1       update memory before scoring, to see what that mistake does
)";

using event_list = khop::edge_list<std::int32_t, double>;
using event_source = khop::event_stream<double>;

/// Half of the events answer a recent one.
event_list generate(std::uint64_t seed) {
  event_list events{{}, {}, 500};
  std::mt19937_64 random(seed);
  for (std::size_t i = 0; i < 10'000; ++i) {
    const bool answers = i > 1000 && random() % 2 == 0;
    const std::size_t earlier = i - 1 - random() % 1000;
    const auto anyone = [&] { return static_cast<int>(random() % (1 + random() % 500)); };
    events.src.push_back(answers ? events.dst[earlier] : anyone());
    events.dst.push_back(answers ? events.src[earlier] : anyone());
    events.times.push_back(static_cast<double>(i));
  }
  return events;
}

event_list load(const flags& given) {
  khop::edge_list_options options{.time = given.at("--time").c_str(),
                                  .ids = khop::node_ids::mapped};
  if (given.at("--time").find_first_not_of("0123456789") == std::string::npos)
    options.time = given.number("--time");
  auto events = khop::read_edge_list<std::int32_t, double>(given.at("--events"), options);
  if (events.skipped.empty() || !events.skipped.back().starts_with("user_id,item_id"))
    return events;
  // In JODIE's own files, users and items both count from 0.
  options.ids = khop::node_ids::bipartite;
  events = khop::read_edge_list<std::int32_t, double>(given.at("--events"), options);
  for (auto& item : events.dst) item += static_cast<std::int32_t>(events.num_src);
  return events;
}

class ranking {
 public:
  void add(double score, bool is_event) {
    (is_event ? counts_[score].first : counts_[score].second) += 1;
  }

  double average_precision() const {
    double events = 0, all = 0, sum = 0;
    for (const auto& [score, count] : counts_) {
      events += count.first, all += count.first + count.second;
      sum += count.first * events / all;
    }
    return sum / events;
  }

 private:
  std::map<double, std::pair<double, double>, std::greater<>> counts_;
};

/// A rule that learns nothing: the less a destination has waited since its last event, the higher
/// it scores. It knows the events of earlier batches, as memory does, or else all earlier ones.
double recency_precision(event_context& tc, const event_source& test, bool whole_past) {
  ranking scores;
  for (const auto& batch : test.epoch(0)) {
    const std::vector<double> now = batch.times();
    auto block =
        khop::make_block(tc, batch.nodes(), whole_past ? now : std::vector(now.size(), now[0]));
    std::vector<double> last(now.size(), -HUGE_VAL);
    block.sample(1);
    for (std::size_t e = 0; e < block.num_edges(); ++e)
      last[static_cast<std::size_t>(block.dstindex()[e])] = block.ets()[e];
    for (std::size_t row = batch.size(); row < now.size(); ++row)
      scores.add(last[row] - now[row], row < 2 * batch.size());
  }
  return scores.average_precision();
}

struct outcome {
  double loss = 0;
  ranking scores;
  std::string lines;
};

struct experiment {
  event_store store;
  event_context tc;
  tgn model;
  bool leaks;
  stopwatch all, waiting;

  experiment(khop::cpu& ctx, const event_list& events, double tick, bool leak)
      : store(
            khop::make_temporal_graph(ctx, events.src, events.dst, events.times, events.num_nodes)),
        tc(ctx, store),
        model(tick),
        leaks(leak) {
    store.memory.emplace(ctx, events.num_nodes, tgn::width);
    store.mailbox.emplace(ctx, events.num_nodes, 1, tgn::width);
  }

  void forget() { store.memory->reset(tc.compute()), store.mailbox->reset(tc.compute()); }

  /// Learns, if there is an optimizer.
  outcome pass(const event_source& events, std::size_t epoch = 0,
               torch::optim::Optimizer* optimizer = nullptr) {
    const torch::AutoGradMode gradients(optimizer != nullptr);
    outcome result;
    all.start();
    const auto batches = events.epoch(epoch);
    for (std::size_t index = 0; index < batches.size(); ++index) {
      waiting.start();
      const auto batch = batches[index];
      auto head = batch.block<torch::Tensor>(tc);
      khop::dedup(head).sample(10);
      waiting.stop();

      if (leaks) model.remember(tc, store, batch);
      const torch::Tensor logits = model.score(head);
      const auto size = static_cast<std::int64_t>(batch.size());
      const auto loss = torch::binary_cross_entropy_with_logits(
          logits, (torch::arange(2 * size) < size).to(logits.options()));
      if (optimizer != nullptr) optimizer->zero_grad(), loss.backward(), optimizer->step();
      if (!leaks) model.remember(tc, store, batch);

      result.loss += loss.item<double>() / static_cast<double>(batches.size());
      const auto scores = khop::from_tensor<float>(logits.cpu());
      for (std::size_t i = 0; i < scores.size(); ++i)
        result.scores.add(scores[i], i < batch.size());
      for (std::size_t i = 0; i < batch.size(); ++i)
        result.lines += std::to_string(batch.eid[i]) + ' ' + std::to_string(scores[i]) + '\n';
    }
    all.stop();
    return result;
  }
};

void train(const flags& given) {
  khop::cpu ctx({.threads = 1});
  event_list events = given.at("--events").empty() ? generate(given.number("--seed")) : load(given);
  const std::size_t size = events.src.size();
  if (size < 20) throw std::invalid_argument("there are too few events to split");
  const double origin = *std::ranges::min_element(events.times);
  for (double& time : events.times) time -= origin;  // so that unused memory dates from the start
  const event_source stream(ctx, events.src, events.dst, events.times, events.num_nodes,
                            {.seed = given.number("--seed"), .batch_size = 200});
  const event_source training = stream.slice(0, size * 70 / 100),
                     validation = stream.slice(size * 70 / 100, size * 85 / 100),
                     test = stream.slice(size * 85 / 100, size);
  const double span = training.slice(training.size() - 1, training.size()).epoch(0)[0].ts[0];

  experiment run(ctx, events, span > 0 ? span * 1e-6 : 1, given.number("--leak") != 0);
  run.model.to(given.device());
  torch::optim::Adam optimizer(run.model.parameters(), std::stod(given.at("--rate")));
  run.pass(training), run.pass(validation);
  outcome best = run.pass(test);
  const double untrained = best.scores.average_precision();
  double best_validation = 0;
  for (std::size_t epoch = 1; epoch <= given.number("--epochs"); ++epoch) {
    run.forget();
    const double loss = run.pass(training, epoch, &optimizer).loss;
    const double precision = run.pass(validation).scores.average_precision();
    if (precision > best_validation) best_validation = precision, best = run.pass(test);
    std::printf("epoch %zu loss %.4f validation AP %.3f\n", epoch, loss, precision);
  }
  if (const std::string& path = given.at("--scores");
      !path.empty() && !(std::ofstream(path) << best.lines << std::flush)) {
    throw std::runtime_error("cannot write " + path);
  }
  std::printf("waiting for batches: %.1f%% of the time\n",
              100 * run.waiting.seconds() / run.all.seconds());
  std::printf("untrained AP %.3f, recency rule AP %.3f, or %.3f if it sees within a batch\n",
              untrained, recency_precision(run.tc, test, false),
              recency_precision(run.tc, test, true));
  std::printf("test AP %.3f\n", best.scores.average_precision());
}

}  // namespace

int main(int argc, char** argv) {
  return run_trainer(argc, argv, usage,
                     {{"--events", ""},
                      {"--time", "2"},
                      {"--epochs", "8"},
                      {"--rate", "0.004"},
                      {"--seed", "0"},
                      {"--device", "cpu"},
                      {"--scores", ""},
                      {"--leak", "0"}},
                     train);
}
