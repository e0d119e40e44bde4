// The options and types that the calls for .npy files and saved features share.
#pragma once

#include "khop/shape.hpp"

namespace khop {

/// What a .npy file can hold: bools, integers, floats, half, bfloat16 and complex numbers.
template <class T>
concept npy_element = dtype_of<T>.kind != 'V';

/// What the start of a .npy file says about the rest.
struct npy_header {
  dtype type;                      ///< The type of the elements.
  khop::shape shape;               ///< The dimensions.
  bool fortran_order;              ///< Whether the elements are stored column-major.
  bool big_endian;                 ///< Whether an element's highest byte comes first.
  std::size_t data_offset;         ///< The byte at which the elements start.
  std::size_t metadata_bytes = 0;  ///< How many bytes of a feature's metadata follow them.
};

/// The options of the calls that copy a file into memory.
struct load_options {
  /// How many threads read, with the caller's, up to 8. 0 takes the cores that this process may
  /// use.
  int threads = 0;
};

/// How a feature's file is opened.
enum class access {
  load,      ///< Copy it into host memory.
  map,       ///< Map it read-only, so that it may be larger than RAM.
  map_write  ///< Map it so that row updates reach the file.
};

}  // namespace khop
