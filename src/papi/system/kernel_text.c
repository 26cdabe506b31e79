#include "papi/system/kernel_text.h"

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
    FILE *file = fopen(path, "re");
    if (file) {
        if (fscanf(file, "%1023[^\n]", value.text) != 1)
            value.text[0] = '\0';
        fclose(file);
    }
    return value;
}

bool papi_kernel_fields(const char *path, papi_kernel_field_visitor *visit, void *argument)
{
    FILE *file = fopen(path, "re");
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
