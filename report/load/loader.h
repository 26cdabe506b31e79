/* The state of hotline_profile_load, and its steps. Those that return false have set the error. */
#ifndef HOTLINE_LOAD_LOADER_H
#define HOTLINE_LOAD_LOADER_H

#include "load/inputs.h"
#include "load/parts.h"
#include "load/profile.h"
#include "load/runs.h"

struct hotline_file_event {
    struct hotline_profile_event *event;
    const struct hotline_profile_run *run;
    enum hotline_state usual_state; /* of the samples that do not tell theirs */
    struct hotline_totals_record totals;
    struct hotline_tally read; /* in its rows with a place */
    uint64_t unplaced_read;
};

/* From a file's frame IDs to their indexes in the sample table. A recorder numbers its millions of
 * frames in a row, but a file need not. */
struct hotline_frame_ids {
    GArray *near; /* by ID; 0 where there is none */
    GHashTable *far;
};

/* The tables are keyed by the IDs in the file. */
struct hotline_loaded_file {
    const char *path;
    GHashTable *runs;
    GHashTable *events;
    GHashTable *modules;
    GHashTable *processes;
    GHashTable *threads;
    struct hotline_frame_ids *frames;
    GHashTable *labels;
    GHashTable *kernel_frames; /* see load_kernel.c */
    uint32_t lowest_event_id;
    bool has_orphans; /* samples of an event whose record is missing */
};

struct hotline_loader {
    struct hotline_profile *profile;
    struct hotline_detail detail;
    GHashTable *modules_by_identity;
    GPtrArray *file_events; /* of all files so far */
    GHashTable *notes;
    GHashTable *ranks;
    GHashTable *rotated_tasks; /* processes and threads, by names that outlast a file */
    struct hotline_profile_module *outside_kernel[HOTLINE_STATES];
    struct hotline_rotation rotation;
    struct hotline_inputs inputs;
    struct hotline_loaded_file file;
    struct hotline_error *error;
    struct hotline_tally branches_read;
    struct hotline_tally line_uses_read;
    struct hotline_profile_module *state_module; /* NULL until a frame needs it */
    GHashTable *state_buckets;                   /* by their names, which are interned */
    bool needs_more_detail;                      /* so the loading has to start again */
};

/* load_definitions.c */

void hotline_load_input(struct hotline_loader *loader, const struct hotline_input_record *record);
bool hotline_load_event(struct hotline_loader *loader, const struct hotline_event_record *record);
struct hotline_profile_module *hotline_load_module(struct hotline_loader *loader,
                                                   const struct hotline_module_record *record);
void hotline_load_thread(struct hotline_loader *loader, const struct hotline_thread_record *record);
void hotline_load_symbol(struct hotline_loader *loader, const struct hotline_symbol_record *record);
void hotline_load_note(struct hotline_loader *loader, const struct hotline_note_record *record);

/* Damage may have taken a definition. The samples still count, under a stand-in. */
struct hotline_profile_module *hotline_loader_module(struct hotline_loader *loader, uint32_t id);

/* As far as it is kept apart from others. */
const struct hotline_profile_thread *hotline_loader_thread(struct hotline_loader *loader,
                                                           uint32_t id,
                                                           const struct hotline_file_event *entry);

/* load_samples.c */

/* Fails past INT64_MAX. */
bool hotline_loader_add_checked(struct hotline_loader *loader, uint64_t *sum, uint64_t addend);
bool hotline_load_frame(struct hotline_loader *loader, const struct hotline_frame_record *record);
bool hotline_load_samples(struct hotline_loader *loader,
                          const struct hotline_samples_record *record);
bool hotline_load_branches(struct hotline_loader *loader,
                           const struct hotline_branches_record *record);
bool hotline_load_sharing(struct hotline_loader *loader,
                          const struct hotline_sharing_record *record);
void hotline_load_totals(struct hotline_loader *loader, const struct hotline_totals_record *record);

/* Samples that the totals know of, but that damage took from the file, count as lost. */
bool hotline_loader_settle_event(struct hotline_loader *loader,
                                 const struct hotline_file_event *entry);

/* load_states.c */

void hotline_load_label(struct hotline_loader *loader, const struct hotline_label_record *record);
/* Fills in the row's region, state and wait. */
void hotline_loader_set_state(struct hotline_loader *loader, const struct hotline_sample_row *row,
                              struct hotline_columns *columns);
/* The innermost frame for a row of these columns at this place, or 0 if the stack is too deep. */
uint32_t hotline_loader_add_leaf(struct hotline_loader *loader,
                                 const struct hotline_columns *columns,
                                 struct hotline_stack_frame place);

/* load_kernel.c */

#define HOTLINE_DEEPEST_KERNEL_STACK 1024

/* False, with no error set, if the stack is deeper than that. */
bool hotline_load_kernel_frame(struct hotline_loader *loader,
                               const struct hotline_frame_record *record,
                               const struct hotline_profile_module *module);
/* As hotline_loader_add_leaf, with the kernel's functions as the detail asks. */
uint32_t hotline_loader_add_kernel_leaf(struct hotline_loader *loader,
                                        const struct hotline_columns *columns,
                                        const struct hotline_sample_row *row,
                                        struct hotline_stack_frame place);

/* load_unplaced.c */

/* Adds a row that has a value, but no samples and no place. */
void hotline_load_unplaced(struct hotline_loader *loader, const struct hotline_file_event *entry,
                           const struct hotline_columns *columns, enum hotline_unplaced kind,
                           uint64_t value);
/* Once all files have been read: what a file's totals hold beyond its records. */
bool hotline_load_rest_of_totals(struct hotline_loader *loader,
                                 const struct hotline_file_event *entry);
/* Then says what the time range leaves out. */
void hotline_loader_comment_on_unplaced(struct hotline_loader *loader);

#endif
