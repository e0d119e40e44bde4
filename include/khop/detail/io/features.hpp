// A feature as one .npy file, and a store as a folder of them. Metadata follows the elements in the
// same file, where NumPy does not look, so one rename replaces both: keys and values in turn, each
// written as its length in decimal, a colon, and its bytes.
//
// A temporal store as one folder: the graph in graph/, and stores of features in features/, memory/
// and mailbox/. first_edge.npy is the edge id of the edge features' first row.
#pragma once

#include <fcntl.h>

#include <charconv>
#include <filesystem>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "khop/detail/io/graphs.hpp"
#include "khop/feature_store.hpp"

namespace khop::detail {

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

inline part_names temporal_store_parts(const std::filesystem::path& folder) {
  part_names names = those_in(folder, {"first_edge.npy"});
  for (const std::string& name : graph_parts(folder / "graph")) names.push_back("graph/" + name);
  for (const std::string store : {"features/", "memory/", "mailbox/"}) {
    if (!file::exists(folder / store)) continue;
    for (const std::string& name : store_parts(folder / store)) names.push_back(store + name);
  }
  return names;
}

inline constexpr folder_kind temporal_store_folder{"temporal store", temporal_store_parts};

}  // namespace khop::detail
