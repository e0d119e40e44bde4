// Splits many lines at once. The field splitter takes one line, and those that follow with the same
// marks have their fields between the same marks. A line that is not plainly a row is only flagged.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <functional>
#include <string_view>
#include <vector>

#include "khop/io/fields.hpp"
#include "khop/io/layout.hpp"
#include "khop/io/line_table.hpp"
#include "khop/io/marks.hpp"

namespace khop::detail {

class alignas(cache_line) line_splitter {
 public:
  line_splitter(const table_layout& layout, bool comments, char newline)
      : width_(layout.width),
        comments_(comments),
        newline_(newline),
        splitter_(layout.separator, comments),
        marks_(layout.separator) {
    const column_places& at = layout.columns;
    for (const std::size_t place : {at.src, at.dst, at.weight, at.time, at.type}) {
      if (place != npos) places_.push_back(place);
    }
  }

  /// `text` ends with a newline, and must outlast the table's fields.
  [[gnu::noinline]] void split(std::string_view text, line_table& table) {
    marks_.find(text.size() <= most_bytes ? text : "");
    const std::size_t most = lesser(marks_.size(), most_fields / places_.size());
    table.reset(text, places_, most);
    std::size_t first = 0;
    while (first < marks_.size() && table.size < most) {
      std::size_t last = first;
      bool is_model = true;
      for (; marks_.byte(last) != newline_; ++last) is_model &= !marks_.needs_context(last);
      const std::size_t width = last + 1 - first;
      is_model &= split_line(first, last, table);
      first += width;
      if (is_model) first += width * copy_split(first, width, most - table.size, table);
    }
    const std::string_view rest = text.substr(table.starts[table.size] = marks_.gaps()[first]);
    table.unsplit = as_size(std::ranges::count(rest, newline_));
  }

 private:
  // These bound the memory, whatever the text.
  static constexpr std::size_t most_bytes = std::size_t{128} << 10;
  static constexpr std::size_t most_fields = std::size_t{16} << 10;

  /// Adds the line with these marks, and says whether it is a row: never one that table_rows
  /// would pass over or refuse.
  bool split_line(std::size_t first, std::size_t last, line_table& table) {
    const std::size_t start = table.starts[table.size] = marks_.gaps()[first];
    const std::string_view line =
        line_reader::bare(table.text.substr(start, marks_.gaps()[last + 1] - 1 - start));
    bool plain = !(comments_ && is_comment(line)) && splitter_.split(line) == line_flaw::none &&
                 splitter_.width().matches(width_);
    for (line_table::wanted& column : table.columns) {
      const std::string_view field = plain ? splitter_.field(column.place) : std::string_view();
      // A field that had doubled quotes is a copy.
      plain = !field.empty() && std::less_equal<>()(line.data(), field.data()) &&
              std::less<>()(field.data(), line.data() + line.size());
      column.fields[table.size] = {
          plain ? static_cast<std::uint32_t>(field.data() - table.text.data()) : 0,
          plain ? static_cast<std::uint32_t>(field.size()) : 0};
    }
    table.odd[table.size++] = plain ? 0 : 1;
    return plain;
  }

  /// Adds up to `most` lines from mark `first` on whose marks repeat the `width` before. Returns
  /// how many.
  std::size_t copy_split(std::size_t first, std::size_t width, std::size_t most,
                         line_table& table) const {
    const std::uint16_t* const kinds = marks_.kinds() + first;
    const std::size_t count = lesser(most, repeats(kinds, marks_.size() - first, width) / width);
    if (count == 0) return 0;
    const std::uint32_t* const gaps = marks_.gaps() + first;
    const std::uint32_t* const model = gaps - width;
    std::uint32_t* const starts = table.starts.data() + table.size;
    for (std::size_t i = 0; i < count; ++i) starts[i] = gaps[i * width];
    for (line_table::wanted& column : table.columns) {
      field_column::bounds* const fields = column.fields.data() + table.size;
      const std::uint32_t* const start = std::find(model, gaps, fields[-1].start) + width;
      const std::uint32_t* const end =
          std::find(model, gaps, fields[-1].start + fields[-1].size + 1) + width;
      for (std::size_t i = 0; i < count; ++i)
        fields[i] = {start[i * width], end[i * width] - 1 - start[i * width]};
    }
    std::memset(table.odd.data() + table.size, 0, count);
    table.size += count;
    return count;
  }

  /// How many of `size` values in a row equal the one `period` before.
  static std::size_t repeats(const std::uint16_t* values, std::size_t size, std::size_t period) {
    constexpr std::size_t step = 8;
    const std::uint16_t* const earlier = values - period;
    std::size_t count = 0;
    while (count + step <= size &&
           std::memcmp(values + count, earlier + count, step * sizeof *values) == 0)
      count += step;
    while (count < size && values[count] == earlier[count]) ++count;
    return count;
  }

  row_width width_;
  bool comments_;
  char newline_;
  field_splitter splitter_;
  text_marks marks_;
  std::vector<std::size_t> places_;
};

}  // namespace khop::detail
