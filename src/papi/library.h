/* What every part of the PAPI interface shares. */
#ifndef HOTLINE_PAPI_LIBRARY_H
#define HOTLINE_PAPI_LIBRARY_H

#include <hotline/error.h>
#include <papi.h>

#include <stdbool.h>

bool papi_is_ready(void);

/* A public function returns its code through this, which keeps a failure for PAPI_perror and hands
 * it to the debug handler. */
int papi_result(int code);

/* The calling thread's latest failure, or PAPI_OK. */
int papi_last_error(void);

/* PAPI's code for a failure of libhotline. Sets errno along with PAPI_ESYS. */
int papi_code_of(const struct hotline_error *error);

/* Changes in the child of each fork. */
unsigned papi_fork_count(void);

/* Guards the tables of sets, threads and native events against other writers. */
void papi_lock_tables(void);
void papi_unlock_tables(void);

PAPI_debug_option_t papi_debug_option(void);
int papi_set_debug_option(PAPI_debug_option_t option);

#endif
