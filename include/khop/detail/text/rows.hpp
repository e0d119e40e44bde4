// Cuts text into rows and fields, a block at a time. A row starts only where the block still holds
// the longest row allowed, so no row spans two blocks and fields can be views of the block.
#pragma once

#include <cstring>
#include <forward_list>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "khop/detail/io/file.hpp"
#include "khop/detail/text/sources.hpp"
#include "khop/detail/text/values.hpp"

namespace khop::detail {

inline constexpr std::size_t max_row_bytes = std::size_t{1} << 20;
inline constexpr std::size_t text_block_bytes = 3 * max_row_bytes;

struct text_row : text_line {
  std::string_view operator[](std::size_t i) const { return i < fields.size() ? fields[i] : ""; }

  /// The number of fields, without the empty ones at the end.
  std::size_t filled() const {
    std::size_t count = fields.size();
    while (count > 0 && fields[count - 1].empty()) --count;
    return count;
  }

  bool has_columns_of(const text_row& other) const {
    return filled() <= other.fields.size() && other.filled() <= fields.size();
  }

  std::string_view text;
  std::vector<std::string_view> fields;  ///< of a comment too, with its mark in the first
  bool is_comment = false;
  bool has_stray_quote = false;
};

/// A position in a block. A copy can look ahead, or try another separator.
struct row_cursor {
  /// Moves to the next row that is not empty. Gives false where the block must be refilled.
  [[gnu::noinline]] bool next(text_row& row) {
    while (at < stop) {
      if (*at == '\xEF' && rest().starts_with("\xEF\xBB\xBF")) at += 3;
      const char* const start = at;
      row.line = ++where.line;
      row.file = where.file;
      split(row);
      row.text = {start, at};
      end_line(start);
      if (row.filled() > 0 && !row.text.starts_with("```")) return true;
    }
    return false;
  }

  /// A faster `next` for a row with no quote, comment or padding, which tests eight bytes at a
  /// time. It does not set `row.text`. Gives false, and stays where it is, for any other row.
  bool next_plain(text_row& row) {
    constexpr std::uint64_t ones = 0x0101010101010101;
    constexpr std::uint64_t low = ones * 0x7F;
    const char mark = separator;
    if (at >= stop || *at == '\xEF' || *at == '`') return false;
    row.fields.clear();
    for (const char *start = at, *word = at;; word += 8) {
      const std::uint64_t bytes = load_word(word);
      const std::uint64_t marks = bytes ^ ones * static_cast<unsigned char>(mark);
      const std::uint64_t ordinary =
          (((bytes & low) + ones * (0x80 - '&')) | bytes) & (((marks & low) + low) | marks);
      for (std::uint64_t stops = ~(ordinary | low); stops != 0; stops &= stops - 1) {
        const char* const p = word + lowest_bit(stops) / 8;
        if (p == start || (mark == ' ' && goes_on(start, p))) return false;
        row.fields.emplace_back(start, p);
        start = p + 1;
        if (*p == mark) continue;
        if (!ends_line(*p)) return false;
        row.line = ++where.line;
        row.is_comment = row.has_stray_quote = false;
        end_line(std::exchange(at, p));
        return true;
      }
    }
  }

  /// Moves past the rest of the line that began at `start`.
  void end_line(const char* start) {
    while (!ends_line(*at)) ++at;
    if (as_size(at - start) > max_row_bytes) where.reject("it is longer than the limit of 1 MiB");
    if (at[0] == '\r') at += at[1] == '\n' ? 1 : at[1] == '\r' && at[2] == '\n' ? 2 : 0;
    ++at;
  }

  std::string_view rest() const { return {at, end}; }

  text_line where;
  const char* at = nullptr;
  const char* stop = nullptr;                          ///< rows may start before this
  const char* end = nullptr;                           ///< a newline stands here
  std::forward_list<std::string>* unquoted = nullptr;  ///< keeps the fields that had "" in them
  char separator = ' ';
  bool comments = true;

 private:
  static bool ends_line(char c) { return c == '\n' || c == '\r'; }
  static bool is_blank(char c) { return c == ' ' || c == '\t'; }
  bool is_padding(char c) const { return is_blank(c) && (c != separator || c == ' '); }

  const char* skip_padding(const char* from) const {
    while (is_padding(*from)) ++from;
    return from;
  }

  void split(text_row& row) {
    const char* p = skip_padding(at);
    row.fields.clear();
    row.is_comment = comments && (*p == '#' || *p == '%');
    row.has_stray_quote = false;
    for (;; p = skip_padding(p + (separator == ' ' ? 0 : 1))) {
      if (*p == '"' && !row.is_comment && take_quoted(p, row)) {
        if (ends_line(*p) || *p == '#') break;
        continue;
      }
      const char* const start = p;
      for (const char mark = separator;; ++p) {
        while (static_cast<unsigned char>(*p) > '#' && *p != mark) ++p;
        if (ends_line(*p) || (mark == ' ' ? is_blank(*p) && !goes_on(start, p) : *p == mark)) break;
        if (*p == '#' && !row.is_comment && starts_comment(start, p)) break;
      }
      const char* last = p;
      while (last > start && is_blank(last[-1])) --last;
      if (last > start || separator != ' ') row.fields.emplace_back(start, last);
      if (*p != separator && !is_blank(*p)) break;
    }
    at = p;
  }

