// Turns the rows of a text table into edges, in one pass.
#pragma once

#include <limits>

#include "khop/detail/text/layout.hpp"
#include "khop/detail/text/name_table.hpp"

namespace khop::detail {

/// What the files of one call share.
struct numbering {
  name_table nodes[2];  ///< the second is for the destinations of a bipartite file
  name_table types;
  std::size_t num_nodes = 0, num_rows = 0, first_id = npos;
};

/// `List` is an edge_list, and `Options` is edge_list_options.
template <class List, class Options>
class edge_reader {
  using Node = decltype(List::src)::value_type;
  using Time = decltype(List::times)::value_type;
  static_assert(integer<Time> || std::floating_point<Time>, "times are integers or floats");

 public:
  edge_reader(byte_source& source, const Options& options, numbering& shared)
      : options_(options), shared_(shared), text_(source, options.skip_lines, options.comments) {
    text_.separator = layout_.separator;
    for (const text_row& row : layout_.rows) {
      learn_decimal(row[layout_.columns[weight_role]]);
      learn_decimal(row[layout_.columns[time_role]]);
    }
    for (const std::size_t side : {src_role, dst_role}) {
      const std::size_t numbers = layout_.numbers_in(layout_.columns[side]);
      numeric_[side] = numbers > 0 && 2 * numbers >= layout_.rows.size();
      names_[side] = layout_.header[layout_.columns[side]];
    }
    starts_with_number_ = layout_.numbers_in(0) == std::max<std::size_t>(layout_.rows.size(), 1);
    if ((layout_.has_banner || layout_.shape.line != 0) &&
        std::exchange(shared.first_id, first_id_) == 1 - first_id_)
      at(1).reject("the files do not all count their ids from the same number");
    if (!layout_.mapped) note_size(as_size(layout_.matrix_size[0]), layout_.lines_above);
    if (!layout_.has_banner && !layout_.has_header() && !options.header && !text_.skipped_numbers)
      note_counts();
  }

  /// Gives everything but the counts and names of nodes, which later files may add to.
  List read() {
    do {
      while (text_.next(row_)) {
        if (row_.line > layout_.lines_above) row_.is_comment ? check_comment() : read_edge();
      }
      map_waiting_ids();
    } while (text_.refill());
    out_.num_rows = out_.src.size();
    out_.symmetric = layout_.symmetric;
    out_.skipped = layout_.skipped;
    check_totals();
    if (layout_.symmetric && options_.mirror) mirror();
    return std::move(out_);
  }

 private:
  /// Ids wait to be mapped in batches, so that their cache misses overlap.
  struct waiting_id {
    std::string_view text;
    std::size_t key, side, line;
  };

  template <class T>
  static void append(std::vector<T>& values, auto value) {
    if (values.size() == values.capacity()) reserve_in_huge_pages(values, 3 * values.size() + 16);
    values.push_back(static_cast<T>(value));
  }

  text_line at(std::size_t line) const { return {text_.file, line}; }
  name_table& table(std::size_t side) { return shared_.nodes[layout_.bipartite ? side : 0]; }

  std::string_view field(std::size_t role) const {
    const std::string_view text = row_[layout_.columns[role]];
    if (text.empty()) row_.reject("the value in column ", layout_.columns[role], " is missing");
    return text;
  }

  void read_edge() {
    const text_row& shape = layout_.shape;
    if (row_.has_stray_quote) row_.reject("a quote is not closed where its field ends");
    if (row_.fields.size() != shape.fields.size() && !row_.has_columns_of(shape)) {
      row_.reject("its number of fields is ", row_.fields.size(), ", but line ", shape.line,
                  " has ", shape.fields.size(), ": mend it, or pass .separator or .skip_lines");
    }
    read_node(src_role);
    read_node(dst_role);
    if (waiting_.size() == 256) map_waiting_ids();
    if (layout_.reads(weight_role))
      append(out_.weights, read_real(weight_role, " is not a weight, which is a finite number"));
    if (layout_.reads(time_role)) append(out_.times, read_time());
    if (layout_.reads(type_role))
      append(out_.types,
             shared_.types.enter(field(type_role), shared_.types.expect(field(type_role))));
  }

