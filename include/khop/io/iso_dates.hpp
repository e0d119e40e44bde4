// ISO 8601 dates and times of day, as seconds since 1970 in UTC.
#pragma once

#include <chrono>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "khop/io/numbers.hpp"

namespace khop::detail {

struct instant {
  std::int64_t seconds = 0;
  double fraction = 0;
  bool zoned = false;
};

class iso_parser {
 public:
  explicit iso_parser(std::string_view text) : rest_(text) {}

  std::optional<instant> parse() {
    instant found{date()};
    if (take("Tt ")) {
      found.seconds += hours_and_minutes();
      if (take(":") || at_digit()) {
        found.seconds += digits(2, 60);
        if (take(".,")) found.fraction = fraction();
      }
      take(" ");
      found.zoned = !rest_.empty();
      if (found.zoned) found.seconds -= zone();
    }
    return valid_ && rest_.empty() ? std::optional(found) : std::nullopt;
  }

 private:
  bool at_digit() const { return !rest_.empty() && is_digit(rest_[0]); }

  bool take(std::string_view any) {
    for (const char c : any) {
      if (rest_.starts_with(c)) return rest_.remove_prefix(1), true;
    }
    return false;
  }

  int digits(int count, int most) {
    int value = 0;
    for (; count > 0 && at_digit(); --count, rest_.remove_prefix(1)) {
      value = 10 * value + rest_[0] - '0';
    }
    valid_ = valid_ && count == 0 && value <= most;
    return value;
  }

  std::int64_t date() {
    const std::chrono::year year(digits(4, 9999));
    take("-/");
    const int month = digits(2, 12);
    take("-/");
    const std::chrono::year_month_day day = year / month / digits(2, 31);
    valid_ = valid_ && day.ok();
    return valid_ ? std::chrono::sys_seconds(std::chrono::sys_days(day)).time_since_epoch().count()
                  : 0;
  }

  int hours_and_minutes() {
    const int hours = digits(2, 23);
    return 3600 * hours + (take(":") || at_digit() ? 60 * digits(2, 59) : 0);
  }

  double fraction() {
    std::string text = "0.";
    for (; at_digit(); rest_.remove_prefix(1)) text += rest_[0];
    double value = 0;
    valid_ = valid_ && text.size() > 2 && parse_number(text, value);
    return value;
  }

  int zone() {
    if (take("+")) return hours_and_minutes();
    if (take("-")) return -hours_and_minutes();
    if (rest_ == "Z" || rest_ == "z" || rest_ == "UTC" || rest_ == "GMT") rest_ = {};
    return 0;
  }

  std::string_view rest_;
  bool valid_ = true;
};

}  // namespace khop::detail
