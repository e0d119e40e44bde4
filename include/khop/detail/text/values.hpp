// Numbers and dates from the text of one field, and the error that names a field's line.
#pragma once

#include <bit>
#include <charconv>
#include <cstdint>
#include <cstring>
#include <ctime>
#include <initializer_list>

#include <string>
#include <string_view>

#include "khop/detail/portable/arithmetic.hpp"

namespace khop::detail {

inline constexpr std::size_t npos = std::string_view::npos;

struct text_line {
  struct detail {
    detail(std::size_t value) : number(value) {}
    detail(std::string_view value) : text(value) {}
    std::size_t number = npos;
    std::string_view text;
  };

  /// Throws `message`, with each {} replaced by a number or a quoted text.
  [[noreturn, gnu::cold, gnu::noinline]] void reject(
      std::string_view message, std::initializer_list<detail> details = {}) const {
    std::string text = concat(file, ": line ", line, ": ");
    for (const detail& each : details) {
      const std::size_t at = message.find("{}");
      text += message.substr(0, at);
      message.remove_prefix(at + 2);
      text += each.number != npos
                  ? std::to_string(each.number)
                  : concat("'", each.text.substr(0, 100), each.text.size() > 100 ? "...'" : "'");
    }
    throw io_error(text.append(message));
  }

  std::string_view file;
  std::size_t line = 0;
};

/// Eight bytes, with the first as the lowest.
inline std::uint64_t load_word(const char* bytes) {
  std::uint64_t word = 0;
  std::memcpy(&word, bytes, sizeof word);
  return std::endian::native == std::endian::little ? word : std::byteswap(word);
}

inline bool is_digit(char c) { return c >= '0' && c <= '9'; }

inline bool all_digits(std::string_view text) {
  return !text.empty() && text.find_first_not_of("0123456789") == npos;
}

template <class T>
bool parse_number(std::string_view text, T& value) {
  if (text.size() > 1 && text[0] == '+' && text[1] != '-') text.remove_prefix(1);
  const auto [end, flaw] = std::from_chars(text.data(), text.data() + text.size(), value);
  return flaw == std::errc() && end == text.data() + text.size();
}

/// A finite number with this decimal mark.
[[gnu::noinline]] inline bool parse_real(std::string_view text, char mark, double& value) {
  if (mark != ',') return parse_number(text, value) && __builtin_isfinite(value) != 0;
  std::string swapped(text);
  for (char& c : swapped) c = c == ',' ? '.' : c == '.' ? ',' : c;
  return parse_real(swapped, '.', value);
}

[[gnu::noinline]] inline bool is_number(std::string_view text) {
  double ignored = 0;
  return parse_real(text, text.contains(',') ? ',' : '.', ignored);
}

/// Whether the mark in "1,234" or "1.234" could group thousands.
[[gnu::noinline]] inline bool may_be_thousands(std::string_view text) {
  if (text.starts_with('-') || text.starts_with('+')) text.remove_prefix(1);
  const std::size_t mark = text.find_first_of(".,");
  return mark <= 3 && text.size() == mark + 4 && all_digits(text.substr(0, mark)) && text[0] != '0';
}

/// "7" for "7.0" or "7.00", and any other text as it is.
inline std::string_view without_point_zero(std::string_view text) {
  if (text.size() < 3 || (!text.ends_with(".0") && !text.ends_with("00"))) return text;
  const std::size_t point = text.find_last_not_of('0');
  const bool has = point < text.size() - 1 && text[point] == '.' && !may_be_thousands(text);
  return has && is_number(text) ? text.substr(0, point) : text;
}

/// Whether it has fewer digits than its exponent needs, as a spreadsheet's 1.23457E+11 has.
[[gnu::cold, gnu::noinline]] inline bool is_rounded(std::string_view text) {
  const std::size_t mark = text.find_first_of(".,");
  const std::size_t e = text.find_first_of("eE");
  std::int64_t exponent = 0;
  return mark < e && e != npos && is_number(text) && parse_number(text.substr(e + 1), exponent) &&
         exponent >= static_cast<std::int64_t>(e - mark);
}

/// Takes 12, 12.0 and 1.20e+01.
[[gnu::noinline]] inline bool parse_whole(std::string_view text, std::int64_t& value) {
  if (parse_number(without_point_zero(text), value)) return true;
  double real = 0;
  if (text.find_first_of("eE") == npos || !parse_real(text, '.', real)) return false;
  if (real <= -0x1p53 || real >= 0x1p53 || is_rounded(text)) return false;
  value = static_cast<std::int64_t>(real);
  return static_cast<double>(value) == real;
}

/// A time is `whole + real`, so that large whole numbers stay exact.
struct time_value {
  template <class T>
  explicit operator T() const {
    return static_cast<T>(static_cast<T>(whole) + static_cast<T>(real));
  }
  std::int64_t whole = 0;
  double real = 0;
  enum { number, date, date_with_zone } form = number;
};

/// An ISO 8601 date, perhaps with a time of day and a zone, as seconds since 1970.
[[gnu::noinline]] inline bool parse_date(std::string_view text, time_value& found) {
  bool valid = text.size() > 8;
  const auto take = [&](char one, char other) {
    return (text.starts_with(one) || text.starts_with(other)) && (text.remove_prefix(1), true);
  };
  const auto at_digit = [&] { return !text.empty() && is_digit(text[0]); };
  const auto digits = [&](int count, int least, int most) {
    int value = 0;
    for (; count > 0 && at_digit(); --count, text.remove_prefix(1))
      value = 10 * value + text[0] - '0';
    valid = valid && count == 0 && value >= least && value <= most;
    return value;
  };
  const auto sixtieths = [&](int most) {
    return take(':', ':') || at_digit() ? digits(2, 0, most) : 0;
  };
  std::tm day{};
  day.tm_year = digits(4, 0, 9999) - 1900;
  take('-', '/');
  const int month = day.tm_mon = digits(2, 1, 12) - 1;
  take('-', '/');
  day.tm_mday = digits(2, 1, 31);
  if (!valid) return false;
  time_value time{::timegm(&day), 0, time_value::date};
  if (take('T', 't') || take(' ', ' ')) {
    time.whole += 3600 * digits(2, 0, 23);
    time.whole += 60 * sixtieths(59);
    const bool has_seconds = text.starts_with(':') || at_digit();
    time.whole += sixtieths(60);
    if (has_seconds && (text.starts_with('.') || text.starts_with(','))) {
      const std::string_view fraction = text.substr(0, text.find_first_not_of("0123456789", 1));
      valid = valid && parse_real(fraction, fraction[0], time.real);
      text.remove_prefix(fraction.size());
    }
    take(' ', ' ');
    if (!text.empty()) time.form = time_value::date_with_zone;
    if (const int sign = text.starts_with('-') ? -1 : 1; take('+', '-')) {
      time.whole -= sign * 3600 * digits(2, 0, 23);
      time.whole -= sign * 60 * sixtieths(59);
    } else if (text == "Z" || text == "z" || text == "UTC" || text == "GMT") {
      text = {};
    }
  }
  if (!valid || !text.empty() || day.tm_mon != month) return false;
  found = time;
  return true;
}

}  // namespace khop::detail
