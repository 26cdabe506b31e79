#ifndef HOTLINE_TESTS_PAPI_CALLS_EXPECT_H
#define HOTLINE_TESTS_PAPI_CALLS_EXPECT_H

#include <papi.h>
#include <stdio.h>
#include <stdlib.h>

static inline void expect_equal(long long actual, long long wanted, const char *what, int line)
{
    if (actual != wanted) {
        fprintf(stderr, "line %d: %s is %lld, not %lld\n", line, what, actual, wanted);
        exit(EXIT_FAILURE);
    }
}

#define EXPECT(actual, wanted) expect_equal(actual, wanted, #actual, __LINE__)
#define EXPECT_OK(call) EXPECT(call, PAPI_OK)
#define EXPECT_TRUE(condition) EXPECT(!!(condition), 1)

#endif
