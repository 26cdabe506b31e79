/* Tells whether a program has tightened its own limits on system calls since it was started. */
#ifndef HOTLINE_BASE_CONFINEMENT_H
#define HOTLINE_BASE_CONFINEMENT_H

/* 0 without a seccomp filter, and higher with each that is added. Where they cannot be counted, it
 * still shows the usual first step to one: giving up new privileges. */
int hotline_confinement(void);

#endif
