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
#include "khop/io/folder.hpp"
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

inline void write_feature(file& out, const feature_table& table) {
  require_on_host(table.memory, "the feature");
  expect_scan(table.memory);
  std::string metadata;
  for (const auto& [key, value] : table.metadata)
    metadata += concat(key.size(), ":", key, value.size(), ":", value);
  write_npy(out, table.memory.data, table.type,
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

inline any_feature read_feature(file& source, access how, load_options options) {
  const npy_header header = parse_npy_header(source);
  if (header.shape.size() == 0) source.reject("it holds a single value, and no rows");
  feature_table table(header.type, header.shape, header.shape.elements());
  if (how == access::load) {
    table.memory = hold(read_elements(source, header, options));
  } else {
    file mapped(source, how == access::map_write ? O_RDWR : O_RDONLY);
    table.memory = hold(map_elements(mapped, header, how == access::map_write));
    table.memory.writable = how == access::map_write;
  }
  table.metadata = read_metadata(source, header);
  if (how == access::map_write) table.file_metadata = table.metadata;
  return any_feature(std::move(table));
}

inline part_names store_parts(const std::filesystem::path& folder) {
  part_names names;
  const auto add_files = [&](const std::filesystem::path& below) {
    for (const auto& path : entries_of(folder / below)) {
      if (path.extension() == ".npy" && !path.filename().string().starts_with('.'))
        names.push_back(below / path.filename());
    }
  };
  add_files("");
  for (const std::filesystem::path of : {"node", "edge"}) {
    if (!is_directory(folder / of)) continue;
    add_files(of);
    for (const auto& path : entries_of(folder / of)) {
      if (is_directory(path)) add_files(of / path.filename());
    }
  }
  return names;
}

inline constexpr folder_kind store_folder{"store", store_parts};

/// Of the parts whose names start with `prefix`, which it closes.
inline feature_store read_store(saved_folder& saved, const std::string& prefix, access how,
                                load_options options) {
  feature_store store;
  for (auto& [name, source] : saved.parts()) {
    if (!name.starts_with(prefix)) continue;
    const std::filesystem::path path = name.substr(prefix.size());
    const std::filesystem::path above = path.parent_path();
    store.add({!above.empty() && *above.begin() == "edge" ? domain::edge : domain::node,
               above.has_parent_path() ? above.filename() : "", path.stem()},
              read_feature(*std::exchange(source, nullptr), how, options));
  }
  return store;
}

/// A store that is being saved, and so may not change.
class store_to_save {
 public:
  void add(const feature_store& store, const std::string& prefix = "") {
    for (const auto& [key, values] : store) {
      names_.push_back(prefix + file_name_of(key));
      tables_.push_back(values.table_to_read());
    }
  }

  const part_names& names() const { return names_; }

  void write(const folder_save& save) const {
    for (std::size_t i = 0; i < names_.size(); ++i)
      save.add(names_[i], [&](file& out) { write_feature(out, tables_[i]); });
  }

 private:
  part_names names_;
  std::vector<in_use<const feature_table>> tables_;
};

}  // namespace detail

/// A feature of whatever type the file holds, with its metadata.
inline any_feature open_feature(const std::filesystem::path& path, access how = access::map,
                                load_options options = {}) {
  detail::file source(path, how == access::map_write ? O_RDWR : O_RDONLY);
  return detail::read_feature(source, how, options);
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
  detail::draft replacement(path);
  detail::write_feature(replacement.start(), values.table_to_read());
  replacement.publish();
}

/// The features NAME.npy, node/TYPE/NAME.npy, edge/NAME.npy and edge/TYPE/NAME.npy of a folder.
inline feature_store open_store(const std::filesystem::path& folder, access how = access::map,
                                load_options options = {}) {
  detail::saved_folder saved(folder, detail::store_folder);
  return detail::read_store(saved, "", how, options);
}

/// Writes the folder, or replaces the store in it, whole or not at all. One that holds other
/// features is refused.
inline void save_store(const std::filesystem::path& folder, const feature_store& store) {
  detail::store_to_save tables;
  tables.add(store);
  detail::folder_save save(folder, detail::store_folder, tables.names());
  tables.write(save);
  save.publish();
}

}  // namespace khop
