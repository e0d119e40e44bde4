// What a caller may say about an edge list. Whatever is left out is worked out from the file.
#pragma once

#include <concepts>
#include <cstddef>
#include <optional>
#include <string>
#include <string_view>

#include "khop/core/arithmetic.hpp"

namespace khop {

/// A column of a text table: its name in the header, in any case, or its position from 0.
struct table_column {
  std::string name;
  std::optional<std::size_t> position;

  table_column() = default;
  template <integer T>
  table_column(T at) : position(detail::checked_count(at, "a column's position")) {}
  template <std::convertible_to<std::string_view> Text>
  table_column(const Text& text) : name(std::string_view(text)) {}

  bool given() const { return position || !name.empty(); }
};

enum class node_ids {
  as_given,   ///< whole numbers, each the number of its node
  mapped,     ///< any text; nodes are numbered in order of first appearance
  bipartite,  ///< mapped, but sources and destinations are numbered apart
};

struct edge_list_options {
  table_column src{};  ///< by default what the header calls the source, or else column 0
  table_column dst{};
  table_column weight{};  ///< this and the next two are read only when given
  table_column time{};
  table_column type{};
  node_ids ids = node_ids::as_given;
  bool mirror = true;  ///< adds the reverse edges if the file says that it is symmetric
  std::optional<bool> header{};
  std::size_t skip_lines = 0;
  char separator = 0;         ///< ' ' stands for any run of blanks
  char decimal = 0;           ///< '.' or ','
  bool comments = true;       ///< whether # and % start comments
  bool verbatim_ids = false;  ///< mapped ids are text even where they look like numbers
  std::size_t max_nodes = 0;  ///< for ids as given; by default 2^27, or 16 a row if that is more
  std::string name{};         ///< what messages call a stream
  /// The caller's included, and 8 at most. 0: the cores that this process may use.
  int threads = 0;
};

}  // namespace khop
