# SPDX-License-Identifier: MIT

cmake_minimum_required(VERSION 3.20.0)

get_filename_component(module ${CMAKE_CURRENT_LIST_DIR}/../.. ABSOLUTE)
get_filename_component(vexlab ${module}/../.. ABSOLUTE)
list(APPEND EXTRA_ZEPHYR_MODULES ${module})
set(SNIPPET vexlab)

find_package(Zephyr REQUIRED HINTS $ENV{ZEPHYR_BASE})
project(vexlab_attacks)

set(guest ${vexlab}/firmware/mcu/guest)
target_include_directories(app PRIVATE ${guest} ${vexlab}/exploits/lib/mcu)
target_sources(app PRIVATE
  src/main.c
  ${guest}/bug.S
  ${guest}/format.c
  ${guest}/report.c
  ${guest}/service.c
  ${guest}/user.c
  ${vexlab}/exploits/lib/mcu/lab.c
)

# The judge starts an attack by its function's name.
foreach(attack mcu-tamper mcu-inject mcu-reuse mcu-key-uaf)
  set(source ${vexlab}/exploits/${attack}/attack.c)
  string(MAKE_C_IDENTIFIER attack_${attack} function)
  target_sources(app PRIVATE ${source})
  set_source_files_properties(${source} PROPERTIES COMPILE_DEFINITIONS main=${function})
  zephyr_link_libraries(-Wl,--undefined=${function})
endforeach()
