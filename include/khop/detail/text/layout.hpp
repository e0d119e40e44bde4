// Decides a table's layout once, from the options and the first rows, by the numbered rules in
// docs/edge-lists.md. What they do not settle is refused, with the option that does.
#pragma once

#include <algorithm>

#include "khop/detail/text/rows.hpp"

namespace khop::detail {

enum column_role : std::size_t { src_role, dst_role, weight_role, time_role, type_role, num_roles };

inline constexpr std::string_view user_words = " user customer ";
inline constexpr std::string_view item_words = " item movie product book song track artist ";
/// The usual names of a source, and of its destination.
inline constexpr std::string_view usual_pairs[][2] = {
    {" src source ", " dst dest destination target "},
    {" from ", " to "},
    {" sender ", " receiver recipient "},
    {" head subject ", " tail object "},
    {" h ", " t "},
    {" u ", " v i "},
    {" node1 id1 startid startnode ", " node2 id2 endid endnode "},
    {user_words, item_words}};
/// What else people call a column of nodes.
inline constexpr std::string_view node_words =
    " node vertex id name entity source target src dst from to start end origin destination left"
    " right first second head tail subject object parent child follower followee followed friend"
    " user item person actor author citing cited paper page sender receiver buyer seller lender"
    " borrower customer product employee manager gene protein drug disease city word ";
inline constexpr std::string_view attribute_words =
    " w weight value rating score count cost distance t ts time timestamp date datetime year label"
    " statelabel type relation index idx unnamed0 ";
inline constexpr std::string_view invisible_spaces[] = {"\u00A0", "\u202F", "\u3000",
                                                        "\u200B", "\u200E", "\uFEFF"};

/// In lower case, and without spaces and ASCII punctuation.
inline std::string folded(std::string_view text) {
  std::string word;
  for (const char c : text) {
    const auto lower = static_cast<char>(c | ' ');
    if (lower >= 'a' && lower <= 'z') word += lower;
    if (is_digit(c) || (c & 0x80) != 0) word += c;
    for (const std::string_view space : invisible_spaces) {
      if (word.ends_with(space)) word.resize(word.size() - space.size());
    }
  }
  return word;
}

/// Whether `name`, perhaps without an ending such as "_id", is in a list of words between blanks.
inline bool is_one_of(std::string_view name, std::string_view words) {
  std::string word = ' ' + folded(name) + ' ';
  for (const std::string_view ending : {"id ", "name ", "node ", "address "}) {
    if (!words.contains(word) && word.ends_with(ending))
      word.replace(word.size() - ending.size(), ending.size(), " ");
  }
  return words.contains(word);
}

inline std::vector<std::size_t> columns_where(const text_row& row, const auto& test) {
  std::vector<std::size_t> found;
  for (std::size_t i = 0; i < row.fields.size(); ++i) {
    if (test(row[i])) found.push_back(i);
  }
  return found;
}

/// The source's column and then the destination's, for each usual pair of names in the row.
inline std::vector<std::size_t> usual_columns(const text_row& row) {
  std::vector<std::size_t> found;
  for (const auto& pair : usual_pairs) {
    auto src = columns_where(row, [&](auto name) { return is_one_of(name, pair[0]); });
    auto dst = columns_where(row, [&](auto name) { return is_one_of(name, pair[1]); });
    if (!src.empty() && !dst.empty()) found.append_range(src), found.append_range(dst);
  }
  return found;
}

/// `Options` is edge_list_options. The text of the rows lasts only as long as the first block.
template <class Options>
class table_layout {
  using id_kind = decltype(Options::ids)::value_type;
  const Options& options_;
  const decltype(Options::src) asked_[num_roles] = {options_.src, options_.dst, options_.weight,
                                                    options_.time, options_.type};
  row_cursor top_;
  text_row above_;  ///< the last comment or title above the first row

 public:
  [[gnu::cold]] table_layout(const row_cursor& top, const Options& options)
      : options_(options), top_(top) {
    read_banner();
    if (separator == 0) separator = find_separator();
    read_top(separator);
    if (rows.empty() && top.stop != top.end) top.reject("no row is in the next 2 MiB");
    if (rows.empty()) return;
    if (!has_banner) skip_titles();
    take_header();
    find_columns();
    if (!has_banner && !has_header() && !asked_[dst_role].given()) check_is_list();
  }

