// A feature as one .npy file, and a store as a folder of them. Metadata follows the elements in the
// same file, where NumPy does not look, so one rename replaces both: keys and values in turn, each
// written as its length in decimal, a colon, and its bytes.
#pragma once

#include <charconv>
#include <cstddef>
#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

#include "khop/feature/store.hpp"
#include "khop/io/npy.hpp"

namespace khop {

enum class access {
  load,      ///< copy into host memory
  map,       ///< map read-only
  map_write  ///< map, so that row updates reach the file
};

namespace detail {

inline feature_metadata read_metadata(file& source, const npy_header& header) {
  std::string bytes(header.metadata_bytes, '\0');
  const std::size_t offset = header.data_offset + header.shape.elements() * header.type.size;
  std::string_view rest(bytes.data(), source.read(bytes.data(), bytes.size(), offset));
  const auto next = [&] {
    std::size_t length = 0;
    const auto parsed = std::from_chars(rest.data(), rest.data() + rest.size(), length);
    rest.remove_prefix(as_size(parsed.ptr - rest.data()));
    if (parsed.ec != std::errc() || !rest.starts_with(':') || length >= rest.size())
      source.reject("its metadata is damaged");
    const std::string_view text = rest.substr(1, length);
    rest.remove_prefix(1 + length);
    return text;
  };
  feature_metadata metadata;
  while (!rest.empty()) {
    const std::string_view key = next();
    metadata.emplace(key, next());
  }
  return metadata;
}

inline void write_feature(const std::filesystem::path& path, const feature_table& table) {
  require_on_host(table.memory, "the feature");
  expect_scan(table.memory);
  std::string metadata;
  for (const auto& [key, value] : table.metadata)
    metadata += concat(key.size(), ":", key, value.size(), ":", value);
  write_npy(path, table.memory.data, table.type,
            table.flat ? shape(table.num_rows) : table.row_shape.stacked(table.num_rows), metadata);
}

inline std::string file_name_of(const feature_key& key) {
  const auto usable = [](const std::string& part) {
    return !part.starts_with('.') &&
           part.find_first_of(std::string_view("/\0", 2)) == std::string::npos;
  };
  if (key.name.empty() || !usable(key.name) || !usable(key.type)) {
    fail("'", to_string(key), "' cannot name a file: a name or type has no '/' and no leading '.'");
  }
  return to_string(key) + ".npy";
}

}  // namespace detail

/// A feature of whatever type the file holds, with its metadata.
inline any_feature open_feature(const std::filesystem::path& path, access how = access::map,
                                load_options options = {}) {
  detail::file source(path, how == access::map_write ? O_RDWR : O_RDONLY);
  const npy_header header = detail::parse_npy_header(source);
  if (header.shape.size() == 0) source.reject("it holds a single value, and no rows");
  detail::feature_table table(header.type, header.shape, header.shape.elements());
  if (how == access::load) {
    table.memory = detail::hold(detail::read_elements(source, header, options));
  } else {
    table.memory = detail::hold(detail::map_elements(source, header, how == access::map_write));
    table.memory.writable = how == access::map_write;
  }
  table.metadata = detail::read_metadata(source, header);
  return any_feature(std::move(table));
}

template <class T>
feature<T> open_feature(const std::filesystem::path& path, access how = access::map,
                        load_options options = {}) {
  const any_feature opened = open_feature(path, how, options);
  if (opened.type() != dtype_of<T>) detail::reject_type(path.string(), opened.type(), dtype_of<T>);
  return feature<T>(opened);
}

/// An existing file is replaced whole or not at all.
inline void save_feature(const std::filesystem::path& path, const any_feature& values) {
  const detail::draft replacement(path);
  detail::write_feature(replacement.path(), values.table());
  replacement.publish();
}

/// The features NAME.npy, node/TYPE/NAME.npy, edge/NAME.npy and edge/TYPE/NAME.npy of a folder.
inline feature_store open_store(const std::filesystem::path& folder, access how = access::map,
                                load_options options = {}) {
  feature_store store;
  const auto add_files = [&](const std::filesystem::path& from, domain of,
                             const std::string& type) {
    for (const auto& path : detail::entries_of(from)) {
      if (path.extension() != ".npy" || path.filename().string().starts_with('.')) continue;
      store.add({of, type, path.stem().string()}, open_feature(path, how, options));
    }
  };
  add_files(folder, domain::node, "");
  for (const domain of : {domain::node, domain::edge}) {
    const auto below = folder / (of == domain::node ? "node" : "edge");
    if (!is_directory(below)) continue;
    add_files(below, of, "");
    for (const auto& path : detail::entries_of(below)) {
      if (is_directory(path)) add_files(path, of, path.filename().string());
    }
  }
  return store;
}

/// Writes the folder, or replaces it whole or not at all. One that holds other files is refused.
inline void save_store(const std::filesystem::path& folder, const feature_store& store) {
  std::vector<std::string> names;
  for (const auto& entry : store) names.push_back(detail::file_name_of(entry.first));
  const detail::folder_draft replacement(folder, names);
  for (const auto& [key, values] : store)
    detail::write_feature(replacement.path() / detail::file_name_of(key), values.table());
  replacement.publish();
}

}  // namespace khop
