/* musl's header and Linux's define the same structure, and the selftests include both. */
#include <linux/prctl.h>

int prctl(int option, ...);
