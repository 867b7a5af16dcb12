// The verilated SoC with its RAM, streams and observer, advanced one clock cycle at a time.
#pragma once

#include <algorithm>
#include <deque>
#include <string>

#include "Vsoc.h"
#include "observer.h"
#include "ram.h"
#include "streams.h"
#include "waves.h"

class Machine {
 public:
  Ram ram;
  Streams streams;
  std::deque<Event> events;
  Observer observer{ram, events};
  // Cycles simulated. Skipped idle time counts only in `now`.
  uint64_t cycles = 0;
  // Why the design ended its own simulation, if it has.
  std::string ending;

  ~Machine() {
    // The model leaves whichever context is this thread's, which may be a later machine's, now
    // gone.
    Verilated::threadContextp(&context_);
    waves_.close();
  }

  uint64_t now() const { return soc_.timer_now; }

  void reset(uint32_t entry) {
    soc_.sys_reset_vector = entry;
    soc_.serial_source_ready = 1;
    soc_.sys_reset = 1;
    for (int i = 0; i < kResetCycles; i++) clock();
    soc_.sys_reset = 0;
  }

  // Runs until there is an event, or for `limit` cycles.
  void run(uint64_t limit) {
    for (uint64_t end = cycles + limit; cycles < end && events.empty(); cycles++) step();
  }

  // Moves the timer on by this many cycles during the next step.
  void skip(uint32_t idle_cycles) { soc_.timer_skip = idle_cycles; }

  void record_waves(const char* path) { waves_.open(soc_, path); }

  void save(const char* path) {
    VerilatedSave out;
    out.open(path);
    out << soc_ << cycles;
    out.write(&observer.state, sizeof observer.state);
    ram.save(out);
  }

  void restore(const char* path) {
    VerilatedRestore in;
    in.open(path);
    in >> soc_ >> cycles;
    in.read(&observer.state, sizeof observer.state);
    ram.restore(in);
  }

 private:
  static constexpr int kResetCycles = 8;
  // Long enough for the UART to drain and for any interrupt that is on its way to arrive.
  static constexpr unsigned kIdleCycles = 32;

  void clock() {
    soc_.sys_clock = 0;
    soc_.eval();
    waves_.dump(cycles, false);
    soc_.sys_clock = 1;
    soc_.eval();
    waves_.dump(cycles, true);
  }

  void step() {
    serve_uart();
    clock();
    soc_.timer_skip = 0;
    // Before the probe is read, so that a store is in RAM when the next instruction retires.
    serve_bus();

    const Vsoc___024root& soc = *soc_.rootp;
    observer.sample(soc);
    asleep_for_ = PROBE(asleep) ? asleep_for_ + 1 : 0;
    if (VL_UNLIKELY(asleep_for_ == kIdleCycles)) report_idle();
  }

  void serve_bus() {
    uint32_t address = soc_.bus_word << 2;
    if (soc_.bus_ram) {
      if (soc_.bus_write) ram.write(address, soc_.bus_write_data, soc_.bus_lanes);
      soc_.bus_read_data = ram.read(address);
    } else if (VL_UNLIKELY(soc_.bus_host)) {
      if (soc_.bus_write)
        streams.write_port(address - HOST_BASE, soc_.bus_write_data, events);
      else
        soc_.bus_read_data = streams.read_port(address - HOST_BASE);
    }
  }

  void serve_uart() {
    Stream& console = streams[Streams::kConsole];
    if (VL_UNLIKELY(soc_.serial_source_valid)) console.put(soc_.serial_source_data, 1);
    soc_.serial_sink_valid = !console.to_guest.empty() && soc_.serial_sink_ready;
    if (VL_UNLIKELY(soc_.serial_sink_valid)) soc_.serial_sink_data = console.take(1);
  }

  void report_idle() {
    Event event{};
    event.kind = Kind::Idle;
    // Software turns the timer off by setting it to the far future, or by leaving it in the past.
    int64_t remaining = soc_.timer_deadline - now();
    event.value = std::clamp<int64_t>(remaining, 0, UINT32_MAX);
    events.push_back(event);
    asleep_for_ = 0;
  }

  VerilatedContext context_;
  Waves waves_{context_};
  Vsoc soc_{&context_};
  unsigned asleep_for_ = 0;
};
