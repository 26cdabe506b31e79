/* From a miss in a library to the user's line that led there. */
#ifndef HOTLINE_EXPLAIN_CALLERS_H
#define HOTLINE_EXPLAIN_CALLERS_H

#include "query/calls.h"

/* The work of libraries that needs advice of its own. */
enum hotline_library_task {
    HOTLINE_TASK_OTHER,
    HOTLINE_TASK_SORT,
    HOTLINE_TASK_ALLOCATE,
};

struct hotline_user_call {
    /* The innermost site on the stack that is not a library's, or NULL if there is none. */
    const struct hotline_call_site *site;
    enum hotline_library_task task; /* of the innermost function on the stack that has one */
};

/* One for each node of the calls. The caller frees the array. */
struct hotline_user_call *hotline_user_calls(const struct hotline_calls *calls);

#endif
