#include "papi/system/kernel_text.h"

#include "base/descriptor.h"

#include <limits.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct papi_kernel_value papi_kernel_line(const char *path_format, ...)
{
    char path[PATH_MAX];
    va_list arguments;
    va_start(arguments, path_format);
    vsnprintf(path, sizeof path, path_format, arguments);
    va_end(arguments);

    struct papi_kernel_value value = {""};
    FILE *file = hotline_open_to_read(path);
    if (file) {
        if (fscanf(file, "%1023[^\n]", value.text) != 1)
            value.text[0] = '\0';
        fclose(file);
    }
    return value;
}

bool papi_kernel_fields(const char *path, papi_kernel_field_visitor *visit, void *argument)
{
    FILE *file = hotline_open_to_read(path);
    if (!file)
        return false;
    char *line = NULL;
    size_t capacity = 0;
    while (getline(&line, &capacity, file) > 1) {
        char *value = strchr(line, ':');
        if (!value)
            continue;
        char *key_end = value++;
        while (key_end > line && (key_end[-1] == ' ' || key_end[-1] == '\t'))
            key_end--;
        *key_end = '\0';
        value[strcspn(value, "\n")] = '\0';
        visit(line, value + strspn(value, " \t"), argument);
    }
    free(line);
    fclose(file);
    return true;
}

static bool next_range(const char **list, long *first, long *last)
{
    if (**list < '0' || **list > '9')
        return false;
    char *end;
    *first = strtol(*list, &end, 10);
    *last = *end == '-' ? strtol(end + 1, &end, 10) : *first;
    *list = end + (*end == ',');
    return true;
}

int papi_list_size(const char *list)
{
    long count = 0;
    for (long first, last; next_range(&list, &first, &last);)
        count += last - first + 1;
    return (int)count;
}

int papi_list_member(const char *list, int index)
{
    for (long first, last; index >= 0 && next_range(&list, &first, &last);) {
        if (index <= last - first)
            return (int)first + index;
        index -= (int)(last - first + 1);
    }
    return -1;
}
