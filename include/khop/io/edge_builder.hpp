// Turns fields into the columns of an edge list, in two ways that give the same. A single row may
// settle the form of the file's numbers and times, or be refused. A piece of many lines is
// converted on any thread, with no effect on the builder; its new names are entered when it is
// added.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>
#include <utility>

#include "khop/io/decimal_mark.hpp"
#include "khop/io/edge_result.hpp"
#include "khop/io/given_ids.hpp"
#include "khop/io/line_table.hpp"
#include "khop/io/mapped_ids.hpp"
#include "khop/io/table_rows.hpp"
#include "khop/io/times.hpp"

namespace khop::detail {

/// A value for each line that is not odd. A name that was new has `no_number`.
template <class Node, class Time>
struct alignas(cache_line) parsed_piece {
  line_table lines;
  array<Node> src;
  array<Node> dst;
  array<double> weights;
  array<Time> times;
  array<std::int32_t> types;
};

template <class Node, class Time>
class edge_builder : immovable {
 public:
  using piece = parsed_piece<Node, Time>;

  edge_builder(const line_reader& lines, const table_layout& layout,
               const edge_list_options& options)
      : lines_(lines),
        declared_(layout.banner),
        at_(layout.columns),
        options_(options),
        mapped_(lines, layout, options, largest<Node>),
        mark_(lines, options.decimal, layout.separator),
        times_(lines, mark_) {
    if (options.ids == node_ids::as_given) given_.emplace(lines, declared_, largest<Node>);
  }

  std::size_t size() const { return edges_.src.size(); }

  /// Adds the current row.
  void add(const table_rows& row) {
    const std::string_view src = row.field(at_.src, "source");
    const std::string_view dst = row.field(at_.dst, "destination");
    make_room(1);
    edges_.src.push_back(node(src, 0));
    edges_.dst.push_back(node(dst, 1));
    if (declared_.size_line != 0) declared_.check_entry(lines_, src, dst);
    if (at_.weight != npos) edges_.weights.push_back(weight(row.field(at_.weight, "weight")));
    if (at_.time != npos) edges_.times.push_back(times_.read(row.field(at_.time, "time")));
    if (at_.type != npos)
      edges_.types.push_back(type(row.field(at_.type, "type"), lines_.number()));
  }

  /// Faults in the memory of so many more rows. It may run beside `convert`.
  void expect(std::size_t rows) {
    rows = lesser(rows, edges_.src.capacity() - size());
    for_columns([&](auto& column, auto /*in_piece*/) {
      populate(column.data() + column.size(), rows * sizeof column[0]);
    });
  }

  void convert(piece& part) const {
    line_table& lines = part.lines;
    convert_nodes(lines, at_.src, 0, part.src);
    convert_nodes(lines, at_.dst, 1, part.dst);
    if (declared_.size_line != 0) {
      const field_column src = lines.column(at_.src);
      const field_column dst = lines.column(at_.dst);
      lines.sift([&](std::size_t i) { return declared_.has_entry(src[i], dst[i]); });
    }
    if (at_.weight != npos) convert_column(lines, at_.weight, mark_, part.weights);
    if (at_.time != npos) convert_column(lines, at_.time, times_, part.times);
    if (at_.type != npos) {
      const auto name = [fields = lines.column(at_.type)](std::size_t i) { return fields[i]; };
      types_.look_up(name, lines.size, room_for(lines.size, part.types));
    }
  }

  /// Adds lines [first, end) of a piece, which come next in the text and of which none is odd.
  void add(piece& part, std::size_t first, std::size_t end) {
    const std::size_t line_0 = lines_.count() + 1 - first;
    given_ ? count_nodes(part, first, end, line_0) : enter_nodes(part, first, end, line_0);
    if (at_.type != npos) {
      const field_column names = part.lines.column(at_.type);
      for (std::size_t i = first; i < end; ++i) {
        if (part.types[i] == no_number<std::int32_t>) part.types[i] = type(names[i], line_0 + i);
      }
    }
    make_room(end - first);
    for_columns([&](auto& column, auto in_piece) {
      const auto* const values = (part.*in_piece).data();
      column.insert(column.end(), values + first, values + end);
    });
  }

  edge_list<Node, Time> finish() {
    given_ ? finish_given() : finish_mapped();
    mark_.finish();
    edges_.num_rows = size();
    edges_.type_names = types_.take();
    return std::move(edges_);
  }

