// The SoC's clock cycle, and what the harness reads and drives in the middle of each.
//
// vexlab/build/fusion.py writes the .inc files: wires.inc gives each signal a name of its own,
// settle.inc works out their values, and edge.inc is the clock's edge, which also sets `is_quiet`.
// This file is compiled twice. With QUIET, it may assume that the registers of quiet.txt are zero.

#include "Vsoc__Syms.h"
#include "Vsoc___024root.h"
#include "design.h"
#include "machine.h"

#define PROBE(signal) soc__DOT__core__DOT__probe_##signal
#define PROBE_PMP(name)                                                       \
  PmpDecision {                                                               \
    PROBE(name##_pmpAllow), PROBE(name##_pmpMatched), PROBE(name##_pmpEntry), \
        PROBE(name##_pmpConfig)                                               \
  }

template <>
bool Machine::run_while<QUIET>(uint64_t end) {
  [[maybe_unused]] Vsoc& soc = design_->soc;
  Vsoc___024root* const __restrict vlSelf = soc.rootp;
  [[maybe_unused]] Vsoc__Syms* const vlSymsp = vlSelf->vlSymsp;
  Stream& console = streams[Streams::kConsole];
  bool is_quiet = false;

  do {
#include <wires.inc>
    {
#include <settle.inc>
    } design_->waves.dump(cycles, false);

    // Before the probe is read, so that a store is in RAM when the next instruction retires.
    if (uint32_t address = bus_word << 2; bus_ram) {
      if (bus_write) ram.write(address, bus_write_data, bus_lanes);
      vlSelf->bus_read_data = ram.read(address);
    } else if (VL_UNLIKELY(bus_host)) {
      if (bus_write)
        streams.write_port(address - HOST_BASE, bus_write_data, events);
      else
        vlSelf->bus_read_data = streams.read_port(address - HOST_BASE);
    }

    if (VL_UNLIKELY(serial_source_valid)) console.put(serial_source_data, 1);
    vlSelf->serial_sink_valid = !console.to_guest.empty() && serial_sink_ready;
    if (VL_UNLIKELY(vlSelf->serial_sink_valid)) vlSelf->serial_sink_data = console.take(1);

    const uint32_t privilege = PROBE(privilege);
    observer.on_cycle(privilege);
    observer.state.counters.icache_misses += PROBE(codeRefill);
    observer.state.counters.dcache_misses += PROBE(dataRefill);
    if (PROBE(access) && (PROBE(retire) || PROBE(transient) || PROBE(access_removed))) {
      const Instruction instruction{privilege, PROBE(pc), PROBE(instruction), PROBE(result)};
      const Access access{PROBE(access_virtual), PROBE(access_physical),
                          PROBE(access_data),    PROBE(access_hasPhysical) != 0,
                          PROBE_PMP(access),     PROBE(key),
                          PROBE(key_refused)};
      if (VL_UNLIKELY(PROBE(transient)))
        observer.on_transient_load(instruction, access, PROBE(transient_refused));
      else if (!PROBE(retire))
        observer.on_removed(instruction, access);
      else if (PROBE(access_writes))
        observer.on_store(instruction, access);
      else
        observer.on_load(instruction, access);
    }
    if (PROBE(retire)) {
      const Instruction instruction{privilege, PROBE(pc), PROBE(instruction), PROBE(result)};
      if (VL_UNLIKELY(PROBE(key_written)))
        observer.on_key_write(instruction, PROBE(key), PROBE(key_rights));
      observer.on_retire(instruction, PROBE(writesRegister));
    }
    if (VL_UNLIKELY(PROBE(walk))) {
      observer.on_walk(privilege,
                       {PROBE(walk_forData) != 0, PROBE(walk_atRoot) != 0, PROBE(walk_refused) != 0,
                        PROBE(walk_translated) != 0, PROBE(walk_page), PROBE(walk_address),
                        PROBE(walk_entry), PROBE(walk_frame), PROBE_PMP(walk)});
    }
    if (VL_UNLIKELY(PROBE(csrWrite)))
      observer.on_csr_write(privilege, PROBE(csrWrite_number), PROBE(csrWrite_value));
    if (VL_UNLIKELY(PROBE(trap)))
      observer.on_trap(privilege, PROBE(trap_cause), PROBE(trap_pc), PROBE(trap_value));
    if (VL_UNLIKELY(PROBE(windowClosed))) observer.on_window_closed(privilege, PROBE(trap_pc));

    time = timer_now;
    asleep_for_ = PROBE(asleep) ? asleep_for_ + 1 : 0;
    if (VL_UNLIKELY(asleep_for_ == kIdleCycles)) report_idle(timer_deadline);

    {
#include <edge.inc>
    } design_->waves.dump(cycles, true);
    vlSelf->timer_skip = 0;
    cycles++;
  } while (is_quiet == QUIET && cycles < end && events.empty());
  return is_quiet;
}
