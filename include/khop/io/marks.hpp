// Finds the marks of a text, 64 bytes at a time: the bytes that can bear on how a line is split.
#pragma once

#ifdef __x86_64__
#include <emmintrin.h>
#endif

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <string_view>

#include "khop/core/array.hpp"
#include "khop/io/digits.hpp"

namespace khop::detail {

class mark_set {
 public:
  explicit mark_set(char separator)
      : separator_(separator),
        rare_{'\xEF', separator == ' ' ? ':' : '#', separator == ' ' ? '{' : '#'} {}

  /// Whether what a mark means depends on more than the other marks: it may start a comment, a
  /// UTF-8 mark or, between blanks, a dict or a time of day.
  bool needs_context(char c) const {
    return c == '#' || c == '%' || c == rare_[0] || c == rare_[1] || c == rare_[2];
  }

  /// A bit for each of up to 64 bytes.
  std::uint64_t bits_in(std::string_view text) const {
    if (text.size() == 64) return bits_of_64(text.data());
    char padded[64] = {};
    std::memcpy(padded, text.data(), text.size());
    return bits_of_64(padded) & ((std::uint64_t{1} << text.size()) - 1);
  }

 private:
  /// Control characters, blanks and quotes all come before '%'.
  std::uint64_t bits_of_64([[maybe_unused]] const char* text) const {
    std::uint64_t bits = 0;
#ifndef __CUDA_ARCH__  // nvcc's device pass crashes on vector code
    using bytes [[gnu::vector_size(16)]] = unsigned char;
#ifndef __CUDACC__
#pragma GCC unroll 4
#endif
    for (std::size_t start = 0; start < 64; start += 16) {
      bytes part;
      std::memcpy(&part, text + start, sizeof part);
      const auto is = [&](char c) { return part == static_cast<unsigned char>(c); };
      const auto found =
          (part <= '%') | is(separator_) | is(rare_[0]) | is(rare_[1]) | is(rare_[2]);
#ifdef __x86_64__
      bits |= as_size(_mm_movemask_epi8(__m128i(found))) << start;
#else
      std::uint64_t halves[2];
      std::memcpy(halves, &found, sizeof halves);
      const auto gather = [](std::uint64_t half) {
        return (half & 0x8040201008040201U) * each_byte >> 56;
      };
      bits |= (gather(halves[0]) | gather(halves[1]) << 8) << start;
#endif
    }
#endif
    return bits;
  }

  char separator_;
  char rare_[3];
};

class text_marks {
 public:
  explicit text_marks(char separator) : set_(separator) {}

  void find(std::string_view text) {
    std::uint32_t* const gaps = room_for(text.size() + 1, gaps_);
    std::uint16_t* const kinds = room_for(text.size(), kinds_);
    std::size_t count = 0;
    std::size_t gap = gaps[0] = 0;
    const mark_set set = set_;  // in registers
    for (std::size_t start = 0; start < text.size(); start += 64) {
      for (std::uint64_t bits = set.bits_in(text.substr(start, 64)); bits != 0; bits &= bits - 1) {
        const std::size_t at = start + lowest_bit(bits);
        kinds[count] = static_cast<std::uint16_t>(2 * load_word<std::uint8_t>(&text[at]) +
                                                  (at == gap ? 1 : 0));
        gaps[++count] = static_cast<std::uint32_t>(gap = at + 1);
      }
    }
    size_ = count;
  }

  std::size_t size() const { return size_; }

  /// Where the text before each mark starts: mark i itself is at gaps()[i + 1] - 1.
  const std::uint32_t* gaps() const { return gaps_.data(); }

  /// Equal for two marks if they are the same byte, and both or neither follow another at once.
  const std::uint16_t* kinds() const { return kinds_.data(); }
  char byte(std::size_t mark) const { return static_cast<char>(kinds_[mark] / 2); }

  bool needs_context(std::size_t mark) const { return set_.needs_context(byte(mark)); }

 private:
  mark_set set_;
  array<std::uint32_t> gaps_;
  array<std::uint16_t> kinds_;
  std::size_t size_ = 0;
};

}  // namespace khop::detail
