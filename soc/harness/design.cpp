// Resets, saves and restores the verilated SoC.

#include "design.h"

#include <algorithm>

#include "machine.h"

Machine::Machine() : design_(new Design) {}

Machine::~Machine() {
  // The model leaves whichever context is this thread's, which may be a later machine's, now gone.
  Verilated::threadContextp(&design_->context);
  design_->waves.close();
  delete design_;
}

void Machine::skip(uint32_t idle_cycles) { design_->soc.timer_skip = idle_cycles; }
void Machine::record_waves(const char* path) { design_->waves.open(design_->soc, path); }

void Machine::reset(uint32_t entry) {
  Vsoc& soc = design_->soc;
  soc.sys_reset_vector = entry;
  soc.serial_source_ready = 1;
  soc.sys_reset = 1;
  for (int half = 0; half < 2 * kResetCycles; half++) {
    soc.sys_clock = half % 2;
    soc.eval();
  }
  soc.sys_reset = 0;
}

void Machine::save(const char* path) {
  VerilatedSave out;
  out.open(path);
  out << design_->soc << cycles << time;
  out.write(&observer.state, sizeof observer.state);
  ram.save(out);
}

void Machine::restore(const char* path) {
  VerilatedRestore in;
  in.open(path);
  in >> design_->soc >> cycles >> time;
  in.read(&observer.state, sizeof observer.state);
  ram.restore(in);
}

void Machine::report_idle(uint64_t deadline) {
  Event event{};
  event.kind = Kind::Idle;
  // Software turns the timer off by setting it to the far future, or by leaving it in the past.
  event.value = std::clamp<int64_t>(deadline - time, 0, UINT32_MAX);
  events.push_back(event);
  asleep_for_ = 0;
}

void Machine::run(uint64_t limit) {
  bool is_quiet = false;
  for (uint64_t end = cycles + limit; cycles < end && events.empty();)
    is_quiet = is_quiet ? run_while<true>(end) : run_while<false>(end);
}
