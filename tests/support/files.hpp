// Scratch files for the tests.
#pragma once

#include <catch2/catch_test_macros.hpp>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <stdexcept>
#include <string>

namespace test {

class scratch_folder {
 public:
  scratch_folder() {
    std::string name = std::filesystem::temp_directory_path() / "khop-test-XXXXXX";
    if (::mkdtemp(name.data()) == nullptr) throw std::runtime_error("cannot create " + name);
    path_ = name;
  }
  scratch_folder(const scratch_folder&) = delete;
  scratch_folder& operator=(const scratch_folder&) = delete;
  ~scratch_folder() {
    std::error_code ignored;
    std::filesystem::remove_all(path_, ignored);
  }

  std::filesystem::path operator/(const std::string& name) const { return path_ / name; }
  auto entries() const { return std::distance(std::filesystem::directory_iterator(path_), {}); }

  std::filesystem::path write(const std::string& bytes, const std::string& name = "file") const {
    std::ofstream(path_ / name, std::ios::binary) << bytes;
    return path_ / name;
  }

 private:
  std::filesystem::path path_;
};

/// A .npy file with this dict as its header.
inline std::string npy_bytes(std::string dict, const std::string& data, char version = 1) {
  const std::size_t lead = version == 1 ? 10 : 12;
  dict.resize(128 - lead - 1, ' ');
  std::string bytes = std::string("\x93NUMPY") + version + '\0' + static_cast<char>(128 - lead);
  bytes.resize(lead, '\0');
  return bytes + dict + '\n' + data;
}

/// A sparse .npy file of zeros, except for `bytes` at `offset` in its data.
inline void write_sparse_npy(const std::filesystem::path& path, const std::string& dict,
                             std::size_t size, std::size_t offset, const std::string& bytes) {
  std::ofstream out(path, std::ios::binary);
  out << npy_bytes(dict, "");
  out.seekp(static_cast<std::streamoff>(128 + offset)) << bytes << std::flush;
  std::filesystem::resize_file(path, 128 + size);
}

inline std::filesystem::path data_folder() {
  const char* const folder = std::getenv("KHOP_DATA_DIR");
  if (folder == nullptr) SKIP("KHOP_DATA_DIR is not set");
  return folder;
}

}  // namespace test
