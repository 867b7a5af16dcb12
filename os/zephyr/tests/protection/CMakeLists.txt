# SPDX-License-Identifier: MIT

cmake_minimum_required(VERSION 3.20.0)

get_filename_component(module ${CMAKE_CURRENT_LIST_DIR}/../.. ABSOLUTE)
list(APPEND EXTRA_ZEPHYR_MODULES ${module})
set(SNIPPET vexlab)

find_package(Zephyr REQUIRED HINTS $ENV{ZEPHYR_BASE})
project(vexlab_protection)

file(GLOB sources src/*.c)
target_include_directories(app PRIVATE ${module}/src)
target_sources(app PRIVATE ${sources} ${module}/../../firmware/mcu/guest/bug.S)
