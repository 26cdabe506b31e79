/* What the browser's views share, made when first needed: the loaded profile, its code named down
 * to lines, and the findings. All of it lasts until the store is cleared. */
#ifndef HOTLINE_VIEW_BROWSER_STORE_H
#define HOTLINE_VIEW_BROWSER_STORE_H

#include "explain/explain.h"
#include "query/flat.h"
#include "view/annotate/sheet.h"
#include "view/browser/input.h"

#include <jansson.h>

/* A place in the code that outlives the profile. Strings are interned; NULL or 0 is unknown. */
struct hotline_view_place {
    const char *module; /* its identity */
    const char *function;
    uint64_t function_address;
    const char *file;
    uint32_t line;
    uint64_t address; /* of an instruction */
};

struct hotline_view_place hotline_view_place_of_site(const struct hotline_call_site *site);

/* A profile is loaded anew for each of these that a query needs, as they slow down all others. */
enum hotline_load_variant {
    HOTLINE_LOAD_KERNEL = 1,
    HOTLINE_LOAD_IDLE = 2,
    HOTLINE_LOAD_VARIANTS = 4,
};

struct hotline_store_variant {
    struct hotline_profile *profile;
    struct hotline_profile by_thread[2]; /* without addresses, and with them */
    struct hotline_calls *named;         /* the last that were named down to lines, or NULL */
};

struct hotline_store {
    const struct hotline_browser_input *input;
    const struct hotline_query *first_query;
    const struct hotline_source_search *search;
    void (*on_long_work)(void); /* may be NULL */
    struct hotline_store_variant variants[HOTLINE_LOAD_VARIANTS];
    GPtrArray *line_tables; /* the last few, for different events and filters */
    struct hotline_sources *sources;
    struct hotline_locator locator; /* of the last listing */
    struct hotline_explanation *explanation;
    json_t *findings;
};

/* Whatever was made from it must be gone. */
void hotline_store_clear(struct hotline_store *store);

/* The one that most views use. */
const struct hotline_profile *hotline_store_profile(struct hotline_store *store,
                                                    struct hotline_error *error);

/* The caller destroys it. The query outlives it. */
struct hotline_flat *hotline_store_table(struct hotline_store *store,
                                         const struct hotline_query *query,
                                         struct hotline_error *error);

/* The table by line for the query's events and filter. It lasts until others are asked for. */
const struct hotline_flat *hotline_store_lines(struct hotline_store *store,
                                               const struct hotline_query *query,
                                               struct hotline_error *error);

/* In that table's calls, the hottest site that is most like the place. NULL if its function has no
 * samples. */
const struct hotline_call_site *hotline_store_find(struct hotline_store *store,
                                                   const struct hotline_query *query,
                                                   const struct hotline_view_place *place);

/* Fills in `explanation` and `findings`, unless the profile has no cache misses. */
bool hotline_store_explain(struct hotline_store *store);

#endif
