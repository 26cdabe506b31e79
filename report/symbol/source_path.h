#ifndef HOTLINE_SYMBOL_SOURCE_PATH_H
#define HOTLINE_SYMBOL_SOURCE_PATH_H

/* Joins the parts of a path, each relative to the one before unless it is absolute, and removes
 * "." and ".." so that one file gets one name. `base` and `folder` may be NULL. Release the result
 * with g_free. */
char *hotline_source_path(const char *base, const char *folder, const char *name);

#endif
