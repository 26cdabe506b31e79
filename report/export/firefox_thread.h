/* One thread of a profile for the Firefox Profiler. */
#ifndef HOTLINE_EXPORT_FIREFOX_THREAD_H
#define HOTLINE_EXPORT_FIREFOX_THREAD_H

#include "export/stacks.h"

#include <jansson.h>

/* What all threads add to. A library's index is that of its module, and a category's its state. */
struct hotline_firefox_shared {
    const struct hotline_export *export;
    json_t *strings;
    GHashTable *string_indexes; /* by the texts in `strings` */
    GHashTable *id_owners;      /* from a pid or tid as written, which it owns, to the task */
};

struct hotline_firefox_row {
    uint64_t start_ns;
    uint64_t end_ns;
    uint64_t value;
    uint32_t node;
    enum hotline_state state;
};

/* Sorts `rows`, of which there is at least one. Returns a new reference. */
json_t *hotline_firefox_thread(struct hotline_firefox_shared *shared,
                               const struct hotline_profile_thread *thread, GArray *rows);

#endif
