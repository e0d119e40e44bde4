// The threads of a block, and how they meet at barriers and in warp instructions.
#pragma once

#include <algorithm>
#include <ranges>
#include <span>
#include <vector>

#include "integers.hpp"
#include "races.hpp"

namespace ptx {

enum class thread_state : std::uint8_t { fresh, ready, at_warp_call, at_barrier, done };

struct thread {
  word* registers = nullptr;          ///< and after them, its local memory
  const instruction* next = nullptr;  ///< a thread that waits does so at the one before
  std::size_t executed = 0;
  std::uint16_t syncwarps = 0;
  thread_state state = thread_state::fresh;

  operands_of waiting_at() const { return {next[-1], registers}; }
};

struct block {
  std::uint32_t index;
  std::vector<thread> threads;
  std::vector<std::byte> shared;
  std::vector<access_history> shared_history;
  std::size_t live;
  std::size_t at_barrier = 0;
  std::uint16_t barriers = 0;
};

/// The lanes that take part in one warp instruction, and what each brought.
struct warp_call {
  std::uint32_t lanes = 0;
  std::array<word, warp_size> values{};

  bool has(std::uint32_t lane) const { return (lanes >> lane & 1) != 0; }
  auto members() const {
    return std::views::iota(0U, warp_size) |
           std::views::filter([this](std::uint32_t lane) { return has(lane); });
  }
  std::uint32_t lanes_with(word value) const {
    std::uint32_t found = 0;
    for (const std::uint32_t lane : members())
      found |= std::uint32_t{values[lane] == value} << lane;
    return found;
  }
};

inline void shuffle(const warp_call& call, operands_of in, std::uint32_t own) {
  const auto field = [](word bits) { return static_cast<int>(bits % warp_size); };
  const int lane = field(own);
  const int distance = field(in[2]);
  const int segment = field(in[3] >> 8);
  const int limit = (lane & segment) | (field(in[3]) & ~segment);
  const int wanted = in.code.has(modifier::up)     ? lane - distance
                     : in.code.has(modifier::down) ? lane + distance
                     : in.code.has(modifier::bfly) ? lane ^ distance
                                                   : (lane & segment) | (distance & ~segment);
  const bool in_range = in.code.has(modifier::up) ? wanted >= limit : wanted <= limit;
  const auto source = static_cast<std::uint32_t>(in_range ? wanted : lane);
  in.result() = call.has(source) ? call.values[source] : 0xDEADBEEF;  // undefined on a GPU
  in.second_result() = word{in_range};
}

inline word vote(const warp_call& call, const instruction& code) {
  const std::uint32_t yes = call.lanes_with(1);
  if (code.has(modifier::ballot)) return yes;
  if (code.has(modifier::any)) return word{yes != 0};
  return word{yes == call.lanes || (yes == 0 && !code.has(modifier::all))};
}

inline void give_result(const warp_call& call, thread& member, std::uint32_t lane) {
  const operands_of in = member.waiting_at();
  if (in.code.op == opcode::syncwarp) {
    ++member.syncwarps;
  } else if (in.code.op == opcode::shfl) {
    shuffle(call, in, lane);
  } else if (in.code.op == opcode::vote) {
    in.result() = vote(call, in.code);
  } else if (in.code.op == opcode::match) {
    const std::uint32_t peers = call.lanes_with(call.values[lane]);
    in.result() = in.code.has(modifier::any) || peers == call.lanes ? peers : 0;
    in.second_result() = word{peers == call.lanes};
  } else {
    in.result() = call.values[lane];
    for (const std::uint32_t other : call.members()) {
      if (other != lane) in.result() = combine_integers(in.code, in.result(), call.values[other]);
    }
  }
}

/// Completes the instruction that `caller` waits at, if each lane of its mask has come or ended.
inline bool try_warp_call(std::span<thread> warp, std::uint32_t caller) {
  const auto mask_of = [](operands_of in) { return in.narrow(in.code.arity - 1); };
  const operands_of called = warp[caller].waiting_at();
  const std::uint32_t mask = mask_of(called);
  if ((mask >> caller & 1) == 0) throw fault{"a lane that is not in its own mask"};
  warp_call call;
  for (std::uint32_t lane = 0; lane < warp.size(); ++lane) {
    if ((mask >> lane & 1) == 0 || warp[lane].state == thread_state::done) continue;
    if (warp[lane].state != thread_state::at_warp_call) return false;
    const operands_of in = warp[lane].waiting_at();
    if (in.code.op != called.code.op || in.code.modifiers != called.code.modifiers ||
        mask_of(in) != mask) {
      return false;
    }
    call.lanes |= 1U << lane;
    call.values[lane] = in.code.op == opcode::vote ? word{in.predicate(1)} : in.extended(1);
  }
  for (const std::uint32_t lane : call.members()) {
    give_result(call, warp[lane], lane);
    warp[lane].state = thread_state::ready;
  }
  return true;
}

/// Lets the block past its barrier, if each thread has come or ended.
inline bool try_barrier(block& group) {
  if (group.at_barrier == 0 || group.at_barrier < group.live) return false;
  auto waiting = std::views::filter(
      group.threads, [](const thread& each) { return each.state != thread_state::done; });
  const auto yes = static_cast<word>(std::ranges::count_if(waiting, [](const thread& each) {
    return each.waiting_at().code.has(modifier::red) && each.waiting_at().predicate(2);
  }));
  for (thread& each : waiting) {
    if (const operands_of in = each.waiting_at(); in.code.has(modifier::red)) {
      in.result() = in.code.has(modifier::popc)
                        ? yes
                        : word{in.code.has(modifier::bit_and) ? yes == group.live : yes > 0};
    }
    each.state = thread_state::ready;
  }
  group.at_barrier = 0;
  ++group.barriers;
  return true;
}

}  // namespace ptx
