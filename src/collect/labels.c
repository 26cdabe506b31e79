#include "collect/labels.h"

#include <string.h>

/* A server has ever new sockets. Beyond this many, a label may be defined again under a new ID. */
#define MOST_REMEMBERED_LABELS 65536

void hotline_labels_fini(struct hotline_labels *labels)
{
    hotline_map_fini(&labels->ids);
}

void hotline_labels_begin_file(struct hotline_labels *labels, struct hotline_writer *writer)
{
    hotline_labels_fini(labels);
    *labels = (struct hotline_labels){.writer = writer};
}

uint32_t hotline_labels_write(struct hotline_labels *labels, const char *text)
{
    if (!text || !text[0])
        return 0;
    const uint64_t key = hotline_hash_bytes(0, text, strlen(text));
    uintptr_t id = (uintptr_t)hotline_map_get(&labels->ids, key);
    if (id)
        return (uint32_t)id;
    if (labels->ids.count >= MOST_REMEMBERED_LABELS)
        hotline_map_fini(&labels->ids);
    id = ++labels->count;
    /* NOLINTNEXTLINE(performance-no-int-to-ptr): the ID is the whole value. */
    hotline_map_put(&labels->ids, key, (void *)id);
    hotline_writer_put(labels->writer, &(struct hotline_record){HOTLINE_RECORD_LABEL,
                                                                .label = {(uint32_t)id, text}});
    return (uint32_t)id;
}
