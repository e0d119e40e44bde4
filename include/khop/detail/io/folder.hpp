// A folder of .npy files that is saved, and read, whole. It needs only the rename of a file.
//
// A save writes each part under a draft name, and then replaces the manifest: from that moment the
// new save is the folder's. It then gives the parts their own names. A reader opens each part under
// its draft name, or else its own, and starts again if the manifest has changed meanwhile.
#pragma once

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <exception>
#include <filesystem>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <system_error>
#include <utility>
#include <vector>

#include "khop/detail/io/manifest.hpp"

namespace khop::detail {

struct folder_kind {
  const char* name;
  /// The files of a folder that a load takes in, whether or not a manifest lists them.
  part_names (*find_parts)(const std::filesystem::path& folder);
};

/// Those of these files that a folder has.
inline part_names those_in(const std::filesystem::path& folder, part_names names) {
  std::erase_if(names, [&](const std::string& name) { return !file::exists(folder / name); });
  return names;
}

/// The open files of one save.
class saved_folder {
 public:
  saved_folder(std::filesystem::path folder, const folder_kind& kind) : folder_(std::move(folder)) {
    for (manifest seen = manifest::covering(folder_);;) {
      std::exception_ptr failure;
      try {
        open_parts(seen, kind);
      } catch (const io_error&) {
        failure = std::current_exception();
      }
      if (const manifest before = std::exchange(seen, manifest::covering(folder_)); before != seen)
        continue;
      if (failure) std::rethrow_exception(failure);
      save_ = seen.save;
      return;
    }
  }

  const std::filesystem::path& path() const { return folder_; }
  std::uint64_t save() const { return save_; }

  bool has(const std::string& part) const { return parts_.contains(part); }
  std::map<std::string, std::unique_ptr<file>>& parts() { return parts_; }

  file& operator[](const std::string& part) const {
    if (!has(part))
      fail<io_error>("cannot open ", (folder_ / part).string(), ": No such file or directory");
    return *parts_.at(part);
  }

 private:
  void open_parts(const manifest& listed, const folder_kind& kind) {
    parts_.clear();
    for (const std::string& name : listed.parts) {
      try {
        parts_[name] = std::make_unique<file>(folder_ / listed.draft_name(name));
      } catch (const io_error&) {
        if (file::exists(folder_ / listed.draft_name(name))) throw;
        if (!file::exists(folder_ / name))
          fail<io_error>(folder_.string(), ": its manifest lists ", name, ", which is missing");
        parts_[name] = std::make_unique<file>(folder_ / name);
      }
    }
    for (const std::string& name : kind.find_parts(folder_)) {
      if (!has(name) && !std::ranges::contains(listed.dropped, name))
        parts_[name] = std::make_unique<file>(folder_ / name);
    }
    if (listed.kind.empty() && parts_.empty() &&
        file::exists(draft_of(folder_ / manifest::file_name)))
      fail<io_error>(folder_.string(), ": its first save has not finished");
  }

  std::filesystem::path folder_;
  std::map<std::string, std::unique_ptr<file>> parts_;
  std::uint64_t save_ = 0;
};

/// One save. Unless it is published, the folder stays as it was.
class folder_save : immovable {
 public:
  /// A folder that holds any other file is refused, so a part of the save before may be left out of
  /// `parts` only if it is `optional`.
  folder_save(std::filesystem::path folder, const folder_kind& kind, part_names parts,
              const part_names& optional = {})
      : folder_(std::move(folder)), next_{kind.name, 0, std::move(parts)} {
    if (make_folder(folder_)) new_folders_.paths.push_back(folder_);
    draft_.emplace(folder_ / manifest::file_name);
    if (const auto killed = manifest::parse(draft_->leftover())) remove_drafts(*killed);
    const manifest last = finish_last_save();
    next_.save = manifest::number_after(last);
    for (const std::string& name : all_files()) {
      const bool is_ours = last.kind.empty() || std::ranges::contains(last.parts, name);
      if (std::ranges::contains(next_.parts, name)) continue;
      if (!is_ours || !std::ranges::contains(optional, name))
        fail<io_error>("cannot replace ", folder_.string(), ": it also holds ", name);
      next_.dropped.push_back(name);
    }
    const std::string text = next_.text();
    draft_->start().write(text.data(), text.size());
  }
  ~folder_save() {
    if (!draft_->is_published()) remove_drafts(next_);
    if (draft_->is_published()) new_folders_.paths.clear();
  }

