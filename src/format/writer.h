/* Appends records to a profile. One thread at a time. */
#ifndef HOTLINE_FORMAT_WRITER_H
#define HOTLINE_FORMAT_WRITER_H

#include "base/error.h"
#include "format/records.h"

struct hotline_writer;

/* Borrows `fd`, and copies `name` for messages. Nothing is written before the first flush. */
struct hotline_writer *hotline_writer_create(int fd, const char *name, struct hotline_error *error);
void hotline_writer_destroy(struct hotline_writer *writer);

/* Queues a copy of the record; a NULL string is stored as an empty one. The queue is written
 * early if it grows large. A failure is kept for the next flush to report. */
void hotline_writer_put(struct hotline_writer *writer, const struct hotline_record *record);

/* Writes all that is queued. After one failure every later flush fails alike and writes nothing,
 * so the file stays readable up to that point. */
bool hotline_writer_flush(struct hotline_writer *writer, struct hotline_error *error);

#endif
