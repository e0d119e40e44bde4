// Ids that are names. Any text would make a node, so this looks out for text that was not meant as
// one: a header, a total, a missing value, a rounded number.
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
class mapped_ids {
 public:
  /// There may be `limit` nodes.
  mapped_ids(const line_reader& lines, const table_layout& layout, const edge_list_options& options,
             std::size_t limit)
      : lines_(lines), layout_(layout), options_(options), limit_(limit) {}

  name_table& names(std::size_t side) { return names_[table_of(side)]; }
  std::size_t num_nodes() const { return names_[0].size() + names_[1].size(); }

  /// Gives `no_number` for the ids that are yet to be read.
  template <class Fields, class Node>
  void look_up(const Fields& fields, std::size_t side, std::size_t count, Node* nodes) const {
    const auto name = [fields, verbatim = options_.verbatim_ids](std::size_t i) {
      return name_in(fields[i], verbatim);
    };
    names_[table_of(side)].look_up(name, count, nodes);
  }

  std::size_t read(std::string_view field, std::size_t side, std::size_t line) {
    const std::string_view name = name_in(field, options_.verbatim_ids);
    const std::size_t known = names(side).size();
    const std::size_t node = names(side).enter(name);
    if (node == known) check_new(name, side, line);
    return node;
  }

  void finish() {
    for (const disguised& each : disguised_) {
      if (!names(each.side).contains(each.seen)) continue;
      lines_.reject_at(each.line, "an id differs from ", shown(each.seen), " only in blanks or ",
                       "invisible characters", mend_or_keep);
    }
  }

 private:
  static constexpr const char* mend_or_keep =
      ": mend the line, or pass .verbatim_ids = true if it names a node";

  /// An id with a character that cannot be seen, such as a no-break space.
  struct disguised {
    std::string seen;
    std::size_t side;
    std::size_t line;
  };

  std::size_t table_of(std::size_t side) const {
    return options_.ids == node_ids::bipartite ? side : 0;
  }

  static std::string_view name_in(std::string_view field, bool verbatim) {
    const std::string_view whole = without_point_zero(field);
    return whole.size() < field.size() && !verbatim && all_digits(whole) ? whole : field;
  }

  void check_new(std::string_view name, std::size_t side, std::size_t line) {
    if (num_nodes() > limit_) {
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
    if (std::ranges::any_of(name, [](char c) { return (c & 0x80) != 0; })) {
      std::string seen = as_seen(name);
      if (seen != name) disguised_.push_back({std::move(seen), side, line});
    }
  }

  const char* doubt_about(std::string_view name, bool among_numbers) const {
    if (is_error_cell(name)) return "a spreadsheet's error";
    std::int64_t ignored = 0;
    if (name.contains('+') && parse_whole(name, ignored) == whole_flaw::rounded) {
      return "a rounded number";
    }
    for (const std::size_t column : {layout_.columns.src, layout_.columns.dst}) {
      if (column < layout_.header.size() && name == layout_.header[column]) return "the header";
    }
    const bool is_word = std::ranges::none_of(name, is_digit);
    return among_numbers && is_word ? "a word among numbers" : nullptr;
  }

  const line_reader& lines_;
  const table_layout& layout_;
  const edge_list_options& options_;
  std::size_t limit_;
  name_table names_[2];
  std::vector<disguised> disguised_;
};

}  // namespace khop::detail
