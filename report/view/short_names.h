/* The names of the functions that are shown together, made to fit. */
#ifndef HOTLINE_VIEW_SHORT_NAMES_H
#define HOTLINE_VIEW_SHORT_NAMES_H

#include <stddef.h>

/* Shortens each printable name to `width` columns, as hotline_text_fit does, except that names
 * that differ stay different if the width is at least 10. --function takes any of the results.
 * Release them with g_strfreev. */
char **hotline_short_names(const char *const *names, size_t count, size_t width,
                           const char *ellipsis);

#endif
