#include "observer.h"

#include <algorithm>
#include <numeric>

#include "profiler.h"

namespace {

constexpr uint32_t kDataFaultCauses = 0b1010'0000'1111'0000;
constexpr unsigned kStackPointer = 2;

Event event_at(Kind kind, uint32_t privilege, uint32_t pc = 0) {
  Event event{};
  event.kind = kind;
  event.privilege = privilege;
  event.pc = pc;
  return event;
}

Event instruction_event(Kind kind, const Instruction& instruction) {
  Event event = event_at(kind, instruction.privilege, instruction.pc);
  event.instruction = instruction.word;
  return event;
}

Event access_event(Kind kind, const Instruction& instruction, const Access& access,
                   uint32_t value) {
  Event event = instruction_event(kind, instruction);
  event.address = access.address;
  event.value = value;
  if (access.has_physical) {
    event.physical = access.physical;
    event.pmp = access.pmp;
    event.key = access.key;
    event.key_refused = access.key_refused;
  }
  return event;
}

}  // namespace

void Observer::add(const Watch& watch) {
  watches_[static_cast<unsigned>(watch.kind)].push_back(watch);
}

void Observer::remove(uint32_t id) {
  auto has_id = [id](const Watch& watch) { return watch.id == id; };
  for (auto& some : watches_)
    some.erase(std::remove_if(some.begin(), some.end(), has_id), some.end());
}

void Observer::offer(Event event) {
  for (const Watch& watch : watches(event.kind)) {
    if (!watch.matches(event)) continue;
    event.watch = watch.id;
    events_.push_back(event);
  }
}

void Observer::offer_retire(const Instruction& instruction) {
  offer(instruction_event(Kind::Retire, instruction));
}

void Observer::profile(const Instruction& instruction) {
  const auto& cycles = state.counters.cycles;
  uint64_t now = std::accumulate(std::begin(cycles), std::end(cycles), uint64_t{0});
  profiler->on_retire(instruction, state.registers[kStackPointer], now);
}

void Observer::on_load(const Instruction& instruction, const Access& access) {
  state.counters.loads++;
  if (!watches(Kind::Load).empty())
    offer(access_event(Kind::Load, instruction, access, instruction.result));
}

void Observer::on_store(const Instruction& instruction, const Access& access) {
  state.counters.stores++;
  if (Ram::holds(access.physical))
    ram_.set_writer(access.physical, instruction.pc | instruction.privilege);
  if (!watches(Kind::Store).empty())
    offer(access_event(Kind::Store, instruction, access, access.data));
}

void Observer::on_transient_load(const Instruction& instruction, const Access& access,
                                 bool refused) {
  Event load = access_event(Kind::TransientLoad, instruction, access, instruction.result);
  load.refused = refused;
  offer(load);
}

void Observer::on_removed(const Instruction& instruction, const Access& access) {
  state.fault = access_event(Kind::Trap, instruction, access, access.data);
}

void Observer::on_key_write(const Instruction& instruction, uint32_t key, uint32_t rights) {
  Event event = instruction_event(Kind::KeyWrite, instruction);
  event.number = key;
  event.value = rights;
  offer(event);
}

void Observer::on_walk(uint32_t privilege, const WalkStep& step) {
  Event& walk = state.walk;
  if (step.at_root) {
    walk = Event{};
    (step.for_data ? state.counters.dtlb_misses : state.counters.itlb_misses)++;
  }
  walk.kind = Kind::Walk;
  walk.privilege = privilege;
  walk.address = step.page << 12;
  walk.refused = step.refused;
  walk.pmp = step.pmp;
  walk.depth = step.at_root ? 1 : 2;
  walk.reads[walk.depth - 1] = {step.address, step.refused ? 0u : step.entry,
                                ram_.writer(step.address)};
  if (step.translated) walk.physical = step.frame << 12;
  if (step.translated || step.refused) offer(walk);
}

void Observer::on_csr_write(uint32_t privilege, uint32_t number, uint32_t value) {
  Event event = event_at(Kind::CsrWrite, privilege);
  event.number = number;
  event.value = state.csrs[number] = value;
  offer(event);
}

void Observer::on_trap(uint32_t privilege, uint32_t cause, uint32_t pc, uint32_t value) {
  (cause >> 31 ? state.counters.interrupts : state.counters.exceptions)++;
  if (profiler) profiler->on_trap(privilege, pc, state.registers[kStackPointer]);

  Event event = cause < 16 && (kDataFaultCauses >> cause & 1) ? state.fault : Event{};
  event.kind = Kind::Trap;
  event.privilege = privilege;
  event.pc = pc;
  event.address = value;
  event.number = cause;
  offer(event);
}

void Observer::on_window_closed(uint32_t privilege, uint32_t pc) {
  offer(event_at(Kind::WindowClosed, privilege, pc));
}
