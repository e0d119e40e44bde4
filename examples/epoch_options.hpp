// The command line of khop_epoch.
#pragma once

#include <charconv>
#include <cstddef>
#include <cstdint>
#include <khop/khop.hpp>
#include <optional>
#include <sstream>
#include <stdexcept>
#include <string>
#include <vector>

inline constexpr const char* usage = R"(Runs an epoch of mini-batches: sample, reindex, gather.

  --edges FILE     an edge list; by default a graph is generated
  --features FILE  a .npy file with a row for each node; by default rows are generated
  --map            map that file instead of loading it
  --cache SIZE     cache the most linked nodes' rows, in RAM or on the GPU: 2GB, say
  --undirected     add the reverse of each edge, and drop repeats
  --nodes N        the size of the generated graph (200000)
  --fanouts LIST   from the seeds outwards; -1 takes all neighbors (15,10,5)
  --batch N        seeds in a batch (1024)
  --threads N      (all cores)
  --seed N         (a fresh one)
  --cpu            do not use a GPU
  --compare        check that the CUDA kernels give the CPU's batches, byte for byte
  --help
)";

struct epoch_options {
  std::string edges;
  std::string features;
  bool map = false;
  std::size_t cache = 0;
  bool undirected = false;
  std::uint32_t nodes = 200'000;
  std::vector<int> fanouts{15, 10, 5};
  std::size_t batch = 1024;
  int threads = 0;
  std::optional<std::uint64_t> seed;
  bool cpu = false;
  bool compare = false;
  bool help = false;
};

template <class T>
T parse_number(const std::string& flag, const std::string& text, T least) {
  T value{};
  const auto parsed = std::from_chars(text.data(), text.data() + text.size(), value);
  if (parsed.ec == std::errc() && *parsed.ptr == '\0' && value >= least) return value;
  throw std::invalid_argument(flag + " takes a whole number from " + std::to_string(least) +
                              " up, not '" + text + "'");
}

inline epoch_options parse_options(const std::vector<std::string>& words) {
  epoch_options options;
  for (std::size_t i = 0; i < words.size(); ++i) {
    const std::string& flag = words[i];
    const auto value = [&] {
      ++i;
      if (i == words.size() || words[i].empty())
        throw std::invalid_argument(flag + " needs a value");
      return words[i];
    };
    if (flag == "--edges") {
      options.edges = value();
    } else if (flag == "--features") {
      options.features = value();
    } else if (flag == "--map") {
      options.map = true;
    } else if (flag == "--cache") {
      options.cache = khop::parse_size(value());
    } else if (flag == "--undirected") {
      options.undirected = true;
    } else if (flag == "--nodes") {
      options.nodes = parse_number<std::uint32_t>(flag, value(), 1);
    } else if (flag == "--fanouts") {
      options.fanouts.clear();
      std::istringstream list(value());
      for (std::string item; std::getline(list, item, ',');) {
        options.fanouts.push_back(parse_number(flag, item, -1));
      }
    } else if (flag == "--batch") {
      options.batch = parse_number<std::size_t>(flag, value(), 1);
    } else if (flag == "--threads") {
      options.threads = parse_number(flag, value(), 0);
    } else if (flag == "--seed") {
      options.seed = parse_number<std::uint64_t>(flag, value(), 0);
    } else if (flag == "--cpu") {
      options.cpu = true;
    } else if (flag == "--compare") {
      options.compare = true;
    } else if (flag == "--help") {
      options.help = true;
    } else {
      throw std::invalid_argument("there is no option " + flag + ": see --help");
    }
  }
  return options;
}
