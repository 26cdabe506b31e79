#include "papi/fortran/routine.h"

#include "base/array.h"

#include <string.h>

const char *papi_fortran_import(struct papi_fortran_text *copy, const char *string,
                                papi_fortran_length length)
{
    size_t size = strnlen(string, (size_t)HOTLINE_MAX(length, 0));
    while (size > 0 && string[size - 1] == ' ')
        size--;
    if (size >= sizeof copy->buffer)
        return NULL;
    memcpy(copy->buffer, string, size);
    copy->buffer[size] = '\0';
    return copy->buffer;
}

void papi_fortran_export(char *string, papi_fortran_length length, const char *text)
{
    size_t room = (size_t)HOTLINE_MAX(length, 0);
    memset(string, ' ', room);
    memcpy(string, text, strnlen(text, room));
}
