/* What every part of the PAPI interface shares. */
#ifndef HOTLINE_PAPI_LIBRARY_H
#define HOTLINE_PAPI_LIBRARY_H

#include "overflow/sigsafe.h"

#include <hotline/error.h>
#include <papi.h>

#include <stdatomic.h>
#include <stdbool.h>

/* Room for any line that papi_print is given. */
#define PAPI_MESSAGE_BYTES 192

extern PAPI_debug_option_t papi_debug;
extern atomic_bool papi_is_ready;
extern atomic_bool papi_lacks_counters; /* the machine does; false until the library is ready */
extern unsigned papi_forks;             /* changes in the child of each fork */
/* Above 0 while this thread runs an overflow handler of the program's. */
extern HOTLINE_THREAD_LOCAL unsigned papi_handler_depth;

/* A public function returns its code through this, which keeps a failure for PAPI_perror and hands
 * it to the debug handler. */
HOTLINE_SIGNAL_SAFE int papi_result(int code);

/* The calling thread's latest failure, or PAPI_OK. */
int papi_last_error(void);

/* PAPI's code for a failure of libhotline. Sets errno along with PAPI_ESYS. */
HOTLINE_SIGNAL_SAFE int papi_code_of(const struct hotline_error *error);

/* Like stpcpy, but adds no NUL. */
HOTLINE_SIGNAL_SAFE char *papi_append_number(char *end, long long number);

/* Writes the text to standard error, in one piece. */
HOTLINE_SIGNAL_SAFE bool papi_print(const char *start, const char *end);

/* Inside an overflow handler it also ends the process if the debug level asks for that, because
 * exit cannot be called there. */
HOTLINE_SIGNAL_SAFE void papi_print_failure(int code);

/* Guards the tables of sets, threads and native events against other writers. */
void papi_lock_tables(void);
void papi_unlock_tables(void);

int papi_set_debug_option(PAPI_debug_option_t option);

#endif
