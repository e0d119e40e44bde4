// What a loader can be told.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <tuple>
#include <vector>

#include "khop/detail/sample/members.hpp"
#include "khop/row_set.hpp"

namespace khop {

struct progress {
  std::uint64_t epoch;
  std::size_t done;  ///< batches handed over, those before a resumption included
  std::size_t total;
};

struct loader_options {
  /// By default the context's next one. Ranks that shuffle must all give the same.
  std::optional<std::uint64_t> seed = std::nullopt;
  std::size_t batch_size = 1024;
  bool shuffle = true;
  /// Leave out the seeds that do not fill a batch on every rank.
  bool drop_last = false;
  /// Node features, read for every node of a batch.
  std::vector<std::string> features = {};
  /// Tables with a row for each node, row or pair that can be a seed; for pairs, edge features too.
  std::vector<std::string> labels = {};
  std::vector<std::string> edge_features = {};
  /// Background threads; 0 makes each batch when it is asked for. -1: 2 on a GPU, else the
  /// context's threads, up to 4. The workers share out the context's threads.
  int workers = -1;
  /// The most batches that are ready or being made. 0: twice the workers.
  std::size_t prefetch = 0;
  std::size_t rank = 0;
  std::size_t world_size = 1;
  /// Called on the caller's thread as each batch is handed over.
  std::function<void(const progress&)> on_progress = {};
};

template <class Sample, place Place = place::host>
struct mini_batch {
  std::size_t index = 0;      ///< within this rank's epoch
  std::size_t num_seeds = 0;  ///< the seeds are the first of sample.nodes
  Sample sample;
  row_set<Place> features;             ///< a row for each of sample.nodes
  row_set<Place> labels;               ///< a row for each seed
  list<row_set<Place>> edge_features;  ///< a set for each block, or one for a subgraph

  template <place Other, class Same = Sample>
  using at = mini_batch<typename Same::template at<Other>, Other>;
  static auto fields(auto& self) {
    return std::tie(self.index, self.num_seeds, self.sample, self.features, self.labels,
                    self.edge_features);
  }
};

}  // namespace khop
