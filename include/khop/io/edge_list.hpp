// Reads an edge list from text, in one pass. Whatever could be misread stops the reading, with the
// file, the line, the cause and what to do.
#pragma once

#include <algorithm>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <istream>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "khop/io/counts.hpp"
#include "khop/io/decimal_mark.hpp"
#include "khop/io/edge_options.hpp"
#include "khop/io/file.hpp"
#include "khop/io/given_ids.hpp"
#include "khop/io/mapped_ids.hpp"
#include "khop/io/table_rows.hpp"
#include "khop/io/times.hpp"
#include "khop/io/unusual_header.hpp"

namespace khop {

template <index_type Node = std::int32_t, class Time = std::int64_t>
struct edge_list {
  std::vector<Node> src;
  std::vector<Node> dst;
  std::size_t num_nodes = 0;  ///< of a bipartite file, num_src + num_dst
  std::vector<Time> times{};
  std::vector<double> weights{};
  std::vector<std::int32_t> types{};  ///< positions in type_names
  std::vector<std::string> type_names{};
  std::vector<std::string> ids{};      ///< with mapped ids, the file's id of each node
  std::vector<std::string> src_ids{};  ///< this and the next: the same for a bipartite file
  std::vector<std::string> dst_ids{};
  std::size_t num_src = num_nodes;
  std::size_t num_dst = num_nodes;
  std::size_t num_rows = src.size();   ///< the edges that the file lists; mirrored ones follow them
  std::size_t first_id = 0;            ///< with ids as given, the file's id of node 0
  bool symmetric = false;              ///< whether the file says so
  std::vector<std::string> skipped{};  ///< the lines that were taken for titles and the header
};

namespace detail {

template <class Node, class Time>
class edge_reader {
  static_assert(integer<Time> || std::floating_point<Time>, "times are integers or floats");

 public:
  edge_reader(std::string name, line_reader::source read, const edge_list_options& options)
      : options_(options),
        lines_(std::move(name), std::move(read)),
        layout_(layout_finder(lines_, options).find()),
        rows_(lines_, layout_, options),
        mark_(lines_, options.decimal, layout_.separator),
        times_(lines_, mark_) {}

  edge_list<Node, Time> read() {
    check_sides();
    options_.ids == node_ids::as_given ? read_given() : read_mapped();
    mark_.finish();
    edges_.num_rows = edges_.src.size();
    check_counts();
    if (options_.ids != node_ids::as_given) check_header();
    edges_.type_names = type_names_.take();
    edges_.skipped = layout_.skipped;
    edges_.symmetric = declared().symmetric;
    if (edges_.symmetric && options_.mirror) mirror();
    return std::move(edges_);
  }

 private:
  const column_places& columns() const { return layout_.columns; }
  const banner& declared() const { return layout_.banner; }

  void check_sides() const {
    const bool two_sides = options_.ids == node_ids::bipartite;
    if (declared().bipartite && !two_sides) {
      lines_.reject_at(
          std::max(declared().line, declared().size_line),
          "a bipartite file has two sets of ids: pass .ids = khop::node_ids::bipartite");
    }
    if (declared().symmetric && two_sides) {
      lines_.reject_at(declared().line, "a symmetric file has one set of ids: leave .ids out");
    }
  }

  void check_counts() const {
    if (declared().size_line != 0 && edges_.num_rows != declared().entries) {
      lines_.reject_at(declared().size_line, "it promises ", declared().entries, " entries, but ",
                       edges_.num_rows, " follow: fetch the whole file, or mend the count");
    }
    if (counts_judge(edges_).accepts(layout_.counts)) {
      lines_.reject_at(layout_.first_line, "its numbers match the counts of nodes and edges below ",
                       "it: pass .skip_lines = ", layout_.first_line,
                       " if that is what they are, or .header = false if it is an edge");
    }
  }

  void check_header() const {
    if (options_.header || !layout_.header.empty()) return;
    if (!layout_.numeric_src && !layout_.numeric_dst && header_judge(edges_).accepts()) {
      lines_.reject_at(layout_.first_line, "its names occur nowhere else, so it", header_or_edge);
    }
  }

  void read_given() {
    given_ids ids(lines_, declared(), largest<Node>);
    read_rows([&](std::string_view src, std::string_view dst) {
      edges_.src.push_back(static_cast<Node>(ids.read(src)));
      edges_.dst.push_back(static_cast<Node>(ids.read(dst)));
    });
    edges_.num_nodes = ids.count(edges_.src.size(), options_.max_nodes);
    edges_.num_src = edges_.num_dst = edges_.num_nodes;
    edges_.first_id = declared().first_id();
  }

