// A graph's features by name, which a loader or a temporal model reads together.
#pragma once

#include <map>
#include <string>
#include <utility>

#include "khop/detail/feature/named_reads.hpp"

namespace khop {

/// What the rows of a feature belong to.
enum class domain {
  node,  ///< There is a row for each node.
  edge   ///< There is a row for each edge id.
};

/// The name of a feature in a store. Keys can be compared.
struct feature_key {
  khop::domain domain = domain::node;  ///< Whether it is of nodes or of edges.
  std::string type;                    ///< The node type or relation, or empty.
  std::string name;                    ///< What it is called within that type.

  /// A bare name is that of a node feature in a graph without types.
  feature_key(const char* node_feature) : name(node_feature) {}
  feature_key(std::string node_feature) : name(std::move(node_feature)) {}
  /// Takes the three fields in their order.
  feature_key(khop::domain of, std::string of_type, std::string called)
      : domain(of), type(std::move(of_type)), name(std::move(called)) {}

  friend auto operator<=>(const feature_key&, const feature_key&) = default;
};

/// The key of a node feature, of one node type if that is given.
inline feature_key node_key(std::string name, std::string type = "") {
  return {domain::node, std::move(type), std::move(name)};
}

/// The key of an edge feature, of one relation if that is given.
inline feature_key edge_key(std::string name, std::string type = "") {
  return {domain::edge, std::move(type), std::move(name)};
}

/// The key as "x", "node/user/x" or "edge/weight", which is also its file's path in a saved store.
inline std::string to_string(const feature_key& key) {
  const char* const folder = key.domain == domain::edge ? "edge/" : key.type.empty() ? "" : "node/";
  return detail::concat(folder, key.type, key.type.empty() ? "" : "/", key.name);
}

/// A map from keys to features. It holds handles, so a feature that is updated, pinned or cached is
/// so in every store that has it.
class feature_store {
 public:
  feature_store() = default;
  /// Adds each feature, as in `{{"x", x}, {edge_key("w"), w}}`.
  [[gnu::cold]] feature_store(std::initializer_list<std::pair<feature_key, any_feature>> features) {
    for (const auto& entry : features) add(entry.first, entry.second);
  }

  /// Adds a handle of `values`. Throws invalid_argument if the key is taken.
  [[gnu::cold]] void add(const feature_key& key, const any_feature& values) {
    if (!features_.emplace(key, values).second)
      detail::fail("the store already has '", to_string(key), "'");
  }
  void remove(const feature_key& key) { features_.erase(key); }  ///< A missing key does no harm.

  /// Whether a feature has this key.
  bool contains(const feature_key& key) const { return features_.contains(key); }
  std::size_t size() const { return features_.size(); }  ///< How many features there are.
  /// An iterator over pairs of a key and an any_feature, in the order of the keys.
  auto begin() const { return features_.begin(); }
  auto end() const { return features_.end(); }

  /// The feature with this key. Throws invalid_argument if there is none.
  any_feature at(const feature_key& key) const {
    if (const auto found = features_.find(key); found != end()) return found->second;
    std::string known;
    for (const auto& entry : features_) known += detail::concat(" '", to_string(entry.first), "'");
    detail::fail("the store has no '", to_string(key), "'; it has",
                 known.empty() ? " nothing" : known);
  }

  /// The feature with this key, as a table of `T`. Throws invalid_argument unless it is one.
  template <class T>
  feature<T> get(const feature_key& key) const {
    const any_feature found = at(key);
    detail::require_type(found.type(), dtype_of<T>, to_string(key));
    return feature<T>(found);
  }

  /// Gathers the rows of `ids` from every feature of one domain and type.
  ///
  /// Throws what feature::read throws, and invalid_argument if there is no such feature.
  template <context Ctx, integer_range Ids = id_list>
  [[nodiscard]] row_set<Ctx::memory> read(Ctx& ctx, const Ids& ids, domain of = domain::node,
                                          const std::string& type = "") const {
    return collect<Ctx::memory>(of, type, [&](const std::string& name, const any_feature& from) {
      return detail::read_named<Ctx::memory>(ctx, ctx, name, from, ids);
    });
  }

  /// The same for `count` rows from `first` on.
  template <context Ctx>
  [[nodiscard]] row_set<Ctx::memory> slice(Ctx& ctx, std::size_t first, std::size_t count,
                                           domain of = domain::node,
                                           const std::string& type = "") const {
    return collect<Ctx::memory>(of, type, [&](const std::string& name, const any_feature& from) {
      return named_rows<Ctx::memory>{
          name, from.type(), from.row_shape().stacked(count),
          detail::slice_rows<std::byte>(ctx, from.table_to_read(), first, count,
                                        {count, from.table().row_bytes})};
    });
  }

  template <class F>
  feature_store with_memory(const F& f) const {
    feature_store other;
    for (const auto& entry : features_) other.add(entry.first, entry.second.with_memory(f));
    return other;
  }

  template <class F>
  void replace_memory(const F& f) {
    for (auto& entry : features_) entry.second.replace_memory(f);
  }

  // For khop's own use.

  /// The key of a feature without a type; for an empty name, of the only one of its domain.
  feature_key resolve(domain of, const std::string& name) const {
    feature_key key(of, "", name);
    if (!name.empty()) return key;
    std::size_t found = 0;
    for (const auto& entry : features_) {
      if (entry.first.domain == of && entry.first.type.empty()) key = entry.first, ++found;
    }
    if (found != 1)
      detail::fail("the store has ", found, of == domain::node ? " node" : " edge",
                   " features: a name is needed unless it has 1");
    return key;
  }

 private:
  template <place Place, class Read>
  row_set<Place> collect(domain of, const std::string& type, const Read& read_one) const {
    row_set<Place> rows;
    for (const auto& [key, from] : features_) {
      if (key.domain == of && key.type == type) rows.entries.push_back(read_one(key.name, from));
    }
    if (rows.entries.empty())
      detail::fail("the store has nothing under '", to_string(feature_key(of, type, "*")), "'");
    return rows;
  }

  std::map<feature_key, any_feature> features_;
};

}  // namespace khop
