// The options of a loader, and the batches that it gives.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <tuple>
#include <vector>

#include "khop/detail/sample/members.hpp"
#include "khop/row_set.hpp"

namespace khop {

/// How far an epoch has come.
struct progress {
  std::uint64_t epoch;  ///< The epoch's number.
  std::size_t done;     ///< The batches handed over, with those before a resumption.
  std::size_t total;    ///< The batches of the whole epoch.
};

/// The options of a loader.
struct loader_options {
  /// The same seed gives the same batches. By default it is the context's next one. Ranks that
  /// shuffle must all give the same.
  std::optional<std::uint64_t> seed = std::nullopt;
  /// The most seeds of one batch.
  std::size_t batch_size = 1024;
  /// Give each epoch its own random order of the seeds.
  bool shuffle = true;
  /// Leave out the seeds that do not fill a batch on every rank.
  bool drop_last = false;
  /// The node features to read for every node of a batch. A typed one is named "type/name".
  std::vector<std::string> features = {};
  /// The tables to read for each seed. They have a row for each node, row or pair that can be one.
  /// For pairs that have edge ids, an edge feature will do.
  std::vector<std::string> labels = {};
  /// The edge features to read for every sampled edge. The sampler needs `.edge_ids`.
  std::vector<std::string> edge_features = {};
  /// How many background threads share out the context's threads. 0 makes each batch when it is
  /// asked for. -1 takes 2 on a GPU, and else the context's threads, up to 4.
  int workers = -1;
  /// The most batches that are ready or being made. 0 takes twice the workers.
  std::size_t prefetch = 0;
  /// Which share of the seeds this loader takes, from 0.
  std::size_t rank = 0;
  /// How many ranks share the seeds. Each seed goes to exactly one.
  std::size_t world_size = 1;
  /// Called on the caller's thread as each batch is handed over.
  std::function<void(const progress&)> on_progress = {};
  /// `dtype_of<float>` or `dtype_of<half>`: what to convert node and edge features of float, half,
  /// bfloat16 and scaled8 to. By default scaled8 becomes float, and the others stay as they are.
  std::optional<dtype> read_as = std::nullopt;
};

/// One step's input: a sample, and the rows that were read for it.
template <class Sample, place Place = place::host>
struct mini_batch {
  std::size_t index = 0;               ///< Its position in this rank's epoch.
  std::size_t num_seeds = 0;           ///< How many of the loader's seeds it was made from.
  Sample sample;                       ///< What the sampler returned.
  row_set<Place> features;             ///< A row for each of the sample's nodes.
  row_set<Place> labels;               ///< A row for each seed.
  list<row_set<Place>> edge_features;  ///< A set for each block, or one for a subgraph.
  list<std::int64_t> seeds = {};  ///< Those seeds, on the host: nodes, or numbers of rows or pairs.

  template <place Other, class Same = Sample>
  using at = mini_batch<typename Same::template at<Other>, Other>;
  static auto fields(auto& self) {
    return std::tie(self.index, self.num_seeds, self.sample, self.features, self.labels,
                    self.edge_features, self.seeds);
  }
};

}  // namespace khop
