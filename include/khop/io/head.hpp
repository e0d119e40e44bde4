// The first rows of a text table, split into fields. The separator is the one that gives most of
// them the same width, so a title or an odd row is outvoted.
#pragma once

#include <algorithm>
#include <cstddef>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "khop/io/banner.hpp"
#include "khop/io/columns.hpp"
#include "khop/io/edge_options.hpp"
#include "khop/io/fields.hpp"
#include "khop/io/lines.hpp"

namespace khop::detail {

struct head_row {
  std::size_t number = 0;
  std::string_view text;
  std::string_view comment_above;  ///< the last one since the row before, without its mark
  text_row fields;
  row_width width;
  bool named = false;  ///< whether it has names that mark it as a header

  std::string_view at(std::size_t column) const {
    return column < fields.size() ? fields[column] : std::string_view();
  }

  void split(char separator, bool comments) {
    field_splitter splitter(separator, comments);
    splitter.split(text);
    fields.assign(splitter.fields().begin(), splitter.fields().end());
    width = splitter.width();
  }
};

/// Its rows point into the line reader's block, so it is used up before the first line is read.
class table_head {
 public:
  static constexpr std::size_t max_rows = 20;

  [[gnu::cold]] table_head(const line_reader& lines, const edge_list_options& options)
      : comments_(options.comments) {
    collect(lines, options.skip_lines);
    separator = options.separator != 0 ? options.separator : choose_separator(lines);
    vote(separator);
  }

  detail::banner banner;
  std::vector<head_row> rows;
  std::string_view last_skipped;
  char separator = ' ';
  row_width width;  ///< of most rows

 private:
  void collect(const line_reader& lines, std::size_t skip_lines) {
    std::string_view comment;
    std::size_t last = 0;
    const bool whole = lines.peek([&](std::string_view line, std::size_t number) {
      last = number;
      if (is_empty_row(line)) return true;
      if (number <= skip_lines) return last_skipped = line, true;
      if (rows.empty()) banner.read_top(lines, line, number);
      if (!comments_ && banner.present())
        lines.reject_at(number, "this format has comments: leave .comments out");
      if (comments_ && is_comment(line)) {
        comment = line.substr(lesser(line.find_first_not_of(" \t#%"), line.size()));
      } else if (banner.awaits_size()) {
        banner.read_size(lines, line, number);
      } else {
        rows.push_back({number, line, std::exchange(comment, {}), {}, {}});
      }
      return rows.size() < max_rows;
    });
    if (rows.empty() && !whole) {
      lines.reject_at(last + 1, "no row ends within the limit of ", max_line_bytes,
                      " bytes from the start: remove what stands above the edges");
    }
    if (banner.awaits_size()) banner.read_size(lines, "", last + 1);
  }

  /// Splits the rows, and scores their commonest width. Two leading numbers break a tie.
  std::size_t vote(char candidate) {
    for (head_row& row : rows) row.split(candidate, comments_);
    std::size_t best = 0;
    width = {};
    for (const head_row& row : rows) {
      std::size_t score = is_number(row.at(0)) && is_number(row.at(1)) ? 1 : 0;
      for (const head_row& other : rows) score += other.width.matches(row.width) ? 2U : 0U;
      if (row.width.most >= 2 && score >= best) best = score, width = row.width;
    }
    return best;
  }

  char choose_separator(const line_reader& lines) {
    char chosen = ' ';
    char rival = 0;
    std::size_t best = 0;
    for (const char candidate : {'\t', ';', ',', '|', ' '}) {
      const std::size_t score = splits_dicts(candidate) ? 0 : vote(candidate);
      if (score > best) {
        best = score, chosen = candidate, rival = 0;
      } else if (score == best && best > 0 && chosen != '\t' && candidate != ' ') {
        rival = candidate;
      }
    }
    if (rival != 0) {
      lines.reject_at(rows[0].number, "fields may be set apart by ", shown({&chosen, 1}), " or by ",
                      shown({&rival, 1}), ": say which with .separator");
    }
    return chosen;
  }

  /// Whether the candidate stands only inside NetworkX's {'weight': 2, 'color': 'red'}.
  bool splits_dicts(char candidate) const {
    return std::ranges::all_of(rows, [&](const head_row& row) {
      return row.text.ends_with('}') && row.text.find(" {") < row.text.find(candidate);
    });
  }

  bool comments_;
};

}  // namespace khop::detail
