/* Sends output that is longer than the terminal through the user's pager. One thread only. */
#ifndef HOTLINE_CMDLINE_PAGER_H
#define HOTLINE_CMDLINE_PAGER_H

#include <stdbool.h>

/* If standard output is a terminal and a pager is wanted, holds back what is written there, and
 * the messages that would go to a terminal. Otherwise, or if it cannot, it does nothing. */
void hotline_pager_begin(void);

bool hotline_pager_is_holding(void);

/* Where standard output will be seen: ask this descriptor for the width, and about colour. */
int hotline_pager_screen_fd(void);

/* Shows what was held back, and returns once the user has left the pager. Fails, with errno set,
 * only if the output could not be written. */
bool hotline_pager_end(void);

#endif