  /// Calls write(file) for one of the parts.
  template <class Write>
  void add(const std::string& part, const Write& write) const {
    std::filesystem::path below = folder_;
    for (const auto& name : std::filesystem::path(part).parent_path()) {
      below /= name;
      if (make_folder(below)) new_folders_.paths.push_back(below);
    }
    file out(folder_ / next_.draft_name(part), O_WRONLY | O_CREAT | O_EXCL);
    inherit_permissions(out, folder_ / part);
    write(out);
    out.sync();
  }

  void publish() {
    sync_folders(next_.parts);
    draft_->publish();
    finish(next_);
  }

 private:
  /// Removes those that are empty.
  struct folders_to_undo {
    ~folders_to_undo() {
      for (; !paths.empty(); paths.pop_back()) ::rmdir(paths.back().c_str());
    }

    std::vector<std::filesystem::path> paths;
  };

  /// Says whether it is new.
  static bool make_folder(const std::filesystem::path& path) {
    std::error_code cause;
    const bool made = create_directory(path, cause);
    if (made) file(path / "..").sync();
    if (cause) fail<io_error>("cannot create ", path.string(), ": ", cause.message());
    return made;
  }

  /// But for hidden ones, drafts and the manifest.
  part_names all_files() const {
    part_names names;
    std::error_code cause;
    using walk = std::filesystem::recursive_directory_iterator;
    for (walk next(folder_, std::filesystem::directory_options::skip_permission_denied, cause);
         next != walk(); next.increment(cause)) {
      const std::string name = next->path().filename().string();
      if (name.starts_with('.')) next.disable_recursion_pending();
      if (!name.starts_with('.') && !name.contains(draft_mark) && name != manifest::file_name &&
          !is_directory(next->symlink_status()))
        names.push_back(next->path().lexically_relative(folder_).string());
    }
    if (cause) fail<io_error>("cannot list ", folder_.string(), ": ", cause.message());
    return names;
  }

  /// It waits for a save that is still naming its parts, and does that for one that was killed.
  manifest finish_last_save() const {
    if (!file::exists(folder_ / manifest::file_name)) return {};
    file last(folder_ / manifest::file_name);
    last.await_lock(F_RDLCK);
    manifest listed = manifest::of(folder_);
    finish(listed);
    return listed;
  }

  void finish(manifest listed) const {
    for (const std::string& name : listed.parts) {
      if (std::rename((folder_ / listed.draft_name(name)).c_str(), (folder_ / name).c_str()) != 0 &&
          errno != ENOENT)
        fail_system("replace", (folder_ / name).string());
    }
    if (listed.dropped.empty()) return;
    for (const std::string& name : listed.dropped) {
      if (::unlink((folder_ / name).c_str()) != 0 && errno != ENOENT)
        fail_system("remove", (folder_ / name).string());
    }
    sync_folders(std::exchange(listed.dropped, {}));
    file(folder_ / manifest::file_name, O_WRONLY).truncate(listed.text().size());
  }

  void remove_drafts(const manifest& listed) const {
    for (const std::string& name : listed.parts)
      ::unlink((folder_ / listed.draft_name(name)).c_str());
  }

  void sync_folders(const part_names& of) const {
    std::set<std::filesystem::path> folders;
    for (const std::string& name : of) folders.insert((folder_ / name).parent_path());
    for (const auto& folder : folders) file(folder).sync();
  }

  std::filesystem::path folder_;
  manifest next_;
  mutable folders_to_undo new_folders_;
  std::optional<draft> draft_;
};

}  // namespace khop::detail
