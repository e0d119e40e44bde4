// The lines of a text, read a block at a time, and errors that name the file and the line. A line
// must fit the block, so no input makes the reader hold more than that.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstring>
#include <functional>
#include <initializer_list>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include "khop/core/array.hpp"
#include "khop/io/magic.hpp"

namespace khop::detail {

inline constexpr std::size_t max_line_bytes = std::size_t{1} << 20;
inline constexpr std::size_t npos = std::string_view::npos;

/// Text from a file, as a message shows it.
[[gnu::noinline]] inline std::string shown(std::string_view text) {
  constexpr std::size_t most = 60;
  std::string safe(text.substr(0, most));
  for (char& c : safe) c = static_cast<unsigned char>(c) < ' ' ? ' ' : c;
  return concat("'", safe, text.size() > most ? "...'" : "'");
}

class line_reader : immovable {
 public:
  /// Fills a buffer and returns the count, which falls short only at the end of the text.
  using source = std::function<std::size_t(char*, std::size_t)>;

  /// `bytes` is about the size of the text, or 0 if that is not known.
  line_reader(std::string name, source read, std::size_t bytes)
      : name_(std::move(name)), read_(std::move(read)), expected_bytes_(bytes) {
    refill();
    refuse_other_formats();
    if (!rest_.contains('\n')) newline_ = '\r';
  }

  /// Before the first next(): calls visit(line, number) on the lines of the first block until it
  /// returns false. Returns whether that was the whole text.
  template <class Visit>
  bool peek(const Visit& visit) const {
    std::string_view text = rest_;
    for (std::size_t number = 1; !text.empty(); ++number) {
      const std::size_t end = text.find(newline_);
      if (end == npos && !ended_ && number == 1) reject_long(1);
      if ((end == npos && !ended_) || !visit(bare(text.substr(0, end)), number)) return false;
      text.remove_prefix(end == npos ? text.size() : end + 1);
    }
    return ended_;
  }

  bool next() {
    rest_.remove_prefix(taken_);
    taken_ = 0;
    number_ = count_ + 1;
    return extend();
  }

  /// Makes the following line part of this one.
  bool extend() {
    std::size_t end = rest_.find(newline_, taken_);
    if (end == npos) {
      refill();
      end = rest_.find(newline_, taken_);
      if (end == npos && !ended_) reject_long(number_);
      if (taken_ == rest_.size()) return false;
    }
    length_ = lesser(end, rest_.size());
    taken_ = lesser(length_ + 1, rest_.size());
    ++count_;
    return true;
  }

  /// Without its ending, or a UTF-8 mark.
  static std::string_view bare(std::string_view line) {
    while (line.ends_with('\r')) line.remove_suffix(1);
    if (line.starts_with('\xEF') && line.starts_with("\xEF\xBB\xBF")) line.remove_prefix(3);
    return line;
  }

  std::string_view line() const { return bare({rest_.data(), length_}); }
  std::size_t number() const { return number_; }
  std::size_t count() const { return count_; }
  char newline() const { return newline_; }

  /// The whole lines after this one that are in the block. They last until one past them is read.
  std::string_view lines_ahead() const {
    const std::string_view text = rest_.substr(taken_);
    return text.substr(0, text.rfind(newline_) + 1);
  }

  /// Passes over the first of those.
  void skip(std::size_t lines, std::size_t bytes) {
    count_ += lines;
    taken_ += bytes;
  }

  /// What a count of things in the text so far would come to in all of it.
  std::size_t scaled_to_whole(std::size_t count) const {
    const std::size_t done = bytes_read_ - rest_.size() + taken_;
    const auto share =
        static_cast<double>(done) / static_cast<double>(std::max(expected_bytes_, done));
    return static_cast<std::size_t>(static_cast<double>(count) / share);
  }

  template <class... Parts>
  [[noreturn]] void reject_at(std::size_t number, const Parts&... parts) const {
    throw_at(number, {parts...});
  }

  template <class... Parts>
  [[noreturn]] void reject(const Parts&... parts) const {
    reject_at(number_, parts...);
  }

 private:
  /// Text or a count. One function that joins these compiles faster than one for each message.
  struct message_part {
    message_part(const char* words) : text(words) {}
    message_part(const std::string& words) : text(words) {}
    message_part(std::size_t value) : count(value) {}

    std::string_view text;
    std::optional<std::size_t> count;
  };

  [[noreturn, gnu::cold, gnu::noinline]] void throw_at(
      std::size_t number, std::initializer_list<message_part> parts) const {
    std::string message;
    for (const message_part& part : parts)
      message += part.count ? concat(*part.count) : concat(part.text);
    fail<io_error>(name_, ": line ", number, ": ", message);
  }

  [[gnu::noinline]] void refill() {
    if (ended_) return;
    const std::size_t kept = rest_.size();
    if (kept > 0) std::memmove(block_.data(), rest_.data(), kept);
    rest_ = {block_.data(), kept + read_(block_.data() + kept, block_.size() - kept)};
    bytes_read_ += rest_.size() - kept;
    ended_ = rest_.size() < block_.size();
  }

  void refuse_other_formats() const {
    if (const char* const what = wrapping_of(rest_)) reject_at(1, "the file is ", what);
    if (rest_.starts_with("PK\3\4")) {
      reject_at(1, "the file is a zip archive or a workbook: unpack it, or save it as CSV");
    }
    if (rest_.starts_with(npy_magic)) reject_at(1, "the file is a NumPy array: use load_npy");
    if (rest_.starts_with("\xFF\xFE") || rest_.starts_with("\xFE\xFF")) {
      reject_at(1, "the file is UTF-16: save it as UTF-8");
    }
    if (rest_.substr(0, 64).contains('\0')) {
      reject_at(1, "the file is UTF-16 or binary, since it has a NUL near its start: ",
                "save it as UTF-8 text");
    }
  }

  [[noreturn]] void reject_long(std::size_t number) const {
    reject_at(number, "it is longer than the limit of ", max_line_bytes,
              " bytes: give each edge a line of its own");
  }

  std::string name_;
  source read_;
  std::size_t expected_bytes_;
  std::size_t bytes_read_ = 0;
  array<char> block_ = array<char>(max_line_bytes + 1);
  std::string_view rest_;  // from the start of the current line
  std::size_t length_ = 0;
  std::size_t taken_ = 0;
  std::size_t number_ = 0;
  std::size_t count_ = 0;
  char newline_ = '\n';
  bool ended_ = false;
};

}  // namespace khop::detail
