// Charges every cycle to a stack of calls, which it follows from the instructions that retire.
//
// It reads none of the guest's structures. A call is remembered by its return address and its stack
// pointer, and whatever comes back to that pair takes its stack up again. That holds for a return,
// and equally for longjmp(), for the end of a trap, and for a switch between threads.
#pragma once

#include <cstdint>
#include <map>
#include <unordered_map>
#include <vector>

#include "probe.h"

// A function, as reached through one stack. vexlab/sim/events.py has the same layout.
struct Frame {
  uint32_t parent, function, depth;
  // Spent in the function itself.
  uint64_t cycles;
};

class Profiler {
 public:
  // The first is the root, which is no function.
  std::vector<Frame> frames{Frame{}};

  explicit Profiler(uint64_t now) : last_retired_(now) {}

  // Numbers below 4 stand for code with no name, in the mode of that number.
  void name(uint32_t privilege, uint32_t start, uint32_t end, uint32_t function) {
    functions_[privilege % 4][end] = {start, function};
  }

  // Programs share their addresses, so U-mode's names hold only where these words are running.
  void add_program_code(uint32_t start, const uint32_t* words, uint32_t count) {
    for (uint32_t i = 0; i < count; i++) program_[start + 4 * i] = words[i];
  }

  void on_retire(const Instruction& instruction, uint32_t stack, uint64_t now) {
    uint32_t function = function_of(instruction);
    if (transfer_ == Transfer::Return) current_ = resumed(instruction.pc, stack);
    bool is_elsewhere = current_ == kRoot || frames[current_].function != function;
    if (transfer_ == Transfer::Call || (transfer_ == Transfer::Return && is_elsewhere))
      current_ = child(current_, function);
    else if (is_elsewhere)
      current_ = child(frames[current_].parent, function);

    // An instruction pays for the wait before it: its own misses, and a jump's lost cycles.
    frames[current_].cycles += now - last_retired_;
    last_retired_ = now;
    transfer_ = transfer_of(instruction.word);
    if (transfer_ == Transfer::Call) waiting_[pair(instruction.pc + 4, stack)] = current_;
  }

  void on_trap(uint32_t privilege, uint32_t pc, uint32_t stack) {
    if (transfer_ == Transfer::Return) current_ = resumed(pc, stack);
    // A function's first instruction may trap. Its word is unknown, so go by whose the caller is.
    if (transfer_ == Transfer::Call && privilege == 0 && frames[current_].function != 0)
      current_ = child(current_, function_at(privilege, pc));
    // A handler either tries the instruction again, or steps over it.
    waiting_[pair(pc, stack)] = waiting_[pair(pc + 4, stack)] = current_;
    transfer_ = Transfer::Call;
  }

 private:
  enum class Transfer { None, Call, Return };
  struct Extent {
    uint32_t start, function;
  };

  static constexpr uint32_t kRoot = 0;
  // Beyond these, a cycle still goes to the right function, under a shorter stack.
  static constexpr uint32_t kMaxDepth = 128, kMaxFrames = 100'000;

  static uint64_t pair(uint32_t high, uint32_t low) { return uint64_t{high} << 32 | low; }

  static Transfer transfer_of(uint32_t word) {
    constexpr uint32_t kJal = 0x6f, kJalr = 0x67, kSret = 0x10200073, kMret = 0x30200073;
    // The calling convention links through ra, or through t0.
    auto links = [](uint32_t field) { return (field & 31) == 1 || (field & 31) == 5; };
    uint32_t opcode = word & 0x7f;
    if ((opcode == kJal || opcode == kJalr) && links(word >> 7)) return Transfer::Call;
    if ((opcode == kJalr && links(word >> 15)) || word == kSret || word == kMret)
      return Transfer::Return;
    return Transfer::None;
  }

  uint32_t function_of(const Instruction& instruction) const {
    if (instruction.privilege == 0) {
      auto known = program_.find(instruction.pc);
      if (known == program_.end() || known->second != instruction.word) return 0;
    }
    return function_at(instruction.privilege, instruction.pc);
  }

  uint32_t function_at(uint32_t privilege, uint32_t pc) const {
    const auto& named = functions_[privilege];
    auto found = named.upper_bound(pc);
    bool holds = found != named.end() && found->second.start <= pc;
    return holds ? found->second.function : privilege;
  }

  uint32_t resumed(uint32_t pc, uint32_t stack) const {
    auto found = waiting_.find(pair(pc, stack));
    return found == waiting_.end() ? kRoot : found->second;
  }

  uint32_t child(uint32_t parent, uint32_t function) {
    if (frames[parent].depth == kMaxDepth) parent = frames[parent].parent;
    if (frames.size() >= kMaxFrames && !children_.count(pair(parent, function))) parent = kRoot;
    auto [found, is_new] = children_.try_emplace(pair(parent, function), frames.size());
    if (is_new) frames.push_back({parent, function, frames[parent].depth + 1, 0});
    return found->second;
  }

  // For each mode, by the address that follows the function.
  std::map<uint32_t, Extent> functions_[4];
  std::unordered_map<uint32_t, uint32_t> program_;
  std::unordered_map<uint64_t, uint32_t> waiting_, children_;
  uint32_t current_ = kRoot;
  Transfer transfer_ = Transfer::None;
  uint64_t last_retired_;
};
