/* The names that a JIT compiler gives its code in /tmp/perf-PID.map: lines of START SIZE NAME, with
 * both numbers in hex. They are copied into the profile, because the file will not last. */
#ifndef HOTLINE_RECORD_JIT_MAP_H
#define HOTLINE_RECORD_JIT_MAP_H

#include "format/writer.h"

struct hotline_jit_map {
    uint32_t pid;
    uint64_t born_unix_ns; /* a file older than the process is an earlier one's */
    uint64_t copied_bytes;
};

/* Cuts the line after the name, to which the symbol then points. */
bool hotline_jit_map_parse_line(char *line, struct hotline_symbol_record *symbol);

/* Writes the lines added since the last call. The last line needs its newline unless `finished`. */
void hotline_jit_map_copy(struct hotline_jit_map *map, uint32_t module, bool finished,
                          struct hotline_writer *writer);

#endif
