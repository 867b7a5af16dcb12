// Keeps a design from ending the process or writing to its standard output. Verilator's runtime
// is compiled with this file first, and api.cpp defines what it then calls.
#pragma once

#define VL_USER_FINISH
#define VL_USER_STOP
#define VL_USER_FATAL
#define VL_PRINTF design_printf

int design_printf(const char* format, ...) __attribute__((format(printf, 1, 2)));
