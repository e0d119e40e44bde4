// PTX text as words and punctuation, and the small phrases made of them.
#pragma once

#include <algorithm>
#include <cctype>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "instruction.hpp"

namespace ptx {

inline bool is_word_character(char c) {
  return std::isalnum(static_cast<unsigned char>(c)) != 0 || std::string_view("_$%.").contains(c);
}

inline bool is_number(std::string_view token) { return token[0] >= '0' && token[0] <= '9'; }

/// An integer, or the bits of a floating-point constant such as 0f3F800000.
inline word number(std::string_view token) {
  const bool real =
      token.size() > 2 && token[0] == '0' && std::string_view("fFdD").contains(token[1]);
  return real ? std::stoull(std::string(token.substr(2)), nullptr, 16)
              : std::stoull(std::string(token), nullptr, 0);
}

/// The type that a name such as u32 stands for.
inline std::optional<value_type> type_named(std::string_view name) {
  if (name == "pred") return value_type('b', 1);
  if (name.size() < 2 || !std::string_view("bsuf").contains(name[0]) ||
      name.find_first_not_of("0123456789", 1) != std::string_view::npos) {
    return std::nullopt;
  }
  return value_type(name[0], static_cast<unsigned>(number(name.substr(1))));
}

/// Such as `.shared .align 4 .b8 name[128]`.
struct declaration {
  std::string_view name;
  value_type element;
  std::size_t bytes = 0;  ///< 0 for `name[]`
  std::size_t alignment = 1;
  bool shared = false;

  /// Its offset, once it is added to memory that had `size` bytes.
  std::size_t place_in(std::size_t& size) const {
    const std::size_t offset = (size + alignment - 1) / alignment * alignment;
    size = offset + bytes;
    return offset;
  }
};

class token_reader {
 public:
  explicit token_reader(std::string_view text) {
    while (!text.empty()) {
      const std::size_t size = std::min(first_token_size(text), text.size());
      if (std::isspace(static_cast<unsigned char>(text[0])) == 0 && !text.starts_with("//"))
        tokens_.push_back(text.substr(0, size));
      text.remove_prefix(size);
    }
  }

  bool done() const { return next_ == tokens_.size(); }
  std::string_view peek(std::size_t ahead = 0) const {
    return next_ + ahead < tokens_.size() ? tokens_[next_ + ahead] : ";";
  }
  std::string_view take() { return tokens_.at(next_++); }
  bool accept(std::string_view token) {
    const bool found = peek() == token;
    next_ += found ? 1 : 0;
    return found;
  }
  void skip_past(std::string_view token) {
    while (take() != token) {
    }
  }

  /// The text from here to the next semicolon.
  std::string_view statement() const {
    std::size_t size = 0;
    while (peek(size) != ";") ++size;
    return {peek().begin(), peek(size).begin()};
  }

  word take_signed_number() { return accept("-") ? -number(take()) : number(take()); }

  declaration take_declaration() {
    declaration found;
    bool pointer = false;  // whose alignment is that of what it points to
    while (peek()[0] == '.') {
      const std::string_view part = take().substr(1);
      pointer |= part == "ptr";
      found.shared |= part == "shared" && !pointer;
      found.element = type_named(part).value_or(found.element);
      if (part != "align") continue;
      const word alignment = number(take());
      if (!pointer) found.alignment = alignment;
    }
    found.name = take();
    found.bytes = found.element.bits / 8;
    found.alignment = std::max(found.alignment, found.bytes);
    if (accept("[")) {
      found.bytes *= peek() == "]" ? 0 : number(take());
      take();
    }
    return found;
  }

 private:
  static std::size_t first_token_size(std::string_view text) {
    if (text.starts_with("//")) return text.find('\n');
    if (text[0] == '"') return text.find('"', 1) + 1;
    std::size_t size = 0;
    while (size < text.size() && is_word_character(text[size]))
      size += text.substr(size + 1).starts_with("::") ? 3U : 1U;
    return std::max<std::size_t>(size, 1);
  }

  std::vector<std::string_view> tokens_;
  std::size_t next_ = 0;
};

}  // namespace ptx
