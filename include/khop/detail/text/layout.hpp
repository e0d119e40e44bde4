// Decides a table's layout once, from the options and the first rows: the separator, where the
// edges start, and which column is which. docs/edge-lists.md states these rules. What they do not
// settle is refused, with the option that does.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "khop/detail/text/column_names.hpp"

namespace khop::detail {

enum column_role : std::size_t { src_role, dst_role, weight_role, time_role, type_role, num_roles };

/// The caller's edge_list_options, as the reader uses them.
struct text_request {
  std::string_view names[num_roles] = {};
  std::size_t positions[num_roles] = {};
  std::optional<bool> header;
  std::size_t skip_lines, max_nodes;
  char separator, decimal;
  bool comments, verbatim_ids, mirror, ids_stated, mapped, bipartite;

  bool gives(std::size_t role) const { return !names[role].empty() || positions[role] != npos; }
};

/// What a Matrix Market or KONECT file says about itself. Both count nodes from 1.
struct banner {
  [[gnu::cold]] void read(const text_row& comment) {
    if (line != 0 || !comment[0].starts_with('%')) return;
    const std::string text = folded(comment.text.substr(0, 200));
    const std::size_t blank = comment[0] == "%" ? 1 : 0;
    if (text.starts_with("matrixmarket")) {
      line = comment.line;
      is_matrix = true;
      symmetric = text.ends_with("symmetric");
      skew = text.ends_with("skewsymmetric");
      if (!text.contains("coordinate") || text.contains("complex") ||
          !(symmetric || text.ends_with("general"))) {
        comment.reject(
            "this kind of Matrix Market file is not supported: save a real matrix as coordinate, "
            "and general, symmetric or skew-symmetric");
      }
    } else if (comment.fields.size() <= blank + 2) {
      const std::string kind = folded(comment[blank]);
      symmetric = kind == "sym";
      bipartite = kind == "bip";
      if (symmetric || bipartite || kind == "asym") line = comment.line;
    }
  }

  std::size_t line = 0;  ///< 0 if there is no banner
  bool is_matrix = false, symmetric = false, skew = false, bipartite = false;
  std::int64_t size[3] = {};  ///< a matrix's rows, columns and entries
};

/// The text of its rows lasts only as long as the first block, but their widths stay.
class table_layout {
 public:
  [[gnu::cold]] table_layout(const row_cursor& top, const text_request& request,
                             bool counts_skipped)
      : request_(request), top_(top) {
    read_banner();
    separator = request.separator != 0 ? request.separator : find_separator();
    read_top(separator);
    if (rows.empty()) {
      if (top.stop != top.end) last_comment_.reject("no row is in the first 2 MiB");
      return;
    }
    skip_titles();
    take_header();
    find_columns();
    starts_with_number = is_numeric(0, 0);
    for (const std::size_t side : {src_role, dst_role}) {
      std::size_t numbers = 0;
      for (const text_row& row : rows) numbers += is_number(row[columns[side]]) ? 1U : 0U;
      numeric[side] = numbers > 0 && 2 * numbers >= rows.size();
    }
    if (has_header() || declared.line != 0) return;
    check_first_edge();
    if (!request.header && !counts_skipped) note_counts();
  }

  banner declared;
  char separator = ' ';
  std::size_t columns[num_roles] = {0, 1, npos, npos, npos};
  text_row shape;               ///< a row with the columns that all must have
  std::size_t lines_above = 0;  ///< the last line of the titles, the header or a matrix's size
  std::vector<std::string> skipped;
  std::vector<text_row> rows;  ///< the first 20, less the titles and the header
  std::string names[2];        ///< of the endpoints' columns
  bool numeric[2] = {};        ///< whether half of the first sources, and destinations, are numbers
  bool starts_with_number = false;
  std::size_t counts[3] = {};  ///< the numbers in the first row that may count the rows below

 private:
  static constexpr std::size_t top_rows = 20;

  bool has_header() const { return !header_.fields.empty(); }

  [[gnu::cold]] bool is_numeric(std::size_t column, std::size_t from) const {
    for (std::size_t i = from; i < rows.size(); ++i) {
      if (!is_number(rows[i][column])) return false;
    }
    return from < rows.size();
  }

  /// Splits the first rows with this separator, and gives the number that have several fields.
  [[gnu::cold]] std::size_t read_top(char with) {
    row_cursor ahead = top_;
    ahead.separator = with;
    rows.clear();
    std::size_t count = 0;
    for (text_row row; rows.size() < top_rows && ahead.next(row);) {
      if (row.is_comment && rows.empty()) last_comment_ = row;
      if (row.is_comment || row.line <= lines_above) continue;
      count += row.fields.size() > 1 ? 1U : 0U;
      rows.push_back(row);
    }
    return count;
  }

