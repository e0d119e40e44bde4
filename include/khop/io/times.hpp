// A column of times: numbers, or ISO 8601 dates, which become seconds since 1970 in UTC. A time is
// never rounded to fit its type, except that a floating type holds a fraction as best it can.
#pragma once

#include <cmath>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <optional>
#include <string_view>

#include "khop/io/decimal_mark.hpp"
#include "khop/io/iso_dates.hpp"
#include "khop/io/lines.hpp"
#include "khop/io/numbers.hpp"

namespace khop::detail {

template <class Time>
class time_reader {
 public:
  time_reader(const line_reader& lines, decimal_mark& mark) : lines_(lines), mark_(mark) {}

  Time read(std::string_view field) {
    Time value{};
    if (form_ > form::number || !from_number(field, value)) return from_date(field);
    form_ = form::number;
    return value;
  }

  /// Whether `field` is a time in the form of the earlier ones, and raises no doubt.
  bool try_read(std::string_view field, Time& value) const {
    if (form_ != form::number) return try_date(field, iso_parser(field).parse(), value);
    if constexpr (integer<Time>) {
      if (!mark_.is_point()) return parse_number(field, value);
      return parse_number(without_point_zero(field), value) ||
             parse_whole(field, value) == whole_flaw::none;
    } else {
      return mark_.try_read(field, value) && !has_gaps(value);
    }
  }

 private:
  enum class form { unknown, number, local, zoned };

  static form form_of(std::string_view field, const std::optional<instant>& when) {
    return !when || all_digits(field) ? form::number : when->zoned ? form::zoned : form::local;
  }

  static bool has_gaps(Time value) {
    return std::abs(value) >= 2 / std::numeric_limits<Time>::epsilon();
  }

  static bool holds(std::int64_t whole) {
    if constexpr (integer<Time>) return fits<Time>(whole);
    return static_cast<long double>(static_cast<Time>(whole)) == static_cast<long double>(whole);
  }

  bool try_date(std::string_view field, const std::optional<instant>& when, Time& value) const {
    if (!when || form_of(field, when) != form_ || !holds(when->seconds)) return false;
    if (integer<Time> && when->fraction != 0) return false;
    value = static_cast<Time>(static_cast<Time>(when->seconds) + static_cast<Time>(when->fraction));
    return true;
  }

  [[gnu::noinline]] Time from_date(std::string_view field) {
    const std::optional<instant> when = iso_parser(field).parse();
    if (!when && !is_number(field)) reject_unknown(field);
    const form found = form_of(field, when);
    if (found == form::number || (form_ != form::unknown && found != form_)) {
      lines_.reject("the time ", shown(field), " is not in the form of the earlier ones: write ",
                    "all as numbers, all as dates with a zone, or all as dates without one");
    }
    form_ = found;
    if (Time value{}; try_date(field, when, value)) return value;
    if (integer<Time> && when->fraction != 0) reject_fraction(field);
    reject_inexact(field);
  }

  bool from_number(std::string_view field, Time& value) {
    if constexpr (integer<Time>) {
      if (parse_number(field, value)) return true;
      const whole_flaw flaw = parse_whole(mark_.with_point(field), value);
      if (flaw == whole_flaw::fraction) reject_fraction(field);
      if (flaw == whole_flaw::too_large) reject_inexact(field);
      if (flaw == whole_flaw::rounded) {
        lines_.reject("the time ", shown(field), " may have been rounded: save it with all its ",
                      "digits, or use read_edge_list<Node, double>");
      }
      return flaw == whole_flaw::none;
    } else {
      const std::string_view text = mark_.with_point(field);
      if (!parse_number(text, value)) return false;
      if (has_gaps(value) && text.find_first_of("eE") == npos) {
        std::int64_t whole = 0;
        if (parse_whole(text, whole) != whole_flaw::none || !holds(whole)) reject_inexact(field);
      }
      return true;
    }
  }

  [[noreturn]] void reject_fraction(std::string_view field) const {
    lines_.reject("the time ", shown(field), " has a fraction: use read_edge_list<Node, double>");
  }

  [[noreturn]] void reject_inexact(std::string_view field) const {
    lines_.reject("the time ", shown(field), " does not fit the type for times exactly: use ",
                  "read_edge_list<Node, std::int64_t>, or save times in a coarser unit");
  }

  [[noreturn]] void reject_unknown(std::string_view field) const {
    const std::size_t mark = field.find_first_of("/.-");
    const bool year_last = mark <= 2 && all_digits(field.substr(0, mark)) &&
                           field.find(field[mark], mark + 1) <= mark + 3;
    lines_.reject(shown(field),
                  year_last ? " may have the day or the month first" : " is not a time",
                  ": write times as numbers, or in ISO 8601, such as 2024-01-31T09:30:00Z");
  }

  const line_reader& lines_;
  decimal_mark& mark_;
  form form_ = form::unknown;
};

}  // namespace khop::detail
