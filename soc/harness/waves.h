// Waveforms of the whole SoC. They slow every cycle, so only a build made for them has any.
#pragma once

#include <cstdint>

#include "Vsoc.h"

#ifdef WITH_WAVES
#include "verilated_vcd_c.h"
#include "vexlab/memory_map.h"

class Waves {
 public:
  explicit Waves(VerilatedContext& context) { context.traceEverOn(true); }

  void open(Vsoc& soc, const char* path) {
    soc.trace(&file_, kDepth);
    file_.set_time_resolution("1ns");
    file_.open(path);
  }

  void dump(uint64_t cycle, bool second_half) {
    if (file_.isOpen()) file_.dump((2 * cycle + second_half) * kHalfCycleNanoseconds);
  }

  void close() { file_.close(); }

 private:
  static constexpr int kDepth = 99;
  static constexpr uint64_t kHalfCycleNanoseconds = 500'000'000 / CLOCK_HZ;
  VerilatedVcdC file_;
};
#else
struct Waves {
  explicit Waves(VerilatedContext&) {}
  void open(Vsoc&, const char*) {}
  void dump(uint64_t, bool) {}
  void close() {}
};
#endif
