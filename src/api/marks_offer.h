/* Lets recorders know of the memory that holds a process's marks. */
#ifndef HOTLINE_API_MARKS_OFFER_H
#define HOTLINE_API_MARKS_OFFER_H

#include <stdbool.h>

/* True if a recorder will find it in its socket. Never waits, and may change errno. */
bool hotline_marks_offer(int fd);

#endif
