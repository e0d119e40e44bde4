// Short numbers in plain digits, eight at a time in a 64-bit word. Nothing outside the text is
// read.
#pragma once

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <string_view>

#include "khop/core/arithmetic.hpp"

namespace khop::detail {

inline constexpr std::uint64_t each_byte = 0x0101010101010101U;

template <class Word>
std::uint64_t load_word(const char* text) {
  Word word = 0;
  std::memcpy(&word, text, sizeof word);
  return word;
}

/// 1 to 8 bytes, the first one lowest.
inline std::uint64_t load_bytes(const char* text, std::size_t size) {
  if (size >= 4) {
    return load_word<std::uint32_t>(text) | load_word<std::uint32_t>(text + size - 4)
                                                << 8 * (size - 4);
  }
  const auto byte = [&](std::size_t at) { return load_word<std::uint8_t>(text + at) << 8 * at; };
  return byte(0) | byte(size / 2) | byte(size - 1);
}

/// Whether the low `size` bytes of `word`, 1 to 8, are digits.
inline bool parse_word(std::uint64_t word, std::size_t size, std::uint64_t& value) {
  const std::uint64_t digits = (word ^ '0' * each_byte) << (64 - 8 * size);
  const std::uint64_t twos = digits * (10 << 8 | 1) >> 8 & 0x00FF00FF00FF00FFU;
  const std::uint64_t fours = twos * (100 << 16 | 1) >> 16 & 0x0000FFFF0000FFFFU;
  value = fours * (std::uint64_t{10'000} << 32 | 1) >> 32;
  return ((digits | (digits + (0x80 - 10) * each_byte)) & 0x80 * each_byte) == 0;
}

/// Whether `text` is 1 to 19 digits.
inline bool parse_digits(std::string_view text, std::uint64_t& value) {
  const std::size_t size = text.size();
  if (size - 1 < 8) return parse_word(load_bytes(text.data(), size), size, value);
  if (size - 1 >= 19) return false;
  std::size_t done = (size - 1) % 8 + 1;
  bool valid = parse_word(load_word<std::uint64_t>(text.data()), done, value);
  for (std::uint64_t next = 0; done < size; done += 8) {
    valid &= parse_word(load_word<std::uint64_t>(text.data() + done), 8, next);
    value = 100'000'000 * value + next;
  }
  return valid;
}

/// Whether `text` is up to 8 bytes of digits, with at most one `mark` after the first. The digits
/// and the power of ten are exact, so their quotient is rounded as the decimal itself would be.
template <std::floating_point T>
bool parse_short_decimal(std::string_view text, char mark, T& value) {
  static constexpr T scales[] = {1, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7};
  if (text.size() - 1 >= 8 || text[0] == mark) return false;
  const std::uint64_t word = load_bytes(text.data(), text.size());
  const std::uint64_t others = word ^ load_word<std::uint8_t>(&mark) * each_byte;
  const std::uint64_t marks = (others - each_byte) & ~others & 0x80 * each_byte;
  const std::uint64_t before = (marks & -marks) / 0x80 - 1;  // all bytes, if there is no mark
  const std::size_t size = text.size() - (marks != 0 ? 1 : 0);
  std::uint64_t digits = 0;
  if (!parse_word((word & before) | (word >> 8 & ~before), size, digits)) return false;
  const std::size_t decimals = marks != 0 ? size - lowest_bit(marks) / 8 : 0;
  value = static_cast<T>(static_cast<std::int64_t>(digits)) / scales[decimals];
  return true;
}

}  // namespace khop::detail
