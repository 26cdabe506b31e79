/* Interns stacks, so that the profile holds each chain of callers once. */
#ifndef HOTLINE_UNWIND_FRAMES_H
#define HOTLINE_UNWIND_FRAMES_H

#include "base/map.h"
#include "format/writer.h"

/* All zero is empty. */
struct hotline_frames {
    struct hotline_map ids;
    uint32_t written_count;
};

void hotline_frames_fini(struct hotline_frames *frames);

/* The ID of the frame with these other fields. Writes its record if it is new. */
uint32_t hotline_frames_write(struct hotline_frames *frames, struct hotline_frame_record frame,
                              struct hotline_writer *writer);

#endif
