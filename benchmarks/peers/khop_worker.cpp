// khop's side of `compare`. It reads one command a line and answers with one line:
//
//   generate FOLDER NODES EDGES SIGMA HUB
//   generate-events FOLDER NODES EVENTS
//   setup KIND OPERATION FOLDER THREADS BATCH WIDTH FANOUT...  ->  the names of its contenders
//   run NAME FIRST COUNT                                       ->  milliseconds for each batch
#include <chrono>
#include <filesystem>
#include <iostream>
#include <iterator>
#include <memory>
#include <sstream>
#include <string>

#include "feature_cases.hpp"
#include "graph_cases.hpp"
#include "sampler_cases.hpp"
#include "temporal_cases.hpp"

namespace {

using namespace cases;

void generate(std::istream& in) {
  fs::path folder;
  workloads::graph_spec spec{};
  in >> folder >> spec.nodes >> spec.edges >> spec.sigma >> spec.hub;
  fs::create_directories(folder);
  khop::save_csc(folder / "graph", workloads::make_graph(spec));
  khop::save_npy(folder / "seeds.npy", workloads::permutation(spec.nodes, 5));
}

template <class Case>
contenders start(const settings& given, std::shared_ptr<void>& keep) {
  const auto made = std::make_shared<Case>(given);
  keep = made;
  return made->prepare();
}

void run(std::istream& in, const contenders& ready) {
  std::string name;
  std::size_t first = 0;
  std::size_t count = 0;
  in >> name >> first >> count;
  const contender& chosen = ready.at(name);
  for (std::size_t i = first; i < first + count; ++i) {
    chosen.untimed_before();
    const auto begin = std::chrono::steady_clock::now();
    chosen.call(i);
    const std::chrono::duration<double, std::milli> took = std::chrono::steady_clock::now() - begin;
    std::cout << took.count() << ' ';
  }
}

}  // namespace

int main() try {
  const std::map<std::string, decltype(&start<graph_case>)> kinds{
      {"graph", start<graph_case>},
      {"sampler", start<sampler_case>},
      {"wide", start<wide_case>},
      {"feature", start<feature_case>},
      {"temporal", start<temporal_case>}};
  std::shared_ptr<void> current;
  contenders ready;
  for (std::string line, command; std::getline(std::cin, line); std::cout << '\n' << std::flush) {
    std::istringstream in(line);
    in >> command;
    if (command == "generate") generate(in);
    if (command == "generate-events") generate_events(in);
    if (command == "run") run(in, ready);
    if (command != "setup") continue;
    settings given;
    std::string kind;
    in >> kind >> given.operation >> given.folder >> given.threads >> given.batch >> given.width;
    given.fanouts.assign(std::istream_iterator<int>(in), {});
    ready.clear();
    current.reset();
    ready = kinds.at(kind)(given, current);
    for (const auto& entry : ready) std::cout << entry.first << ' ';
  }
} catch (const std::exception& failure) {
  std::cerr << failure.what() << '\n';
  return 1;
}
