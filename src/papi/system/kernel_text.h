/* Values from the text files of /proc and /sys. */
#ifndef HOTLINE_PAPI_SYSTEM_KERNEL_TEXT_H
#define HOTLINE_PAPI_SYSTEM_KERNEL_TEXT_H

#include <stdbool.h>

/* Longer values are cut. */
struct papi_kernel_value {
    char text[1024];
};

/* The first line of a file; empty if it cannot be read. */
__attribute__((format(printf, 1, 2))) struct papi_kernel_value
papi_kernel_line(const char *path_format, ...);

typedef void papi_kernel_field_visitor(const char *key, const char *value, void *argument);

/* Visits the "key: value" lines up to the first empty line. False if the file cannot be opened. */
bool papi_kernel_fields(const char *path, papi_kernel_field_visitor *visit, void *argument);

/* Of a list written like 0-3,8. The member is -1 if there is none at that index. */
int papi_list_size(const char *list);
int papi_list_member(const char *list, int index);

#endif
