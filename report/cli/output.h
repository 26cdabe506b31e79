/* Writes the file that -o names. */
#ifndef HOTLINE_CLI_OUTPUT_H
#define HOTLINE_CLI_OUTPUT_H

#include <stdbool.h>
#include <stdio.h>

/* Need not check its writes. Returns false, having said why, to give up. */
typedef bool hotline_output_writer(FILE *stream, void *context);

/* "-" is standard output. A file is replaced in one step, and only once all of the new one is
 * written; a Hotline profile never is. Says why if it fails. */
bool hotline_output_write(const char *path, hotline_output_writer *writer, void *context);

/* The same, but an earlier bundle is replaced. */
bool hotline_output_write_bundle(const char *path, hotline_output_writer *writer, void *context);

/* Removes a half-written file, before an abrupt exit. */
void hotline_output_abandon(void);

/* Writes a profile, which may replace another, and which only its owner can read. */
bool hotline_output_write_profile(const char *path, hotline_output_writer *writer, void *context);

#endif
