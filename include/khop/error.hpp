// The exceptions that khop throws. A context still works after any of them.
#pragma once

#include <stdexcept>

namespace khop {

/// The base of khop's exceptions.
struct error : std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// The caller passed something wrong, which the message names. Nothing was written.
struct invalid_argument : error {
  using error::error;
};

/// A file could not be read or written, or does not hold what it should.
struct io_error : error {
  using error::error;
};

/// An array could not be allocated. What is a `std::vector` throws `std::bad_alloc` instead.
struct out_of_memory : error {
  using error::error;
};

/// A CUDA call failed.
struct cuda_error : error {
  using error::error;
};

}  // namespace khop
