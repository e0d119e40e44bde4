// Runs a grid as unkindly as a GPU may. A few blocks are resident at a time and take turns at
// random. Within a block, threads run in a shuffled order, and warps drift apart.
#pragma once

#include <list>
#include <numeric>
#include <random>

#include "execute.hpp"

namespace ptx {

class launch {
 public:
  launch(launch_state state, std::uint32_t number, std::mt19937& random)
      : state_(std::move(state)),
        number_(number),
        random_(random),
        order_(indexes(state_.block_shape)) {
    std::ranges::shuffle(order_, random_);
  }

  /// Returns whether it ended without a fault.
  bool run() try {
    constexpr std::size_t most_resident = 3;
    std::vector<std::uint32_t> blocks = indexes(state_.grid);
    // CUB's scans wait for the blocks before their own, and so need them to start in order.
    if (!state_.program.has_barrier) std::ranges::shuffle(blocks, random_);
    std::list<block> resident;
    for (auto next = blocks.begin(); next != blocks.end() || !resident.empty();) {
      while (next != blocks.end() && resident.size() < most_resident)
        resident.push_front(new_block(*next++));
      for (block& group : resident) {
        if (random_() % 4 != 0) take_turn(group);
      }
      resident.remove_if([](const block& group) { return group.live == 0; });
    }
    return true;
  } catch (const fault& found) {
    report(found.what, state_.program.name, last_run_);
    return false;
  }

 private:
  static std::vector<std::uint32_t> indexes(const std::array<std::uint32_t, 3>& shape) {
    return {std::from_range, std::views::iota(0U, shape[0] * shape[1] * shape[2])};
  }

  block new_block(std::uint32_t index) const {
    const std::size_t shared = state_.program.shared_bytes + state_.dynamic_shared_bytes;
    return {index, std::vector<thread>(order_.size()), std::vector(shared, poison),
            std::vector<access_history>(shared), order_.size()};
  }

  void take_turn(block& group) {
    bool moved = false;
    const auto resting_warps = random_();
    for (const std::uint32_t index : order_) {
      if (group.threads[index].state > thread_state::ready) continue;
      moved = true;
      if ((resting_warps >> index / warp_size & 1) == 0) advance(group, index);
    }
    for (const std::span<thread> warp : std::views::chunk(std::span(group.threads), warp_size)) {
      for (std::uint32_t lane = 0; lane < warp.size(); ++lane) {
        if (warp[lane].state == thread_state::at_warp_call) moved |= try_warp_call(warp, lane);
      }
    }
    if (!try_barrier(group) && !moved) throw fault{"a deadlock at a barrier or a warp instruction"};
  }

  void advance(block& group, std::uint32_t index) {
    thread& self = group.threads[index];
    if (self.state == thread_state::fresh) start(self, group.index, index);
    const access_stamp stamp{number_ & 0x7FFFFFFF, 0, group.index * max_block_size + index,
                             group.barriers, self.syncwarps};
    try {
      self.state = execute(state_.program, self, {state_, group, stamp});
    } catch (const fault&) {
      last_run_ = self.next[-1].text;
      throw;
    }
    if (self.state == thread_state::at_barrier) ++group.at_barrier;
    if (self.state != thread_state::done) return;
    --group.live;
    spare_frames_.push_back(self.registers);
    state_.tally.instructions += self.executed;
    state_.tally.longest_thread = std::max(state_.tally.longest_thread, self.executed);
  }

  void start(thread& self, std::uint32_t block_number, std::uint32_t index) {
    const kernel& program = state_.program;
    if (spare_frames_.empty()) {
      const std::size_t words = program.registers + program.local_bytes / sizeof(word) + 1;
      spare_frames_.push_back(frames_.emplace_back(words).data());
    }
    word* const registers = self.registers = spare_frames_.back();
    spare_frames_.pop_back();
    self.next = program.code.data();
    std::fill_n(reinterpret_cast<std::byte*>(registers + program.registers), program.local_bytes,
                poison);

    const word lane = word{1} << index % warp_size;
    registers[always] = 1;
    registers[lane_index] = index % warp_size;
    registers[warp_index] = index / warp_size;
    registers[own_lane] = lane;
    registers[lanes_below] = lane - 1;
    registers[lanes_up_to] = 2 * lane - 1;
    registers[lanes_above] = ~(2 * lane - 1);
    registers[lanes_from] = ~(lane - 1);
    for (unsigned axis = 0; axis < 3; ++axis) {
      registers[block_size + axis] = state_.block_shape[axis];
      registers[grid_size + axis] = state_.grid[axis];
      registers[thread_index + axis] = index % state_.block_shape[axis];
      registers[block_index + axis] = block_number % state_.grid[axis];
      index /= state_.block_shape[axis];
      block_number /= state_.grid[axis];
    }
  }

  launch_state state_;
  std::uint32_t number_;
  std::mt19937& random_;
  std::vector<std::uint32_t> order_;  ///< of a block's threads
  std::list<std::vector<word>> frames_;
  std::vector<word*> spare_frames_;
  std::string_view last_run_;
};

}  // namespace ptx