 private:
  /// Calls f(column, its member of a piece) for those that are read.
  template <class F>
  void for_columns(const F& f) {
    f(edges_.src, &piece::src);
    f(edges_.dst, &piece::dst);
    if (at_.weight != npos) f(edges_.weights, &piece::weights);
    if (at_.time != npos) f(edges_.times, &piece::times);
    if (at_.type != npos) f(edges_.types, &piece::types);
  }

  Node node(std::string_view field, std::size_t side) {
    return static_cast<Node>(given_ ? given_->read(field)
                                    : mapped_.read(field, side, lines_.number()));
  }

  double weight(std::string_view field) {
    double value = 0;
    if (parse_number(mark_.with_point(field), value)) return value;
    lines_.reject(shown(field),
                  " is not a weight: write a finite number in ASCII, with no unit and ",
                  "no thousands mark, or choose another column with .weight");
  }

  std::int32_t type(std::string_view name, std::size_t line) {
    const std::size_t number = types_.enter(name);
    if (!fits<std::int32_t>(number))
      lines_.reject_at(line, "there are too many types: leave .type out");
    return static_cast<std::int32_t>(number);
  }

  /// Flattened for speed. What few fields need is marked noinline, or it would be slow to compile.
  template <class Reader, class T>
  [[gnu::flatten, gnu::noinline]] static void convert_column(line_table& lines, std::size_t place,
                                                             const Reader& reader,
                                                             array<T>& values) {
    lines.sift([&reader, fields = lines.column(place), out = room_for(lines.size, values)](
                   std::size_t i) { return reader.try_read(fields[i], out[i]); });
  }

  void convert_nodes(line_table& lines, std::size_t place, std::size_t side,
                     array<Node>& nodes) const {
    if (given_) return convert_column(lines, place, *given_, nodes);
    mapped_.look_up(lines.column(place), side, lines.size, room_for(lines.size, nodes));
  }

  void count_nodes(const piece& part, std::size_t first, std::size_t end, std::size_t line_0) {
    for (std::size_t i = first; i < end; ++i)
      given_->note(as_size(std::max(part.src[i], part.dst[i])), line_0 + i);
  }

  void enter_nodes(piece& part, std::size_t first, std::size_t end, std::size_t line_0) {
    constexpr std::size_t ahead = 16;
    const field_column ids[] = {part.lines.column(at_.src), part.lines.column(at_.dst)};
    Node* const nodes[] = {part.src.data(), part.dst.data()};
    for (std::size_t i = first; i < end; ++i) {
      if (nodes[0][i] != no_number<Node> && nodes[1][i] != no_number<Node>) continue;
      for (const std::size_t side : {0U, 1U}) {
        if (i + ahead < end && nodes[side][i + ahead] == no_number<Node>)
          mapped_.names(side).expect(ids[side][i + ahead]);
        if (nodes[side][i] == no_number<Node>)
          nodes[side][i] = static_cast<Node>(mapped_.read(ids[side][i], side, line_0 + i));
      }
    }
  }

  /// Aims at the rows that the whole text should have, so that few are copied, but trusts that
  /// guess only up to a multiple of those that have been read.
  void make_room(std::size_t more) {
    constexpr std::size_t trust = 16;
    const std::size_t needed = size() + more;
    if (needed <= edges_.src.capacity()) return;
    const std::size_t copies = declared_.symmetric && options_.mirror ? 2 : 1;
    std::size_t rows = copies * (lines_.scaled_to_whole(size() + size() / 8) + more);
    while (rows > trust * needed) rows /= trust;
    rows = std::max(rows, 2 * needed);
    for_columns([&](auto& column, auto /*in_piece*/) { reserve_in_huge_pages(column, rows); });
  }

  void finish_given() {
    edges_.num_src = edges_.num_dst = edges_.num_nodes = given_->count(size(), options_.max_nodes);
    edges_.first_id = declared_.first_id();
  }

  void finish_mapped() {
    mapped_.finish();
    edges_.num_nodes = mapped_.num_nodes();
    edges_.num_src = mapped_.names(0).size();
    edges_.num_dst = mapped_.names(1).size();
    const bool two_sides = options_.ids == node_ids::bipartite;
    (two_sides ? edges_.src_ids : edges_.ids) = mapped_.names(0).take();
    if (two_sides) edges_.dst_ids = mapped_.names(1).take();
  }

  const line_reader& lines_;
  const banner& declared_;
  const column_places& at_;
  const edge_list_options& options_;
  std::optional<given_ids> given_;
  mapped_ids mapped_;
  decimal_mark mark_;
  time_reader<Time> times_;
  name_table types_;
  edge_list<Node, Time> edges_;
};

}  // namespace khop::detail
