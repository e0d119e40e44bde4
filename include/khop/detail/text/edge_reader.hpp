// Turns the rows of a text table into edges, a batch at a time, in one pass. Only the last step,
// which copies a batch into the result, depends on the types of nodes and times.
#pragma once

#include <cstdint>
#include <limits>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "khop/detail/text/cells.hpp"
#include "khop/detail/text/layout.hpp"
#include "khop/detail/text/name_table.hpp"

namespace khop::detail {

/// What the files of one call share.
struct numbering {
  name_table nodes[2];  ///< the second is for the destinations of a bipartite file
  name_table looks[2];  ///< the ids with invisible characters, as they are seen
  name_table types;
  std::size_t num_nodes = 0, num_rows = 0, first_id = npos;
};

class edge_reader {
 public:
  static constexpr std::size_t batch = 128;

  [[gnu::cold]] edge_reader(byte_source& source, const text_request& request, value_limits limits,
                            numbering& shared)
      : request_(request),
        shared_(shared),
        text_(source, request.skip_lines, request.comments),
        cells_{limits, request.decimal},
        layout(text_.cursor, request, text_.skipped_numbers) {
    text_.cursor.separator = layout.separator;
    row_.file = source.name;
    cells_.semicolons = layout.separator == ';';
    for (const text_row& row : layout.rows) {
      cells_.learn_mark(row[layout.columns[weight_role]]);
      cells_.learn_mark(row[layout.columns[time_role]]);
    }
    first_id_ = layout.declared.line != 0 && !request.mapped ? 1 : 0;
    if (layout.shape.line + first_id_ != 0 &&
        std::exchange(shared.first_id, first_id_) == 1 - first_id_)
      at(1).reject("the files do not all count their ids from the same number");
    if (!request.mapped) note_size(as_size(layout.declared.size[0]), layout.lines_above);
  }

  /// Fills the arrays below, and gives the number of edges in them, which is 0 at the end.
  [[gnu::noinline, gnu::flatten]] std::size_t next_batch() {
    std::size_t count = 0;
    while (count < batch) {
      if (!text_.cursor.next_plain(row_) && !text_.cursor.next(row_)) {
        if (count > 0 || !text_.refill()) break;
      } else if (row_.line > layout.lines_above) {
        row_.is_comment ? check_comment() : read_edge(count++);
      }
    }
    if (request_.mapped) map_ids(count);
    num_rows_ += count;
    if (count == 0) finish();
    return count;
  }

  std::uint64_t nodes[2][batch];
  std::size_t types[batch];
  double weights[batch];
  time_value times[batch];

 private:
  text_line at(std::size_t line) const { return {text_.cursor.where.file, line}; }
  name_table& names(std::size_t side) { return shared_.nodes[request_.bipartite ? side : 0]; }
  bool reads(std::size_t role) const { return layout.columns[role] != npos; }

  std::string_view field(std::size_t role) const {
    const std::string_view text = row_[layout.columns[role]];
    if (text.empty()) row_.reject("the value in column {} is missing", {layout.columns[role]});
    return text;
  }

  void read_edge(std::size_t i) {
    if (row_.has_stray_quote) row_.reject("a quote is not closed where its field ends");
    if (row_.fields.size() != layout.shape.fields.size() && !row_.has_columns_of(layout.shape)) {
      row_.reject(
          "its number of fields is {}, but line {} has {}: mend it, or pass .separator or "
          ".skip_lines",
          {row_.fields.size(), layout.shape.line, layout.shape.fields.size()});
    }
    lines_[i] = row_.line;
    for (std::size_t side = 0; side < 2; ++side) {
      const std::string_view id = field(side);
      if (layout.declared.is_matrix && given_id(id) - 1 >= as_size(layout.declared.size[side]))
        row_.reject("the id {} is outside the matrix, which counts from 1", {id});
      if (request_.mapped) {
        ids_[2 * i + side] = request_.verbatim_ids ? id : without_point_zero(id);
        keys_[2 * i + side] = names(side).expect(ids_[2 * i + side]);
      } else {
        nodes[side][i] = given_id(id) - first_id_;
        if (nodes[side][i] >= shared_.num_nodes) note_size(nodes[side][i] + 1, row_.line);
      }
    }
    if (reads(weight_role) && !cells_.read_real(row_, field(weight_role), weights[i]))
      row_.reject("{} is not a weight, which is a finite number", {field(weight_role)});
    if (reads(time_role)) cells_.read_time(row_, field(time_role), times[i]);
    if (reads(type_role)) types[i] = shared_.types.enter(field(type_role));
  }

