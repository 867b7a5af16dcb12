// Runs a flat image from the start of RAM for some cycles, so that the compiler gets its profile.
// Usage: trainer IMAGE CYCLES
//
// It goes through api.cpp, since that is the code being profiled. It ignores what the image does:
// a core that a student has broken must still build, and fail in the tests.

#include <cstdint>
#include <fstream>
#include <string>

#include "event.h"
#include "vexlab/memory_map.h"

class Machine;
extern "C" {
Machine* machine_create();
void machine_destroy(Machine* machine);
void machine_reset(Machine* machine, uint32_t entry);
bool machine_next_event(Machine* machine, uint64_t limit, Event* event);
const char* machine_ending(Machine* machine);
uint64_t machine_cycles(Machine* machine);
uint32_t* machine_ram(Machine* machine);
}

int main(int argc, char** argv) {
  if (argc != 3) return 2;
  std::ifstream image(argv[1], std::ios::binary);
  if (!image) return 1;
  const uint64_t cycles = std::stoull(argv[2]);

  Machine* machine = machine_create();
  image.read(reinterpret_cast<char*>(machine_ram(machine)), MAIN_RAM_SIZE);
  machine_reset(machine, MAIN_RAM_BASE);
  Event event;
  while (machine_cycles(machine) < cycles && !*machine_ending(machine))
    machine_next_event(machine, cycles - machine_cycles(machine), &event);
  machine_destroy(machine);
}
