// Ids that are node numbers, less 1 in the formats that count from 1.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>

#include "khop/io/banner.hpp"
#include "khop/io/lines.hpp"
#include "khop/io/numbers.hpp"

namespace khop::detail {

class given_ids {
 public:
  /// There may be `limit` nodes.
  given_ids(const line_reader& lines, const banner& declared, std::size_t limit)
      : lines_(lines), first_(declared.first_id()), limit_(limit) {
    if (declared.rows > limit) reject_large(declared.size_line, concat(declared.rows));
    count_ = declared.rows;
    count_line_ = declared.size_line;
  }

  /// Whether `field` is an id. The node is still to be noted.
  template <class Node>
  bool try_read(std::string_view field, Node& node) const {
    std::uint64_t id = 0;
    if (!parse_digits(field, id) && !parse_digits(without_point_zero(field), id)) {
      const std::optional<std::size_t> found = unusual(field);
      if (!found) return false;
      id = *found;
    }
    node = static_cast<Node>(id - first_);
    return id - first_ < limit_;
  }

  void note(std::size_t node, std::size_t line) {
    if (node < count_) return;
    count_ = node + 1;
    count_line_ = line;
  }

  std::size_t read(std::string_view field) {
    std::size_t node = 0;
    if (!try_read(field, node)) reject(field);
    note(node, lines_.number());
    return node;
  }

  std::size_t count(std::size_t num_rows, std::size_t max_nodes) const {
    if (max_nodes == 0) max_nodes = std::max(std::size_t{1} << 27, 16 * num_rows);
    if (count_ <= max_nodes) return count_;
    lines_.reject_at(count_line_, "the ids are too sparse: ", num_rows, " rows would make ", count_,
                     " nodes, and the limit is ", max_nodes,
                     ": pass .ids = khop::node_ids::mapped, or raise .max_nodes");
  }

 private:
  /// As in 1.20e+01.
  [[gnu::noinline]] static std::optional<std::size_t> unusual(std::string_view field) {
    std::size_t id = 0;
    if (parse_whole(field, id) != whole_flaw::none || may_be_thousands(field)) return std::nullopt;
    return id;
  }

  [[noreturn]] void reject(std::string_view field) const {
    std::size_t id = 0;
    const whole_flaw flaw = parse_whole(field, id);
    if (flaw == whole_flaw::too_large && field[0] != '-') reject_large(lines_.number(), field);
    if (flaw == whole_flaw::rounded || may_be_thousands(field)) {
      lines_.reject(shown(field), " is not a node id: save ids as plain digits, all of them");
    }
    if (flaw != whole_flaw::none) {
      lines_.reject(shown(field),
                    " is not a node id, a whole number from 0 up: for other ids pass ",
                    ".ids = khop::node_ids::mapped, and put a # before a line that is no edge");
    }
    if (id < first_) lines_.reject("the id is 0, but this format counts from 1: mend the file");
    reject_large(lines_.number(), field);
  }

  [[noreturn]] void reject_large(std::size_t line, std::string_view id) const {
    lines_.reject_at(line, "the id ", shown(id), " is too large for the type for nodes: pass ",
                     ".ids = khop::node_ids::mapped",
                     limit_ >> 32 == 0 ? ", or use read_edge_list<std::int64_t>" : "");
  }

  const line_reader& lines_;
  std::size_t first_;
  std::size_t limit_;
  std::size_t count_ = 0;
  std::size_t count_line_ = 0;
};

}  // namespace khop::detail