  /// A line such as "#tag name" or "#N/A,7" may be an edge.
  [[gnu::cold, gnu::noinline]] void check_comment() const {
    const std::string_view first = row_[0];
    const bool fits =
        layout.shape.line == 0 ? row_.filled() == 2 : row_.has_columns_of(layout.shape);
    if (fits && first.size() > 1 && first[1] != ' ' && first[1] != first[0] &&
        layout.declared.line == 0 && (!layout.starts_with_number || is_error_cell(first))) {
      row_.reject("it may be a comment or an edge: put a blank after {}, or pass .comments = false",
                  {first.substr(0, 1)});
    }
  }

  std::size_t given_id(std::string_view text) const {
    std::int64_t id = 0;
    if ((!parse_number(text, id) && !parse_whole(text, id)) || id < 0) {
      row_.reject(
          "{} is not a node id, which is a whole number from 0 up with all its digits: pass .ids = "
          "khop::node_ids::mapped for names, or .skip_lines",
          {text});
    }
    if (as_size(id) < first_id_) row_.reject("the id is 0, but this format counts from 1");
    return as_size(id);
  }

  void note_size(std::size_t size, std::size_t line) {
    if (size > cells_.limits.nodes)
      at(line).reject("{} nodes are too many: use read_edge_list<std::int64_t>", {size});
    if (size > shared_.num_nodes) shared_.num_nodes = size, largest_line_ = line;
  }

  [[gnu::noinline, gnu::flatten]] void map_ids(std::size_t count) {
    for (std::size_t i = 0; i < 2 * count; ++i) {
      const std::size_t known = names(i % 2).names.size();
      const std::size_t node = nodes[i % 2][i / 2] = names(i % 2).enter(ids_[i], keys_[i]);
      if (node == known) check_new_id(ids_[i], i % 2, lines_[i / 2]);
    }
  }

  static bool is_error_cell(std::string_view text) {
    return text == "#N/A" || (text.starts_with('#') && (text.ends_with('!') || text == "#NAME?"));
  }

  /// Any text would make a node, so this looks out for text that was not meant as one.
  [[gnu::noinline]] void check_new_id(std::string_view id, std::size_t side, std::size_t line) {
    note_size(shared_.num_nodes + 1, line);
    if (request_.verbatim_ids) return;
    bool has_digit = false;
    bool is_ascii = true;
    for (const char c : id) has_digit |= is_digit(c), is_ascii &= (c & 0x80) == 0;
    const bool is_header = (id == layout.names[0] || id == layout.names[1]) && !all_digits(id);
    if (is_header || (layout.numeric[side] && !has_digit) || is_error_cell(id) ||
        id.starts_with("---") || (id.contains('+') && is_rounded(id))) {
      at(line).reject(
          "the id {} looks like a header, a word among numbers, a spreadsheet's error or a rounded "
          "number: mend the line, or pass .verbatim_ids = true if it names a node",
          {id});
    }

    const std::string seen = is_ascii ? "" : as_seen(id);
    const bool disguised = !is_ascii && seen != id;
    name_table& looks = shared_.looks[request_.bipartite ? side : 0];
    if (disguised ? names(side).contains(seen) || looks.contains(seen) : looks.contains(id)) {
      at(line).reject(
          "the id {} differs from another only in invisible characters: mend the line, or pass "
          ".verbatim_ids = true",
          {id});
    }
    if (disguised && !seen.empty()) looks.enter(seen);
  }

