/* The call tree as other tools see it: whole stacks of functions that have only a name, a file and
 * a module. All text here is printable, and no name is empty or starts with a space. */
#ifndef HOTLINE_EXPORT_STACKS_H
#define HOTLINE_EXPORT_STACKS_H

#include "query/calls.h"

/* Its inlined copies and its own code together. NULL means unknown. */
struct hotline_export_function {
    size_t index;
    const char *name;
    const char *file;
    const char *module_path;
    const struct hotline_profile_module *module;
};

struct hotline_export_frame {
    const struct hotline_export_function *function;
    const char *file; /* of the line; interned */
    uint32_t line;
    uint32_t start_line; /* of the function; 0 if unknown */
    uint64_t address;
    bool is_inlined; /* into the frame before it */
};

struct hotline_export_stack {
    const struct hotline_export_frame *frames; /* outermost first */
    size_t depth;                              /* at least 1 */
    const struct hotline_profile_thread *thread;
    enum hotline_state state;
    const struct hotline_profile_wait *wait;
    const char *region; /* NULL unless the program named it */
    size_t event;       /* its place in the export's events */
    struct hotline_tally tally;
};

struct hotline_export {
    const struct hotline_profile *profile;
    const GPtrArray *events;
    struct hotline_calls *calls;
    const char *command;
    GPtrArray *comments; /* what a reader must know to trust the numbers */
    GPtrArray *functions;
    struct hotline_export_frame *frames; /* by site */
    GStringChunk *strings;
};

/* The profile and the events outlive the result. */
struct hotline_export *hotline_export_create(const struct hotline_profile *profile,
                                             const struct hotline_query *query,
                                             const GPtrArray *events);
void hotline_export_destroy(struct hotline_export *export);

/* The stack lasts for the call. Equal stacks may come more than once. */
typedef void hotline_export_visitor(const struct hotline_export_stack *stack, void *context);
void hotline_export_visit(const struct hotline_export *export, hotline_export_visitor *visit,
                          void *context);

#endif