  static bool is_error_cell(std::string_view text) {
    return text == "#N/A" || (text.starts_with('#') && (text.ends_with('!') || text == "#NAME?"));
  }

  /// A line such as "#tag name" or "#N/A,7" may be an edge.
  void check_comment() const {
    const std::string_view first = row_[0];
    const bool fits =
        layout_.shape.line == 0 ? row_.filled() == 2 : row_.has_columns_of(layout_.shape);
    if (fits && first.size() > 1 && first[1] != ' ' && first[1] != first[0] &&
        !layout_.has_banner && (!starts_with_number_ || is_error_cell(first))) {
      row_.reject("it may be a comment or an edge: put a blank after ",
                  in_quotes(first.substr(0, 1)), ", or pass .comments = false");
    }
  }

  [[gnu::always_inline]] void read_node(std::size_t side) {
    const std::string_view text = field(side);
    std::int64_t id = 0;
    if ((!layout_.mapped || layout_.is_matrix) && !parse_digits(text, id) &&
        (!parse_whole(text, id) || id < 0)) {
      row_.reject(in_quotes(text), " is not a node id, which is a whole number from 0 up with all ",
                  "its digits: pass .ids = khop::node_ids::mapped for names, or .skip_lines");
    }
    if (layout_.is_matrix && (id < 1 || id > layout_.matrix_size[side]))
      row_.reject("the id ", in_quotes(text), " is outside the matrix, which counts from 1");
    if (layout_.mapped) {
      const std::string_view name = options_.verbatim_ids ? text : without_point_zero(text);
      return waiting_.push_back({name, table(side).expect(name), side, row_.line});
    }
    if (as_size(id) < first_id_) row_.reject("the id is 0, but this format counts from 1");
    note_size(as_size(id) - first_id_ + 1, row_.line);
    append(side == src_role ? out_.src : out_.dst, as_size(id) - first_id_);
  }

  void note_size(std::size_t size, std::size_t line) {
    if (size <= shared_.num_nodes) return;
    if (size > largest<Node>)
      at(line).reject(size, " nodes are too many: use read_edge_list<std::int64_t>");
    shared_.num_nodes = size;
    largest_line_ = line;
  }

  void map_waiting_ids() {
    for (const auto& [id, key, side, line] : waiting_) {
      const std::size_t known = table(side).names.size(), node = table(side).enter(id, key);
      if (node == known) note_size(shared_.num_nodes + 1, line);
      if (node == known && !options_.verbatim_ids) check_new_id(id, side, line);
      append(side == src_role ? out_.src : out_.dst, node);
    }
    waiting_.clear();
  }

  /// Any text would make a node, so this looks out for text that was not meant as one.
  void check_new_id(std::string_view id, std::size_t side, std::size_t line) const {
    const char* const advice = ": mend the line, or pass .verbatim_ids = true if it names a node";
    if (std::ranges::any_of(invisible_spaces, [&](auto space) { return id.contains(space); }))
      at(line).reject("the id ", in_quotes(id), " has a no-break or zero-width space", advice);
    const bool is_header = (id == names_[0] || id == names_[1]) && !is_number(id);
    if (is_header || (numeric_[side] && std::ranges::none_of(id, is_digit)) || is_error_cell(id) ||
        id.starts_with("---") || (id.contains('+') && is_rounded(id))) {
      at(line).reject("the id ", in_quotes(id), " looks like a header, a word among numbers, a ",
                      "spreadsheet's error or a rounded number", advice);
    }
  }

  /// The first number whose mark cannot be a thousands mark sets the decimal mark.
  void learn_decimal(std::string_view text) {
    const char mark = text.contains(',') ? ',' : text.contains('.') ? '.' : '\0';
    if (decimal_ != 0 || mark == 0 || !is_number(text)) return;
    if (!may_be_thousands(text) || (mark == '.' && layout_.separator != ';')) decimal_ = mark;
  }

  double read_real(std::size_t role, const char* complaint) {
    const std::string_view text = field(role);
    if (decimal_ == 0) learn_decimal(text);
    double value = 0;
    if ((decimal_ != 0 || !may_be_thousands(text)) && parse_real(text, decimal_, value))
      return value;
    if (is_number(text)) complaint = " may have a thousands mark: remove it, or pass .decimal";
    row_.reject(in_quotes(text), complaint);
  }

