// The loader over a partitioned graph and features. One background thread on each rank makes the
// batches in order, so the ranks' collective calls match. A rank that leaves an epoch says so, and
// one that is still making a batch then stops too.
#pragma once

#include <mpi.h>

#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <utility>
#include <vector>

#include "khop/detail/loader/worker.hpp"
#include "khop/interop/mpi/feature.hpp"

namespace khop::detail {

/// Whether a loader's epoch runs. Its worker holds the mutex while it makes a batch.
struct epoch_turn {
  std::mutex mutex;
  bool ended = false;
};

/// Holds the ranks for an epoch, and leaves it when destroyed or, if that is sooner, in
/// MPI_Finalize, which starts by deleting the attributes of MPI_COMM_SELF.
class collective_epoch : immovable {
 public:
  collective_epoch(channel& ranks, epoch_turn& turn) : ranks_(ranks), turn_(turn) {
    ranks.reserve();
    turn.ended = false;
    MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, leave, &key_, nullptr);
    MPI_Comm_set_attr(MPI_COMM_SELF, key_, this);
  }
  ~collective_epoch() {
    if (left_) return;
    MPI_Comm_delete_attr(MPI_COMM_SELF, key_);
    MPI_Comm_free_keyval(&key_);
  }

 private:
  static int leave(MPI_Comm /*comm*/, int /*key*/, void* epoch, void* /*extra*/) {
    collective_epoch& self = *static_cast<collective_epoch*>(epoch);
    const std::lock_guard lock(self.turn_.mutex);
    if (!std::exchange(self.turn_.ended, true)) self.ranks_.leave();
    self.ranks_.release();
    self.left_ = true;
    return MPI_SUCCESS;
  }

  channel& ranks_;
  epoch_turn& turn_;
  int key_ = MPI_KEYVAL_INVALID;
  bool left_ = false;
};

template <class Sampler>
class collective_sampler {
 public:
  collective_sampler(const mpi_group& group, Sampler sampler,
                     const std::map<std::string, any_partitioned_feature>& store,
                     loader_options& options)
      : group_(group), sampler_(std::move(sampler)), read_as_(options.read_as) {
    const auto take = [&](std::vector<std::string>& names) {
      wanted found;
      for (const std::string& name : std::exchange(names, {})) {
        if (!store.contains(name)) fail("the store has no '", name, "'");
        if (&store.at(name).book().group().channel() != &group.channel())
          fail("'", name, "' is of another group");
        found.emplace_back(name, store.at(name));
      }
      return found;
    };
    features_ = take(options.features), labels_ = take(options.labels),
    edge_features_ = take(options.edge_features);
    if constexpr (describes_itself<Sampler>) {
      const auto& graph = sampler_.graph();
      for (const auto& [name, from] : features_)
        node_rows(graph, "").check(name, from.num_rows(), from.part().own.flat);
      for (const auto& [name, from] : edge_features_)
        edge_rows(graph, "").check(name, from.num_rows(), from.part().own.flat);
      for (const auto& [name, from] : labels_)
        label_rows(graph, sampler_.seeds(), name)
            .check(name, from.num_rows(), from.part().own.flat);
    }
  }

  template <class Seeds>
  auto operator()(cpu& ctx, const Seeds& seeds, std::uint64_t seed) const {
    const std::lock_guard lock(turn_->mutex);
    if (turn_->ended) fail("the epoch has ended on all ranks, after an error or MPI_Finalize");
    const auto read = [&](const wanted& tables, const auto& which, std::optional<dtype> type) {
      row_set<> rows;
      for (const auto& [name, from] : tables)
        rows.entries.push_back(convert_named(ctx, from.read_named(ctx, name, which), type));
      return rows;
    };
    return in_turn([&] {
      mini_batch<decltype(sampler_(ctx, seeds, seed))> batch{
          0, seeds.size(), sampler_(ctx, seeds, seed), {}, {}, {}};
      batch.features = read(features_, batch.sample.nodes, read_as_);
      batch.labels = read(labels_, seeds, {});
      if (!edge_features_.empty())
        for_each_edge_list(batch.sample, [&](const auto& part) {
          batch.edge_features.push_back(read(edge_features_, part.edge_ids, read_as_));
        });
      return batch;
    });
  }

  /// Lives as long as an epoch's worker runs.
  std::shared_ptr<void> begin_epoch(std::uint64_t epoch, std::size_t first) const {
    channel& ranks = group_.channel();
    ranks.together([&] { return ranks.agree(signature_of("epoch", epoch, first)), true; });
    return std::make_shared<collective_epoch>(ranks, *turn_);
  }

 private:
  using wanted = std::vector<std::pair<std::string, any_partitioned_feature>>;

  template <class Work>
  auto in_turn(const Work& work) const {
    channel& ranks = group_.channel();
    ranks.take_turn();
    const std::unique_ptr<channel, void (*)(channel*)> turn(&ranks,
                                                            [](channel*) { channel::end_turn(); });
    turn_->ended = true;
    auto made = ranks.together(work);
    turn_->ended = false;
    return made;
  }

  mpi_group group_;
  Sampler sampler_;
  std::optional<dtype> read_as_;
  wanted features_;
  wanted labels_;
  wanted edge_features_;
  std::shared_ptr<epoch_turn> turn_ = std::make_shared<epoch_turn>();
};

}  // namespace khop::detail
