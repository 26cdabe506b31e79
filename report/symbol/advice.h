#ifndef HOTLINE_SYMBOL_ADVICE_H
#define HOTLINE_SYMBOL_ADVICE_H

/* How to get debug information for the module at this path. Release it with g_free. */
char *hotline_advice_to_get_debug_info(const char *path);

#endif