  bool has_header() const { return !header.fields.empty(); }
  bool reads(std::size_t role) const { return columns[role] != npos; }

  bool has_an_id(const text_row& row) const {
    return is_number(id_in(row, src_role)) || is_number(id_in(row, dst_role));
  }

  /// How many of the first rows have a number in this column.
  std::size_t numbers_in(std::size_t column) const {
    return as_size(std::ranges::count_if(rows, [&](auto& row) { return is_number(row[column]); }));
  }

  const bool mapped = options_.ids.value_or(id_kind::as_given) != id_kind::as_given;
  const bool bipartite = options_.ids == id_kind::bipartite;
  char separator = options_.separator;
  std::size_t columns[num_roles] = {0, 1, npos, npos, npos};
  bool has_banner = false;  ///< of Matrix Market or KONECT, which both count nodes from 1
  bool is_matrix = false, symmetric = false, skew = false;
  std::int64_t matrix_size[3] = {};  ///< its rows, columns and entries
  text_row header, shape;            ///< all rows must have the columns of `shape`
  std::vector<text_row> rows;        ///< the first 20, less the titles and the header
  std::size_t lines_above = 0;       ///< the last line of the titles, the header or a matrix's size
  std::vector<std::string> skipped;

 private:
  /// The row's field for an endpoint, as far as is known without a header.
  std::string_view id_in(const text_row& row, std::size_t side) const {
    return row[asked_[side].position.value_or(side)];
  }

  /// Splits the first rows with this separator, and gives whether it splits at least half of them.
  bool read_top(char with) {
    row_cursor ahead = top_;
    ahead.separator = with;
    rows.clear();
    for (text_row row; rows.size() < 20 && ahead.next(row);) {
      if (row.is_comment && rows.empty()) above_ = row;
      if (!row.is_comment && row.line > lines_above) rows.push_back(row);
    }
    const auto split = std::ranges::count_if(rows, [](auto& row) { return row.fields.size() > 1; });
    return split > 0 && 2 * split >= std::ssize(rows);
  }

  void read_banner() {
    row_cursor ahead = top_;
    text_row row;
    std::string words, kind;
    while (!has_banner && ahead.next(row) && (row.is_comment || row.text.contains('%'))) {
      words = folded(row.text.substr(0, 200));
      kind = row[0].starts_with('%') && row.filled() <= 3 ? folded(row[row[0] == "%" ? 1 : 0]) : "";
      is_matrix = row.text.contains('%') && (row.is_comment ? words.starts_with("matrixmarket")
                                                            : words.contains("matrixmarket"));
      has_banner = is_matrix || kind == "sym" || kind == "asym" || kind == "bip";
    }
    if (!has_banner) return;
    if (!row.is_comment)
      row.reject(
          "this format starts with a comment: remove what is before %, and leave .comments out");
    symmetric = kind == "sym" || (is_matrix && words.ends_with("symmetric"));
    skew = words.ends_with("skewsymmetric");
    if (is_matrix) {
      if (!words.contains("coordinate") || words.contains("complex") ||
          !(symmetric || words.ends_with("general")))
        row.reject("this kind of Matrix Market file is not read: save it as real and coordinate");
      const text_row size = read_top(' ') ? rows[0] : row;
      for (std::size_t i = 0; i < 3; ++i) {
        if (size.filled() != 3 || !parse_digits(size[i], matrix_size[i]))
          size.reject("a matrix's numbers of rows, columns and entries must follow its banner");
      }
      lines_above = size.line;
    }
    if ((kind == "bip" || matrix_size[0] != matrix_size[1]) && !bipartite)
      row.reject("a bipartite file has two sets of ids: pass .ids = khop::node_ids::bipartite");
    if (symmetric && bipartite) row.reject("a symmetric file has one set of ids: leave .ids out");
  }

  /// Rule 1.
  char find_separator() {
    std::string found;
    for (const char each : {'\t', ';', ',', '|', ' '}) {
      const auto lacks_tab = [](auto& row) { return row.filled() == 1 && is_digit(row.text[0]); };
      if (!read_top(each) || (each == '\t' && std::ranges::any_of(rows, lacks_tab))) continue;
      const text_row& last = rows.back();
      std::int64_t id = 0;
      const bool has_ids = parse_whole(last[0], id) && parse_whole(last[1], id);
      if (each == '\t' || has_ids || last[2].starts_with('{')) return each;
      bool decimal_comma = false;
      for (const text_row& row : rows) {
        for (auto field : row.fields) decimal_comma |= field.contains(',') && is_number(field);
      }
      if (each == ';' && decimal_comma) return each;
      if (each != ' ' || (decimal_comma && last.filled() > 2)) found += each;
    }
    if (found.size() < 2) return found.empty() ? ' ' : found[0];
    rows.back().reject("fields may be set apart by ", in_quotes(found.substr(0, 1)), " or by ",
                       in_quotes(found.substr(1, 1)), ": pass .separator");
  }

