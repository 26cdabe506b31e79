/* Reads one Callgrind dump, as written with --dump-instr=yes --dump-line=no --compress-pos=no
 * --compress-strings=no. It allocates nothing, and reads each byte once. */
#ifndef HOTLINE_SOURCE_SIMULATOR_CALLGRIND_H
#define HOTLINE_SOURCE_SIMULATOR_CALLGRIND_H

#include "base/error.h"
#include "channel/simulated_marks.h"

#include <stdint.h>
#include <stdio.h>

/* Longer lines of counts or of an object's name are refused. Others may have any length. */
#define HOTLINE_CALLGRIND_LINE_BYTES 4200
#define HOTLINE_CALLGRIND_MAX_COLUMNS 32

enum hotline_cost {
    HOTLINE_COST_INSTRUCTIONS,
    HOTLINE_COST_LOADS,
    HOTLINE_COST_STORES,
    HOTLINE_COST_L1_LOAD_MISSES,
    HOTLINE_COST_L1_STORE_MISSES,
    HOTLINE_COST_LLC_LOAD_MISSES,
    HOTLINE_COST_LLC_STORE_MISSES,
    HOTLINE_COST_CONDITIONAL_BRANCHES,
    HOTLINE_COST_CONDITIONAL_MISSES,
    HOTLINE_COST_INDIRECT_BRANCHES,
    HOTLINE_COST_INDIRECT_MISSES,
    HOTLINE_COSTS,
};

/* An instruction's own costs. It can come more than once. */
struct hotline_callgrind_row {
    const char *object; /* NULL outside the .text of any file */
    uint64_t address;   /* an ELF address in the object, or else a run-time one */
    uint64_t costs[HOTLINE_COSTS];
};

enum hotline_dump_trigger {
    HOTLINE_DUMP_AT_EXIT,
    HOTLINE_DUMP_BEFORE_EXEC,
    HOTLINE_DUMP_BEFORE_FORK,
    HOTLINE_DUMP_AFTER_FORK,
    HOTLINE_DUMP_ENTER,
    HOTLINE_DUMP_PAUSE,
    HOTLINE_DUMP_RESUME,
    HOTLINE_DUMP_GIVE_UP,
};

struct hotline_dump_facts {
    enum hotline_dump_trigger trigger;
    bool starts_threads;
    char region[HOTLINE_SIMULATED_PATH_BYTES]; /* that is entered */
};

/* The row lasts for the call. Returns false when memory runs out. */
typedef bool hotline_callgrind_visitor(void *context, const struct hotline_callgrind_row *row);

/* Fails unless the rows add up to the dump's own totals, so a dump that was cut short fails. */
bool hotline_callgrind_parse(FILE *file, hotline_callgrind_visitor *visit, void *context,
                             struct hotline_dump_facts *facts, struct hotline_error *error);

#endif
