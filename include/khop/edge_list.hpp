/// @file
/// Reads a graph's edges from text: CSV, TSV, SNAP, KONECT or Matrix Market, plain or gzipped.
#pragma once

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <iosfwd>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "khop/detail/io/path.hpp"
#include "khop/detail/text/edge_reader.hpp"

namespace khop {

/// A column of a text table, given by its name or by its position.
struct table_column {
  table_column() = default;
  /// The column at this position, counted from 0.
  template <integer T>
  table_column(T at) : position(detail::checked_count(at, "a column's position")) {}
  /// The column with this name in the header, in any case and with any punctuation.
  template <std::convertible_to<std::string_view> Text>
  table_column(const Text& text) : name(std::string_view(text)) {}

  /// Whether it has a name or a position.
  bool given() const { return position || !name.empty(); }

  std::string name;                     ///< The name, or empty.
  std::optional<std::size_t> position;  ///< The position, if it was given by one.
};

/// How the ids in a file become node numbers.
enum class node_ids {
  as_given,   ///< Ids are whole numbers, and each is the number of its node.
  mapped,     ///< Ids are any text, and nodes are numbered in order of first appearance.
  bipartite,  ///< As `mapped`, but sources and destinations are each numbered from 0.
};

/// What a caller may say about an edge list. The top of the file decides what is left out.
struct edge_list_options {
  table_column src{};     ///< The sources' column. By default the header says, or else it is 0.
  table_column dst{};     ///< The destinations' column. By default the header says, or it is 1.
  table_column weight{};  ///< The column to read into `weights`. By default none is read.
  table_column time{};    ///< The column to read into `times`. By default none is read.
  table_column type{};    ///< The column to read into `types`. By default none is read.
  /// How ids become nodes. The default is `as_given`, but a file of users and items must state it.
  std::optional<node_ids> ids{};
  bool mirror = true;  ///< Whether to add the reverse edges if the file says that it is symmetric.
  std::optional<bool> header{};  ///< Whether the first row is a header.
  std::size_t skip_lines = 0;    ///< The number of lines to pass over at the top.
  char separator = 0;            ///< The character between fields; ' ' means any run of blanks.
  char decimal = 0;              ///< The decimal mark of weights and times: '.' or ','.
  bool comments = true;          ///< Whether `#` and `%` start comments.
  bool verbatim_ids = false;     ///< Whether every mapped id is taken as it is, with no checks.
  /// The most nodes that ids as given may make. The default is 2^27, or 16 a row if that is more.
  std::size_t max_nodes = 0;
  std::string name{};  ///< What messages call a stream.
  int threads = 0;     ///< The most threads to use, or 0 for no limit. The reader uses one.
};

/// A `std::vector` of sources or destinations that knows if it is one side of a bipartite file.
template <index_type Node>
struct node_column : std::vector<Node> {
  using std::vector<Node>::vector;
  node_column() = default;
  /// Takes the nodes of a plain vector.
  node_column(std::vector<Node> nodes) : std::vector<Node>(std::move(nodes)) {}

  /// Checks that these nodes and `other` can be the two ends of the edges of one untyped graph.
  ///
  /// Throws `invalid_argument` if they come from a bipartite file and a number occurs in both.
  ///
  /// Cost: one pass over both for a bipartite file, and otherwise nothing.
  void require_apart_from(const node_column& other) const {
    if (nodes_on_two_sides == 0) return;
    std::string seen(nodes_on_two_sides, 0);
    for (const Node node : *this) {
      if (detail::as_size(node) < seen.size()) seen[detail::as_size(node)] = 1;
    }
    for (const Node node : other) {
      if (detail::as_size(node) >= seen.size() || seen[detail::as_size(node)] == 0) continue;
      detail::fail("src and dst are the two sides of a bipartite file, so ", node, " means two ",
                   "different nodes: use typed_builder, or add num_src to each entry of dst");
    }
  }