  void read_mapped() {
    mapped_ids<Node> ids(lines_, layout_, options_, edges_.src, edges_.dst);
    read_rows([&](std::string_view src, std::string_view dst) { ids.add(src, dst); });
    ids.finish();
    edges_.num_nodes = ids.num_nodes();
    edges_.num_src = ids.names(0).size();
    edges_.num_dst = ids.names(1).size();
    (options_.ids == node_ids::bipartite ? edges_.src_ids : edges_.ids) = ids.names(0).take();
    if (options_.ids == node_ids::bipartite) edges_.dst_ids = ids.names(1).take();
  }

  /// Flattened for speed. What few rows need is marked noinline, or it would be slow to compile.
  template <class AddEdge>
  [[gnu::flatten]] void read_rows(const AddEdge& add_edge) {
    while (rows_.next()) {
      const std::string_view src = rows_.field(columns().src, "source");
      const std::string_view dst = rows_.field(columns().dst, "destination");
      add_edge(src, dst);
      if (declared().size_line != 0) declared().check_entry(lines_, src, dst);
      if (columns().weight != npos) edges_.weights.push_back(weight());
      if (columns().time != npos)
        edges_.times.push_back(times_.read(rows_.field(columns().time, "time")));
      if (columns().type != npos) edges_.types.push_back(type());
    }
  }

  double weight() {
    const std::string_view field = rows_.field(columns().weight, "weight");
    double value = 0;
    if (parse_number(mark_.with_point(field), value)) return value;
    lines_.reject(shown(field),
                  " is not a weight: write a finite number in ASCII, with no unit and ",
                  "no thousands mark, or choose another column with .weight");
  }

  [[gnu::noinline]] std::int32_t type() {
    const std::string_view name = rows_.field(columns().type, "type");
    const std::size_t number = type_names_.enter(name, name_table::key_of(name));
    if (!fits<std::int32_t>(number)) lines_.reject("there are too many types: leave .type out");
    return static_cast<std::int32_t>(number);
  }

  /// A loop is its own reverse.
  void mirror() {
    for (std::size_t i = 0; i < edges_.num_rows; ++i) {
      if (edges_.src[i] == edges_.dst[i]) continue;
      edges_.src.push_back(edges_.dst[i]);
      edges_.dst.push_back(edges_.src[i]);
      if (columns().weight != npos) {
        edges_.weights.push_back(declared().skew ? -edges_.weights[i] : edges_.weights[i]);
      }
      if (columns().time != npos) edges_.times.push_back(edges_.times[i]);
      if (columns().type != npos) edges_.types.push_back(edges_.types[i]);
    }
  }

  const edge_list_options& options_;
  line_reader lines_;
  table_layout layout_;
  table_rows rows_;
  decimal_mark mark_;
  time_reader<Time> times_;
  name_table type_names_;
  edge_list<Node, Time> edges_;
};

}  // namespace detail

/// Reads CSV, TSV, blank-separated text, SNAP, KONECT or Matrix Market. The path may be a pipe.
template <index_type Node = std::int32_t, class Time = std::int64_t>
edge_list<Node, Time> read_edge_list(const std::filesystem::path& path,
                                     const edge_list_options& options = {}) {
  detail::file source(path);
  const auto read = [&](char* to, std::size_t bytes) { return source.read(to, bytes); };
  return detail::edge_reader<Node, Time>(source.name(), read, options).read();
}

/// Reads from where the stream stands to its end.
template <index_type Node = std::int32_t, class Time = std::int64_t>
edge_list<Node, Time> read_edge_list(std::istream& stream, const edge_list_options& options = {}) {
  const std::string name = options.name.empty() ? "the stream" : options.name;
  if (!stream) detail::fail<io_error>("cannot read ", name, ": it is not open, or has failed");
  std::istream quiet(stream.rdbuf());  // the caller's may be set to throw at the end
  const auto read = [&](char* to, std::size_t bytes) {
    quiet.read(to, static_cast<std::streamsize>(bytes));
    if (quiet.bad()) detail::fail<io_error>("cannot read ", name, ": it failed before its end");
    return detail::as_size(quiet.gcount());
  };
  return detail::edge_reader<Node, Time>(name, read, options).read();
}

}  // namespace khop
