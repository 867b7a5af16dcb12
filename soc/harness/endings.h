// What happens when a design prints, or ends its simulation, as a failed assertion does.
// Only api.cpp includes this file, since it defines the functions of verilator_hooks.h.
#pragma once

#include <cstdarg>
#include <cstdio>
#include <string>

#include "machine.h"

namespace {

// A design may print in every cycle.
constexpr unsigned kShownLines = 100;
thread_local unsigned lines_printed;
thread_local std::string last_line;

[[noreturn]] void end_design(const std::string& how) {
  std::string said = last_line.substr(0, last_line.find('\n'));
  last_line.clear();
  throw DesignEnded{said.empty() ? how : how + ", after it printed: " + said};
}

}  // namespace

int design_printf(const char* format, ...) {
  char line[512];
  va_list arguments;
  va_start(arguments, format);
  int size = std::vsnprintf(line, sizeof line, format, arguments);
  va_end(arguments);
  last_line = line;
  if (lines_printed < kShownLines) {
    lines_printed++;
    std::fputs(line, stderr);
  }
  return size;
}

void vl_finish(const char*, int, const char*) { end_design("it called $finish"); }
void vl_stop(const char*, int, const char*) { end_design("it called $stop"); }
void vl_fatal(const char*, int, const char*, const char* message) { end_design(message); }
