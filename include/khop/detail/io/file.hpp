// Files, with errors that name them: reading, writing and mapping.
#pragma once

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <system_error>
#include <utility>
#include <vector>

#include "khop/detail/io/path.hpp"
#include "khop/detail/memory/buffer.hpp"

namespace khop::detail {

[[noreturn]] inline void fail_system(const char* action, const std::string& name) {
  const int cause = errno;
  fail<io_error>("cannot ", action, " ", name, ": ", std::generic_category().message(cause));
}

class file : immovable {
 public:
  explicit file(const std::filesystem::path& path, int flags = O_RDONLY)
      : name_(path.string()),
        descriptor_(::open(name_.c_str(), flags | O_CLOEXEC, 0666)),
        named_((flags & O_TMPFILE) != O_TMPFILE) {
    if (descriptor_ < 0) fail_system("open", name_);
  }
  /// Another opening of the same file, with locks of its own.
  file(const file& other, int flags) : file(concat("/proc/self/fd/", other.descriptor_), flags) {
    name_ = other.name_;
    named_ = other.named_;
  }
  ~file() {
    if (locked_) try_lock(F_OFD_SETLK, F_UNLCK);  // or a forked child would go on holding it
    ::close(descriptor_);
  }

  static bool exists(const std::filesystem::path& path) {
    return ::access(path.c_str(), F_OK) == 0;
  }

  const std::string& name() const { return name_; }

  template <class... Parts>
  [[noreturn]] void reject(const Parts&... parts) const {
    fail<io_error>(name_, ": ", parts...);
  }

  std::size_t size() const { return as_size(status().st_size); }

  /// Whether it has been deleted or replaced since it was opened.
  bool is_gone() const { return named_ && status().st_nlink == 0; }

  bool is_at(const std::filesystem::path& path) const {
    struct stat found{};
    return ::stat(path.c_str(), &found) == 0 && found.st_ino == status().st_ino;
  }

  /// Waits for a lock of the type F_WRLCK or F_RDLCK. It fails only where the file system has none.
  bool await_lock(short type) {
    do {
      locked_ = try_lock(F_OFD_SETLKW, type) >= 0;
    } while (!locked_ && errno == EINTR);
    return locked_;
  }

  /// Leaves a mark that other openings, in any process, can see until this one is closed.
  void claim() const { lock(F_OFD_SETLK, F_RDLCK); }
  bool claimed_by_others() const { return lock(F_OFD_GETLK, F_WRLCK) != F_UNLCK; }

  /// Reads at `offset`, or on from where the last read without one ended. Gives fewer than `bytes`
  /// only at the end of the file.
  std::size_t read(void* to, std::size_t bytes, std::optional<std::size_t> offset = {}) const {
    std::size_t done = 0;
    while (done < bytes) {
      char* const at = static_cast<char*>(to) + done;
      const ssize_t got =
          offset ? ::pread(descriptor_, at, bytes - done, static_cast<off_t>(*offset + done))
                 : ::read(descriptor_, at, bytes - done);
      if (got == 0) break;
      if (got < 0 && errno != EINTR) fail_system("read", name_);
      if (got > 0) done += as_size(got);
    }
    return done;
  }

  /// The disk starts on each piece while the next is copied, which leaves less for `sync`.
  void write(const void* from, std::size_t bytes) {
    constexpr std::size_t piece = std::size_t{4} << 20;
    for (std::size_t done = 0; done < bytes;) {
      if (done > 0) ::sync_file_range(descriptor_, 0, 0, SYNC_FILE_RANGE_WRITE);
      const ssize_t put =
          ::write(descriptor_, static_cast<const char*>(from) + done, lesser(bytes - done, piece));
      if (put < 0 && errno != EINTR) fail_system("write", name_);
      if (put > 0) done += as_size(put);
    }
  }

  /// Some file systems cannot sync a folder.
  void sync() {
    if (::fsync(descriptor_) != 0 && errno != EINVAL) fail_system("write", name_);
  }

  void rewind() { ::lseek(descriptor_, 0, SEEK_SET); }

  void truncate(std::size_t bytes) {
    if (::ftruncate(descriptor_, static_cast<off_t>(bytes)) != 0) fail_system("write", name_);
  }

  void set_permissions(mode_t mode) {
    if ((status().st_mode & 07777) != mode && ::fchmod(descriptor_, mode) != 0)
      fail_system("set the permissions of", name_);
  }

  /// Gives the first `bytes` bytes room on the disk, so that no write through a mapping can lack
  /// it.
  void reserve(std::size_t bytes) {
    errno = ::posix_fallocate(descriptor_, 0, static_cast<off_t>(bytes));
    if (errno != 0) fail_system(concat("reserve ", bytes, " bytes in").c_str(), name_);
  }

  /// The first `bytes` bytes.
  buffer map(std::size_t bytes, bool writable) const;

 private:
  struct stat status() const {
    struct stat found{};
    if (::fstat(descriptor_, &found) != 0) fail_system("inspect", name_);
    return found;
  }

  /// Gives the type that the system answers with, or -1.
  int try_lock(int command, short type) const {
    struct flock whole{};
    whole.l_type = type;
    return ::fcntl(descriptor_, command, &whole) == 0 ? whole.l_type : -1;
  }
  int lock(int command, short type) const {
    const int answer = try_lock(command, type);
    if (answer < 0) fail_system("lock", name_);
    return answer;
  }

  std::string name_;
  int descriptor_;
  bool named_;
  bool locked_ = false;
};

struct file_mapping final : memory_owner {
  explicit file_mapping(const file& mapped) : source(mapped, O_RDONLY) {}

  void release(void* data, std::size_t bytes) noexcept override { ::munmap(data, bytes); }
  const file* backing() const override { return &source; }

  file source;
};

inline buffer file::map(std::size_t bytes, bool writable) const {
  auto owner = std::make_shared<file_mapping>(*this);
  void* const data = ::mmap(nullptr, bytes, writable ? PROT_READ | PROT_WRITE : PROT_READ,
                            MAP_SHARED, descriptor_, 0);
  if (data == MAP_FAILED) fail_system("map", name_);
  return {data, bytes, std::move(owner)};
}

inline std::vector<std::filesystem::path> entries_of(const std::filesystem::path& folder) {
  std::error_code cause;
  std::vector<std::filesystem::path> entries;
  for (std::filesystem::directory_iterator next(folder, cause), end; next != end;
       next.increment(cause))
    entries.push_back(next->path());
  if (cause) fail<io_error>("cannot list ", folder.string(), ": ", cause.message());
  return entries;
}

inline constexpr std::string_view npy_magic = "\x93NUMPY";

/// What stands between a reader and the file's contents, and how to remove it; or null.
inline const char* wrapping_of(std::string_view start) {
  constexpr std::pair<std::string_view, const char*> wrappings[] = {
      {"\x1F\x8B", "gzip-compressed: unpack it first"},
      {"BZh91AY", "bzip2-compressed: unpack it first"},
      {"\xFD\x37zXZ", "xz-compressed: unpack it first"},
      {"\x28\xB5\x2F\xFD", "zstd-compressed: unpack it first"},
      {"version https://git-lfs", "a Git LFS pointer: run git lfs pull"}};
  for (const auto& [magic, what] : wrappings) {
    if (start.starts_with(magic)) return what;
  }
  return nullptr;
}

}  // namespace khop::detail