  [[gnu::cold]] void read_banner() {
    row_cursor ahead = top_;
    ahead.comments = true;
    text_row row;
    bool more = false;
    while ((more = ahead.next(row)) && row.is_comment) declared.read(row);
    const text_line at{row.file, declared.line};
    if (more && row.text.contains("%%MatrixMarket"))
      row.reject("something stands before %%MatrixMarket: remove it");
    if (declared.line != 0 && !request_.comments)
      at.reject("this format has comments: leave .comments out");
    for (std::size_t i = 0; i < 3 && declared.is_matrix; ++i) {
      if (!more || row.fields.size() != 3 || !parse_whole(row[i], declared.size[i]) ||
          declared.size[i] < 0)
        row.reject("a matrix's numbers of rows, columns and entries must follow its banner");
      lines_above = row.line;
    }
    if ((declared.bipartite || declared.size[0] != declared.size[1]) && !request_.bipartite)
      at.reject("a bipartite file has two sets of ids: pass .ids = khop::node_ids::bipartite");
    if (declared.symmetric && request_.bipartite)
      at.reject("a symmetric file has one set of ids: leave .ids out");
  }

  [[gnu::cold]] char find_separator() {
    for (const char each : {'\t', ';', ',', '|', ' '}) {
      if (read_top(each) == 0) continue;
      bool mixed = false;  // some rows have tabs and some have blanks
      for (const text_row& row : rows)
        mixed |= each == '\t' && row.filled() == 1 && is_digit(row[0][0]);
      if (mixed) continue;
      if (starts_with_ids(rows.back()) || (each == ' ' && rows.back()[2].starts_with('{')))
        return each;
    }
    char found = ' ';
    std::size_t most = 0;
    for (const char each : {'\t', ';', '|', ','}) {
      const std::size_t count = read_top(each);
      if (count == 0 || 2 * count < rows.size() || count < most) continue;
      // A comma may be a decimal mark between blanks too, as in "a b 0,5".
      if (count == most || (each == ',' && found == ' ')) {
        read_top(found);
        bool inside_fields = true;  // any mark between tabs is, and a decimal comma
        for (const std::string_view field : rows.back().fields) {
          inside_fields &=
              found == '\t' ? !field.ends_with(each) : !field.contains(each) || is_number(field);
        }
        if (inside_fields && found != ' ') continue;
        if (found != ' ' || (inside_fields && rows.back().filled() > 2)) {
          rows.back().reject("fields may be set apart by {} or by {}: pass .separator",
                             {{{&found, 1}}, {{&each, 1}}});
        }
      }
      found = each;
      most = count;
    }
    return found;
  }

  static bool starts_with_ids(const text_row& row) {
    std::int64_t id = 0;
    return parse_whole(row[0], id) && parse_whole(row[1], id);
  }

  /// The column of an endpoint, as far as is known without a header.
  std::size_t position(std::size_t side) const {
    return request_.positions[side] == npos ? side : request_.positions[side];
  }

  bool has_an_id(const text_row& row) const {
    return is_number(row[position(src_role)]) || is_number(row[position(dst_role)]);
  }

  /// Whether the row has a name that was asked for, or the usual names of the endpoints.
  [[gnu::cold]] bool has_known_names(const text_row& row) const {
    for (const std::string_view name : request_.names) {
      if (columns_named(row, name).count > 0) return true;
    }
    if (has_an_id(row)) return false;
    const usual_endpoints ends(row);
    if (ends.pairs == 0) return false;
    for (const text_row& other : rows) {  // in "ann,book,user,item", they are node types
      if (other.text != row.text && other[ends.src] == row[ends.src] &&
          other[ends.dst] == row[ends.dst])
        return false;
    }
    return true;
  }

  /// The row as known names, one for each column, under any usual separator; or an empty row.
  [[gnu::cold]] text_row as_names(const text_row& row) const {
    text_row split;
    for (const char each : {separator, ',', ';', ' '}) {
      row_cursor again = top_;
      again.at = row.text.data() + (row.is_comment ? row.text.find_first_of("#%") + 1 : 0);
      again.stop = row.text.data() + row.text.size();
      again.where.line = row.line - 1;
      again.separator = each;
      if (again.next(split) && split.has_columns_of(rows.back()) && has_known_names(split))
        return split;
    }
    return {};
  }

