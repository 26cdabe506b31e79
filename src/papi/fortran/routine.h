/* Defining subroutines for Fortran, whose arguments all come by reference. */
#ifndef HOTLINE_PAPI_FORTRAN_ROUTINE_H
#define HOTLINE_PAPI_FORTRAN_ROUTINE_H

#include <papi.h>

/* Exports `spelling` as one more name of papif_NAME. */
#define PAPI_FORTRAN_ALIAS(name, spelling)    \
    extern __typeof__(papif_##name)(spelling) \
        __attribute__((alias("papif_" #name), visibility("default")))

/* Begins the definition of a subroutine under each name that some compiler gives it. The man page
 * of PAPI_NAME shows it, with a comment above it that begins with two stars. Without such a
 * function, it goes on the page of the first function that this comment names. */
#define PAPI_FORTRAN(name, NAME, ...)                                      \
    __attribute__((visibility("default"))) void papif_##name(__VA_ARGS__); \
    PAPI_FORTRAN_ALIAS(name, papif_##name##_);                             \
    PAPI_FORTRAN_ALIAS(name, papif_##name##__);                            \
    PAPI_FORTRAN_ALIAS(name, PAPIF_##NAME);                                \
    void papif_##name(__VA_ARGS__)

/* The length of each string follows the other arguments. Compilers pass an int or a size_t, and
 * reading an int is right for both. */
typedef int papi_fortran_length;

/* A C copy of a Fortran string, without its trailing blanks. */
struct papi_fortran_text {
    char buffer[PAPI_HUGE_STR_LEN];
};

/* Returns the copy, or NULL, which PAPI's calls refuse, if it would not fit. */
const char *papi_fortran_import(struct papi_fortran_text *copy, const char *string,
                                papi_fortran_length length);

/* As a temporary that lasts to the end of the block. */
#define PAPI_FORTRAN_TEXT(string, length) \
    papi_fortran_import(&(struct papi_fortran_text){""}, string, length)

/* Assigns as Fortran does: cuts `text`, or pads it with blanks. */
void papi_fortran_export(char *string, papi_fortran_length length, const char *text);

#endif
