// What the reader makes of a text, in a form that can be compared.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <tuple>

#include <khop/io/edge_list.hpp>

namespace test {

template <class Time>
struct reading {
  /// With a `piece_bytes` of 0, every line is read on its own.
  reading(std::string_view text, const khop::edge_list_options& options, std::size_t piece_bytes) {
    const auto read = [&](char* to, std::size_t bytes) {
      const std::size_t copied = text.copy(to, bytes);
      text.remove_prefix(copied);
      return copied;
    };
    try {
      edges = khop::detail::edge_reader<int, Time>("text", read, text.size(), options)
                  .read(piece_bytes);
    } catch (const khop::io_error& error) {
      refusal = error.what();
    }
  }

  auto parts() const {
    return std::tie(refusal, edges.src, edges.dst, edges.weights, edges.times, edges.types,
                    edges.type_names, edges.ids, edges.src_ids, edges.dst_ids, edges.num_nodes);
  }
  bool operator==(const reading& other) const { return parts() == other.parts(); }

  khop::edge_list<int, Time> edges;
  std::string refusal;
};

}  // namespace test
