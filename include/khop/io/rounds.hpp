// Reads the rows of an edge list in rounds. A round cuts the lines that come next into pieces,
// which threads convert; then they are added in order, and the odd lines between them are read one
// by one.
#pragma once

#include <atomic>
#include <cstddef>
#include <optional>
#include <string_view>
#include <vector>

#include "khop/core/thread_pool.hpp"
#include "khop/io/edge_builder.hpp"
#include "khop/io/line_splitter.hpp"
#include "khop/io/parallel_read.hpp"

namespace khop::detail {

inline constexpr std::size_t usual_piece_bytes = std::size_t{32} << 10;

template <class Node, class Time>
class round_reader : immovable {
 public:
  /// With a `piece_bytes` of 0, every line is read on its own.
  round_reader(line_reader& lines, const table_layout& layout, const edge_list_options& options,
               std::size_t piece_bytes)
      : lines_(lines),
        piece_bytes_(piece_bytes),
        threads_(reading_threads(options.threads)),
        rows_(lines, layout, options),
        builder_(lines, layout, options) {
    while (splitters_.size() < threads_)
      splitters_.emplace_back(layout, options.comments, lines.newline());
  }

  edge_list<Node, Time> read() {
    while (read_line()) {
      if (builder_.size() > 0 && piece_bytes_ > 0) read_round();
    }
    return builder_.finish();
  }

 private:
  using piece = parsed_piece<Node, Time>;
  static constexpr std::size_t pieces_for_each_thread = 8;
  static constexpr std::size_t rounds_alone = 16;  // a short text is not worth starting threads

  bool read_line() {
    if (!lines_.next()) return false;
    if (rows_.split()) builder_.add(rows_);
    return true;
  }

  void read_round() {
    const bool shared = ++rounds_ > rounds_alone && threads_ > 1;
    cut(lines_.lines_ahead(), shared ? pieces_for_each_thread * threads_ : 1);
    next_ = 0;
    const auto work = [&](std::size_t worker) {
      if (worker == 0 && shared) builder_.expect(rows_of_last_round_);
      convert_pieces(worker);
    };
    if (shared && !helpers_) helpers_.emplace(threads_ - 1);
    shared ? helpers_->run(threads_, thread_pool::call_as<decltype(work)>, &work) : work(0);
    const std::size_t rows_before = builder_.size();
    std::size_t lines_before = lines_.count();
    for (std::size_t i = 0; i < texts_.size(); lines_before += pieces_[i++].lines.all())
      add(pieces_[i], lines_before);
    rows_of_last_round_ = builder_.size() - rows_before;
  }

  void cut(std::string_view text, std::size_t most) {
    for (texts_.clear(); texts_.size() < most && !text.empty();) {
      const std::size_t size =
          text.find(lines_.newline(), lesser(piece_bytes_, text.size()) - 1) + 1;
      texts_.push_back(text.substr(0, size));
      text.remove_prefix(size);
    }
    if (pieces_.size() < texts_.size()) pieces_.resize(texts_.size());
  }

  void convert_pieces(std::size_t worker) {
    for (std::size_t i = 0; (i = next_++) < texts_.size();) {
      splitters_[worker].split(texts_[i], pieces_[i].lines);
      builder_.convert(pieces_[i]);
    }
  }

  /// An odd line may open a quote, and so take lines after it, also of later pieces.
  void add(piece& part, std::size_t lines_before) {
    for (std::size_t first = 0; (first = lines_.count() - lines_before) < part.lines.all();) {
      const std::size_t end = part.lines.next_odd(first);
      if (end > first) {
        builder_.add(part, first, end);
        lines_.skip(end - first, part.lines.starts[end] - part.lines.starts[first]);
      } else {
        read_line();
      }
    }
  }

  line_reader& lines_;
  std::size_t piece_bytes_;
  std::size_t threads_;
  table_rows rows_;
  edge_builder<Node, Time> builder_;
  std::size_t rounds_ = 0;
  std::size_t rows_of_last_round_ = 0;
  std::vector<line_splitter> splitters_;
  std::vector<std::string_view> texts_;
  std::vector<piece> pieces_;
  std::atomic<std::size_t> next_ = 0;
  std::optional<thread_pool> helpers_;
};

}  // namespace khop::detail
