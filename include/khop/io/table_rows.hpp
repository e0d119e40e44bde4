// The rows of a text table, without its titles, header, comments and blank lines. Each has the
// width of the first, so a column is never read from a row that has slipped.
#pragma once

#include <cstddef>
#include <string_view>

#include "khop/io/fields.hpp"
#include "khop/io/layout.hpp"
#include "khop/io/lines.hpp"

namespace khop::detail {

inline constexpr std::size_t max_lines_in_row = 100;

class table_rows {
 public:
  table_rows(line_reader& lines, const table_layout& layout, const edge_list_options& options)
      : lines_(lines),
        layout_(layout),
        comments_(options.comments),
        splitter_(layout.separator, options.comments) {}

  /// Splits the current line, and says whether it is a row.
  bool split() {
    if (lines_.number() <= layout_.top_lines) return false;
    const std::string_view line = lines_.line();
    if (comments_ && is_comment(line)) return check_comment(line), false;
    if (const line_flaw flaw = splitter_.split(line); flaw != line_flaw::none) mend(flaw);
    const row_width width = splitter_.width();
    if (width.least > 0 && width.matches(layout_.width)) return true;
    if (width.least == 0 || is_empty_row(lines_.line())) return false;
    lines_.reject("it has ", width.most, width.most == 1 ? " field" : " fields", ", but line ",
                  layout_.first_line, " has ", layout_.width.most, ": give every row the same ",
                  "columns and separator, and put a # before a line that is no edge");
  }

  /// Never empty.
  std::string_view field(std::size_t column, const char* what) const {
    if (!splitter_.field(column).empty()) return splitter_.field(column);
    lines_.reject("the ", what, " in column ", column, " is missing: fill it in or remove the row");
  }

 private:
  /// A quoted field may go on in the next line.
  [[gnu::noinline]] void mend(line_flaw flaw) {
    for (std::size_t count = 1; flaw == line_flaw::open_quote; ++count) {
      if (count == max_lines_in_row || !lines_.extend()) break;
      flaw = splitter_.split(lines_.line());
    }
    if (flaw == line_flaw::control_character) reject_stray();
    if (flaw == line_flaw::open_quote)
      lines_.reject("a quote is not closed: close it, and double any quote inside a field");
  }

  [[noreturn]] void reject_stray() const {
    lines_.reject(
        "it holds a stray line ending, quote or NUL: save the file as plain text with one kind of "
        "line ending");
  }

  /// Where rows start with text, one that starts with a name such as #tag looks like a comment.
  [[gnu::noinline]] void check_comment(std::string_view text) const {
    if (text.contains('\r')) reject_stray();
    if (layout_.numeric_start || layout_.banner.present()) return;
    text.remove_prefix(text.find_first_of("#%") + 1);
    if (text.empty() || std::string_view(" \t#%").contains(text[0])) return;
    field_splitter row(layout_.separator, false);
    row.split(text);
    const bool fits =
        layout_.width.most == 0 || (row.width().least >= 2 && row.width().matches(layout_.width));
    if (!fits || (!layout_.header.empty() && row.fields()[0] == layout_.header[0])) return;
    lines_.reject("it may be a comment or an edge: pass .comments = false, or put a blank after ",
                  "the mark of a comment");
  }

  line_reader& lines_;
  const table_layout& layout_;
  bool comments_;
  field_splitter splitter_;
};

}  // namespace khop::detail
