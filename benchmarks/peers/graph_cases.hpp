// The cases that build, check, load and count graphs, and those of the utilities on ids.
#pragma once

#include "cases.hpp"

namespace cases {

class graph_case : public graph_workload<> {
 public:
  using graph_workload::graph_workload;

  contenders prepare() {
    if (is("build")) return build({});
    if (is("simple")) return build({.add_reverse = true, .drop_repeats = true, .edge_ids = false});
    if (is("typed-build")) return build_typed();
    if (is("lookup")) return alone([this](std::size_t) { khop::edge_lookup(ctx_, graph_); });
    if (is("degrees"))
      return alone([this](std::size_t) { std::ignore = khop::out_degrees(ctx_, graph_); });
    const std::size_t bytes = graph_.num_edges() * sizeof(std::int32_t);
    if (is("borrow"))
      return with_floor(
          [this](std::size_t) {
            std::ignore = khop::borrow_csc(ctx_, graph_.colptr(), graph_.row());
          },
          bytes);
    if (is("load")) return with_floor([this](std::size_t) { load("graph/row"); }, bytes);
    if (is("save")) return alone([this](std::size_t) { store("saved", graph_.row()); });
    if (is("cast"))
      return with_floor(
          [this](std::size_t) { std::ignore = khop::cast<std::int64_t>(ctx_, graph_.row()); },
          bytes * 3 / 2);
    if (is("equal"))
      return with_floor([this, copy = shared(load("graph/row"))](
                            std::size_t) { std::ignore = khop::equal(ctx_, graph_.row(), *copy); },
                        bytes);
    if (is("positions"))
      return alone(
          [this](std::size_t) { std::ignore = khop::position_table(ctx_, seeds_, seeds_.size()); });
    return is("id-map") ? map_ids() : contenders();
  }

 private:
  /// Of hashed ids, since dense ones go through a position_table.
  contenders map_ids() {
    const auto hashed = [this](const auto& ids, const char* name) {
      auto wide = shared(khop::cast<std::int64_t>(ctx_, ids));
      for (std::int64_t& id : *wide)
        id = static_cast<std::int64_t>(khop::generator(1, static_cast<std::uint64_t>(id)).next64());
      store(name, *wide);
      return wide;
    };
    return alone([this, book = hashed(seeds_, "book"), wanted = hashed(graph_.row(), "wanted")](
                     std::size_t) { std::ignore = khop::id_map(ctx_, *book).find(ctx_, *wanted); });
  }
  void load_edges() {
    if (!exists(path("dst"))) {
      const auto edges = workloads::shuffled_edges(graph_);
      store("src", edges.src);
      store("dst", edges.dst);
    }
    src_ = load("src");
    dst_ = load("dst");
  }

  contenders build(khop::build_options options) {
    load_edges();
    return alone([=, this](std::size_t) {
      std::ignore = khop::make_csc(ctx_, src_, dst_, graph_.num_nodes(), options);
    });
  }

  /// Two types, and a relation each way.
  contenders build_typed() {
    load_edges();
    return alone([this](std::size_t) {
      khop::typed_builder<> builder;
      builder.add_nodes("a", graph_.num_nodes()).add_nodes("b", graph_.num_nodes());
      std::ignore =
          builder.add_edges({"a", "ab", "b"}, src_, dst_).add_reverse("ab", "ba").build(ctx_);
    });
  }

  khop::array<std::int32_t> src_, dst_;
};

}  // namespace cases
