// A header of unusual names looks like an edge when the ids are names too. It is read as one, and
// judged at the end by how it differs from the others.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "khop/io/columns.hpp"
#include "khop/io/numbers.hpp"

namespace khop::detail {

/// Whether it has digits, capitals and small letters: a bit for each.
inline unsigned style_of(std::string_view name) {
  unsigned style = 0;
  for (const char c : name) {
    style |= is_digit(c) ? 1U : c >= 'A' && c <= 'Z' ? 2U : c >= 'a' && c <= 'z' ? 4U : 0U;
  }
  return style;
}

template <class Edges>
class header_judge {
 public:
  explicit header_judge(const Edges& edges) : edges_(edges), count_(edges.num_rows) {}

  /// Whether the first edge touches no other, and there is more to set it apart.
  [[gnu::cold]] bool accepts() const {
    if (count_ == 0) return false;
    for (std::size_t i = 1; i < count_; ++i) {
      if (is_in_first(node(0, i)) || is_in_first(node(1, i))) return false;
    }
    return (stands_out(0) && stands_out(1)) || (count_ > 1 && 20 * other_lone_edges() < count_);
  }

 private:
  bool two_sides() const { return edges_.ids.empty(); }
  bool is_in_first(std::size_t each) const { return each == node(0, 0) || each == node(1, 0); }

  std::size_t node(std::size_t side, std::size_t i) const {
    if (side == 0) return as_size(edges_.src[i]);
    return as_size(edges_.dst[i]) + (two_sides() ? edges_.num_src : 0);
  }

  const std::string& name(std::size_t side, std::size_t i) const {
    const auto& names = !two_sides() ? edges_.ids : side == 0 ? edges_.src_ids : edges_.dst_ids;
    return names[as_size((side == 0 ? edges_.src : edges_.dst)[i])];
  }

  /// As the only word for a kind of node, or by a style that all the others agree against.
  bool stands_out(std::size_t side) const {
    const unsigned first = style_of(name(side, 0));
    unsigned differs = count_ > 2 ? ~0U : 0U;
    bool only_kind = names_a_kind(name(side, 0));
    for (std::size_t i = 1; i < count_ && (differs != 0 || only_kind); ++i) {
      differs &= first ^ style_of(name(side, i));
      only_kind = only_kind && !names_a_kind(name(side, i));
    }
    return differs != 0 || only_kind;
  }

  std::size_t other_lone_edges() const {
    std::vector<unsigned char> degree(edges_.num_nodes);  // up to 2
    const auto touch = [&](std::size_t each) { degree[each] = degree[each] == 0 ? 1 : 2; };
    for (std::size_t i = 1; i < count_; ++i) {
      touch(node(0, i));
      if (node(1, i) != node(0, i)) touch(node(1, i));
    }
    std::size_t lone = 0;
    for (std::size_t i = 1; i < count_; ++i) {
      lone += degree[node(0, i)] == 1 && degree[node(1, i)] == 1 ? 1U : 0U;
    }
    return lone;
  }

  const Edges& edges_;
  std::size_t count_;
};

}  // namespace khop::detail
