// Cuts text into rows and fields, a block at a time. A row starts only where the block still holds
// the longest row allowed, so no row spans two blocks and fields can be views of the block.
#pragma once

#include <forward_list>

#include "khop/detail/text/sources.hpp"
#include "khop/detail/text/values.hpp"

namespace khop::detail {

inline constexpr std::size_t max_row_bytes = std::size_t{1} << 20;

inline std::string in_quotes(std::string_view text) {
  return concat("'", text.substr(0, 100), text.size() > 100 ? "...'" : "'");
}

struct text_line {
  [[noreturn, gnu::cold]] void reject(const auto&... parts) const {
    fail<io_error>(file, ": line ", line, ": ", parts...);
  }

  std::string_view file;
  std::size_t line = 0;
};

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

  std::string_view text{};
  std::vector<std::string_view> fields{};  ///< of a comment too, with its mark in the first
  bool is_comment = false, has_stray_quote = false;
};

/// A position in a block. A copy can look ahead, or try another separator.
struct row_cursor : text_line {
  /// Moves to the next row that is not empty. Gives false where the block must be refilled.
  bool next(text_row& row) {
    while (at < stop) {
      if (*at == '\xEF' && std::string_view(at, end).starts_with("\xEF\xBB\xBF")) at += 3;
      const char* const start = at;
      row.line = ++line;
      row.file = file;
      split(row);
      row.text = {start, at};
      end_line(start);
      if (row.filled() > 0 && !row.text.starts_with("```")) return true;
    }
    return false;
  }

  /// Moves past the rest of the line that began at `start`.
  void end_line(const char* start) {
    while (!ends_line(*at)) ++at;
    if (as_size(at - start) > max_row_bytes) reject("it is longer than the limit of 1 MiB");
    if (at[0] == '\r') at += at[1] == '\n' ? 1 : at[1] == '\r' && at[2] == '\n' ? 2 : 0;
    ++at;
  }

  const char* at;
  const char* stop;                          ///< rows may start before this
  const char* end;                           ///< a newline stands here
  std::forward_list<std::string>* unquoted;  ///< keeps the fields that had "" in them
  char separator;
  bool comments;

 private:
  static bool ends_line(char c) { return c == '\n' || c == '\r'; }
  static bool is_blank(char c) { return c == ' ' || c == '\t'; }

  const char* skip_padding(const char* from) const {
    while (is_blank(*from) && (*from != separator || separator == ' ')) ++from;
    return from;
  }

  void split(text_row& row) {
    const char* p = skip_padding(at);
    row.fields.clear();
    row.is_comment = comments && (*p == '#' || *p == '%');
    row.has_stray_quote = false;
    for (;; p = skip_padding(p + 1)) {
      if (*p != '"' || row.is_comment || !take_quoted(p, row)) take_plain(p, row);
      if (*p != separator && !is_blank(*p)) break;
    }
    at = p;
  }

  [[gnu::always_inline]] void take_plain(const char*& position, text_row& row) const {
    const char *const start = position, *p = start;
    for (const char mark = separator;; ++p) {
      while (static_cast<unsigned char>(*p) > '#' && *p != mark) ++p;
      if (ends_line(*p) || (mark == ' ' ? is_blank(*p) && !goes_on(start, p) : *p == mark)) break;
      if (*p != '#' || !comments || row.is_comment || !is_blank(p[-1])) continue;
      if (mark == ' ' || is_blank(p[1]) || (p > start && is_number({start, p - 1}))) break;
    }
    position = p;
    while (p > start && is_blank(p[-1])) --p;
    if (p > start || separator != ' ') row.fields.emplace_back(start, p);
  }

  /// Whether a field goes on past this blank: a NetworkX dict does, and a date with a time of day.
  static bool goes_on(const char* start, const char* blank) {
    if (blank - start < 8 || (start[4] != '-' && start[4] != '/') || !is_digit(*start))
      return *start == '{';
    const std::string_view word(blank + 1, std::strcspn(blank + 1, " \t\r\n"));
    const bool is_offset = blank - start > 10 && word.size() == 5 && word.find_first_of("+-") == 0;
    return word.contains(':') || word == "AM" || word == "PM" || (is_offset && !word.contains('.'));
  }

  /// Takes a field in quotes, as in RFC 4180. A field with text after its quotes is not one.
  [[gnu::noinline]] bool take_quoted(const char*& start, text_row& row) {
    const char* p = start + 1;
    std::size_t lines = 0;
    for (; p < end && lines < 100 && (*p != '"' || p[1] == '"'); p += *p == '"' ? 2 : 1) {
      if (*p == '\n' || (*p == '\r' && p[1] != '\n')) ++lines;
    }
    const char* const after = *p != '"' ? p : separator == ' ' ? p + 1 : skip_padding(p + 1);
    const bool ends = ends_line(*after) || *after == separator || is_blank(*after) ||
                      (after > p + 1 && comments && *after == '#');
    row.has_stray_quote |= *p != '"' || (!ends && lines > 0);
    if (*p != '"' || !ends) return false;
    if (row.fields.emplace_back(start + 1, p).contains('"')) {
      std::string& plain = unquoted->emplace_front();
      for (const char* c = start + 1; c < p; c += *c == '"' ? 2 : 1) plain += *c;
      row.fields.back() = plain;
    }
    line += lines;
    start = after;
    return true;
  }
};

/// A cursor that owns its block.
class text_blocks : public row_cursor, immovable {
 public:
  text_blocks(byte_source& source, std::size_t skip_lines, bool with_comments)
      : row_cursor{{source.name}, "", "", "", &unquoted_, ' ', with_comments}, source_(source) {
    at = end;
    refill();
    if (std::string_view(at, end).starts_with("\x1F\x8B")) {
      gzip_.emplace(source, std::string_view(at, end));
      at = end;
      ended_ = false;
      refill();
    }
    const std::string_view top = std::string_view(at, end).substr(0, 4096);
    const char* const wrapping = wrapping_of(top);
    if (wrapping != nullptr || top.contains('\0')) {
      text_line{file, 1}.reject("the file is ",
                                wrapping ? wrapping : "UTF-16 or binary: save it as UTF-8 text");
    }
    while (line < skip_lines && (at < stop || refill())) {
      skipped_numbers = is_digit(*at);
      ++line;
      if (at < stop) end_line(at);
    }
    if (skip_lines > 0) refill();
  }

  /// Drops what the cursor has passed, and reads on. Gives false if the text had already ended.
  bool refill() {
    if (ended_) return false;
    char* const block = block_.get();
    std::size_t size = as_size(end - at);
    std::memmove(block, at, size);
    const std::size_t room = block_bytes - size;
    size += gzip_ ? gzip_->read(block + size, room) : source_.read(block + size, room);
    ended_ = size < block_bytes;
    std::memcpy(block + size, "\n", 2);
    at = block;
    end = block + size;
    stop = end - (ended_ ? 0 : max_row_bytes + 8);
    unquoted_.clear();
    return true;
  }

  bool skipped_numbers = false;  ///< whether the last line that was skipped starts with a digit

 private:
  static constexpr std::size_t block_bytes = 3 * max_row_bytes;
  std::unique_ptr<char[]> block_ = std::make_unique_for_overwrite<char[]>(block_bytes + 2);
  std::forward_list<std::string> unquoted_;
  byte_source& source_;
  std::optional<gzip_reader> gzip_;
  bool ended_ = false;
};

}  // namespace khop::detail
