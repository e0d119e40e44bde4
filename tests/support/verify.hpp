// Verifiers that know only the list of edges, and share no code with the samplers. Each returns
// what is wrong with a sample that has edge ids, or nothing.
#pragma once

#include <algorithm>
#include <map>
#include <set>
#include <string>
#include <unordered_map>
#include <vector>

#include "support/graphs.hpp"
#include "support/laws.hpp"

namespace test {

inline std::size_t at(std::int64_t index) { return static_cast<std::size_t>(index); }

/// The seeds, then ids in order of first appearance.
struct first_seen {
  ids nodes;
  std::unordered_map<std::int64_t, std::int64_t> labels;

  explicit first_seen(ids seeds) : nodes(std::move(seeds)) {
    for (std::size_t i = 0; i < nodes.size(); ++i) labels.emplace(nodes[i], i);
  }

  std::int64_t label(std::int64_t id) {
    const auto entry = labels.emplace(id, nodes.size());
    if (entry.second) nodes.push_back(id);
    return entry.first->second;
  }
};

class verifier {
 public:
  explicit verifier(edges list, bool replace = false)
      : edges_(std::move(list)), into_(at(edges_.num_nodes)), replace_(replace) {
    for (std::size_t id = 0; id < edges_.dst.size(); ++id) {
      into_[at(edges_.dst[id])].push_back(static_cast<std::int64_t>(id));
    }
  }

  template <class Sample>
  std::string neighbors(const Sample& sample, const ids& seeds, std::int64_t k) const {
    ids picked = values(sample.edge_ids);
    if (sample.counts.size() != seeds.size()) return "not one count for each seed";
    if (!follows_rule(seeds, values(sample.counts), picked, k)) return "a column breaks the rule";
    for (std::int64_t& id : picked) id = edges_.src[at(id)];
    return picked == values(sample.neighbors) ? "" : "a neighbor is not its edge's source";
  }

  template <class Batch>
  std::string blocks(const Batch& batch, const ids& seeds, const ids& fanouts) const {
    first_seen seen(seeds);
    if (batch.blocks.size() != fanouts.size()) return "not one block for each fanout";
    for (std::size_t hop = 0; hop < fanouts.size(); ++hop) {
      const auto& block = batch.blocks[hop];
      const ids picked = values(block.edge_ids);
      ids counts = values(block.colptr);
      if (block.num_dst() != seen.nodes.size() || counts[0] != 0) return "wrong destinations";
      std::adjacent_difference(counts.begin(), counts.end(), counts.begin());
      counts.erase(counts.begin());
      if (!follows_rule(seen.nodes, counts, picked, fanouts[hop]))
        return "a column breaks the rule";
      if (sources(picked, seen) != values(block.row)) return "wrong local ids";
      if (block.num_src() != seen.nodes.size()) return "wrong num_src";
    }
    return values(batch.nodes) == seen.nodes ? "" : "wrong nodes";
  }

  template <class Batch>
  std::string subgraph(const Batch& batch, const ids& seeds, const ids& fanouts) const {
    first_seen seen(seeds);
    const ids all_picked = values(batch.edge_ids);
    const ids all_dst = values(batch.dst);
    ids src;
    ids added{static_cast<std::int64_t>(seeds.size())};
    if (batch.edges_per_hop.size() != fanouts.size()) return "not one edge count for each hop";
    if (!std::is_sorted(all_dst.begin(), all_dst.end())) return "destinations do not ascend";
    for (std::size_t hop = 0; hop < fanouts.size(); ++hop) {
      const ids frontier(seen.nodes.end() - added.back(), seen.nodes.end());
      const std::size_t known = seen.nodes.size();
      ids counts(frontier.size());
      ids picked;
      for (std::size_t i = src.size(); i < src.size() + batch.edges_per_hop[hop]; ++i) {
        ++counts.at(at(all_dst.at(i)) - (known - frontier.size()));
        picked.push_back(all_picked.at(i));
      }
      if (!follows_rule(frontier, counts, picked, fanouts[hop])) return "a column breaks the rule";
      for (const std::int64_t label : sources(picked, seen)) src.push_back(label);
      added.push_back(static_cast<std::int64_t>(seen.nodes.size() - known));
    }
    if (src != values(batch.src) || src.size() != all_dst.size()) return "wrong local ids";
    if (added != values(batch.nodes_per_hop)) return "wrong nodes_per_hop";
    return values(batch.nodes) == seen.nodes ? "" : "wrong nodes";
  }

 private:
  ids sources(ids picked, first_seen& seen) const {
    for (std::int64_t& id : picked) id = seen.label(edges_.src[at(id)]);
    return picked;
  }

  bool column_follows_rule(std::int64_t node, const ids& picked, std::int64_t k) const {
    const ids& all = into_[at(node)];
    if (k == -1 || all.empty() || (!replace_ && all.size() <= at(k))) return picked == all;
    const std::set distinct(picked.begin(), picked.end());
    return picked.size() == at(k) && (replace_ || distinct.size() == at(k)) &&
           std::includes(all.begin(), all.end(), distinct.begin(), distinct.end());
  }

  bool follows_rule(const ids& nodes, const ids& counts, const ids& picked, std::int64_t k) const {
    auto next = picked.begin();
    for (std::size_t i = 0; i < nodes.size(); next += counts[i++]) {
      if (counts[i] < 0 || counts[i] > picked.end() - next) return false;
      if (!column_follows_rule(nodes[i], ids(next, next + counts[i]), k)) return false;
    }
    return next == picked.end();
  }

  edges edges_;
  std::vector<ids> into_;
  bool replace_;
};

}  // namespace test
