// What the core's probe (cores/src/ProbePlugin.scala) shows in one cycle, in groups.
//
// cycle.cpp reads a group only in a cycle that has such a thing, so that the logic behind the
// others need not be worked out.
#pragma once

#include <cstdint>

#include "event.h"

// The instruction in the last stage.
struct Instruction {
  uint32_t privilege, pc, word, result;
};

struct Access {
  uint32_t address, physical, data;
  bool has_physical;
  PmpDecision pmp;
  uint32_t key, key_refused;
};

// One entry was read, or the read was refused.
struct WalkStep {
  bool for_data, at_root, refused, translated;
  uint32_t page, address, entry, frame;
  PmpDecision pmp;
};
