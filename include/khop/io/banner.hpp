// What a Matrix Market or KONECT file says about itself in its first line. Both count nodes from 1.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>

#include "khop/io/columns.hpp"
#include "khop/io/fields.hpp"
#include "khop/io/lines.hpp"

namespace khop::detail {

struct banner {
  enum { none, konect, matrix_market } format = none;
  std::size_t line = 0;
  bool symmetric = false;
  bool skew = false;
  bool bipartite = false;
  // A matrix's size, from its first line that is not a comment.
  std::size_t size_line = 0;
  std::size_t rows = 0;
  std::size_t columns = 0;
  std::size_t entries = 0;

  bool present() const { return format != none; }
  std::size_t first_id() const { return present() ? 1 : 0; }
  bool awaits_size() const { return format == matrix_market && size_line == 0; }

  /// For each line that is not empty, down to the first row.
  void read_top(const line_reader& lines, std::string_view text, std::size_t number) {
    if (!is_comment(text) && text.contains("%%MatrixMarket")) {
      lines.reject_at(number, "something stands before %%MatrixMarket: remove it");
    }
    if (present() || text[text.find_first_not_of(" \t")] != '%') return;
    text_row words;
    for (const std::string& word : split(as_seen(text.substr(0, 200)))) {
      if (!folded(word).empty()) words.push_back(folded(word));
    }
    const std::size_t count = words.size();
    words.resize(5);
    line = number;
    if (words[0] == "matrixmarket") {
      format = matrix_market;
      skew = words[4] == "skewsymmetric";
      symmetric = skew || words[4] == "symmetric";
      if (words[2] != "coordinate" || words[3] == "complex" ||
          (!symmetric && words[4] != "general")) {
        lines.reject_at(line, "this kind of Matrix Market file is not supported: save a real ",
                        "matrix as coordinate, and general, symmetric or skew-symmetric");
      }
    } else if (count <= 2 && (words[0] == "sym" || words[0] == "asym" || words[0] == "bip")) {
      format = konect;
      symmetric = words[0] == "sym";
      bipartite = words[0] == "bip";
    }
  }

  void read_size(const line_reader& lines, std::string_view text, std::size_t number) {
    const text_row sizes = split(text);
    size_line = number;
    if (sizes.size() != 3 || !parse_number(sizes[0], rows) || !parse_number(sizes[1], columns) ||
        !parse_number(sizes[2], entries)) {
      lines.reject_at(number, shown(text), " is not a matrix's size: Matrix Market needs the ",
                      "numbers of rows, columns and entries here");
    }
    bipartite = rows != columns;
  }

  [[gnu::flatten]] bool has_entry(std::string_view row, std::string_view column) const {
    std::size_t i = 0;
    std::size_t j = 0;
    return parse_number(row, i) && parse_number(column, j) && i - 1 < rows && j - 1 < columns;
  }

  void check_entry(const line_reader& lines, std::string_view row, std::string_view column) const {
    if (has_entry(row, column)) return;
    lines.reject("the entry ", shown(row), ", ", shown(column), " is outside the matrix of ", rows,
                 " x ", columns, ", which counts from 1: mend it, or the size on line ", size_line);
  }

 private:
  static text_row split(std::string_view text) {
    field_splitter splitter(' ', true);
    splitter.split(text);
    return {splitter.fields().begin(), splitter.fields().end()};
  }
};

}  // namespace khop::detail
