/* The program's side of channel/simulated_marks.h. One thread at a time; errno may change. */
#ifndef HOTLINE_API_SIMULATED_MARKS_H
#define HOTLINE_API_SIMULATED_MARKS_H

#include "channel/marks.h"

/* Whether `hotline record` runs this process in Valgrind. A user's own Valgrind gets no dumps. */
bool hotline_is_simulated(void);

/* `told` is the region that the calling thread last told of, and starts as HOTLINE_REGION_NONE. */
void hotline_simulated_enter(const struct hotline_marks_header *header, uint32_t region,
                             uint32_t *told);

/* Valgrind gives its number to a later thread, which starts in no region. */
void hotline_simulated_end_thread(const struct hotline_marks_header *header, uint32_t told);

void hotline_simulated_set_paused(bool is_paused);

/* In the child of a fork, of which the recorder knows nothing yet. */
void hotline_simulated_forked(void);

#endif
