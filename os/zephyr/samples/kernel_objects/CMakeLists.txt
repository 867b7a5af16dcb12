# SPDX-License-Identifier: MIT

cmake_minimum_required(VERSION 3.20.0)

get_filename_component(module ${CMAKE_CURRENT_LIST_DIR}/../.. ABSOLUTE)
get_filename_component(vexlab ${module}/../.. ABSOLUTE)
list(APPEND EXTRA_ZEPHYR_MODULES ${module})
set(SNIPPET vexlab)

find_package(Zephyr REQUIRED HINTS $ENV{ZEPHYR_BASE})
project(vexlab_kernel_objects)

set(guest ${vexlab}/firmware/mcu/guest)
target_include_directories(app PRIVATE ${guest} ${module}/src ${vexlab}/exploits/lib/zephyr)
target_sources(app PRIVATE src/boot.c src/bug.c src/main.c ${guest}/bug.S)
