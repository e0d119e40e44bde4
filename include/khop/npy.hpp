// Reads, maps and writes NumPy's .npy files. A file that cannot be read or written, or is damaged,
// is an io_error.
#pragma once

#include <fcntl.h>

#include <filesystem>

#include "khop/detail/io/draft.hpp"
#include "khop/detail/io/npy.hpp"

namespace khop {

/// Says what a file holds, without reading its elements.
[[nodiscard]] inline npy_header read_npy_header(const std::filesystem::path& path) {
  detail::file source(path);
  return detail::parse_npy_header(source);
}

/// Reads a file into host memory, row-major. Integers of another type are converted if all fit.
///
/// Throws io_error for any other mismatch of types.
template <npy_element T>
[[nodiscard]] array<T> load_npy(const std::filesystem::path& path, load_options options = {}) {
  detail::file source(path);
  return detail::load_as<T>(source, options);
}

/// Maps a file read-only. It must not shrink while it is mapped.
///
/// Throws io_error unless it holds exactly `T`, row-major and little-endian.
///
/// Cost: pages are read only when they are touched.
template <npy_element T>
[[nodiscard]] array<const T, place::mapped> map_npy(const std::filesystem::path& path) {
  detail::file source(path);
  return detail::map_as<const T>(source);
}

/// The same, so that writes reach the file. A sparse file's holes are first given room on the disk.
template <npy_element T>
[[nodiscard]] array<T, place::mapped> map_npy_for_writing(const std::filesystem::path& path) {
  detail::file source(path, O_RDWR);
  return detail::map_as<T>(source);
}

/// Writes `values` with the shape `dims`. An existing file is replaced whole or not at all.
///
/// Throws invalid_argument if the shape does not fit the values.
template <contiguous R>
  requires npy_element<element_of<R>>
void save_npy(const std::filesystem::path& path, const R& values, const shape& dims) {
  static_assert(place_of<R> != place::device, "copy device memory with khop::to_host to save it");
  if (dims.elements() != std::size(values)) {
    detail::fail("the shape ", to_string(dims), " does not fit ", std::size(values), " values");
  }
  detail::draft replacement(path);
  detail::write_npy(replacement.start(), detail::data_of(values), dtype_of<element_of<R>>, dims);
  replacement.publish();
}

/// The same, with an array's own shape, or with one dimension for any other range.
template <contiguous R>
  requires npy_element<element_of<R>>
void save_npy(const std::filesystem::path& path, const R& values) {
  save_npy(path, values, shape_of(values));
}

}  // namespace khop
