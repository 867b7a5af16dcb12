// Turns what the probe shows into events, counts and a profile.
//
// At an event, RAM and the registers hold what every earlier instruction wrote, and nothing of the
// event's own instruction yet.
#pragma once

#include <deque>
#include <vector>

#include "event.h"
#include "probe.h"
#include "ram.h"

class Profiler;

// Counted since reset. vexlab/sim/events.py has the same layout.
struct Counters {
  // In each privilege mode.
  uint64_t cycles[4], instructions[4];
  uint64_t loads, stores;
  uint64_t icache_misses, dcache_misses, itlb_misses, dtlb_misses;
  uint64_t exceptions, interrupts;
};

// The part of the observer that a snapshot keeps.
struct Observed {
  Counters counters;
  // The last one takes the writes of instructions that have no result.
  uint32_t registers[33];
  uint32_t pending_register, pending_value;
  // What software last wrote to each CSR.
  uint32_t csrs[4096];
  Event walk, fault;
};

class Observer {
 public:
  Observed state{};
  Profiler* profiler = nullptr;

  Observer(Ram& ram, std::deque<Event>& events) : ram_(ram), events_(events) {}

  void add(const Watch& watch);
  void remove(uint32_t id);

  void on_cycle(uint32_t privilege) {
    state.counters.cycles[privilege]++;
    state.registers[state.pending_register] = state.pending_value;
  }

  void on_retire(const Instruction& instruction, bool writes_register) {
    state.counters.instructions[instruction.privilege]++;
    state.pending_register = writes_register ? instruction.word >> 7 & 31 : 32;
    state.pending_value = instruction.result;
    if (profiler) profile(instruction);
    for (const Watch& watch : watches(Kind::Retire)) {
      if (watch.pc[0] <= instruction.pc && instruction.pc <= watch.pc[1])
        return offer_retire(instruction);
    }
  }

  void on_load(const Instruction& instruction, const Access& access);
  void on_store(const Instruction& instruction, const Access& access);
  void on_transient_load(const Instruction& instruction, const Access& access, bool refused);
  // If a trap follows, it will need this access, and the pipeline will have moved on.
  void on_removed(const Instruction& instruction, const Access& access);
  void on_key_write(const Instruction& instruction, uint32_t key, uint32_t rights);
  void on_walk(uint32_t privilege, const WalkStep& step);
  void on_csr_write(uint32_t privilege, uint32_t number, uint32_t value);
  void on_trap(uint32_t privilege, uint32_t cause, uint32_t pc, uint32_t value);
  void on_window_closed(uint32_t privilege, uint32_t pc);

 private:
  const std::vector<Watch>& watches(Kind kind) const {
    return watches_[static_cast<unsigned>(kind)];
  }

  void offer(Event event);
  void offer_retire(const Instruction& instruction);
  void profile(const Instruction& instruction);

  Ram& ram_;
  std::deque<Event>& events_;
  std::vector<Watch> watches_[kProbeKinds];
};
