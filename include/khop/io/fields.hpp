// Splits a line of text into fields. A separator ends exactly one field, except for ' ', which
// stands for any run of blanks. Quotes are those of RFC 4180.
#pragma once

#include <algorithm>
#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "khop/core/arithmetic.hpp"
#include "khop/io/lines.hpp"
#include "khop/io/numbers.hpp"

namespace khop::detail {

/// Whether it starts with what a spreadsheet saves for a failed formula: #N/A, #REF!, #NAME?.
[[gnu::noinline]] inline bool is_error_cell(std::string_view text) {
  if (!text.starts_with('#')) return false;
  const std::size_t end = text.find_first_not_of("ABCDEFGHIJKLMNOPQRSTUVWXYZ/0", 1);
  return text.starts_with("#N/A") ||
         (end > 3 && end != npos && (text[end] == '!' || text[end] == '?'));
}

inline bool is_comment(std::string_view line) {
  while (line.starts_with(' ') || line.starts_with('\t')) line.remove_prefix(1);
  return line.starts_with('%') || (line.starts_with('#') && !is_error_cell(line));
}

/// What may stand between fields, before the separator is known.
inline constexpr std::string_view field_marks = " \t,;|\"";

/// Removes the first run of other characters from `text`, and returns it.
inline std::string_view take_word(std::string_view& text) {
  text.remove_prefix(lesser(text.find_first_not_of(field_marks), text.size()));
  const std::string_view word = text.substr(0, text.find_first_of(field_marks));
  text.remove_prefix(word.size());
  return word;
}

/// Spreadsheets save an empty row as its separators, and text from Markdown keeps its fences.
inline bool is_empty_row(std::string_view line) {
  const std::string_view word = take_word(line);
  return word.empty() || (word.starts_with("```") && line.empty());
}

/// How many fields a row has, without and with the empty ones at its end.
struct row_width {
  std::size_t least = 0;
  std::size_t most = 0;

  bool matches(row_width other) const { return least <= other.most && other.least <= most; }
};

enum class line_flaw { none, open_quote, control_character };

class field_splitter {
 public:
  field_splitter(char separator, bool comments) : separator_(separator), comments_(comments) {
    for (const char c : {separator, '"', '#', ' ', '\t', '\r', '\n', '\0'})
      stops_[byte_of(c)] = true;
  }

  line_flaw split(std::string_view line) {
    fields_.clear();
    end_ = line.data() + line.size();
    at_ = split_bare(line.data());
    return at_ == nullptr ? line_flaw::none : split_rest();
  }

  /// Without the blanks and quotes around them. They last until the next split.
  const std::vector<std::string_view>& fields() const { return fields_; }

  /// Empty if there is none.
  std::string_view field(std::size_t column) const {
    return column < fields_.size() ? fields_[column] : std::string_view();
  }

  row_width width() const {
    std::size_t least = fields_.size();
    while (least > 0 && fields_[least - 1].empty()) --least;
    return {least, fields_.size()};
  }

 private:
  static unsigned char byte_of(char c) { return static_cast<unsigned char>(c); }
  static std::string_view between(const char* first, const char* last) {
    return {first, as_size(last - first)};
  }

  bool is_blank(char c) const { return c == ' ' || (c == '\t' && separator_ != '\t'); }
  bool at_end() const {
    return at_ == end_ || (comments_ && *at_ == '#' && is_comment(between(at_, end_)));
  }
  void skip_blanks() {
    while (at_ != end_ && is_blank(*at_)) ++at_;
  }

  /// The quick way through fields that need no care. Returns the first that does, or null.
  const char* split_bare(const char* first) {
    const char* const end = end_;
    for (const char* at = first;; first = ++at) {
      while (at != end && !stops_[byte_of(*at)]) ++at;
      if (at == first || (at != end && *at != separator_)) return first;
      if (separator_ == ' ' && at != end && goes_on(between(first, at), at)) return first;
      fields_.emplace_back(first, as_size(at - first));
      if (at == end) return nullptr;
    }
  }

  [[gnu::noinline]] line_flaw split_rest() {
    flaw_ = line_flaw::none;
    unescaped_.clear();
    for (skip_blanks(); separator_ != ' ' || !at_end(); skip_blanks()) {
      const std::string_view field = at_ != end_ && *at_ == '"' ? quoted() : plain();
      fields_.emplace_back(field.data(), field.size());
      if (at_ == end_ || (separator_ != ' ' && *at_ != separator_)) break;
      ++at_;
    }
    return flaw_;
  }

  /// Stops at the separator, at a comment or at the end.
  std::string_view plain() {
    for (const char* const first = at_;;) {
      at_ = std::find_if(at_, end_, [&](char c) { return stops_[byte_of(c)]; });
      const std::string_view field = between(first, at_);
      if (at_ == end_ || (*at_ == separator_ && separator_ != ' ')) return field;
      if (*at_ == '"' || *at_ == '#') {
        ++at_;
        continue;
      }
      if (!is_blank(*at_)) return flawed(line_flaw::control_character);
      if (separator_ == ' ' && !goes_on(field, at_)) return field;
      skip_blanks();
      if (at_ == end_ || *at_ == separator_ || starts_remark(field)) return field;
    }
  }

  /// Blanks do not end NetworkX's {'weight': 2}, nor part a date from its time of day.
  bool goes_on(std::string_view field, const char* blank) const {
    if (field.starts_with('{')) return !field.ends_with('}');
    return field.size() == 10 && !is_digit(field[4]) && field[4] == field[7] &&
           between(blank, end_).substr(0, 4).contains(':');
  }

  /// A # after a blank, unless it is part of a name such as "Team #1".
  bool starts_remark(std::string_view field) const {
    return at_end() &&
           (at_ + 1 == end_ || at_[1] == ' ' || (field.size() <= 32 && is_number(field)));
  }

  std::string_view quoted() {
    const char* const open = at_;
    const char* close = std::find(open + 1, end_, '"');
    while (end_ - close >= 2 && close[1] == '"') close = std::find(close + 2, end_, '"');
    if (close == end_) return flawed(line_flaw::open_quote);
    at_ = close + 1;
    const bool spaced = at_ != end_ && is_blank(*at_);
    if (separator_ != ' ') skip_blanks();
    if (at_ == end_ || *at_ == separator_ || (spaced && (separator_ == ' ' || at_end()))) {
      return unescaped(between(open + 1, close));
    }
    at_ = open;  // the quotes are part of the text, as in: "Weird Al" Yankovic
    return plain();
  }

  std::string_view unescaped(std::string_view text) {
    const std::size_t start = unescaped_.size();
    if (text.contains('"')) {
      // Room for the rest of the line, so that earlier fields stay where they are.
      if (start == 0) unescaped_.reserve(as_size(end_ - text.data()));
      for (std::size_t i = 0; i < text.size(); i += text[i] == '"' ? 2U : 1U) unescaped_ += text[i];
      text = std::string_view(unescaped_).substr(start);
    }
    while (text.starts_with(' ')) text.remove_prefix(1);
    while (text.ends_with(' ')) text.remove_suffix(1);
    return text;
  }

  std::string_view flawed(line_flaw flaw) {
    flaw_ = flaw;
    at_ = end_;
    return "?";
  }

  char separator_;
  bool comments_;
  bool stops_[256] = {};
  const char* at_ = nullptr;
  const char* end_ = nullptr;
  line_flaw flaw_ = line_flaw::none;
  std::vector<std::string_view> fields_;
  std::string unescaped_;
};

}  // namespace khop::detail
