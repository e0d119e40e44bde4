// A first line that counts the nodes and the edges looks like an edge. Only the rows below it can
// tell the two apart, so it is read as one and judged at the end.
#pragma once

#include <algorithm>
#include <cstddef>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "khop/io/fields.hpp"
#include "khop/io/numbers.hpp"

namespace khop::detail {

/// The numbers of a line that is one to three whole numbers, perhaps after DIMACS's "p edge".
inline std::vector<std::size_t> counts_in(std::string_view line) {
  if (line.starts_with("p "))
    line.remove_prefix(lesser(line.find_first_of("123456789"), line.size()));
  std::vector<std::size_t> counts;
  for (std::string_view word; !(word = take_word(line)).empty();) {
    if (counts.size() == 3 || parse_whole(word, counts.emplace_back()) != whole_flaw::none)
      return {};
  }
  return counts;
}

/// The ids of some nodes. Names count as numbered from 1.
class id_tally {
 public:
  /// `names` has the file's id of each node, unless they are as given.
  template <class Node>
  void add(std::span<const Node> nodes, const std::vector<std::string>& names) {
    for (const Node node : nodes) {
      std::size_t id = as_size(node);
      if (id >= seen_.size()) seen_.resize(id + 1);
      if (seen_[id]) continue;
      seen_[id] = true;
      ++distinct_;
      if (!names.empty() && !parse_number(names[id], id)) numbers_ = false;
      has_zero_ = has_zero_ || id == 0;
      most_ = std::max(most_, id);
    }
  }

  /// What is added next is another set of nodes.
  void change_sides() { seen_.clear(); }

  bool fit_in(std::size_t count) const {
    return numbers_ ? count > most_ || (count == most_ && !has_zero_) : count >= distinct_;
  }
  bool come_to(std::size_t count) const {
    return count == distinct_ ||
           (numbers_ && (count - 1 == most_ || (count == most_ && !has_zero_)));
  }
  bool reach(std::size_t count) const { return numbers_ && count == most_; }

 private:
  std::vector<bool> seen_;
  std::size_t distinct_ = 0;
  std::size_t most_ = 0;
  bool has_zero_ = false;
  bool numbers_ = true;
};

/// Small numbers agree by chance, so the fewer the rows, the closer the match must be.
template <class Edges>
class counts_judge {
 public:
  explicit counts_judge(const Edges& edges) : edges_(edges), rows_(edges.num_rows - 1) {}

  /// Whether the numbers of the first row describe the other rows.
  [[gnu::cold]] bool accepts(const std::vector<std::size_t>& counts) const {
    if (counts.size() < 2 || edges_.num_rows < 2) return false;
    const bool pair = counts.size() == 2;
    if (is_size(counts[0], counts[1], pair) || is_size(counts[1], counts[0], false)) return true;
    if (pair) return false;
    if (counts[0] == counts[1] && is_size(counts[0], counts[2], true)) return true;
    return counts[2] == rows_ && is_node_count(counts[0], tally(true, false), false) &&
           is_node_count(counts[1], tally(false, true), false);
  }

 private:
  /// Either the count or the list may have each edge in both directions.
  bool is_size(std::size_t nodes, std::size_t edges, bool usual_form) const {
    const bool doubled = edges == 2 * rows_ || (2 * edges == rows_ && has_both_directions());
    return (edges == rows_ || doubled) &&
           is_node_count(nodes, tally(true, true), usual_form && !doubled);
  }

  bool is_node_count(std::size_t count, const id_tally& ids, bool usual_form) const {
    if (count < 2) return false;
    if (rows_ >= 10) return ids.come_to(count) || ids.fit_in(count) || ids.reach(count);
    return (rows_ >= 3 && ids.come_to(count)) || (usual_form && ids.fit_in(count));
  }

  /// By a checksum in which an edge and its reverse cancel. Two sides share no numbers to compare.
  bool has_both_directions() const {
    std::size_t balance = 0;
    for (std::size_t i = 1; i <= rows_; ++i) {
      const std::size_t from = as_size(edges_.src[i]) + 1;
      const std::size_t to = as_size(edges_.dst[i]) + 1;
      balance += from * to * to * to - to * from * from * from;
    }
    return balance == 0 || !edges_.src_ids.empty();
  }

  id_tally tally(bool sources, bool destinations) const {
    const bool two_sides = !edges_.src_ids.empty();
    id_tally ids;
    if (sources) ids.add(std::span(edges_.src).subspan(1), two_sides ? edges_.src_ids : edges_.ids);
    if (two_sides) ids.change_sides();
    if (destinations) {
      ids.add(std::span(edges_.dst).subspan(1), two_sides ? edges_.dst_ids : edges_.ids);
    }
    return ids;
  }

  const Edges& edges_;
  std::size_t rows_;
};

}  // namespace khop::detail