  /// Whether a field goes on past this blank: a NetworkX dict does, and a date with a time of day.
  static bool goes_on(const char* start, const char* blank) {
    if (*start == '{') return true;
    if (blank - start < 10 || (start[4] != '-' && start[4] != '/') || !is_digit(*start))
      return false;
    const std::string_view word(blank + 1, std::strcspn(blank + 1, " \t\r\n"));
    const bool is_offset = word.size() == 5 && (word[0] == '+' || word[0] == '-');
    return word.contains(':') || word == "AM" || word == "PM" ||
           (blank - start > 10 && is_offset && all_digits(word.substr(1)));
  }

  [[gnu::cold]] bool starts_comment(const char* start, const char* mark) const {
    if (!comments || mark == at || !is_blank(mark[-1])) return false;
    if (separator == ' ') return mark == start;
    return is_blank(mark[1]) || (mark > start && is_number({start, mark - 1}));
  }

  /// Takes a field in quotes, as in RFC 4180. A field with text after its quotes is not one.
  [[gnu::noinline]] bool take_quoted(const char*& start, text_row& row) {
    const char* p = start + 1;
    std::size_t lines = 0;
    bool doubled = false;
    for (; p < end && lines < 100 && (*p != '"' || p[1] == '"'); ++p) {
      if (*p == '"') doubled = true, ++p;
      if (*p == '\n' || (*p == '\r' && p[1] != '\n')) ++lines;
    }
    const char* const after = *p == '"' ? skip_padding(p + 1) : p;
    const bool ends = ends_line(*after) || *after == separator ||
                      (after > p + 1 && (separator == ' ' || (comments && *after == '#')));
    row.has_stray_quote |= *p != '"' || (!ends && lines > 0);
    if (*p != '"' || !ends) return false;
    row.fields.emplace_back(start + 1, p);
    if (doubled) {
      std::string& plain = unquoted->emplace_front();
      for (const char* c = start + 1; c < p; c += *c == '"' ? 2 : 1) plain += *c;
      row.fields.back() = plain;
    }
    where.line += lines;
    start = separator == ' ' && !ends_line(*after) ? p + 1 : after;
    return true;
  }
};

class text_blocks : immovable {
 public:
  [[gnu::cold]] text_blocks(byte_source& source, std::size_t skip_lines, bool comments)
      : source_(&source) {
    cursor = {{source.name}, block(), block(), block(), &unquoted_, ' ', comments};
    refill();
    if (cursor.rest().starts_with("\x1F\x8B")) {
      source_ = &gzip_.emplace(source, cursor.rest());
      cursor.at = cursor.end;
      ended_ = false;
      refill();
    }
    const text_line first{source.name, 1};
    if (const char* wrapping = wrapping_of(cursor.rest()))
      first.reject(concat("the file is ", wrapping));
    if (cursor.rest().substr(0, 4096).contains('\0'))
      first.reject("the file is UTF-16, an archive or other binary data: save it as UTF-8 text");
    while (cursor.where.line < skip_lines && (cursor.at < cursor.stop || refill())) {
      skipped_numbers = is_digit(*cursor.at);
      ++cursor.where.line;
      if (cursor.at < cursor.stop) cursor.end_line(cursor.at);
    }
    if (skip_lines > 0) refill();
  }

  /// Drops what the cursor has passed, and reads on. Gives false if the text had already ended.
  [[gnu::noinline]] bool refill() {
    if (ended_) return false;
    std::size_t size = cursor.rest().size();
    std::memmove(block(), cursor.at, size);
    while (size < text_block_bytes && !ended_) {
      const std::size_t got = source_->read(block() + size, text_block_bytes - size);
      size += got;
      ended_ = got == 0;
    }
    std::memset(block() + size, 0, 8);
    block()[size] = '\n';
    cursor.at = block();
    cursor.end = block() + size;
    cursor.stop = cursor.end - (ended_ ? 0 : max_row_bytes + 8);
    unquoted_.clear();
    return true;
  }

  row_cursor cursor;
  bool skipped_numbers = false;  ///< whether the last line that was skipped starts with a digit

 private:
  char* block() const { return block_.get(); }

  std::unique_ptr<char[]> block_ = std::make_unique_for_overwrite<char[]>(text_block_bytes + 8);
  std::forward_list<std::string> unquoted_;
  byte_source* source_;
  std::optional<gzip_source> gzip_;
  bool ended_ = false;
};

}  // namespace khop::detail
