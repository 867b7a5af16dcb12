/* Read before each selftest. glibc's headers bring this one in, and musl's do not. */
#include <limits.h>

/* GCC 12 has no byte-wide atomics for RV32. The harness uses this one for a flag with one writer.
 */
#define __sync_bool_compare_and_swap(flag, old, new) (*(flag) == (old) && (*(flag) = (new), 1))
