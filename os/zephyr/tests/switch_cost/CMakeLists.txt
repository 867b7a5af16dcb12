# SPDX-License-Identifier: MIT

cmake_minimum_required(VERSION 3.20.0)

list(APPEND EXTRA_ZEPHYR_MODULES ${CMAKE_CURRENT_LIST_DIR}/../..)
set(SNIPPET vexlab)

find_package(Zephyr REQUIRED HINTS $ENV{ZEPHYR_BASE})
project(vexlab_switch_cost)

target_sources(app PRIVATE src/main.c)

# The benchmark rewrites this file, which lists functions, to link them in another order.
if(DEFINED LAYOUT_FILE)
  zephyr_linker_sources(ROM_START SORT_KEY zz ${LAYOUT_FILE})
endif()
