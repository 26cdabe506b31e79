/* The one way from a bucket to names: the function and line at each level of inlining. */
#ifndef HOTLINE_QUERY_CALL_SITES_H
#define HOTLINE_QUERY_CALL_SITES_H

#include "base/map.h"
#include "code/fields.h"
#include "query/filter.h"

#define HOTLINE_CUT_NAME "[cut]"

/* Functions, sites and their strings are interned, so pointers can be compared. NULL or 0 means
 * unknown. */

/* A machine function, or else all the inlined copies of one function in one module. */
struct hotline_call_function {
    size_t index;
    const struct hotline_profile_module *module; /* NULL only for [cut] */
    const char *name;
    bool is_inlined;
    uint64_t address; /* ELF address of its start; 0 if inlined */
    const char *file;
    uint32_t first_line; /* of its first instruction; 0 if inlined */
};

/* One level of the inline chain at one address. In a caller, that is the last byte of the call.
 * An inlined site follows, in the array of sites, the one that it is inlined into. */
struct hotline_call_site {
    const struct hotline_call_function *function;
    const char *source_name; /* the function's name in the debug information */
    const char *file;
    uint64_t address; /* ELF address, or run-time address outside ELF files */
    const struct hotline_data_field
        *field; /* of a sampled instruction, if the grouping is by field */
    uint32_t line;
    uint32_t start_line; /* of the function that holds the line */
    bool has_address;
    bool is_foreign; /* set by hotline_calls_keep_own_code */
};

/* Fills arrays that it borrows. The first function and the first site are [cut]. */
struct hotline_site_table {
    GPtrArray *functions;
    GArray *sites;
    GStringChunk *strings;
    struct hotline_set function_keys;
    /* Of the module at hand. */
    struct hotline_set places;
    struct hotline_map kept_strings; /* by the symbolizer's pointer */
};

void hotline_site_table_init(struct hotline_site_table *table, GPtrArray *functions, GArray *sites,
                             GStringChunk *strings);
void hotline_site_table_fini(struct hotline_site_table *table);

/* The index of the bucket's innermost site. */
uint32_t hotline_site_table_find(struct hotline_site_table *table, struct hotline_locator *locator,
                                 uint64_t bucket_index);
void hotline_site_table_end_module(struct hotline_site_table *table);

/* A function pattern matches the site's function, or any that it is inlined into. */
bool hotline_site_passes(const struct hotline_call_site *site, const struct hotline_filter *filter);

/* The outermost site at the same address, whose function is a machine function. */
static inline const struct hotline_call_site *
hotline_site_outermost(const struct hotline_call_site *site)
{
    while (site->function->is_inlined)
        site--;
    return site;
}

static inline bool hotline_call_function_is_unplaced(const struct hotline_call_function *function)
{
    return function->module && function->module->is_unplaced;
}

#endif
