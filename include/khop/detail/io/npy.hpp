// Reads, maps and writes the elements of a .npy file. A long file is read on several threads, since
// from the page cache one thread spends its time on clearing fresh pages and copying. Each thread
// keeps to one share, so a disk still reads ahead.
#pragma once

#include <algorithm>
#include <atomic>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "khop/array.hpp"
#include "khop/detail/cpu/thread_pool.hpp"
#include "khop/detail/io/npy_header.hpp"

namespace khop::detail {

/// For a reader's option.
inline std::size_t reading_threads(int asked) {
  return std::min<std::size_t>(thread_count(asked), 8);
}

/// Says whether the file had all the bytes.
inline bool read_in_parallel(const file& source, std::size_t offset, view<std::byte> to,
                             load_options options) {
  const std::size_t shares =
      std::clamp<std::size_t>(to.size() / (2 * huge_page), 1, reading_threads(options.threads));
  const std::size_t step = round_up(divide_up(to.size(), shares), huge_page);
  std::atomic<std::size_t> next = 0;
  std::atomic<std::size_t> done = 0;
  const auto work = [&](std::size_t /*worker*/) {
    for (std::size_t at = 0; (at = next.fetch_add(step)) < to.size();)
      done += source.read(to.data() + at, lesser(step, to.size() - at), offset + at);
  };
  shares == 1 ? work(0) : thread_pool(shares - 1).run(shares, work);
  return done == to.size();
}

/// `stored` has its first axis running fastest.
inline array<std::byte> to_row_major(const array<std::byte>& stored, const shape& dims,
                                     std::size_t size) {
  constexpr std::size_t band = 64;  // rows at a time, so that both sides stay in the cache
  std::vector<std::size_t> column_at{0};
  for (std::size_t axis = 1, stride = dims[0]; axis < dims.size(); stride *= dims[axis++]) {
    std::vector<std::size_t> longer;
    for (const std::size_t outer : column_at) {
      for (std::size_t i = 0; i < dims[axis]; ++i) longer.push_back(outer + i * stride);
    }
    column_at.swap(longer);
  }
  array<std::byte> values(stored.size());
  for (std::size_t first = 0; first < dims[0]; first += band) {
    for (std::size_t column = 0; column < column_at.size(); ++column) {
      for (std::size_t row = first; row < std::min(dims[0], first + band); ++row) {
        std::copy_n(&stored[(column_at[column] + row) * size], size,
                    &values[(row * column_at.size() + column) * size]);
      }
    }
  }
  return values;
}

/// Row-major and little-endian.
inline array<std::byte> read_elements(const file& source, const npy_header& header,
                                      load_options options) {
  array<std::byte> bytes(header.shape.elements() * header.type.size);
  if (!read_in_parallel(source, header.data_offset, bytes.view(), options))
    source.reject("it was truncated while it was read");
  const std::size_t number = header.type.kind == 'c' ? header.type.size / 2 : header.type.size;
  for (std::size_t at = 0; header.big_endian && at < bytes.size(); at += number) {
    std::reverse(bytes.begin() + at, bytes.begin() + at + number);
  }
  if (header.type.kind == 'b') {  // NumPy takes any byte but 0 for True
    for (std::byte& value : bytes) value = value == std::byte{0} ? std::byte{0} : std::byte{1};
  }
  return header.fortran_order ? to_row_major(bytes, header.shape, header.type.size)
                              : std::move(bytes);
}

inline array<std::byte, place::mapped> map_elements(file& source, const npy_header& header,
                                                    bool writable) {
  const char* const obstacle = header.fortran_order ? "in Fortran order"
                               : header.big_endian  ? "big-endian"
                               : header.data_offset % lesser(header.type.size, 16) != 0
                                   ? "misaligned"
                                   : nullptr;
  if (obstacle != nullptr)
    source.reject("its elements are ", obstacle, ", so it can be loaded but not mapped");
  const std::size_t bytes = header.shape.elements() * header.type.size;
  if (writable) source.reserve(header.data_offset + bytes);
  buffer pages = source.map(header.data_offset + bytes, writable);
  std::byte* const first = static_cast<std::byte*>(pages.data()) + header.data_offset;
  return {std::move(pages), first, bytes};
}

/// Reads the file's integers as To, if they are of the type From.
template <class To, class From>
bool read_converted(file& source, const npy_header& header, load_options options,
                    array<To>& values) {
  if (header.type != dtype_of<From>) return false;
  const array<From> stored = read_elements(source, header, options).retype<From>(header.shape);
  values = array<To>(header.shape);
  for (std::size_t i = 0; i < stored.size(); ++i) {
    if (!fits<To>(stored[i])) {
      source.reject("element ", i, " is ", stored[i], ", which does not fit ",
                    to_string(dtype_of<To>));
    }
    values[i] = static_cast<To>(stored[i]);  // NOLINT(bugprone-signed-char-misuse): a number
  }
  return true;
}

template <class To, class... From>
bool read_any_integer(file& source, const npy_header& header, load_options options,
                      array<To>& values) {
  return ((read_converted<To, From>(source, header, options, values) ||
           read_converted<To, std::make_unsigned_t<From>>(source, header, options, values)) ||
          ...);
}

[[noreturn]] inline void reject_type(const std::string& name, dtype found, dtype wanted) {
  const auto is_integer = [](dtype type) { return type.kind == 'i' || type.kind == 'u'; };
  fail<io_error>(name, ": it holds ", to_string(found), ", but ", to_string(wanted),
                 " was asked for: ask for ", to_string(found),
                 is_integer(found) && is_integer(wanted)
                     ? ", or use load_npy, which converts integers"
                     : ", or convert the file with astype");
}

template <class T>
array<T, place::mapped> map_as(file& source) {
  constexpr dtype wanted = dtype_of<std::remove_const_t<T>>;
  const npy_header header = parse_npy_header(source);
  if (header.type != wanted) reject_type(source.name(), header.type, wanted);
  return map_elements(source, header, !std::is_const_v<T>).template retype<T>(header.shape);
}

template <class T>
array<T> load_as(file& source, load_options options = {}) {
  const npy_header header = parse_npy_header(source);
  array<T> values;
  bool loaded = header.type == dtype_of<T>;
  if (loaded) {
    values = read_elements(source, header, options).retype<T>(header.shape);
  } else if constexpr (integer<T>) {
    loaded = read_any_integer<T, std::int8_t, std::int16_t, std::int32_t, std::int64_t>(
        source, header, options, values);
  }
  if (!loaded) reject_type(source.name(), header.type, dtype_of<T>);
  return values;
}

inline void write_npy(file& out, const void* values, dtype type, const shape& dims,
                      std::string_view metadata = {}) {
  const std::string header = format_npy_header(type, dims, metadata.size());
  out.write(header.data(), header.size());
  out.write(values, dims.elements() * type.size);
  out.write(metadata.data(), metadata.size());
}

}  // namespace khop::detail
