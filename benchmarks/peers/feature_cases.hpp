// The cases that read, reduce and update rows, and the loader's.
#pragma once

#include "cases.hpp"

namespace cases {

class feature_case : public graph_workload<> {
 public:
  using graph_workload::graph_workload;

  contenders prepare() {
    if (is("cold")) return read_cold();
    if (is("append")) return append();
    if (is("store-save") || is("store-load")) return store_on_disk();
    const std::size_t batch = settings_.batch;
    table_ = workloads::make_table(graph_.num_nodes(), settings_.width);
    const khop::feature x(table_);
    if (is("reduce") || is("fused")) return reduce(x);
    if (is("half")) return read_half();
    if (is("cached") || is("cache-fill")) return cache(x);
    if (is("slice"))
      return beside_copy(batch, [=, this](std::size_t i) {
        std::ignore = x.slice(ctx_, i * batch % (x.num_rows() - batch + 1), batch);
      });
    const bool samples = is("blocks+gather") || is("loader");
    out_ = workloads::make_table(samples ? graph_.num_nodes() : batch, settings_.width);
    if (is("loader")) return load_epochs(x);
    if (is("gather"))
      return beside_copy(batch, [=, this](std::size_t i) { x.read(ctx_, seeds(i), out_); });
    if (is("update"))
      return beside_copy(
          batch, [this](std::size_t i) { khop::feature(table_).update(ctx_, out_, seeds(i)); });
    return {{"khop", {[=, this](std::size_t i) { std::ignore = x.read(ctx_, blocks(i).nodes); }}},
            {"floor", {[this](std::size_t i) { sample_and_copy(i); }}}};
  }

 private:
  static constexpr std::size_t stored_blocks = 8;
  static constexpr std::size_t epoch_batches = 32;
  static constexpr std::size_t appends = 40;

  contenders beside_copy(std::size_t rows, const batch_call& call) {
    return with_floor(call, rows * settings_.width * sizeof(float), graph_.num_nodes() / rows);
  }

  void sample_and_copy(std::size_t i) {
    const auto from = workloads::batch(table_, blocks(i).nodes.size() * settings_.width, i);
    copy(out_.data(), from.data(), from.size());
  }

  contenders read_half() {
    khop::array<khop::half> values(table_.shape());
    std::transform(table_.begin(), table_.end(), values.begin(), khop::half::from);
    return beside_copy(settings_.batch,
                       [this, x = khop::feature(std::move(values))](std::size_t i) {
                         std::ignore = x.read_as_float(ctx_, seeds(i));
                       });
  }

  /// Of a tenth of the rows, by degree.
  contenders cache(const khop::feature<float>& x) {
    const auto degrees = shared(khop::out_degrees(ctx_, graph_));
    const auto fill = [=, this](std::size_t) {
      khop::cache_rows(ctx_, x, table_.size() * sizeof(float) / 10, *degrees);
    };
    if (is("cache-fill")) return alone(fill);
    fill(0);
    return beside_copy(settings_.batch,
                       [=, this](std::size_t i) { std::ignore = x.read(ctx_, seeds(i)); });
  }

  /// The floor copies the batch's rows once: a reduction reads each at least once, and writes less.
  contenders reduce(const khop::feature<float>& x) {
    for (std::size_t i = 0; i < stored_blocks; ++i) {
      const auto& batch = batches_.emplace_back(blocks(i));
      store("nodes" + std::to_string(i), batch.nodes);
      store("colptr" + std::to_string(i), batch.blocks.back().colptr);
      store("row" + std::to_string(i), batch.blocks.back().row);
    }
    return beside_copy(batches_[0].nodes.size(), [=, this](std::size_t i) {
      const auto& batch = batches_[i % stored_blocks];
      std::ignore =
          khop::gather_reduce(ctx_, x, batch.nodes, batch.blocks.back(), khop::reduction::mean);
    });
  }

  contenders append() {
    out_ = workloads::make_table(settings_.batch, settings_.width);
    return alone([this](std::size_t) {
      khop::feature x(khop::array<float>({0, settings_.width}));
      for (std::size_t i = 0; i < appends; ++i) x.append(ctx_, out_);
    });
  }

  /// Rows and their labels.
  contenders store_on_disk() {
    const khop::feature_store tables{
        {"x", khop::feature(workloads::make_table(settings_.batch, settings_.width))},
        {"y", khop::feature(workloads::make_table(settings_.batch, 1))}};
    const auto save = [=, folder = settings_.folder / "store"](std::size_t) {
      khop::save_store(folder, tables);
    };
    if (is("store-save")) return alone(save);
    save(0);
    return with_floor(
        [this](std::size_t) {
          std::ignore = khop::open_store(settings_.folder / "store", khop::access::load,
                                         {.threads = settings_.threads});
        },
        settings_.batch * (settings_.width + 1) * sizeof(float));
  }

  contenders read_cold() {
    const fs::path file = path("features");
    if (!exists(file))
      store("features", workloads::make_table(graph_.num_nodes(), settings_.width));
    return {{"khop",
             {[=, this](std::size_t i) {
                std::ignore = khop::open_feature<float>(file).read(ctx_, seeds(i));
              },
              [=] { workloads::evict(file); }}}};
  }

  contenders load_epochs(const khop::feature<float>& x) {
    const khop::loader loader(ctx_, workloads::batch(seeds_, epoch_batches * settings_.batch, 0),
                              khop::block_sampler(graph_, settings_.fanouts), {{"x", x}},
                              {.batch_size = settings_.batch, .features = {"x"}});
    const auto epoch = [loader](std::size_t number) {
      for ([[maybe_unused]] const auto& batch : loader.epoch(number)) {
      }
    };
    const auto copy = [this](std::size_t) {
      for (std::size_t i = 0; i < epoch_batches; ++i) sample_and_copy(i);
    };
    return {{"khop", {epoch}}, {"floor", {copy}}};
  }

  khop::array<float> table_, out_;
  std::vector<khop::block_batch<std::int32_t, std::int64_t>> batches_;
};

}  // namespace cases
