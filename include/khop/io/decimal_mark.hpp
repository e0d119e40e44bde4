// Keeps a file to one decimal mark. A number that may have a thousands mark instead is read as a
// decimal, and refused at the end unless another number has shown that reading to be right.
#pragma once

#include <algorithm>
#include <concepts>
#include <cstddef>
#include <string>
#include <string_view>

#include "khop/io/lines.hpp"
#include "khop/io/numbers.hpp"

namespace khop::detail {

class decimal_mark {
 public:
  decimal_mark(const line_reader& lines, char given, char separator)
      : lines_(lines), mark_(given), sure_(given != 0), point_is_usual_(separator != ';') {}

  /// `field` with a point for its mark. It lasts until the next call.
  std::string_view with_point(std::string_view field) { return is_point() ? field : weigh(field); }

  /// Whether `field` is a number that says nothing new about the mark.
  template <std::floating_point T>
  bool try_read(std::string_view field, T& value) const {
    if (sure_) return parse_number(field, value, mark_);
    return std::ranges::none_of(field, is_mark) && parse_number(field, value);
  }

  bool is_point() const { return sure_ && mark_ == '.'; }

  void finish() const {
    if (sure_ || doubt_line_ == 0) return;
    lines_.reject_at(doubt_line_, shown(doubt_), " may have a decimal or a thousands mark: pass ",
                     ".decimal = ", shown({&mark_, 1}), ", or save numbers without the latter");
  }

 private:
  static bool is_mark(char c) { return c == '.' || c == ','; }

  [[gnu::noinline]] std::string_view weigh(std::string_view field) {
    const auto* const at = std::ranges::find_if(field, is_mark);
    if (at == field.end()) return field;
    text_ = field;
    text_[as_size(at - field.begin())] = '.';
    if ((sure_ && mark_ == *at) || !is_number(text_)) return text_;
    if (mark_ != 0 && mark_ != *at) {
      lines_.reject(shown(field), " does not have the file's decimal mark, ", shown({&mark_, 1}),
                    ": save numbers with one mark, and none for thousands");
    }
    mark_ = *at;
    sure_ = !may_be_thousands(field) || (mark_ == '.' && point_is_usual_);
    if (!sure_ && doubt_line_ == 0) doubt_line_ = lines_.number(), doubt_ = field;
    return text_;
  }

  const line_reader& lines_;
  char mark_;
  bool sure_;
  bool point_is_usual_;
  std::string text_;
  std::string doubt_;
  std::size_t doubt_line_ = 0;
};

}  // namespace khop::detail
