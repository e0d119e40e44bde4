// The header of a .npy file: a magic string, a version, and a Python dict that gives the element
// type, the order and the shape. What NumPy has no words for stands in a comment after the dict:
// "# khop bfloat16" or "# khop scaled8" for such a table, stored as unsigned integers, and
// "# khop metadata N" for N bytes that follow the elements.
#pragma once

#include <algorithm>
#include <charconv>
#include <string>
#include <string_view>

#include "khop/detail/io/file.hpp"
#include "khop/file_options.hpp"

namespace khop::detail {

inline constexpr std::size_t max_npy_header = 65535;
inline constexpr std::size_t max_npy_rank = 64;

inline constexpr dtype own_types[]{dtype_of<bfloat16>, dtype_of<scaled8>};

inline bool is_numpy_type(dtype type) {
  const std::size_t least = type.kind == 'c' ? 8 : type.kind == 'f' ? 2 : 1;
  const std::size_t most = type.kind == 'c' ? 32 : type.kind == 'f' ? 16 : type.kind == 'b' ? 1 : 8;
  return std::has_single_bit(type.size) && type.size >= least && type.size <= most;
}

class npy_dict {
 public:
  npy_dict(const file& source, std::string_view text) : source_(source), text_(text) {}

  void read_type(npy_header& header) {
    seek("descr");
    if (!take("'") && !take("\""))
      source_.reject("structured arrays are not supported: save each field on its own");
    const std::string_view name = rest_.substr(0, rest_.find_first_of("'\""));
    header.big_endian = take(">");
    if (!header.big_endian && !take("<") && !take("|")) take("=");
    if (rest_.empty() || !std::string_view("biufc").contains(rest_[0])) {
      source_.reject("its elements are '", name.substr(0, 16),
                     "', not numbers: convert them with astype");
    }
    header.type.kind = rest_[0];
    rest_.remove_prefix(1);
    header.type.size = number();
    if (!is_numpy_type(header.type) || (!take("'") && !take("\""))) damaged();
  }

  void read_comments(npy_header& header) {
    for (const dtype own : own_types) {
      if (!text_.contains("# khop " + to_string(own))) continue;
      if (header.type != dtype{'u', own.size}) damaged();
      header.type = own;
    }
    constexpr std::string_view mark = "# khop metadata";
    if (const std::size_t at = text_.find(mark); at != std::string_view::npos) {
      rest_ = text_.substr(at + mark.size());
      header.metadata_bytes = number();
    }
  }

  bool fortran_order() {
    seek("fortran_order");
    if (take("True")) return true;
    if (!take("False")) damaged();
    return false;
  }

  shape dims() {
    seek("shape");
    if (!take("(")) damaged();
    shape found;
    while (!take(")")) {
      if (found.size() == max_npy_rank) damaged();
      found.push_back(number());
      take("L");
      if (!take(",") && !rest_.starts_with(")")) damaged();
    }
    return found;
  }

 private:
  [[noreturn]] void damaged() const { source_.reject("its .npy header is damaged"); }

  void seek(std::string_view key) {
    const std::size_t at = text_.find(key);
    if (at == std::string_view::npos) damaged();
    rest_ = text_.substr(at + key.size());
    if ((!take("'") && !take("\"")) || !take(":")) damaged();
  }

  void skip_spaces() { rest_.remove_prefix(std::min(rest_.find_first_not_of(' '), rest_.size())); }

  bool take(std::string_view token) {
    skip_spaces();
    const bool found = rest_.starts_with(token);
    if (found) rest_.remove_prefix(token.size());
    return found;
  }

  std::size_t number() {
    skip_spaces();
    std::size_t value = 0;
    const auto parsed = std::from_chars(rest_.data(), rest_.data() + rest_.size(), value);
    if (parsed.ec != std::errc() || value > largest<std::int64_t>) damaged();
    rest_.remove_prefix(as_size(parsed.ptr - rest_.data()));
    return value;
  }

  const file& source_;
  std::string_view text_;
  std::string_view rest_;
};

[[noreturn]] inline void reject_other(file& source, std::string_view lead) {
  char more[24] = {};
  const std::string start = concat(lead, std::string_view(more, source.read(more, sizeof more)));
  if (start.starts_with("PK")) source.reject("it is a zip archive (.npz): unpack it first");
  if (const char* const what = wrapping_of(start)) source.reject("it is ", what);
  source.reject("it is not a .npy file");
}

/// Leaves the file at the first element, and has checked that all elements are there.
inline npy_header parse_npy_header(file& source) {
  char lead[8] = {};
  source.rewind();
  const std::string_view start(lead, source.read(lead, sizeof lead));
  if (start.size() < sizeof lead || !start.starts_with(npy_magic)) reject_other(source, start);
  const int version = static_cast<unsigned char>(lead[6]);
  if (version < 1 || version > 3) source.reject(".npy version ", version, " is not supported");
  const std::size_t length_bytes = version == 1 ? 2 : 4;
  std::uint32_t length = 0;
  const bool has_length = source.read(&length, length_bytes) == length_bytes;
  if (length > max_npy_header) {
    source.reject("its header has ", length, " bytes, but the limit is ", max_npy_header);
  }
  std::string text(length, ' ');
  if (!has_length || source.read(text.data(), length) != length) {
    source.reject("it is truncated within its header");
  }

  npy_dict dict(source, text);
  npy_header header{
      {}, dict.dims(), dict.fortran_order(), false, sizeof lead + length_bytes + length};
  dict.read_type(header);
  dict.read_comments(header);
  std::size_t bytes = header.type.size;
  std::size_t long_axes = 0;
  for (const std::size_t dim : header.shape) {
    if (__builtin_mul_overflow(bytes, dim, &bytes) || bytes > largest<std::int64_t>) {
      source.reject("its shape ", to_string(header.shape), " is too large");
    }
    long_axes += dim > 1 ? 1 : 0;
  }
  if (source.size() < header.data_offset)
    source.reject("it is a pipe or a device: save it to a file");
  if (source.size() - header.data_offset < bytes + header.metadata_bytes) {
    source.reject("it is truncated: the shape ", to_string(header.shape), " needs ",
                  header.data_offset + bytes + header.metadata_bytes, " bytes, but it has ",
                  source.size());
  }
  header.fortran_order = header.fortran_order && long_axes > 1 && bytes > 0;
  header.big_endian = header.big_endian && header.type.size > 1;
  return header;
}

/// Version 1.0, padded so that the elements start on a cache line.
inline std::string format_npy_header(dtype type, const shape& dims, std::size_t metadata_bytes) {
  if (type.kind == 'V') fail("a .npy file holds numbers, but these elements are of another type");
  const std::string comment =
      std::ranges::contains(own_types, type) ? " # khop " + to_string(type) : "";
  if (!comment.empty()) type.kind = 'u';
  if (dims.size() > max_npy_rank) fail("a .npy file has at most ", max_npy_rank, " dimensions");
  std::string text = concat(npy_magic, std::string_view("\x01\0\0\0", 4), "{'descr': '",
                            type.size == 1 ? "|" : "<", std::string_view(&type.kind, 1), type.size,
                            "', 'fortran_order': False, 'shape': ", to_string(dims), ", }");
  text += comment;
  if (metadata_bytes > 0) text += concat(" # khop metadata ", metadata_bytes);
  text.resize(round_up(text.size() + 1, cache_line), ' ');
  text.back() = '\n';
  const std::size_t length = text.size() - 10;
  text[8] = static_cast<char>(length % 256);
  text[9] = static_cast<char>(length / 256);
  return text;
}

}  // namespace khop::detail
