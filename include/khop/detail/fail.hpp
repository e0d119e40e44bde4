// Builds messages and throws them. All of it is cold and out of line, so that a check costs its
// caller one branch and little code.
#pragma once

#include <charconv>
#include <cstddef>
#include <initializer_list>
#include <string>
#include <string_view>
#include <type_traits>

#include "khop/error.hpp"

namespace khop::detail {

/// A piece of a message: some text, or a number in its shortest exact form.
class message_part {
 public:
  message_part(std::string_view text) : text_(text) {}

  template <class T>
    requires std::is_arithmetic_v<T>
  [[gnu::noinline]] message_part(T number)
      : digits_end_(std::to_chars(digits_, digits_ + sizeof digits_, +number).ptr - digits_) {}

  message_part(const char* text) : text_(text) {}
  message_part(const std::string& text) : text_(text) {}

  void append_to(std::string& message) const {
    message.append(text_).append(digits_, digits_ + digits_end_);
  }

 private:
  std::string_view text_;
  char digits_[32];
  std::ptrdiff_t digits_end_ = 0;
};

[[gnu::cold, gnu::noinline]] inline std::string message_of(
    std::initializer_list<message_part> parts) {
  std::string message;
  for (const message_part& part : parts) part.append_to(message);
  return message;
}

template <class Error>
[[noreturn, gnu::cold, gnu::noinline]] void throw_message(
    std::initializer_list<message_part> parts) {
  throw Error(message_of(parts));
}

template <class... Parts>
[[gnu::cold, gnu::noinline]] std::string concat(const Parts&... parts) {
  return message_of({parts...});
}

template <class Error = invalid_argument, class... Parts>
[[noreturn, gnu::cold, gnu::noinline]] void fail(const Parts&... parts) {
  throw_message<Error>({parts...});
}

}  // namespace khop::detail
