// Replaces a file whole or not at all: the new one is written beside it and synced, and one rename
// puts it in place. A draft has a fixed name and is locked, so saves of one file take turns, and
// each takes over what a killed one left. Where there are no locks, each has a name of its own.
#pragma once

#include <fcntl.h>
#include <unistd.h>

#include <cstdio>
#include <filesystem>
#include <optional>
#include <system_error>

#include "khop/detail/io/file.hpp"
#include "khop/detail/primitives/seeds.hpp"

namespace khop::detail {

/// What is in the name of each file that a save has not yet put in place.
inline constexpr const char* draft_mark = ".partial-";

inline std::filesystem::path draft_of(const std::filesystem::path& target) {
  return concat(target.string(), draft_mark, "khop");
}

/// Gives `out` the permissions of the file that it will replace, if there is one, and `more`.
inline void inherit_permissions(file& out, const std::filesystem::path& target, mode_t more = 0) {
  struct stat old{};
  if (::stat(target.c_str(), &old) != 0) return;
  if (!S_ISREG(old.st_mode))
    fail<io_error>("cannot replace ", target.string(), ": it is not a plain file");
  out.set_permissions((old.st_mode & 07777) | more);
}

class draft : immovable {
 public:
  explicit draft(const std::filesystem::path& target) {
    std::error_code cause;
    target_ = std::filesystem::weakly_canonical(std::filesystem::absolute(target, cause), cause);
    if (cause) fail<io_error>("cannot write ", target.string(), ": ", cause.message());
    if (exists(target_, cause) && !is_regular_file(target_, cause))
      fail<io_error>("cannot replace ", target_.string(), ": it is not a plain file");
    path_ = draft_of(target_);
    do {
      out_.emplace(path_, O_RDWR | O_CREAT | O_NOFOLLOW);
      if (out_->await_lock(F_WRLCK)) continue;
      ::unlink(path_.c_str());
      path_ += concat(fresh_seed());
      out_.emplace(path_, O_RDWR | O_CREAT | O_EXCL);
    } while (!out_->is_at(path_));
  }
  ~draft() {
    if (!published_) ::unlink(path_.c_str());
  }

  /// What a killed save wrote, until `start`.
  const file& leftover() const { return *out_; }

  /// The draft, empty.
  file& start() {
    out_->truncate(0);
    inherit_permissions(*out_, target_, S_IRUSR | S_IWUSR);
    return *out_;
  }

  void publish() {
    inherit_permissions(*out_, target_);
    out_->sync();
    if (std::rename(path_.c_str(), target_.c_str()) != 0) fail_system("replace", target_.string());
    published_ = true;
    file(target_.parent_path()).sync();
  }
  bool is_published() const { return published_; }

 private:
  std::filesystem::path target_;
  std::filesystem::path path_;
  std::optional<file> out_;
  bool published_ = false;
};

}  // namespace khop::detail
