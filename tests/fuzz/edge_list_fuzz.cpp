// Any text is refused with a line number, or gives a sound graph that accounts for every line.
// The first two bytes choose the options.
#include <cctype>
#include <cstdint>
#include <cstdlib>
#include <sstream>
#include <string>
#include <string_view>

#include <khop/edge_list.hpp>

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

/// Puts comments after the first line, so that the reader refills its block halfway in the rest.
void straddle_blocks(std::string& text) {
  const std::size_t at = text.find('\n');
  if (at == std::string::npos) return;
  const std::size_t length = khop::detail::max_row_bytes - (at + text.size()) / 4 - 8;
  const std::string comment = "# " + std::string(length, 'x') + "\n";
  text.insert(at + 1, comment + comment);
  text += "\n" + comment + comment;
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
  std::istringstream stream(text);
  khop::edge_list<int, Time> edges;
  try {
    edges = khop::read_edge_list<int, Time>(stream, options);
  } catch (const khop::io_error& error) {
    const std::string_view refusal = error.what();
    return require(refusal.starts_with("the stream: line ") || text.starts_with("\x1F\x8B"));
  }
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
  // Megabytes are slow, so the whole text decides, and a mutation does not inherit the choice.
  if (std::hash<std::string>()(text) % 2048 == 0 && options.comments) straddle_blocks(text);
  (data[0] & 16) != 0 ? check<double>(text, options) : check<std::int64_t>(text, options);
  return 0;
}
