// The SoC as Verilator made it.
#pragma once

#include "Vsoc.h"
#include "waves.h"

struct Design {
  VerilatedContext context;
  Waves waves{context};
  Vsoc soc{&context};
};
