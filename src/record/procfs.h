/* What /proc says about a process that is still running. */
#ifndef HOTLINE_RECORD_PROCFS_H
#define HOTLINE_RECORD_PROCFS_H

#include "record/observation.h"

#include <stdio.h>

struct hotline_maps_reader {
    FILE *file;
    char *line;
    size_t line_bytes;
};

/* A process that is gone has no mappings. */
void hotline_maps_reader_init(struct hotline_maps_reader *reader, uint32_t pid);
void hotline_maps_reader_fini(struct hotline_maps_reader *reader);

/* The next executable mapping. Its path lasts until the next call. */
bool hotline_maps_reader_next(struct hotline_maps_reader *reader, struct hotline_mapping *mapping);

bool hotline_read_task_name(uint32_t pid, uint32_t tid, struct hotline_task_name *name);

#endif