  /// Holds a file to one form of time, and never rounds a whole number.
  Time read_time() {
    using limits = std::numeric_limits<Time>;
    const std::string_view text = field(time_role);
    const auto reject = [&](const char* why) { row_.reject("the time ", in_quotes(text), why); };
    time_form form = time_form::number;
    long double time = 0;  // which holds any 64-bit integer
    bool rounded = false;
    if (std::int64_t whole = 0; parse_whole(text, whole)) {
      time = whole;
    } else if (!parse_date(text, time, form)) {
      time = read_real(time_role, " is not a time: write numbers, or dates such as 2024-01-31");
      rounded = text.contains('e') || text.contains('E');
      if (!rounded && __builtin_fabsl(time) >= 0x1p53) reject(" does not fit: it is too long");
    }
    const bool exact = !rounded && time == __builtin_floorl(time);
    if (!exact && integer<Time>)
      reject(" has a fraction or is rounded: use read_edge_list<Node, double>");
    if (time < limits::lowest() || time > limits::max() ||
        (exact && static_cast<Time>(time) != time))
      reject(" does not fit its type: use a wider one");
    if (std::exchange(form_, form) != form && !out_.times.empty())
      reject(" is not in the form of those above it");
    return static_cast<Time>(time);
  }

  /// A line of counts has two or three numbers. No graph has 0 nodes, and few have 1.
  void note_counts() {
    for (const std::string_view text : layout_.shape.fields) {
      if (std::int64_t number = 0; parse_whole(text, number)) counts_.push_back(number);
    }
    const auto least =
        counts_.size() == 2 || counts_.size() == 3 ? std::min(counts_[0], counts_[1]) : 0;
    if (least == 1) counts_[0] = counts_[1] = 0;
    if (least < 1 || !layout_.has_an_id(layout_.shape)) counts_.clear();
  }

  void check_totals() {
    const auto count = static_cast<std::int64_t>(out_.num_rows);
    if (layout_.is_matrix && count != layout_.matrix_size[2]) {
      at(layout_.lines_above)
          .reject("it promises ", layout_.matrix_size[2], " entries, but ", count,
                  " follow: fetch the whole file");
    }
    if (count > 1 && std::ranges::count(counts_, count - 1) > 0) {
      layout_.shape.reject(
          count - 1, " is the number of rows below it: pass .skip_lines = ", layout_.shape.line,
          " if it is a line of counts, or .header = false if it is an edge");
    }
    shared_.num_rows += out_.num_rows;
    const std::size_t usual = std::max<std::size_t>(16 * shared_.num_rows, 1U << 27);
    const std::size_t most = options_.max_nodes != 0 ? options_.max_nodes : usual;
    if (!layout_.mapped && shared_.num_nodes > most) {
      at(largest_line_)
          .reject("the ids are too sparse, and would make ", shared_.num_nodes,
                  " nodes: pass .ids = khop::node_ids::mapped, or raise .max_nodes");
    }
  }

  void mirror() {
    for (std::size_t i = 0; i < out_.num_rows; ++i) {
      if (out_.src[i] == out_.dst[i]) continue;
      append(out_.src, out_.dst[i]);
      append(out_.dst, out_.src[i]);
      if (!out_.weights.empty()) append(out_.weights, out_.weights[i] * (layout_.skew ? -1 : 1));
      if (!out_.times.empty()) append(out_.times, out_.times[i]);
      if (!out_.types.empty()) append(out_.types, out_.types[i]);
    }
  }

  const Options& options_;
  numbering& shared_;
  text_blocks text_;
  const table_layout<Options> layout_{text_, options_};
  const std::size_t first_id_ = layout_.has_banner && !layout_.mapped ? 1 : 0;
  std::string names_[2];  ///< of the endpoints' columns
  bool numeric_[2] = {};  ///< whether half of the first sources, and destinations, are numbers
  bool starts_with_number_ = false;
  std::vector<std::int64_t> counts_;  ///< the numbers in the first row that may count the others
  char decimal_ = options_.decimal;
  time_form form_{};
  std::size_t largest_line_ = 0;
  text_row row_;
  std::vector<waiting_id> waiting_;
  List out_;
};

}  // namespace khop::detail
