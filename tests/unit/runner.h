#ifndef HOTLINE_TESTS_RUNNER_H
#define HOTLINE_TESTS_RUNNER_H

#include <check.h>

/* Each test program defines its one suite. */
Suite *test_suite(void);

/* Builds a suite from a NULL-terminated list of tests. */
Suite *suite_of(const char *name, const TTest *const *tests);

/* For tests that need something which may be absent. */
void suite_add_tests(Suite *suite, const TTest *const *tests);

#define TESTS(...) ((const TTest *const[]){__VA_ARGS__, NULL})
#define SUITE_OF(name, ...) suite_of(name, TESTS(__VA_ARGS__))

#endif
