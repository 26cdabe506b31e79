/* How a recorder gets the marks of live processes; see channel/marks.h. */
#ifndef HOTLINE_SOURCE_LIVE_MARKS_H
#define HOTLINE_SOURCE_LIVE_MARKS_H

#include "collect/system.h"

#include <sys/types.h>

/* From now on that process and its descendants send their marks here as they make them. It is for
 * the one recorder of this process. If it fails, marks are still found, but only while they last.
 */
void hotline_live_marks_listen(pid_t pid);
void hotline_live_marks_close(void);

/* For struct hotline_system. */
void hotline_live_marks_take_offered(hotline_marks_taker *take, void *context);
void hotline_live_marks_find(uint32_t pid, hotline_marks_taker *take, void *context);
uint32_t hotline_live_marks_own_tid(uint32_t tid);

#endif
