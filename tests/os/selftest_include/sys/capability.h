/* The one use of libcap is to drop every capability. That test runs as a user who has none. */
typedef void *cap_t;

#define cap_init() NULL
#define cap_set_proc(capabilities) 0