  std::vector<std::size_t> columns_for(std::size_t role, const text_row& row) const {
    const std::string name = folded(asked_[role].name);
    return columns_where(row, [&](auto field) { return !name.empty() && folded(field) == name; });
  }

  bool has_known_names(const text_row& row) const {
    for (std::size_t role = 0; role < num_roles; ++role) {
      if (!columns_for(role, row).empty()) return true;
    }
    if (has_an_id(row)) return false;
    const auto ends = usual_columns(row);
    const auto repeats = [&](const text_row& other) {  // as "user,item" in "ann,book,user,item"
      return other.text != row.text && other[ends[0]] == row[ends[0]] &&
             other[ends[1]] == row[ends[1]];
    };
    return !ends.empty() && std::ranges::none_of(rows, repeats);
  }

  void skip_first_row() {
    above_ = rows[0];
    skipped.emplace_back(above_.text);
    lines_above = above_.line;
    rows.erase(rows.begin());
  }

  /// Rule 2.
  void skip_titles() {
    while (rows.size() > 1 && rows.back().fields.size() > 1 && !has_an_id(rows[0])) {
      const text_row &row = rows[0], &next = rows[1];
      const bool fits = row.filled() > 1 && row.has_columns_of(rows.back());
      const bool above_header = options_.header.value_or(true) && has_known_names(next);
      if (has_known_names(row) ? fits || !above_header : fits && !above_header) return;
      // A header from R has quotes, and no name above the rows' names.
      if (is_digit(row.text[0]) || (row.text[0] == '"' && row.filled() > 1)) return;
      const bool is_phrase =
          row.filled() == 1 && row[0].contains(' ') && !rows.back()[0].contains(' ');
      const bool is_clear = !mapped || is_phrase || next.line > row.line + 1 ||
                            (above_header && !fits) || 2 * numbers_in(0) >= rows.size();
      if (!is_clear)
        row.reject(in_quotes(row.text),
                   " may be a title or an edge: pass .skip_lines = ", row.line);
      skip_first_row();
    }
  }

  /// Rule 3.
  bool is_header() const {
    const text_row& row = rows[0];
    if (options_.header || has_known_names(row)) return options_.header.value_or(true);
    const std::string_view src = id_in(row, src_role), dst = id_in(row, dst_role);
    bool doubt =
        rows.size() > 1 && (row.text == "0,1" || row.text == "0,1,2" || row.text == "0,1,2,3");
    if (!has_banner && !has_an_id(row)) {
      const auto names_nodes = [](std::string_view name) {  // such as "parent" or "Gene A"
        return is_one_of(name, node_words) ||
               is_one_of(name.substr(0, name.size() - 1), node_words);
      };
      doubt = names_nodes(src) && names_nodes(dst) &&
              (rows.size() == 1 || !names_nodes(id_in(rows[1], src_role)));
      for (std::size_t i = 0; i < row.fields.size() && rows.size() > 1; ++i) {
        if (row[i].empty() || is_number(row[i]) || numbers_in(i) < rows.size() - 1) continue;
        if (row[i] == src || row[i] == dst ? src != dst : is_one_of(row[i], attribute_words))
          return true;
        doubt = mapped;
      }
    }
    if (!doubt) return false;
    row.reject(in_quotes(row.text), " may be a header or an edge: say which with .header");
  }

  void take_header() {
    shape = rows[0];
    if (is_header()) {
      header = rows[0];
      skip_first_row();
      // JODIE's last name stands for any number of columns.
      if (header.fields.back().starts_with("comma_separated") && !rows.empty()) shape = rows[0];
    } else if (!options_.header && !above_.text.empty()) {
      for (const char each : {separator, ',', ';', ' '}) {
        row_cursor again = top_;
        again.at =
            above_.text.data() + (above_.is_comment ? above_.text.find_first_of("#%") + 1 : 0);
        again.stop = &above_.text.back();
        again.line = above_.line - 1;
        again.separator = each;
        if (again.next(header) && header.has_columns_of(shape) && has_known_names(header)) break;
        header = {};
      }
      lines_above = std::max(lines_above, header.line);
    }
  }

