/* What a command prints and writes with the plain build, to hold other builds against.
 *
 * Plain runs need not agree with each other: they print times and process ids, and threads mix
 * their lines. So each output is compared in the strictest way in which all plain runs so far
 * agree. Numbers that are labelled as times or rates never count, as they may be equal in all plain
 * runs and differ just because a build is faster. */
#ifndef HOTLINE_OPTIMIZE_BEHAVIOR_H
#define HOTLINE_OPTIMIZE_BEHAVIOR_H

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

/* The result is freed with g_ptr_array_unref. */
GPtrArray *hotline_behavior_create(void);

/* Adds a file that the command writes. Its `name` is for messages. */
void hotline_behavior_add_output(GPtrArray *behavior, const char *path, const char *name);

/* Reads the files after a plain run that began at that time, by hotline_files_now_ns. */
void hotline_behavior_learn(GPtrArray *behavior, int64_t start_ns);

/* Reads them after another build's run. The result is freed with g_ptr_array_unref. */
GPtrArray *hotline_behavior_observe(const GPtrArray *behavior, int64_t start_ns);

/* NULL if that agrees with the plain runs so far. Otherwise a text, which the caller frees. */
char *hotline_behavior_difference(const GPtrArray *behavior, const GPtrArray *observed);

/* Whether it would agree if the order of lines did not count. */
bool hotline_behavior_agrees_in_any_order(const GPtrArray *behavior, const GPtrArray *observed);

#endif