  [[gnu::cold, gnu::noinline]] void finish() {
    const std::size_t promised = as_size(layout.declared.size[2]);
    if (layout.declared.is_matrix && num_rows_ != promised) {
      at(layout.lines_above)
          .reject("it promises {} entries, but {} follow: fetch the whole file",
                  {promised, num_rows_});
    }
    for (const std::size_t count : layout.counts) {
      if (count == 0 || count + 1 != num_rows_) continue;
      layout.shape.reject(
          "{} is the number of rows below it: pass .skip_lines = {} if it is a line of counts, or "
          ".header = false if it is an edge",
          {count, layout.shape.line});
    }
    shared_.num_rows += num_rows_;
    const std::size_t usual = shared_.num_rows > (1U << 23) ? 16 * shared_.num_rows : 1U << 27;
    if (!request_.mapped &&
        shared_.num_nodes > (request_.max_nodes != 0 ? request_.max_nodes : usual)) {
      at(largest_line_)
          .reject(
              "the ids are too sparse, and would make {} nodes: pass .ids = "
              "khop::node_ids::mapped, or raise .max_nodes",
              {shared_.num_nodes});
    }
  }

  const text_request& request_;
  numbering& shared_;
  text_blocks text_;
  cell_reader cells_;
  text_row row_;
  std::string_view ids_[2 * batch];
  name_table::slot keys_[2 * batch];
  std::size_t lines_[batch];
  std::size_t first_id_ = 0, num_rows_ = 0, largest_line_ = 0;

 public:
  table_layout layout;
};

/// Makes room for `count` more values, and gives the first of them.
template <class T>
[[gnu::noinline]] T* extend(std::vector<T>& values, std::size_t count) {
  if (values.capacity() - values.size() < count)
    reserve_in_huge_pages(values, 3 * values.size() + count);
  values.resize(values.size() + count);
  return &values.back() + 1 - count;
}

template <class T, class Value>
void append_batch(std::vector<T>& to, const Value* from, std::size_t count) {
  T* const out = extend(to, count);
  for (std::size_t i = 0; i < count; ++i) out[i] = static_cast<T>(from[i]);
}

/// Reads one text into `out`, an edge_list, but for what `describe_nodes` adds.
template <class Node, class Time, class List>
void read_edges(byte_source& source, const text_request& request, numbering& shared, List& out) {
  using time = std::numeric_limits<Time>;
  static_assert(integer<Time> || std::floating_point<Time>, "times are integers or floats");
  const value_limits limits{largest<Node>, time::digits, time::is_signed, !time::is_integer,
                            static_cast<double>(time::max())};
  edge_reader reader(source, request, limits, shared);
  while (const std::size_t count = reader.next_batch()) {
    append_batch(out.src, reader.nodes[0], count);
    append_batch(out.dst, reader.nodes[1], count);
    if (request.gives(weight_role)) append_batch(out.weights, reader.weights, count);
    if (request.gives(time_role)) append_batch(out.times, reader.times, count);
    if (request.gives(type_role)) append_batch(out.types, reader.types, count);
  }
  out.num_rows = out.src.size();
  out.symmetric = reader.layout.declared.symmetric;
  out.skipped = std::move(reader.layout.skipped);
  for (std::size_t i = 0; i < out.num_rows && out.symmetric && request.mirror; ++i) {
    if (out.src[i] == out.dst[i]) continue;
    const auto copy = [i](auto& from, auto& to) {
      if (from.empty()) return;
      const auto value = from[i];
      *extend(to, 1) = value;
    };
    copy(out.dst, out.src), copy(out.src, out.dst);
    copy(out.weights, out.weights), copy(out.times, out.times), copy(out.types, out.types);
    if (reader.layout.declared.skew && !out.weights.empty()) out.weights.back() *= -1;
  }
}

/// Gives `out` the counts and names of all the files. The last list takes the names themselves.
template <class List>
void describe_nodes(numbering& shared, bool bipartite, bool last, List& out) {
  out.num_nodes = shared.num_nodes;
  out.num_src = bipartite ? shared.nodes[0].names.size() : out.num_nodes;
  out.num_dst = bipartite ? shared.nodes[1].names.size() : out.num_nodes;
  out.src.nodes_on_two_sides = out.dst.nodes_on_two_sides = bipartite ? out.num_nodes : 0;
  out.first_id = shared.first_id == 1 ? 1 : 0;
  const auto names = [last](name_table& table) {
    return last ? std::move(table.names) : table.names;
  };
  (bipartite ? out.src_ids : out.ids) = names(shared.nodes[0]);
  out.dst_ids = names(shared.nodes[1]);
  out.type_names = names(shared.types);
}

}  // namespace khop::detail
