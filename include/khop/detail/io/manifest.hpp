// The text file that says what a saved folder is, and which parts it has:
//
//   khop 2 "graph" 4711     the format's version, the kind of folder, and a number for this save
//   part "colptr.npy"
//   end
//   drop "edge_ids.npy"     a part of the save before, until it has been removed
#pragma once

#include <algorithm>
#include <filesystem>
#include <iomanip>
#include <optional>
#include <sstream>
#include <string>
#include <system_error>
#include <vector>

#include "khop/detail/io/draft.hpp"

namespace khop::detail {

using part_names = std::vector<std::string>;

struct manifest {
  static constexpr const char* file_name = "manifest.khop";
  static constexpr int version = 2;
  static constexpr std::size_t max_bytes = std::size_t{16} << 20;

  std::string kind;  ///< empty for a folder that has no manifest
  std::uint64_t save = 0;
  part_names parts = {};
  part_names dropped = {};

  friend bool operator==(const manifest&, const manifest&) = default;

  /// The saves of one folder share the high half of their numbers.
  static std::uint64_t number_after(const manifest& last) {
    return last.kind.empty() ? fresh_seed() : (last.save >> 32 << 32) | fresh_seed() >> 32;
  }
  static bool are_of_one_folder(std::uint64_t a, std::uint64_t b) { return a >> 32 == b >> 32; }

  /// What a part is called until it takes its own name.
  std::string draft_name(const std::string& part) const { return concat(part, draft_mark, save); }

  std::string text() const {
    std::ostringstream out;
    out << "khop " << version << ' ' << std::quoted(kind) << ' ' << std::to_string(save) << '\n';
    for (const std::string& name : parts) out << "part " << std::quoted(name) << '\n';
    out << "end\n";
    for (const std::string& name : dropped) out << "drop " << std::quoted(name) << '\n';
    return out.str();
  }

  /// Nothing, if it is damaged.
  static std::optional<manifest> parse(const file& source) {
    std::string bytes(lesser(source.size(), max_bytes), '\0');
    bytes.resize(source.read(bytes.data(), bytes.size(), 0));
    std::istringstream in(bytes);
    manifest found;
    std::string word;
    int format = 0;
    if (!(in >> word >> format) || !word.ends_with("khop")) return std::nullopt;
    if (format > version)
      source.reject("it has the format ", format, ", of a later khop; this one reads up to ",
                    version);
    in >> std::quoted(found.kind) >> found.save;
    bool ended = false;
    for (std::string name; in >> word;) {
      if (word == "end" && !ended) {
        ended = true;
      } else if (word == (ended ? "drop" : "part") && in >> std::quoted(name) &&
                 is_part_name(name)) {
        (ended ? found.dropped : found.parts).push_back(name);
      } else {
        return std::nullopt;
      }
    }
    return ended && !found.kind.empty() ? std::optional(found) : std::nullopt;
  }

  static manifest of(const std::filesystem::path& folder) {
    if (!file::exists(folder / file_name)) return {};
    const file source(folder / file_name);
    const std::optional<manifest> found = parse(source);
    if (!found) source.reject("it is damaged");
    return *found;
  }

  /// For a reader: a folder within a saved one, such as a temporal store's graph, has its share of
  /// that manifest.
  static manifest covering(const std::filesystem::path& folder) {
    std::error_code cause;
    const std::filesystem::path inner = std::filesystem::canonical(folder, cause);
    if (cause || file::exists(inner / file_name)) return of(folder);
    manifest outer = of(inner.parent_path());
    const std::string prefix = inner.filename().string() + "/";
    for (part_names* names : {&outer.parts, &outer.dropped}) {
      std::erase_if(*names, [&](const std::string& name) { return !name.starts_with(prefix); });
      for (std::string& name : *names) name.erase(0, prefix.size());
    }
    return outer.parts.empty() ? manifest() : outer;
  }

 private:
  /// A save removes such files, so none may lie outside the folder.
  static bool is_part_name(const std::filesystem::path& name) {
    return name.is_relative() && name.extension() == ".npy" && !std::ranges::contains(name, "..");
  }
};

}  // namespace khop::detail
