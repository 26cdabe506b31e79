#ifndef HOTLINE_BASE_QUOTE_H
#define HOTLINE_BASE_QUOTE_H

/* Joins a NULL-terminated list so that a POSIX shell reads the same words back. The caller frees
 * the result, which is NULL when memory runs out. */
char *hotline_quote_words(const char *const words[]);

#endif
