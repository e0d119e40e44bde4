// Stands in for a trainer: bfloat16 matrix products, back to back on a stream of their own. cuBLAS
// is loaded when the program runs, so that PyTorch's copy serves and none is carried.
#pragma once

#include <dlfcn.h>

#include <atomic>
#include <cstdint>
#include <future>
#include <random>
#include <vector>

#include "../support/measure.hpp"
#include "runtime.cuh"

namespace cards {

class matrix_product {
 public:
  explicit matrix_product(int side) : side_(side) {
    std::vector<std::uint16_t> values(static_cast<std::size_t>(side * side));
    std::mt19937 random(8);
    for (auto& value : values) value = static_cast<std::uint16_t>(0x3F00 | (random() & 0x80FF));
    in_ = copy_of(values, true);
    out_ = copy_of(values, true);
    check(cudaStreamCreateWithFlags(&stream_, cudaStreamNonBlocking));
    cublas("cublasCreate_v2", &handle_);
    cublas("cublasSetStream_v2", handle_, stream_);
    run_burst();
  }

  /// The mean seconds of a product, for as long as work() runs.
  template <class Work>
  double seconds_beside(const Work& work) const {
    std::atomic<bool> done = false;
    auto mean = std::async(std::launch::async, [&] {
      double total = 0;
      int products = 0;
      for (; !done || products == 0; products += burst)
        total += bench::seconds([&] { run_burst(); });
      return total / products;
    });
    try {
      work();
    } catch (...) {
      done = true;
      throw;
    }
    done = true;
    return mean.get();
  }

 private:
  static constexpr int burst = 32;

  /// The arguments must have the types of the function's parameters, with int for an enum.
  template <class... Arguments>
  static void cublas(const char* name, Arguments... arguments) {
    static void* const library = ::dlopen("libcublas.so.13", RTLD_NOW);
    void* const function = library == nullptr ? nullptr : ::dlsym(library, name);
    if (function == nullptr) throw std::runtime_error("libcublas.so.13 could not be loaded");
    if (const int status = reinterpret_cast<int (*)(Arguments...)>(function)(arguments...))
      throw std::runtime_error(std::string(name) + " returned " + std::to_string(status));
  }

  void run_burst() const {
    constexpr int untransposed = 0;    // CUBLAS_OP_N
    constexpr int sums_in_float = 68;  // CUBLAS_COMPUTE_32F
    constexpr int any_algorithm = -1;  // CUBLAS_GEMM_DEFAULT
    const float one = 1;
    const float zero = 0;
    for (int i = 0; i < burst; ++i) {
      cublas("cublasGemmEx", handle_, untransposed, untransposed, side_, side_, side_, &one,
             in_.get(), CUDA_R_16BF, side_, in_.get(), CUDA_R_16BF, side_, &zero, out_.get(),
             CUDA_R_16BF, side_, sums_in_float, any_algorithm);
    }
    check(cudaStreamSynchronize(stream_));
  }

  int side_;
  std::shared_ptr<void> in_, out_;
  cudaStream_t stream_ = nullptr;  // kept until the program ends, as is the handle
  void* handle_ = nullptr;
};

}  // namespace cards
