// Where the edges of a text table start, and which column is which. A line is passed over as a
// title or a header only on evidence that it is no edge; where there is doubt, the caller is asked.
#pragma once

#include <algorithm>
#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "khop/io/columns.hpp"
#include "khop/io/counts.hpp"
#include "khop/io/edge_options.hpp"
#include "khop/io/head.hpp"
#include "khop/io/places.hpp"

namespace khop::detail {

inline constexpr const char* header_or_edge =
    " may be a header or an edge: say which with .header = true or false";

struct table_layout {
  detail::banner banner;
  char separator = ' ';
  row_width width;
  std::size_t top_lines = 0;         ///< those that were skipped on request, or as not being edges
  std::vector<std::string> skipped;  ///< the titles and the header
  text_row header;
  std::size_t first_line = 0;       ///< of the header, or else of the first edge
  bool header_guessed = false;      ///< from the numbers below it, not from its names
  std::vector<std::size_t> counts;  ///< the first row's numbers, if it may be no edge
  column_places columns;
  bool numeric_start = false;  ///< this and the next two are judged by the first rows
  bool numeric_src = false;
  bool numeric_dst = false;
};

class layout_finder {
 public:
  layout_finder(const line_reader& lines, const edge_list_options& options)
      : lines_(lines), options_(options), head_(lines, options), rows_(head_.rows) {
    found_.banner = head_.banner;
    found_.separator = head_.separator;
    found_.top_lines = std::max(options.skip_lines, head_.banner.size_line);
  }

  [[gnu::cold]] table_layout find() {
    if (rows_.empty()) return found_;
    for (head_row& row : head_.rows) row.named = has_known_names(row);
    std::size_t top = 0;
    while (top + 1 < rows_.size() && is_title(top)) ++top;
    const bool has_header = options_.header ? *options_.header : is_header(top);
    if (top > 0 && !has_header && !has_numeric_ids(rows_[top]) && !is_set_apart(top - 1)) {
      lines_.reject_at(rows_[0].number, shown(rows_[0].text), " may be a title or a damaged row: ",
                       "put a # before a title, or pass .skip_lines = ", rows_[top].number - 1);
    }
    const std::size_t first_edge = has_header ? top + 1 : top;
    for (std::size_t i = 0; i < first_edge; ++i) {
      found_.skipped.emplace_back(rows_[i].text);
      found_.top_lines = rows_[i].number;
    }
    found_.width = rows_[top].width;
    found_.first_line = rows_[top].number;
    if (has_header) {
      take_header(rows_[top].fields);
    } else if (!options_.header) {
      take_comment_as_header(rows_[top]);
      note_counts(rows_[top]);
    }
    found_.columns = column_finder(lines_, options_, found_.header, rows_[top]).find();
    found_.numeric_start = is_numeric(0, first_edge);
    found_.numeric_src = is_numeric(found_.columns.src, first_edge);
    found_.numeric_dst = is_numeric(found_.columns.dst, first_edge);
    return found_;
  }

 private:
  std::vector<const table_column*> wanted() const {
    return {&options_.src, &options_.dst, &options_.weight, &options_.time, &options_.type};
  }

  bool has_numeric_ids(const head_row& row) const {
    return is_number(row.at(src_)) && is_number(row.at(dst_));
  }

  /// Whether at least half the rows from `first` on have a number there.
  bool is_numeric(std::size_t column, std::size_t first) const {
    std::size_t numbers = 0;
    for (std::size_t i = first; i < rows_.size(); ++i)
      numbers += is_number(rows_[i].at(column)) ? 1U : 0U;
    return numbers > 0 && 2 * numbers >= rows_.size() - first;
  }

  bool has_wanted_name(const head_row& row) const {
    for (const table_column* column : wanted()) {
      if (!column->name.empty() && !columns_named(row.fields, column->name).empty()) return true;
    }
    return false;
  }

  bool has_known_names(const head_row& row) const {
    if (has_wanted_name(row)) return true;
    const std::vector<std::size_t> ends = usual_endpoints(row.fields);
    if (ends.empty() || has_numeric_ids(row)) return false;
    // In "ann,book,user,item" the names are node types, which other edges have too.
    return std::ranges::none_of(rows_, [&](const head_row& other) {
      return other.fields != row.fields && other.at(ends[0]) == row.at(ends[0]) &&
             other.at(ends[1]) == row.at(ends[1]);
    });
  }