  std::size_t nodes_on_two_sides = 0;  ///< A bipartite file's `num_nodes`, or else 0.
};

/// The edges of a file, in the file's order, with repeated edges and loops kept.
template <index_type Node = std::int32_t, class Time = std::int64_t>
struct edge_list {
  node_column<Node> src;  ///< The source of each edge.
  node_column<Node> dst;  ///< The destination of each edge.
  /// The largest node plus one, a matrix's size, or the number of mapped ids on both sides.
  std::size_t num_nodes = 0;
  std::vector<Time> times{};              ///< The time of each edge, if a column was given.
  std::vector<double> weights{};          ///< The weight of each edge, if a column was given.
  std::vector<std::int32_t> types{};      ///< Each edge's type, as a position in `type_names`.
  std::vector<std::string> type_names{};  ///< The text of each type, in order of first appearance.
  std::vector<std::string> ids{};         ///< With `mapped`, the file's id of each node.
  std::vector<std::string> src_ids{};     ///< With `bipartite`, the file's id of each source.
  std::vector<std::string> dst_ids{};     ///< With `bipartite`, the file's id of each destination.
  std::size_t num_src = num_nodes;        ///< The number of nodes on the sources' side.
  std::size_t num_dst = num_nodes;        ///< The number of nodes on the destinations' side.
  std::size_t num_rows = src.size();      ///< The edges that the file lists. Mirrored ones follow.
  std::size_t first_id = 0;               ///< With ids as given, the file's id of node 0.
  bool symmetric = false;                 ///< Whether the file says that it is symmetric.
  std::vector<std::string> skipped{};     ///< The lines that were taken for titles and the header.
};

namespace detail {

inline void check_options(const edge_list_options& options) {
  checked_count(options.threads, "threads");
  if (options.decimal != 0 && options.decimal != '.' && options.decimal != ',')
    fail("decimal must be '.' or ','");
  if (std::string_view("\"\r\n").contains(options.separator))
    fail("separator cannot be a quote or a line ending");
}

/// Gives `edges` the counts and names of all the files.
template <class List>
void describe_nodes(numbering shared, const edge_list_options& options, List& edges) {
  const bool bipartite = options.ids == node_ids::bipartite;
  edges.num_nodes = shared.num_nodes;
  edges.num_src = bipartite ? shared.nodes[0].names.size() : edges.num_nodes;
  edges.num_dst = bipartite ? shared.nodes[1].names.size() : edges.num_nodes;
  edges.src.nodes_on_two_sides = edges.dst.nodes_on_two_sides = bipartite ? edges.num_nodes : 0;
  edges.first_id = shared.first_id == 1 ? 1 : 0;
  (bipartite ? edges.src_ids : edges.ids) = std::move(shared.nodes[0].names);
  edges.dst_ids = std::move(shared.nodes[1].names);
  edges.type_names = std::move(shared.types.names);
}

template <class List>
List read_alone(byte_source&& source, const edge_list_options& options) {
  check_options(options);
  numbering nodes;
  List edges = edge_reader<List, edge_list_options>(source, options, nodes).read();
  describe_nodes(std::move(nodes), options, edges);
  return edges;
}

}  // namespace detail

/// Reads the edges in a text file.
///
/// `path` is a string or a `std::filesystem::path`, and may name a pipe. Gzip data is unpacked. The
/// separator, the header and the columns are decided once, from `options` and the first 20 rows.
///
/// Throws `io_error` if the file cannot be read, or cannot be read for certain. The message names
/// the line, the cause and the option that settles it. Throws `invalid_argument` for a bad option.
///
/// Cost: one pass on the caller's thread. Memory is the result, 3 MiB, and a table of mapped ids.
template <index_type Node = std::int32_t, class Time = std::int64_t>
[[nodiscard]] edge_list<Node, Time> read_edge_list(const detail::path& path,
                                                   const edge_list_options& options = {}) {
  return detail::read_alone<edge_list<Node, Time>>(detail::file_source(path.name), options);
}

/// Reads the edges in a `std::istream`, from where it stands to its end.
///
/// The text is read as a file's is, and messages call it by `options.name`.
///
/// Throws what the overload for a path throws, and `io_error` if the stream has failed.
///
/// Cost: the same as for a path.
template <index_type Node = std::int32_t, class Time = std::int64_t, class Traits>
[[nodiscard]] edge_list<Node, Time> read_edge_list(std::basic_istream<char, Traits>& stream,
                                                   const edge_list_options& options = {}) {
  const std::string name = options.name.empty() ? "the stream" : options.name;
  return detail::read_alone<edge_list<Node, Time>>(detail::stream_source(stream, name), options);
}

/// Reads several files with one numbering of nodes and types, such as a data set's splits.
///
/// `paths` is a list in braces, or any range of paths. The result has an edge list for each. All of
/// them have the same `num_nodes`, ids and `type_names`, which cover all the files.
///
/// Throws what `read_edge_list` throws, and `io_error` if only some files count their ids from 1.
///
/// Cost: that of reading each file, and a copy of the mapped ids for each.
template <index_type Node = std::int32_t, class Time = std::int64_t,
          class Paths = std::initializer_list<detail::path>>
[[nodiscard]] std::vector<edge_list<Node, Time>> read_edge_lists(
    const Paths& paths, const edge_list_options& options = {}) {
  using reader = detail::edge_reader<edge_list<Node, Time>, edge_list_options>;
  detail::check_options(options);
  detail::numbering nodes;
  std::vector<edge_list<Node, Time>> lists;
  for (const auto& path : paths) {
    detail::byte_source source = detail::file_source(detail::path(path).name);
    lists.push_back(reader(source, options, nodes).read());
  }
  for (auto& edges : lists) detail::describe_nodes(nodes, options, edges);
  return lists;
}

}  // namespace khop
