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
#include <utility>

#include "khop/io/counts.hpp"
#include "khop/io/edge_options.hpp"
#include "khop/io/edge_result.hpp"
#include "khop/io/file.hpp"
#include "khop/io/rounds.hpp"
#include "khop/io/unusual_header.hpp"

namespace khop {

namespace detail {

template <class Node, class Time>
class edge_reader {
  static_assert(integer<Time> || std::floating_point<Time>, "times are integers or floats");

 public:
  /// `bytes` is about the size of the text, or 0 if that is not known.
  edge_reader(std::string name, line_reader::source read, std::size_t bytes,
              const edge_list_options& options)
      : options_(options),
        lines_(std::move(name), std::move(read), bytes),
        layout_(layout_finder(lines_, options).find()) {}

  edge_list<Node, Time> read(std::size_t piece_bytes = usual_piece_bytes) {
    check_sides();
    edges_ = round_reader<Node, Time>(lines_, layout_, options_, piece_bytes).read();
    check_counts();
    if (options_.ids != node_ids::as_given) check_header();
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
  edge_list<Node, Time> edges_;
};

}  // namespace detail

/// Reads CSV, TSV, blank-separated text, SNAP, KONECT or Matrix Market. The path may be a pipe.
template <index_type Node = std::int32_t, class Time = std::int64_t>
edge_list<Node, Time> read_edge_list(const std::filesystem::path& path,
                                     const edge_list_options& options = {}) {
  detail::file source(path);
  const auto read = [&](char* to, std::size_t bytes) { return source.read(to, bytes); };
  return detail::edge_reader<Node, Time>(source.name(), read, source.size(), options).read();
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
  return detail::edge_reader<Node, Time>(
             name, read, detail::as_size(std::max<std::streamsize>(quiet.rdbuf()->in_avail(), 0)),
             options)
      .read();
}

}  // namespace khop
