// What the harness reports and how the tool asks for it. vexlab/sim/events.py is the other end.
#pragma once

#include <cstdint>

enum class Kind : uint32_t {
  // From the probe.
  Retire,
  Load,
  Store,
  Trap,
  Walk,
  CsrWrite,
  KeyWrite,
  TransientLoad,
  WindowClosed,
  // From the devices. These need no watch.
  InputWanted,
  Output,
  Idle,
};
constexpr unsigned kProbeKinds = 9;

struct PmpDecision {
  uint32_t allow, matched, entry, config;
};

struct TableRead {
  uint32_t address, entry, writer;
};

struct Event {
  Kind kind;
  uint32_t watch;
  uint32_t privilege, pc, instruction;
  // Load, Store, Trap: the address that the instruction named. Walk: the page being translated.
  uint32_t address;
  // Where it led, or zero if it led nowhere.
  uint32_t physical;
  // Load, Store, CsrWrite: the data. KeyWrite: the rights.
  // Idle: cycles until the timer fires, or zero for never.
  uint32_t value;
  // Trap: the cause. CsrWrite: the CSR. KeyWrite: the key. InputWanted, Output: the channel.
  uint32_t number;
  // Load, Store, Trap: the decision on the data. Walk: the decision on the last table read.
  PmpDecision pmp;
  // Load, Store, Trap: the page's key or domain, or zero if it has none, and whether that refused.
  uint32_t key, key_refused;
  // Walk: the entries read, the root's first. A refused read is the last and has no entry.
  // TransientLoad is a Load that may be `refused`. WindowClosed has only the pc that did not run.
  uint32_t depth, refused;
  TableRead reads[2];
};

// An event is reported when every range, inclusive at both ends, holds it.
struct Watch {
  Kind kind;
  uint32_t id;
  uint32_t privileges;  // One bit a mode.
  uint32_t pc[2], physical[2], value[2], number[2];

  bool matches(const Event& event) const {
    auto within = [](const uint32_t* range, uint32_t x) { return range[0] <= x && x <= range[1]; };
    return within(pc, event.pc) && within(physical, event.physical) && within(value, event.value) &&
           within(number, event.number) && (privileges >> event.privilege & 1);
  }
};