  bool is_attribute(std::size_t column) const {
    return std::count(columns + weight_role, columns + num_roles, column) > 0;
  }

  [[noreturn]] static void reject_endpoints(const text_row& row) {
    row.reject("it is not clear which of ", in_quotes(row.text),
               " are the endpoints: give .src and .dst");
  }

  /// Rule 4.
  void find_columns() {
    const text_row& top = has_header() ? header : shape;
    if (shape.fields.size() < 2)
      shape.reject("it has one field, but an edge needs two ids: pass .separator or .skip_lines");
    for (std::size_t role = 0; role < num_roles; ++role) {
      const auto& asked = asked_[role];
      if (!asked.given()) continue;
      const auto named = columns_for(role, header);
      if (named.size() != 1 && !asked.position) {
        top.reject(named.size(), " columns are named ", in_quotes(asked.name), " in ",
                   in_quotes(top.text), ": give another name, or a position");
      }
      columns[role] = asked.position ? *asked.position : named[0];
      if (columns[role] >= shape.fields.size())
        shape.reject("it has no column ", columns[role], ": positions count from 0");
    }
    for (const std::size_t side : {src_role, dst_role}) {
      if (asked_[side].given()) continue;
      if (has_header()) columns[side] = named_endpoints()[side];
      if (is_attribute(columns[side]))
        top.reject("column ", columns[side], " would be read twice: give .src and .dst");
    }
    if (columns[src_role] == columns[dst_role]) reject_endpoints(top);
    const std::string_view src = header[columns[src_role]], dst = header[columns[dst_role]];
    if (!options_.ids && ((is_one_of(src, user_words) && is_one_of(dst, item_words)) ||
                          (is_one_of(src, item_words) && is_one_of(dst, user_words)))) {
      top.reject(in_quotes(src), " and ", in_quotes(dst), " are two kinds of node: pass .ids = ",
                 "khop::node_ids::bipartite, or as_given if no id stands for both kinds");
    }
  }

  /// The header's one usual pair, or else the only two names that are left.
  std::vector<std::size_t> named_endpoints() const {
    std::vector<std::size_t> ends = usual_columns(header);
    if (ends.empty()) {
      ends = columns_where(header, [](auto name) { return !name.empty(); });
      std::erase_if(
          ends, [&](auto i) { return is_attribute(i) || is_one_of(header[i], attribute_words); });
      // As in "to_wallet,from_wallet", the names may hint that the destination is first.
      for (const char* part : {"dst", "dest", "target", "receiver", "recipient"}) {
        if (ends.size() == 2 && folded(header[ends[0]]).contains(part)) ends.clear();
      }
      for (const char* part : {"src", "source", "from", "sender"}) {
        if (ends.size() == 2 && folded(header[ends[1]]).contains(part)) ends.clear();
      }
    }
    if (ends.size() != 2) reject_endpoints(header);
    return ends;
  }

  /// Refuses triples and matrices, whose first two columns are not the endpoints.
  void check_is_list() const {
    const std::size_t width = shape.filled(), height = rows.size();
    if (width < 3 || is_attribute(2)) return;
    for (const text_row& row : rows) {
      long double time = 0;
      time_form form{};
      const bool is_value =
          is_number(row[2]) || parse_date(row[2], time, form) || row[2].starts_with('{');
      if (mapped && !is_number(row[1]) && !row[2].empty() && (!is_value || is_number(row[0])))
        reject_endpoints(row);
    }
    bool two_whole_rows = height == 2, square = height == width;
    for (std::size_t i = 0; i < width; ++i) {
      if (height < 2 || numbers_in(i) < height || is_attribute(i)) return;
      std::int64_t id = 0;
      double diagonal = 0;
      two_whole_rows &= parse_whole(shape[i], id);
      square = square && parse_number(rows[i][i], diagonal) && diagonal <= 1;
    }
    if (width > 4 ? height <= width + 1 : two_whole_rows || square)
      shape.reject(width, " columns and so few rows may be a matrix: give .src and .dst if not");
  }
};

}  // namespace khop::detail