  void skip_first_row() {
    skipped.emplace_back(rows[0].text);
    lines_above = rows[0].line;
    rows.erase(rows.begin());
  }

  /// A title has no id. It lacks the table's columns, or stands above a header of known names.
  [[gnu::cold]] void skip_titles() {
    const text_row first = rows[0];
    while (rows.size() > 1 && declared.line == 0 && rows.back().fields.size() > 1) {
      const text_row& row = rows[0];
      if (has_an_id(row) || (!row[0].empty() && is_digit(row[0][0]))) break;
      const bool fits = row.filled() > 1 && row.has_columns_of(rows.back());
      const bool above_header = !as_names(rows[1]).fields.empty();
      if (!as_names(row).fields.empty() || (!above_header && (fits || has_known_names(row)))) break;
      if (fits && request_.mapped && rows[1].line == row.line + 1) {
        if (request_.header) break;
        row.reject("{} may be a title or an edge: pass .skip_lines = {}, or .header = false",
                   {row.text, row.line});
      }
      // R writes no name above its row names.
      if (!above_header && row.text.starts_with('"') && row.filled() > 1) break;
      skip_first_row();
    }
    if (skipped.empty() || is_header()) return;
    const bool is_phrase = skipped.size() == 1 && first.filled() == 1 && first[0].contains(' ') &&
                           !rows[0].text.contains(' ');
    const bool set_apart = is_phrase || rows[0].line > lines_above + 1 ||
                           first.text.starts_with("sep=") || starts_with_ids(rows[0]);
    if (!set_apart || skipped.size() > rows.size()) {
      first.reject("{} may be a title or a damaged row: pass .skip_lines = {}, or mend it",
                   {first.text, lines_above});
    }
  }

  [[gnu::cold]] bool is_header() const {
    const text_row& row = rows[0];
    if (request_.header) return *request_.header;
    if (has_known_names(row)) return true;
    const std::string_view src = row[position(src_role)];
    const std::string_view dst = row[position(dst_role)];
    if (declared.line != 0 || has_an_id(row)) return false;
    bool doubt = names_nodes(src) && names_nodes(dst) &&
                 (rows.size() == 1 || !names_nodes(rows[1][position(src_role)]));
    for (std::size_t i = 0; i < row.fields.size(); ++i) {
      if (row[i].empty() || is_number(row[i]) || !is_numeric(i, 1)) continue;
      const bool is_endpoint = i == position(src_role) || i == position(dst_role);
      if (is_endpoint ? src != dst : is_one_of(row[i], attribute_words)) return true;
      doubt = true;
    }
    if (doubt && request_.mapped) reject_header_or_edge();
    return false;
  }

  [[noreturn]] void reject_header_or_edge() const {
    rows[0].reject("{} may be a header or an edge: say which with .header = true or false",
                   {rows[0].text});
  }

  [[gnu::cold]] void take_header() {
    shape = rows[0];
    if (is_header()) {
      header_ = rows[0];
      skip_first_row();
      if (header_.fields.back().starts_with("comma_separated") && !rows.empty()) {
        header_.fields.pop_back();  // JODIE's last name stands for any number of columns
        shape = rows[0];
      }
    } else if (!request_.header && last_comment_.is_comment) {
      header_ = as_names(last_comment_);
      if (has_header() && lines_above < header_.line) lines_above = header_.line;
    }
  }

  bool is_attribute(std::size_t column) const {
    return column == columns[weight_role] || column == columns[time_role] ||
           column == columns[type_role];
  }

  [[gnu::cold]] void find_columns() {
    const text_row& top = has_header() ? header_ : shape;
    if (shape.fields.size() < 2)
      shape.reject("it has one field, but an edge needs two ids: pass .separator or .skip_lines");
    for (std::size_t role = 0; role < num_roles; ++role) {
      if (!request_.gives(role)) continue;
      const column_match named = columns_named(header_, request_.names[role]);
      columns[role] = named.count == 1 ? named.column : request_.positions[role];
      if (columns[role] == npos) {
        top.reject("{} columns are named {} in {}: give another name, or a position",
                   {named.count, request_.names[role], top.text});
      }
      if (columns[role] >= shape.fields.size())
        shape.reject("it has no column {}: positions count from 0", {columns[role]});
    }
    if (has_header() && !(request_.gives(src_role) && request_.gives(dst_role))) name_endpoints();
    for (const std::size_t side : {src_role, dst_role}) {
      if (columns[src_role] == columns[dst_role] ||
          (!request_.gives(side) && is_attribute(columns[side])))
        top.reject("column {} would be read twice: give .src and .dst", {columns[side]});
      names[side] = header_[columns[side]];
      if (!request_.ids_stated && is_one_of(names[side], user_words) &&
          is_one_of(header_[columns[1 - side]], item_words)) {
        top.reject(
            "{} and {} are two kinds of node: pass .ids = khop::node_ids::bipartite, or as_given "
            "if no id stands for both kinds",
            {header_[columns[src_role]], header_[columns[dst_role]]});
      }
    }
  }

