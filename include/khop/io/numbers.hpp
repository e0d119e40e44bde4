// Numbers as programs and spreadsheets write them. A whole number is read from its digits, never
// through a double, so that none is rounded.
#pragma once

#include <algorithm>
#include <charconv>
#include <cmath>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <type_traits>

#include "khop/io/digits.hpp"
#include "khop/io/lines.hpp"

namespace khop::detail {

inline bool is_digit(char c) { return c >= '0' && c <= '9'; }
inline bool all_digits(std::string_view text) {
  return !text.empty() && std::ranges::all_of(text, [](char c) { return is_digit(c); });
}

template <class T>
[[gnu::noinline]] bool parse_any_number(std::string_view text, T& value) {
  if (text.starts_with('+') && !text.starts_with("+-")) text.remove_prefix(1);
  const char* const end = text.data() + text.size();
  const auto parsed = std::from_chars(text.data(), end, value);
  return parsed.ec == std::errc() && parsed.ptr == end && std::isfinite(value);
}

template <class T>
[[gnu::noinline]] bool parse_any_number(std::string_view text, T& value, char mark) {
  std::string copy(text);
  std::ranges::replace(copy, mark, '.');
  return !text.contains('.') && parse_any_number(copy, value);
}

/// Removes a minus sign without a branch, and gives -1 or 1.
inline int take_sign(std::string_view& text) {
  const bool negative = text.starts_with('-');
  text.remove_prefix(negative ? 1 : 0);
  return 1 - 2 * int{negative};
}

/// Whether all of `text` is a finite T.
template <integer T>
bool parse_number(std::string_view text, T& value) {
  std::string_view rest = text;
  const int sign = std::is_signed_v<T> ? take_sign(rest) : 1;
  std::uint64_t digits = 0;
  if (!parse_digits(rest, digits) || !fits<T>(digits)) return parse_any_number(text, value);
  value = static_cast<T>(static_cast<T>(digits) * static_cast<T>(sign));
  return true;
}

/// The same, with `mark` for a decimal point.
template <std::floating_point T>
bool parse_number(std::string_view text, T& value, char mark = '.') {
  std::string_view rest = text;
  const int sign = take_sign(rest);
  if (!parse_short_decimal(rest, mark, value))
    return mark == '.' ? parse_any_number(text, value) : parse_any_number(text, value, mark);
  value *= static_cast<T>(sign);
  return true;
}

/// pandas writes a column of integers as floats once it has had a gap.
inline std::string_view without_point_zero(std::string_view text) {
  return text.ends_with(".0") ? text.substr(0, text.size() - 2) : text;
}

inline bool is_number(std::string_view text) {
  double value = 0;
  return parse_number(text, value);
}

/// 1,234 and 1.234 each have two readings.
inline bool may_be_thousands(std::string_view text) {
  if (text.starts_with('-') || text.starts_with('+')) text.remove_prefix(1);
  const std::size_t mark = text.find_first_of(".,");
  return mark >= 1 && mark <= 3 && text[0] != '0' && text.size() == mark + 4 &&
         all_digits(text.substr(mark + 1));
}

enum class whole_flaw { none, not_a_number, fraction, too_large, rounded };

/// Takes 12, 12.0, 1.20e+01 and 1e+05. The digits that 1.23457E+11 leaves out are lost.
template <integer T>
[[gnu::noinline]] whole_flaw parse_whole(std::string_view text, T& value) {
  if (parse_number(text, value)) return whole_flaw::none;
  if (!is_number(text)) return whole_flaw::not_a_number;
  const std::size_t e = text.find_first_of("eE");
  std::int16_t exponent = 0;
  if (e != npos && !parse_number(text.substr(e + 1), exponent)) return whole_flaw::too_large;
  std::string digits(text.substr(0, e));
  const std::size_t point = digits.find('.');
  int decimals = -exponent;
  if (point != npos) {
    digits.replace(point, 1, "");
    decimals += static_cast<int>(digits.size() - point);
    if (decimals < 0) return whole_flaw::rounded;
  }
  for (; decimals > 0 && digits.ends_with('0'); --decimals) digits.pop_back();
  if (digits.find_first_of("123456789") == npos) digits = "0", decimals = 0;
  if (decimals > 0) return whole_flaw::fraction;
  digits.append(as_size(-decimals), '0');
  return parse_number(digits, value) ? whole_flaw::none : whole_flaw::too_large;
}

}  // namespace khop::detail
