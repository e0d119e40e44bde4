// A loader's batch, and the worker that makes one: sample, then read the named features.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <tuple>
#include <type_traits>
#include <utility>
#include <vector>

#include "khop/feature/hand_over.hpp"
#include "khop/loader/tables.hpp"

namespace khop {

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

namespace detail {

/// One hop of a typed sample.
template <class Sample>
struct typed_block {
  auto edges_of(std::string_view relation) const { return sample.edges_of(relation, hop); }

  const Sample& sample;
  std::size_t hop;
};

/// Calls visit(part) for each block of a sample, or for the whole of it.
template <class Sample, class Visit>
void for_each_edge_list(const Sample& sample, const Visit& visit) {
  if constexpr (requires { sample.blocks; }) {
    for (const auto& hop : sample.blocks) for_each_edge_list(hop, visit);
  } else if constexpr (requires { sample.edge_ids.size() == sample.num_edges(); }) {
    if (sample.edge_ids.size() != sample.num_edges())
      fail("edge features need a sampler with .edge_ids = true");
    if constexpr (requires { sample.is_blocks; }) {
      for (std::size_t hop = 0; sample.is_blocks && hop < sample.hops; ++hop)
        visit(typed_block<Sample>{sample, hop});
      if (sample.is_blocks) return;
    }
    visit(sample);
  } else {
    fail("edge features need a sample with `blocks`, or with `edge_ids` and `num_edges()`");
  }
}

/// Samples with one kind of context, and delivers in the memory of the same or another.
template <class Sampling, class Delivery>
class batch_worker {
  static constexpr bool hands_over = !std::is_same_v<Sampling, Delivery>;
  static constexpr place memory = Delivery::memory;

 public:
  batch_worker(const Sampling& sampling, const Delivery& delivery, std::size_t workers)
      : sampling_(sampling.sibling(workers)) {
    if constexpr (hands_over) other_.emplace(delivery.sibling(workers));
  }

  Sampling& sampling() { return sampling_; }

  template <class Sampler>
  auto sample(const Sampler& sampler, view<const std::int64_t> seeds, std::uint64_t seed) {
    return sampler(sampling_, seeds, seed);
  }

  template <class Sample>
  auto complete(Sample sample, view<const std::int64_t> seeds, const batch_contents& wanted) {
    auto features = read(wanted.features, [&]([[maybe_unused]] const named_feature& entry) {
      if constexpr (requires { sample.nodes_of(entry.name); }) {
        return sample.nodes_of(type_in(entry.name));
      } else {
        return view<const element_of<decltype(sample.nodes)>, place_of<decltype(sample.nodes)>>(
            detail::data_of(sample.nodes), std::size(sample.nodes));
      }
    });
    list<std::int64_t> edges;
    auto labels = read(wanted.labels, [&](const named_feature& entry) {
      if (!entry.by_edge) return seeds;
      edges.clear();
      for (const std::int64_t pair : seeds) edges.push_back((*wanted.pair_edges)[as_size(pair)]);
      return view<const std::int64_t>(edges.data(), edges.size());
    });
    auto edge_features = read_edges(wanted.edge_features, sample);
    auto delivered = hand_over(sampling_, delivery(), std::move(sample));
    return mini_batch<decltype(delivered), memory>{0,
                                                   seeds.size(),
                                                   std::move(delivered),
                                                   std::move(features),
                                                   std::move(labels),
                                                   std::move(edge_features)};
  }

  /// For a sampler that reads the features itself.
  template <class Sample>
  auto complete(mini_batch<Sample> batch, view<const std::int64_t> /*seeds*/,
                const batch_contents& /*wanted*/) {
    return hand_over(sampling_, delivery(), std::move(batch));
  }

 private:
  Delivery& delivery() {
    if constexpr (hands_over) {
      return *other_;
    } else {
      return sampling_;
    }
  }

  template <class IdsFor>
  row_set<memory> read(const named_features& wanted, const IdsFor& ids_for) {
    row_set<memory> rows;
    for (const named_feature& entry : wanted)
      rows.entries.push_back(
          read_for(sampling_, delivery(), entry.name, entry.table, ids_for(entry)));
    return rows;
  }

  template <class Sample>
  list<row_set<memory>> read_edges(const named_features& wanted, const Sample& sample) {
    list<row_set<memory>> sets;
    if (wanted.empty()) return sets;
    for_each_edge_list(sample, [&](const auto& part) {
      sets.push_back(read(wanted, [&]([[maybe_unused]] const named_feature& entry) {
        if constexpr (requires { part.edges_of(entry.name); }) {
          return part.edges_of(type_in(entry.name)).edge_ids;
        } else {
          return part.edge_ids.view();
        }
      }));
    });
    return sets;
  }

  Sampling sampling_;
  std::optional<Delivery> other_;
};

}  // namespace detail
}  // namespace khop
