// The worker that makes a loader's batch: it samples, and then reads the named features.
#pragma once

#include <optional>
#include <string>
#include <utility>

#include "khop/detail/loader/tables.hpp"

namespace khop::detail {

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
        visit(sample.block(hop));
      if (sample.is_blocks) return;
    }
    visit(sample);
  } else {
    fail("edge features need a sample with `blocks`, or with `edge_ids` and `num_edges()`");
  }
}

/// A sample's nodes, which in a typed graph are those of one type.
template <class Sample>
decltype(auto) nodes_in(const Sample& sample, [[maybe_unused]] const std::string& type) {
  if constexpr (requires { sample.nodes_of(type); }) {
    return sample.nodes_of(type);
  } else {
    return (sample.nodes);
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
  Delivery& delivery() {
    if constexpr (hands_over) {
      return *other_;
    } else {
      return sampling_;
    }
  }

  template <class Sampler>
  auto sample(const Sampler& sampler, view<const std::int64_t> seeds, std::uint64_t seed) {
    return sampler(sampling_, seeds, seed);
  }

  template <class Sample>
  auto complete(Sample sample, view<const std::int64_t> seeds, const batch_contents& wanted,
                [[maybe_unused]] const auto& sampler) {
    row_set<memory> features, labels;
    for (const named_feature& entry : wanted.features)
      read(features, entry, nodes_in(sample, type_in(entry.name)));
    for (const named_feature& entry : wanted.labels) {
      if constexpr (requires { sampler.edge_ids_of_pairs(); }) {
        if (entry.by_edge)
          read_by_edge(labels, entry, sampler.edge_ids_of_pairs().take(sampling_, seeds));
      }
      if (!entry.by_edge) read(labels, entry, seeds);
    }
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
                const batch_contents& /*wanted*/, const auto& /*sampler*/) {
    return hand_over(sampling_, delivery(), std::move(batch));
  }

 private:
  /// On the CPU all ids are 64-bit by now, so that its gather is compiled for one type.
  template <class Ids>
  void read(row_set<memory>& rows, const named_feature& entry, const Ids& ids) {
    using id = element_of<Ids>;
    if constexpr (Sampling::memory == place::host && !hands_over &&
                  !std::is_same_v<id, std::int64_t>) {
      read(rows, entry, cast<std::int64_t>(sampling_, ids));
    } else {
      read_listed(rows, entry,
                  view<const id, place_of<Ids> == place::device ? place::device : place::host>(
                      data_of(ids), std::size(ids)));
    }
  }

  [[gnu::noinline]] void read_listed(row_set<memory>& rows, const named_feature& entry, auto ids) {
    rows.entries.push_back(
        read_for(sampling_, delivery(), entry.name, entry.table, ids, entry.read_as));
  }

  void read_by_edge(row_set<memory>& rows, const named_feature& entry, const any_ids& edge_ids) {
    typename Sampling::job job(sampling_);
    read(rows, entry, edge_ids.load(job));
  }

  template <class Sample>
  list<row_set<memory>> read_edges(const named_features& wanted, const Sample& sample) {
    list<row_set<memory>> sets;
    if (wanted.empty()) return sets;
    for_each_edge_list(sample, [&](const auto& part) {
      row_set<memory>& rows = sets.emplace_back();
      for (const named_feature& entry : wanted) {
        if constexpr (requires { part.edges_of(entry.name); }) {
          read(rows, entry, part.edges_of(type_in(entry.name)).edge_ids);
        } else {
          read(rows, entry, part.edge_ids);
        }
      }
    });
    return sets;
  }

  Sampling sampling_;
  std::optional<Delivery> other_;
};

}  // namespace khop::detail
