/* Pairs the lines of one function in two builds, by the columns at which they have code. */
#ifndef HOTLINE_QUERY_DIFF_ALIGN_H
#define HOTLINE_QUERY_DIFF_ALIGN_H

#include <glib.h>
#include <stdint.h>

/* The arrays below hold these, by rising number. */
struct hotline_code_line {
    uint32_t number;
    uint32_t later_number; /* 0 if there is none */
    uint32_t instruction_count;
    uint64_t columns; /* a bit for each column that has code, modulo 64 */
};

/* NULL if the line has no code. */
const struct hotline_code_line *hotline_code_lines_find(const GArray *lines, uint32_t number);
/* Adds the line if it is new. */
struct hotline_code_line *hotline_code_lines_add(GArray *lines, uint32_t number);
/* Adds one instruction, whose column is 0 if unknown. */
void hotline_code_lines_count(GArray *lines, uint32_t number, uint32_t column);

/* Sets the later numbers in `before`. */
void hotline_code_lines_align(GArray *before, const GArray *after);

/* The last step of that: a line with no later number keeps its distance from the paired line above,
 * if there is room for it. `shift` is for those above the first pair. */
void hotline_code_lines_fill(GArray *before, int64_t shift);

#endif