  /// The endpoints have usual names, or are the first two columns and only attributes follow.
  [[gnu::cold]] void name_endpoints() {
    const usual_endpoints usual(header_);
    std::size_t ends[2] = {usual.src, usual.dst};
    bool clear = usual.pairs <= 1;
    if (usual.pairs == 0) {
      std::size_t count = 0;
      for (std::size_t i = 0; i < header_.fields.size(); ++i) {
        if (is_attribute(i) || header_[i].empty() || header_[i] == "Unnamed: 0") continue;
        clear &= header_.filled() == 2 || is_one_of(header_[i], attribute_words) == (count >= 2);
        if (count < 2) ends[count++] = i;
      }
      clear &= count == 2 && !may_be_reversed(header_[ends[0]], header_[ends[1]]);
    }
    if (!clear)
      header_.reject("it is not clear which of {} are the endpoints: give .src and .dst",
                     {header_.text});
    for (const std::size_t side : {src_role, dst_role}) {
      if (!request_.gives(side)) columns[side] = ends[side];
    }
  }

  /// Refuses what only looks like a list: pandas' default header, triples, and a matrix.
  [[gnu::cold]] void check_first_edge() const {
    const std::size_t width = shape.filled();
    std::string numbered;
    bool numbers = rows.size() > 1;
    bool plain_diagonal = true;
    bool whole = true;
    bool asked = false;
    for (std::size_t i = 0; i < width; ++i) {
      double value = 0;
      std::int64_t id = 0;
      numbered += (i == 0 ? "" : ",") + std::to_string(i);
      numbers = numbers && is_numeric(i, 0);
      whole = whole && parse_whole(shape[i], id);
      plain_diagonal &= i < rows.size() && parse_number(rows[i][i], value) && value <= 1;
    }
    if (shape.text == numbered && rows.size() > 1 && !request_.header) reject_header_or_edge();
    if (width < 3 || request_.gives(dst_role) || is_attribute(2)) return;
    for (const text_row& row : rows) {
      time_value time;
      const bool is_value =
          is_number(row[2]) || parse_date(row[2], time) || row[2].starts_with('{');
      if (request_.mapped && !is_number(row[1]) && !row[2].empty() &&
          (!is_value || is_number(row[0])))
        row.reject("it is not clear which of {} are the endpoints: give .src and .dst", {row.text});
    }
    for (std::size_t role = 0; role < num_roles; ++role) asked |= request_.gives(role);
    row_cursor ahead = top_;
    ahead.separator = separator;
    std::size_t height = 0;
    for (text_row row; height <= width + 1 && ahead.next(row);)
      height += row.is_comment || row.line <= lines_above ? 0U : 1U;
    if (numbers && !asked &&
        (width > 4 ? height <= width + 1
                   : (height == 2 && whole) || (height == width && plain_diagonal))) {
      shape.reject(
          "{} columns and so few rows may be a matrix: save one edge a row, or give .src and .dst",
          {width});
    }
  }

  /// A line of counts has two or three numbers, does not start with a 0, and counts two nodes or
  /// more.
  [[gnu::cold]] void note_counts() {
    std::int64_t numbers[4] = {};
    std::size_t count = 0;
    for (std::size_t i = 0; i < shape.fields.size() && count < 4; ++i)
      count += parse_whole(shape[i], numbers[count]) ? 1U : 0U;
    if (count < 2 || count > 3 || numbers[0] < 1 || numbers[1] < 1 || !has_an_id(shape)) return;
    for (std::size_t i = 0; i < count; ++i) {
      if (numbers[i == 0 ? 1 : 0] > 1 || (i == 2 && numbers[1] > 1))
        counts[i] = as_size(numbers[i]);
    }
  }

  const text_request& request_;
  row_cursor top_;
  text_row last_comment_;
  text_row header_;
};

}  // namespace khop::detail
