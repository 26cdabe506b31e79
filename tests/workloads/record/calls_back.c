/* A library whose function NAME calls back from a frame of about FRAME_BYTES. Two builds have the
 * same instructions at the same offsets, and different rules for unwinding them. */
#include "workload.h"

#ifndef NAME
#define NAME via_library
#define FRAME_BYTES 256
#endif

DISTINCT static void NAME(void (*callback)(void))
{
    volatile char frame[FRAME_BYTES];
    frame[0] = 1;
    callback();
    frame[0] = frame[0];
}

void enter(void (*callback)(void))
{
    NAME(callback);
    __asm__ volatile("");
}
