// Any file is refused, or loads as no more elements than it holds, and maps to the same ones.
#include <sys/mman.h>
#include <unistd.h>

#include <cstdint>
#include <cstdlib>
#include <cstring>
#include <string>

#include <khop/npy.hpp>

namespace {

void require(bool holds) {
  if (!holds) std::abort();
}

template <class T>
void check(const std::string& path, std::size_t file_size) {
  try {
    const auto loaded = khop::load_npy<T>(path);
    require(loaded.shape() == khop::read_npy_header(path).shape && loaded.size() <= file_size);
    const auto mapped = khop::map_npy<T>(path);
    require(mapped.shape() == loaded.shape());
    require(loaded.size() == 0 ||
            std::memcmp(mapped.data(), loaded.data(), loaded.size() * sizeof(T)) == 0);
  } catch (const khop::io_error& refusal) {
    require(std::string_view(refusal.what()).starts_with(path));
  }
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  static const int file = ::memfd_create("npy", 0);
  require(::ftruncate(file, 0) == 0 && ::pwrite(file, data, size, 0) == static_cast<ssize_t>(size));
  const std::string path = "/proc/self/fd/" + std::to_string(file);
  check<std::int16_t>(path, size);
  check<double>(path, size);
  return 0;
}
