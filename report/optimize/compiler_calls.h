/* The compiler's command lines that were seen during a build.
 *
 * Flags are passed in CFLAGS, but many builds have defaults that apply only while that variable is
 * unset: Autoconf's "-g -O2", or Make's "CFLAGS ?= -O3 -DNDEBUG". Binaries need not tell what those
 * were, and a wrapper around the compiler would end up in the build's configuration. So the build's
 * processes are watched, and what a call has lost since the plain build is passed too. A very short
 * call can be missed, and a remote compiler is never seen. */
#ifndef HOTLINE_OPTIMIZE_COMPILER_CALLS_H
#define HOTLINE_OPTIMIZE_COMPILER_CALLS_H

#include <glib.h>
#include <stdbool.h>

enum hotline_flags_variable {
    HOTLINE_CFLAGS,
    HOTLINE_CXXFLAGS,
    HOTLINE_LDFLAGS,
    HOTLINE_FLAGS_VARIABLES,
};

/* The result is freed with g_hash_table_unref. */
GHashTable *hotline_compiler_calls_create(void);

/* For hotline_launch. Ignores other programs, and the tests that configure a build. */
void hotline_compiler_calls_watch(char **argv, void *calls);

/* How many calls that compile have this option, or with NULL, how many there are. */
unsigned hotline_compiler_calls_count(GHashTable *calls, const char *option);

/* The compiler of some call that reads the variable, or NULL. */
const char *hotline_compiler_calls_program(GHashTable *calls, enum hotline_flags_variable variable);

/* Whether some call that links with LTO lacks it. */
bool hotline_compiler_calls_link_lto_without(GHashTable *calls, const char *option);

bool hotline_compiler_calls_optimize(GHashTable *calls);

/* Such as "-O2", if all that compile agree on it. Otherwise NULL. */
const char *hotline_compiler_calls_level(GHashTable *calls);

/* Adds to `lost`, which holds strings, the arguments of the `plain` calls that the same calls in
 * `later` lack, and that belong in the variable. Returns whether there was a new one. */
bool hotline_compiler_calls_find_lost(GHashTable *plain, GHashTable *later,
                                      enum hotline_flags_variable variable, GPtrArray *lost);

#endif
