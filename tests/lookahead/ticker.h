/* For the libraries that are preloaded into a single-threaded program. */
#ifndef HOTLINE_TESTS_LOOKAHEAD_TICKER_H
#define HOTLINE_TESTS_LOOKAHEAD_TICKER_H

#include <signal.h>
#include <stdint.h>

typedef void signal_handler(int number, siginfo_t *info, void *context);

/* A number from the environment. */
uint64_t setting(const char *name, uint64_t otherwise);

/* Starts look-ahead, and makes the timer. Exits if that fails. */
void ticker_init(signal_handler *tick);

/* On a stack of its own, with every signal blocked. */
void ticker_handle(int number, signal_handler *handler);

/* One tick after so long, or none after 0. */
void ticker_arm(uint64_t delay_us);

#endif
