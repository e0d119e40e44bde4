// Numbers and dates from the text of one field.
#pragma once

#include <charconv>
#include <cstdint>
#include <cstring>
#include <ctime>
#include <string>
#include <string_view>

namespace khop::detail {

inline constexpr std::size_t npos = std::string_view::npos;

inline bool is_digit(char c) { return c >= '0' && c <= '9'; }

/// The quick way to read 1 to 18 digits, which cannot overflow.
inline bool parse_digits(std::string_view text, std::int64_t& value) {
  std::int64_t sum = 0;
  for (const char c : text.substr(0, 18)) {
    if (!is_digit(c)) return false;
    sum = 10 * sum + (c - '0');
  }
  value = sum;
  return !text.empty() && text.size() <= 18;
}

template <class T>
bool parse_number(std::string_view text, T& value) {
  if (text.size() > 1 && text[0] == '+' && text[1] != '-') text.remove_prefix(1);
  const auto [end, flaw] = std::from_chars(text.data(), text.data() + text.size(), value);
  return flaw == std::errc() && end == text.data() + text.size();
}

/// A finite number with this decimal mark.
inline bool parse_real(std::string_view text, char mark, double& value) {
  if (mark != ',') return parse_number(text, value) && __builtin_isfinite(value) != 0;
  std::string swapped(text);
  for (char& c : swapped) c = c == ',' ? '.' : c == '.' ? ',' : c;
  return parse_real(swapped, '.', value);
}

inline bool is_number(std::string_view text) {
  double ignored = 0;
  return parse_real(text, text.contains(',') ? ',' : '.', ignored);
}

/// Whether the mark in "1,234" or "1.234" could group thousands.
inline bool may_be_thousands(std::string_view text) {
  if (text.starts_with('-') || text.starts_with('+')) text.remove_prefix(1);
  const std::size_t mark = text.find_first_of(".,");
  return mark >= 1 && mark <= 3 && text.size() == mark + 4 && text[0] != '0';
}

/// "7" for "7.0" or "7.00", and any other text as it is.
inline std::string_view without_point_zero(std::string_view text) {
  if (!text.ends_with(".0") && !text.ends_with("00")) return text;
  const std::size_t point = text.find_last_not_of('0');
  const bool has = point != npos && text[point] == '.' && !may_be_thousands(text);
  return has && is_number(text) ? text.substr(0, point) : text;
}

/// Whether it has fewer digits than its exponent needs, as a spreadsheet's 1.23457E+11 has.
inline bool is_rounded(std::string_view text) {
  const std::size_t mark = text.find_first_of(".,"), e = text.find_first_of("eE");
  std::size_t exponent = 0;
  return mark < e && e != npos && is_number(text) && parse_number(text.substr(e + 1), exponent) &&
         exponent >= e - mark;
}

/// Takes 12, 12.0 and 1.20e+01.
inline bool parse_whole(std::string_view text, std::int64_t& value) {
  if (parse_digits(text, value) || parse_number(without_point_zero(text), value)) return true;
  double real = 0;
  if (!(text.contains('e') || text.contains('E')) || !parse_real(text, '.', real)) return false;
  if (real <= -0x1p53 || real >= 0x1p53 || is_rounded(text)) return false;
  value = static_cast<std::int64_t>(real);
  return static_cast<double>(value) == real;
}

enum class time_form { number, date, date_with_zone };

/// Reads an ISO 8601 date, perhaps with a time of day and a zone, as seconds since 1970.
inline bool parse_date(std::string_view text, long double& seconds, time_form& form) {
  char copy[64] = {};
  if (text.size() < 8 || text.size() >= sizeof copy || !is_digit(text[2])) return false;
  text.copy(copy, text.size());
  const char* at = copy;
  std::tm parts{};
  const auto take = [&](const char* format) {
    const char* const next = ::strptime(at, format, &parts);
    if (next != nullptr) at = next;
    return next != nullptr;
  };
  if (!take("%Y-%m-%d") && !take("%Y/%m/%d")) return false;
  std::tm day = parts;
  const std::time_t midnight = ::timegm(&day);  // which moves 30 February into March
  double fraction = 0;
  bool has_zone = false;
  if (take("T%H:%M") || take(" %H:%M")) {
    if (take(":%S") && (*at == '.' || *at == ',')) {
      const std::string_view digits(at, 1 + std::strspn(at + 1, "0123456789"));
      if (parse_real(digits, *at, fraction)) at += digits.size();
    }
    has_zone = take("%z") || take(" UTC") || take(" GMT");
  }
  if (at != copy + text.size() || day.tm_mon != parts.tm_mon) return false;
  seconds = midnight + 3600 * parts.tm_hour + 60 * parts.tm_min + parts.tm_sec - parts.tm_gmtoff;
  seconds += fraction;
  form = has_zone ? time_form::date_with_zone : time_form::date;
  return true;
}

}  // namespace khop::detail
