/* The ways to divide samples into rows. A new one is an entry in the table in grouping.c. */
#ifndef HOTLINE_QUERY_GROUPING_H
#define HOTLINE_QUERY_GROUPING_H

#include "query/call_sites.h"

enum hotline_grouping {
    HOTLINE_BY_FUNCTION,
    HOTLINE_BY_LINE,
    HOTLINE_BY_FILE,
    HOTLINE_BY_MODULE,
    HOTLINE_BY_THREAD,
    HOTLINE_BY_PROCESS,
    HOTLINE_BY_ADDRESS,
    HOTLINE_BY_DATA,
    HOTLINE_BY_RANK,
    HOTLINE_BY_COMMAND,
    HOTLINE_BY_STATE,
    HOTLINE_BY_WAIT,
    HOTLINE_BY_FIELD,
    HOTLINE_BY_ALLOCATION,
    HOTLINE_BY_REGION,
    HOTLINE_GROUPINGS,
};

/* What a row stands for. NULL or 0 where the grouping lacks a field or it is unknown. */
struct hotline_row_key {
    const struct hotline_profile_module *module;
    const struct hotline_rank *rank;
    const struct hotline_profile_process *process;
    const struct hotline_profile_thread *thread;
    const struct hotline_datum *datum;
    const struct hotline_allocation *allocation;
    const struct hotline_profile_wait *wait;
    const struct hotline_data_field *field;
    const char *command; /* the name of processes */
    const char *region;  /* by g_intern_string */
    const char *function;
    const char *file;
    uint32_t line;
    enum hotline_state state;
    bool is_inlined; /* only in trees */
    bool has_address;
    uint64_t address; /* of the instruction when grouping by address, or else of the function */
};

/* A grouping goes either by the code or by the other columns, and has one of the two functions
 * that fill in a key. The key comes empty, or as that of [kernel], [unsampled] or [lost]. */
struct hotline_grouping_rules {
    const char *name;
    struct hotline_needs needs;
    /* `function` is the one to name the row after. Not called for what has no place. */
    void (*key_of_code)(struct hotline_row_key *key, const struct hotline_call_site *site,
                        const struct hotline_call_function *function);
    void (*key_of_columns)(struct hotline_row_key *key, const struct hotline_columns *columns,
                           const struct hotline_datum *datum);
    bool (*is_attributed)(const struct hotline_row_key *key); /* NULL if every row is */
};

const struct hotline_grouping_rules *hotline_grouping_rules(enum hotline_grouping by);

static inline const char *hotline_grouping_name(enum hotline_grouping by)
{
    return hotline_grouping_rules(by)->name;
}

static inline bool hotline_row_key_is_unplaced(const struct hotline_row_key *key)
{
    return key->module && key->module->is_unplaced;
}

/* Whether it has what the grouping names, or is one of the rows for what has no place. */
bool hotline_row_key_is_attributed(enum hotline_grouping by, const struct hotline_row_key *key);

#endif