  bool is_title(std::size_t i) const {
    const head_row& row = rows_[i];
    if (head_.banner.present() || head_.width.most < 2 || has_an_id(row)) return false;
    const bool fits = row.width.matches(head_.width) && row.width.least >= 2;
    if (fits && row.named) return false;
    for (std::size_t j = i + 1; j < rows_.size() && !has_numeric_ids(rows_[j]); ++j) {
      if (rows_[j].named &&
          (!fits || options_.ids == node_ids::as_given || has_wanted_name(rows_[j])))
        return true;
    }
    // R writes no name above its row names.
    const bool lacks_one_name =
        row.text.starts_with('"') && row.width.least >= 2 && row.width.most + 1 == head_.width.most;
    return !fits && !lacks_one_name && !row.named && !is_number(row.at(dst_));
  }

  /// A number for a source, or two at the start under another separator.
  bool has_an_id(const head_row& row) const {
    std::string_view rest = row.text;
    const std::string_view first = take_word(rest);
    const std::string_view second = take_word(rest);
    return is_number(row.at(src_)) ||
           (!second.empty() && is_digit(first[0]) && is_digit(second[0]));
  }

  /// Whether a title is told from the names below it by an empty line, or by being the only phrase.
  bool is_set_apart(std::size_t i) const {
    head_row title = rows_[i];
    if (title.text.starts_with("sep=") || rows_[i + 1].number > title.number + 1) return true;
    const auto is_phrase = [](const head_row& row) { return row.at(0).contains(' '); };
    if (i > 0 || title.width.least != 1 || !is_phrase(title)) return false;
    title.split(' ', false);
    return title.width.most != head_.width.least &&
           std::none_of(rows_.begin() + 1, rows_.end(), is_phrase);
  }

  /// Unknown names are a header if they are all words and there are numbers for ids below them.
  bool is_header(std::size_t i) {
    const head_row& row = rows_[i];
    if (row.named) return true;
    if (i + 1 < rows_.size() && rows_[i + 1].named) reject_unclear(rows_[i + 1]);
    if (i + 1 == rows_.size() || head_.banner.present() || has_an_id(row) ||
        !columns_where(row.fields, is_number).empty() || row.at(src_) == row.at(dst_)) {
      return false;
    }
    const head_row& next = rows_[i + 1];
    found_.header_guessed = is_numeric(src_, i + 1) || is_numeric(dst_, i + 1);
    if (found_.header_guessed) return true;
    bool doubt = false;
    for (const std::size_t column : columns_where(next.fields, is_number)) {
      if (row.at(column).empty()) continue;
      if (names_attribute(row.at(column))) return true;
      doubt = true;
    }
    if (doubt && options_.ids != node_ids::as_given) reject_unclear(row);
    return false;
  }

  [[noreturn]] void reject_unclear(const head_row& row) const {
    lines_.reject_at(row.number, shown(row.text), header_or_edge, ", and put a # before any title");
  }

  void take_header(const text_row& names) {
    found_.header = names;
    // JODIE's last name stands for any number of columns.
    if (names.back().starts_with("comma_separated")) {
      found_.header.pop_back();
      if (head_.width.least >= names.size()) found_.width = head_.width;
    }
  }

  /// As SNAP and numpy.savetxt write it.
  void take_comment_as_header(const head_row& first) {
    head_row comment{0, first.comment_above, {}, {}, {}};
    for (const char separator : {head_.separator, ',', ' '}) {
      comment.split(separator, false);
      if (comment.width.matches(first.width) && has_known_names(comment)) {
        found_.header = comment.fields;
        return;
      }
    }
  }

  void note_counts(const head_row& first) {
    if (head_.banner.present() || !found_.header.empty()) return;
    if (!counts_in(head_.last_skipped).empty()) return;
    found_.counts = counts_in(first.text);
    if (found_.counts.empty() || head_.width.most < 2 || first.width.matches(head_.width)) return;
    lines_.reject_at(
        first.number, shown(first.text), " lacks the columns of the rows below: if it ",
        "counts the nodes or edges, pass .skip_lines = ", first.number, ", or else mend it");
  }

  const line_reader& lines_;
  const edge_list_options& options_;
  table_head head_;
  const std::vector<head_row>& rows_;
  std::size_t src_ = options_.src.position.value_or(0);  // as far as is known without a header
  std::size_t dst_ = options_.dst.position.value_or(1);
  table_layout found_;
};

}  // namespace khop::detail
