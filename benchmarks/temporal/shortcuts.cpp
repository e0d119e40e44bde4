// How well two rules that learn nothing tell the last 15% of some events from khop's default
// negatives. A score near 1 would mean that the negatives give the answer away.
//
//   khop_shortcuts EVENTS    with the source, the destination and the time in its first columns
#include <cstdio>
#include <khop/khop.hpp>
#include <map>
#include <set>

namespace {

using ids = std::vector<std::int64_t>;

/// Of a rule that says yes or no, with one negative for each event.
template <class Rule>
double average_precision(const khop::event_batch<double>& events, const ids& negatives,
                         const Rule& rule) {
  double right = 0, wrong = 0;
  for (std::size_t i = 0; i < events.size(); ++i) {
    right += rule(events.src[i], events.dst[i], events.ts[i]);
    wrong += rule(events.src[i], negatives[i], events.ts[i]);
  }
  const double recall = right / static_cast<double>(events.size());
  return recall * right / std::max(right + wrong, 1.0) + (1 - recall) / 2;
}

}  // namespace

int main(int argc, char** argv) try {
  if (argc != 2) throw std::invalid_argument("usage: khop_shortcuts EVENTS");
  khop::cpu ctx({.seed = 1});
  const auto all = khop::read_edge_list<std::int64_t, double>(
      argv[1], {.src = 0, .dst = 1, .time = 2, .ids = khop::node_ids::mapped});
  const std::size_t size = all.src.size();
  const khop::event_stream stream(ctx, all.src, all.dst, all.times, all.num_nodes,
                                  {.batch_size = size});
  const auto test = stream.slice(size * 85 / 100, size).epoch(0)[0];
  const khop::link_index index(
      ctx, khop::make_temporal_graph(ctx, all.src, all.dst, all.times, all.num_nodes));
  const auto drawn = index.negatives().sample(ctx, test.src, test.ts, 1, {.avoid = test.dst});

  std::map<std::pair<std::int64_t, std::int64_t>, double> first_met;
  for (std::size_t i = 0; i < size; ++i) {
    double& first =
        first_met.emplace(std::minmax(all.src[i], all.dst[i]), all.times[i]).first->second;
    first = std::min(first, all.times[i]);
  }
  const std::set destinations(all.dst.begin(), all.dst.end());
  const auto met_before = [&](std::int64_t src, std::int64_t dst, double now) {
    const auto found = first_met.find(std::minmax(src, dst));
    return found != first_met.end() && found->second < now;
  };
  const auto is_destination = [&](std::int64_t, std::int64_t dst, double) {
    return destinations.contains(dst);
  };
  for (const auto& [name, negatives] :
       {std::pair("event_stream", test.neg), {"link_index", ids(drawn.begin(), drawn.end())}}) {
    std::printf("%-12s  met before %.3f  is ever a destination %.3f\n", name,
                average_precision(test, negatives, met_before),
                average_precision(test, negatives, is_destination));
  }
} catch (const std::exception& failure) {
  std::fprintf(stderr, "%s\n", failure.what());
  return 1;
}
