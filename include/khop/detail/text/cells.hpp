// Reads a row's weight and time. It holds a file to one decimal mark and one form of time, and
// never rounds a whole number.
#pragma once

#include <bit>
#include <cstdint>
#include <string_view>

#include "khop/detail/text/values.hpp"

namespace khop::detail {

/// What the result's types can hold.
struct value_limits {
  std::size_t nodes;
  int time_bits;
  bool signed_times, real_times;
  double largest_time;
};

struct cell_reader {
  /// The first number whose mark cannot be a thousands mark sets the decimal mark.
  [[gnu::noinline]] void learn_mark(std::string_view text) {
    const char found = text.contains(',') ? ',' : text.contains('.') ? '.' : '\0';
    if (mark != 0 || found == 0 || !is_number(text)) return;
    if (!may_be_thousands(text) || (found == '.' && !semicolons)) mark = found;
  }

  bool read_real(const text_line& line, std::string_view text, double& value) {
    if (mark == 0) learn_mark(text);
    if (!(mark == 0 && may_be_thousands(text)) && parse_real(text, mark, value)) return true;
    if (!is_number(text)) return false;
    line.reject("{} may have a thousands mark: save numbers without one, or pass .decimal", {text});
  }

  void read_time(const text_line& line, std::string_view text, time_value& time) {
    time = {};
    if (!parse_number(text, time.whole)) read_other_time(line, text, time);
    // A floating type holds a whole number if it has room for all but the zero bits at the end.
    std::uint64_t bits = time.whole < 0 ? -as_size(time.whole) : as_size(time.whole);
    if (limits.real_times && bits != 0) bits >>= std::countr_zero(bits);
    if (std::bit_width(bits) > limits.time_bits || (time.whole < 0 && !limits.signed_times))
      line.reject(too_wide, {text});
    if (form >= 0 && form != time.form)
      line.reject("the time {} is not in the form of those above it", {text});
    form = time.form;
  }

  [[gnu::noinline]] void read_other_time(const text_line& line, std::string_view text,
                                         time_value& time) {
    if (!parse_date(text, time) && !parse_whole(text, time.whole)) {
      if (!read_real(line, text, time.real)) {
        line.reject(
            "{} is not a time, or may have the day or the month first: write times as numbers, or "
            "in ISO 8601, such as 2024-01-31T09:30:00Z",
            {text});
      }
      const double size = __builtin_fabs(time.real);
      const bool has_exponent = text.contains('e') || text.contains('E');
      if (size > limits.largest_time || (size >= 0x1p53 && !has_exponent))
        line.reject(too_wide, {text});
      time.whole =
          !has_exponent && size == __builtin_floor(size) ? static_cast<std::int64_t>(time.real) : 0;
      time.real -= static_cast<double>(time.whole);
    }
    if (time.real != 0 && !limits.real_times)
      line.reject("the time {} has a fraction or is rounded: use read_edge_list<Node, double>",
                  {text});
  }

  static constexpr const char* too_wide = "the time {} does not fit its type: use a wider one";
  value_limits limits;
  char mark = 0;
  bool semicolons = false;
  int form = -1;
};

}  // namespace khop::detail
