/* SPDX-License-Identifier: MIT */
/* Takes over one of Zephyr's functions, with no patch to its tree. */
#ifndef VEXLAB_WRAP_H
#define VEXLAB_WRAP_H

/*
 * Starts the definition of the function that Zephyr's other files call in place of this one, which
 * remains as REAL(name). CMakeLists.txt finds each line that starts with it, and tells the linker.
 */
#define WRAP(result, name, ...)                                                                    \
	result __wrap_##name(__VA_ARGS__);                                                         \
	result __real_##name(__VA_ARGS__);                                                         \
	result __wrap_##name(__VA_ARGS__)

#define REAL(name) __real_##name

#endif
