// Replaces a file or a folder whole or not at all: the new one is written beside it and synced, and
// one rename puts it in place.
#pragma once

#include <algorithm>
#include <cstdio>
#include <filesystem>
#include <string>
#include <system_error>
#include <vector>

#include "khop/core/random.hpp"
#include "khop/io/file.hpp"

namespace khop::detail {

/// A fresh name beside a file or folder, for its replacement. What is left under it is removed.
class draft : immovable {
 public:
  explicit draft(const std::filesystem::path& target) {
    std::error_code cause;
    target_ = std::filesystem::weakly_canonical(std::filesystem::absolute(target, cause), cause);
    if (cause) fail<io_error>("cannot write ", target.string(), ": ", cause.message());
    if (!target_.has_filename()) target_ = target_.parent_path();
    path_ = concat(target_.string(), ".partial-", fresh_seed());
  }
  ~draft() {
    std::error_code ignored;
    std::filesystem::remove_all(path_, ignored);
  }

  const std::filesystem::path& path() const { return path_; }
  const std::filesystem::path& target() const { return target_; }

  /// Puts the draft in the target's place, in one step and with the target's permissions.
  void publish() const {
    struct stat old{};
    const bool replaces = ::stat(target_.c_str(), &old) == 0;
    const bool folders = replaces && S_ISDIR(old.st_mode) && std::filesystem::is_directory(path_);
    if (replaces && !folders && !S_ISREG(old.st_mode)) {
      fail<io_error>("cannot replace ", target_.string(), ": it is not a plain file");
    }
    if (replaces && ::chmod(path_.c_str(), old.st_mode & 07777) != 0) {
      fail_system("replace", target_.string());
    }
    sync_tree(path_);
    if (::renameat2(AT_FDCWD, path_.c_str(), AT_FDCWD, target_.c_str(),
                    folders ? RENAME_EXCHANGE : 0) != 0) {
      fail_system("replace", target_.string());
    }
    file(target_.parent_path()).sync();
  }

 private:
  static void sync_tree(const std::filesystem::path& path) {
    if (is_directory(path)) {
      for (const auto& entry : entries_of(path)) sync_tree(entry);
    }
    file(path).sync();
  }

  std::filesystem::path target_;
  std::filesystem::path path_;
};

/// A draft folder, ready for files of these relative names. A target that holds any other file is
/// refused, since that file would be lost.
class folder_draft : public draft {
 public:
  folder_draft(const std::filesystem::path& folder, const std::vector<std::string>& names)
      : draft(folder) {
    std::error_code cause;
    if (exists(target(), cause)) refuse_others(target(), names);
    create_directory(path(), cause);
    for (const std::string& name : names) {
      if (!cause) create_directories((path() / name).parent_path(), cause);
    }
    if (cause) fail<io_error>("cannot create ", folder.string(), ": ", cause.message());
  }

 private:
  void refuse_others(const std::filesystem::path& folder,
                     const std::vector<std::string>& names) const {
    for (const auto& entry : entries_of(folder)) {
      std::string name = entry.lexically_relative(target()).string();
      name = name.substr(0, name.rfind(".partial-"));  // what a killed save of that file left
      if (is_directory(symlink_status(entry))) {
        refuse_others(entry, names);
      } else if (!std::ranges::contains(names, name)) {
        fail<io_error>("cannot replace ", target().string(), ": it also holds ", name);
      }
    }
  }
};

}  // namespace khop::detail
