// Ids that are names. They are looked up a batch at a time, so that the cache misses overlap. Any
// text would make a node, so this also looks out for text that was not meant as one: a header, a
// total, a missing value, a rounded number.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "khop/io/layout.hpp"
#include "khop/io/names.hpp"
#include "khop/io/numbers.hpp"

namespace khop::detail {

/// Side 0 is the source, and side 1 the destination.
template <class Node>
class mapped_ids {
 public:
  mapped_ids(const line_reader& lines, const table_layout& layout, const edge_list_options& options,
             std::vector<Node>& src, std::vector<Node>& dst)
      : lines_(lines), layout_(layout), options_(options), src_(src), dst_(dst) {}

  name_table& names(std::size_t side) { return names_[two_sides() ? side : 0]; }
  std::size_t num_nodes() const { return names_[0].size() + names_[1].size(); }

  void add(std::string_view src, std::string_view dst) {
    enqueue(src, 0);
    enqueue(dst, 1);
    if (queue_.size() == batch_size) flush();
  }

  void finish() {
    flush();
    for (const disguised& each : disguised_) {
      if (!names(each.side).contains(each.seen)) continue;
      lines_.reject_at(each.line, "an id differs from ", shown(each.seen), " only in blanks or ",
                       "invisible characters", mend_or_keep);
    }
  }

 private:
  static constexpr std::size_t batch_size = 64;
  static constexpr const char* mend_or_keep =
      ": mend the line, or pass .verbatim_ids = true if it names a node";

  struct queued {
    std::uint64_t key;
    std::size_t end;  // in text_
    std::size_t line;
  };

  /// An id with a character that cannot be seen, such as a no-break space.
  struct disguised {
    std::string seen;
    std::size_t side;
    std::size_t line;
  };

  bool two_sides() const { return options_.ids == node_ids::bipartite; }

  void enqueue(std::string_view name, std::size_t side) {
    // pandas may write one column as floats and the other as integers.
    if (name.ends_with('0') && !options_.verbatim_ids && name.ends_with(".0") &&
        all_digits(name.substr(0, name.size() - 2))) {
      name.remove_suffix(2);
    }
    text_ += name;
    queued& last = queue_.emplace_back();
    last = {name_table::key_of(name), text_.size(), lines_.number()};
    names(side).prefetch_slot(last.key);
  }

  [[gnu::noinline]] void flush() {
    for (std::size_t i = 0; i < queue_.size(); ++i) names(i % 2).prefetch_name(queue_[i].key);
    for (std::size_t i = 0, start = 0; i < queue_.size(); start = queue_[i++].end) {
      const std::string_view name(text_.data() + start, queue_[i].end - start);
      const std::size_t known = names(i % 2).size();
      const std::size_t node = names(i % 2).enter(name, queue_[i].key);
      if (node == known) check_new(name, i % 2, queue_[i].line);
      (i % 2 == 0 ? src_ : dst_).push_back(static_cast<Node>(node));
    }
    queue_.clear();
    text_.clear();
  }

  void check_new(std::string_view name, std::size_t side, std::size_t line) {
    if (num_nodes() > largest<Node>) {
      lines_.reject_at(line, "there are too many nodes: use read_edge_list<std::int64_t>");
    }
    if (all_digits(name)) return;
    const bool among_numbers = side == 0 ? layout_.numeric_src : layout_.numeric_dst;
    if (among_numbers && layout_.header_guessed && !is_number(name)) {
      lines_.reject_at(line, "the id ", shown(name), " is no number, so line ", layout_.first_line,
                       header_or_edge);
    }
    if (options_.verbatim_ids) return;
    if (const char* const doubt = doubt_about(name, among_numbers)) {
      lines_.reject_at(line, "the id ", shown(name), " looks like ", doubt, mend_or_keep);
    }
    if (std::any_of(name.begin(), name.end(), [](char c) { return (c & 0x80) != 0; })) {
      std::string seen = as_seen(name);
      if (seen != name) disguised_.push_back({std::move(seen), side, line});
    }
  }

  const char* doubt_about(std::string_view name, bool among_numbers) const {
    if (is_error_cell(name)) return "a spreadsheet's error";
    std::int64_t ignored = 0;
    if (name.find('+') != npos && parse_whole(name, ignored) == whole_flaw::rounded) {
      return "a rounded number";
    }
    for (const std::size_t column : {layout_.columns.src, layout_.columns.dst}) {
      if (column < layout_.header.size() && name == layout_.header[column]) return "the header";
    }
    const bool is_word = std::none_of(name.begin(), name.end(), is_digit);
    return among_numbers && is_word ? "a word among numbers" : nullptr;
  }

  const line_reader& lines_;
  const table_layout& layout_;
  const edge_list_options& options_;
  std::vector<Node>& src_;
  std::vector<Node>& dst_;
  name_table names_[2];
  std::vector<queued> queue_;
  std::string text_;
  std::vector<disguised> disguised_;
};

}  // namespace khop::detail
