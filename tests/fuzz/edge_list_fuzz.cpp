// Any text is refused with a line number, or gives a sound graph that accounts for every line, and
// pieces give what single lines give. The first two bytes choose the options.
#include <cctype>
#include <cstdint>
#include <cstdlib>
#include <sstream>
#include <string>

#include "../support/edge_text.hpp"

namespace {

void require(bool holds) {
  if (!holds) std::abort();
}

khop::edge_list_options options_from(unsigned columns, unsigned rest) {
  khop::edge_list_options options;
  if ((columns & 1) != 0) options.src = "a", options.dst = "b";
  if ((columns & 2) != 0) options.weight = 2;
  if ((columns & 4) != 0) options.time = (columns & 2) != 0 ? 3 : 2;
  if ((columns & 8) != 0) options.type = 1, options.dst = 2;
  options.ids = static_cast<khop::node_ids>(rest % 4 % 3);
  if ((rest & 4) != 0) options.header = (rest & 8) != 0;
  options.comments = (columns & 128) == 0;
  options.verbatim_ids = (rest & 128) != 0;
  return options;
}

/// Puts a comment after the first line, so that the reader's first block ends halfway in the rest.
void straddle_blocks(std::string& text) {
  const std::size_t at = text.find('\n');
  if (at == std::string::npos) return;
  const std::size_t length = khop::detail::max_line_bytes - (at + text.size()) / 2;
  text.insert(at + 1, "# " + std::string(length - 2, 'x') + "\n#\n");
}

/// The lines that start with a letter or a digit: each must be an edge, or be owned up to.
std::size_t telling_lines(const std::string& text) {
  std::istringstream lines(text);
  std::size_t count = 0;
  for (std::string line; std::getline(lines, line);) {
    count += std::isalnum(static_cast<unsigned char>(line[0])) != 0 ? 1U : 0U;
  }
  return count;
}

template <class Time>
void check(const std::string& text, const khop::edge_list_options& options) {
  const test::reading<Time> found(text, options, 100);
  require(found == test::reading<Time>(text, options, 0));
  if (!found.refusal.empty()) return require(found.refusal.starts_with("text: line "));
  const auto& edges = found.edges;
  const std::size_t count = edges.src.size();
  require(edges.dst.size() == count && edges.num_rows <= count);
  require(edges.weights.size() == (options.weight.given() ? count : 0));
  require(edges.times.size() == (options.time.given() ? count : 0));
  require(edges.types.size() == (options.type.given() ? count : 0));
  for (const auto node : edges.src) require(static_cast<std::size_t>(node) < edges.num_src);
  for (const auto node : edges.dst) require(static_cast<std::size_t>(node) < edges.num_dst);
  const std::size_t named = edges.ids.size() + edges.src_ids.size() + edges.dst_ids.size();
  require(named == (options.ids == khop::node_ids::as_given ? 0 : edges.num_nodes));
  if (text.find('"') != std::string::npos) return;  // a row may have several lines
  const std::size_t size_lines = text.find('%') != std::string::npos ? 1 : 0;
  require(telling_lines(text) <= edges.num_rows + edges.skipped.size() + size_lines);
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  if (size < 2) return 0;
  std::string text(data + 2, data + size);
  const khop::edge_list_options options = options_from(data[0], data[1]);
  if (data[1] >> 4 == 7 && options.comments) straddle_blocks(text);
  (data[0] & 16) != 0 ? check<double>(text, options) : check<std::int64_t>(text, options);
  return 0;
}
