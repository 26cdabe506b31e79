/* The texts that rows refer to, each written once to a file. */
#ifndef HOTLINE_COLLECT_LABELS_H
#define HOTLINE_COLLECT_LABELS_H

#include "base/map.h"
#include "format/writer.h"

/* Zero it and set the writer. */
struct hotline_labels {
    struct hotline_writer *writer;
    struct hotline_map ids; /* by the hash of the text */
    uint32_t count;
};

void hotline_labels_fini(struct hotline_labels *labels);
void hotline_labels_begin_file(struct hotline_labels *labels, struct hotline_writer *writer);

/* Its ID in the present file, or 0 for a text that is NULL or empty. */
uint32_t hotline_labels_write(struct hotline_labels *labels, const char *text);

#endif
