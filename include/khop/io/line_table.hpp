// Where the lines of a piece of text start, and the fields of the columns that are read. A line is
// odd if it has to be read on its own: a comment, a flaw, a value that needs a closer look.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <string_view>
#include <vector>

#include "khop/core/array.hpp"

namespace khop::detail {

/// One field of each line of a text. That of an odd line may be empty.
struct field_column {
  struct bounds {
    std::uint32_t start;
    std::uint32_t size;
  };

  std::string_view operator[](std::size_t line) const {
    return {text + fields[line].start, fields[line].size};
  }

  const char* text;
  const bounds* fields;
};

struct line_table {
  struct wanted {
    std::size_t place = 0;
    array<field_column::bounds> fields;
  };

  /// No lines yet, and room for `most`.
  void reset(std::string_view lines, const std::vector<std::size_t>& places, std::size_t most) {
    text = lines;
    size = 0;
    room_for(most + 1, starts);
    room_for(most, odd);
    columns.resize(places.size());
    for (std::size_t i = 0; i < places.size(); ++i) {
      columns[i].place = places[i];
      room_for(most, columns[i].fields);
    }
  }

  field_column column(std::size_t place) const {
    const auto is_it = [&](const wanted& each) { return each.place == place; };
    return {text.data(), std::ranges::find_if(columns, is_it)->fields.data()};
  }

  /// Makes the lines odd for which is_plain(line) fails.
  template <class Test>
  void sift(const Test is_plain) {
    for (std::size_t line = 0, end = size; line < end; ++line) {
      if (!is_plain(line)) [[unlikely]]
        odd[line] = 1;
    }
  }

  /// The first line from `line` on that is odd or was not split.
  std::size_t next_odd(std::size_t line) const {
    return std::max(line, lesser(std::string_view(odd.data(), size).find('\1', line), size));
  }

  std::size_t all() const { return size + unsplit; }

  std::string_view text;
  std::size_t size = 0;
  std::size_t unsplit = 0;      ///< lines after those, for which there was no room
  array<std::uint32_t> starts;  ///< and then the end of the last
  array<char> odd;
  std::vector<wanted> columns;
};

}  // namespace khop::detail
