# SPDX-License-Identifier: MIT

if(NOT CONFIG_VEXLAB_SOC)
  return()
endif()

get_filename_component(root ${CMAKE_CURRENT_LIST_DIR}/../.. ABSOLUTE)
find_program(VEXLAB_PYTHON NAMES python python3 HINTS ${root}/.venv/bin ${root}/../../../../../bin
             DOC "A Python that has vexlab's packages")

if(CONFIG_SYS_CLOCK_HW_CYCLES_PER_SEC EQUAL 100000000)
  message(WARNING "The kernel's clock is set to 100 MHz, and no vexlab SoC runs at that. "
                  "Build in a new folder, with the snippet: -S vexlab for west, or "
                  "-DSNIPPET=vexlab for CMake.")
endif()

# Debian's GCC has no libgcc for an -march that names Zicsr, and would offer its 64-bit one.
execute_process(
  COMMAND ${CMAKE_C_COMPILER} -march=rv32im -mabi=ilp32 -print-libgcc-file-name
  OUTPUT_VARIABLE libgcc
  OUTPUT_STRIP_TRAILING_WHITESPACE
)
get_filename_component(libgcc_folder ${libgcc} DIRECTORY)
set(CMAKE_EXE_LINKER_FLAGS "-L\"${libgcc_folder}\" ${CMAKE_EXE_LINKER_FLAGS}" PARENT_SCOPE)

# Zephyr makes `run` depend on the target of its first emulator.
set(SUPPORTED_EMU_PLATFORMS custom PARENT_SCOPE)
add_custom_target(run_custom
  COMMAND ${VEXLAB_PYTHON} -m vexlab run --bare --profile mcu ${PROJECT_BINARY_DIR}/${KERNEL_ELF_NAME}
  WORKING_DIRECTORY ${root}
  DEPENDS zephyr_final
  USES_TERMINAL
)

if(NOT CONFIG_VEXLAB)
  return()
endif()

if(CONFIG_LTO OR CONFIG_SMP OR NOT CONFIG_PMP_SLOTS EQUAL 8)
  message(FATAL_ERROR "CONFIG_VEXLAB needs CONFIG_LTO=n, since the linker must see the calls that "
                      "it wraps, CONFIG_SMP=n, and CONFIG_PMP_SLOTS=8, since it has the other eight.")
endif()

# The ISA's encodings and the memory map are defined once, and the tool makes headers of them.
execute_process(
  COMMAND ${VEXLAB_PYTHON} -c "from vexlab.build import headers; print(headers.include('mcu'))"
  WORKING_DIRECTORY ${root}
  OUTPUT_VARIABLE generated
  OUTPUT_STRIP_TRAILING_WHITESPACE
  RESULT_VARIABLE failed
)
if(failed)
  message(FATAL_ERROR "${VEXLAB_PYTHON} did not generate vexlab's headers (${failed}). "
                      "Run `make demo` in ${root}, or set VEXLAB_PYTHON.")
endif()

zephyr_include_directories(include ${root}/firmware/mcu/lib ${generated})
# The stack guard ends in an entry that allows everything, so the secure entries must come first.
zephyr_compile_definitions(MCU_SECURE_ENTRY=0)

zephyr_library_named(vexlab)
file(GLOB library ${root}/firmware/mcu/lib/*.c)
set(sources src/entries.c src/secure.c)
if(CONFIG_USERSPACE)
  list(FILTER library EXCLUDE REGEX "/rights\\.c$")
  list(APPEND sources src/buffers.c src/domains.c src/encoding.c src/key_calls.c src/rights.c
                      src/threads.c)
  zephyr_syscall_header(include/vexlab/zephyr.h)
endif()
zephyr_library_sources(${library} ${sources})
zephyr_library_sources_ifdef(CONFIG_VEXLAB_WATCHDOG src/watchdog.c)

# The linker sends Zephyr's own calls of each function that is marked WRAP() to ours.
foreach(source ${sources})
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${source})
  file(STRINGS ${source} definitions REGEX "^WRAP\\(")
  foreach(definition ${definitions})
    string(REGEX REPLACE "^WRAP\\([^,]*, ([a-z_]+),.*" "\\1" function "${definition}")
    zephyr_link_libraries(-Wl,--wrap=${function})
  endforeach()
endforeach()
