/* What libFuzzer calls, and what every target shares. */
#ifndef HOTLINE_TESTS_FUZZ_TARGET_H
#define HOTLINE_TESTS_FUZZ_TARGET_H

#include "format/records.h"

#include <stdio.h>
#include <stdlib.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t room, unsigned seed);
size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t room);

/* Unlike assert, it stays under NDEBUG. The sanitizer's trace names the line. */
#define REQUIRE(condition) ((condition) ? (void)0 : abort())

/* A file in memory, for code that takes a path. */
struct memory_file {
    int fd;
    char path[32];
};

struct memory_file memory_file_make(const uint8_t *data, size_t size);

/* The bytes with a terminator, in a block of just that size. The caller frees it. */
char *text_of(const uint8_t *data, size_t size);

#endif
