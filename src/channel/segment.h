/* Memory that processes share. It is a System V segment that is already marked for removal:
 * attaching takes no descriptor, and nothing outlives the last user. */
#ifndef HOTLINE_CHANNEL_SEGMENT_H
#define HOTLINE_CHANNEL_SEGMENT_H

#include <stddef.h>

/* Zeroed, and only for this user. Release it with shmdt. NULL, with errno, on failure. */
void *hotline_segment_create(size_t size_bytes, int *id);

/* NULL if there is none of that ID and size. */
void *hotline_segment_attach(int id, size_t size_bytes);

/* How many address spaces have it. */
size_t hotline_segment_users(int id);

#endif
