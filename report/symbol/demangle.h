#ifndef HOTLINE_SYMBOL_DEMANGLE_H
#define HOTLINE_SYMBOL_DEMANGLE_H

/* The readable form of a C++, Rust or gfortran symbol, or else the symbol itself, in either case
 * without its ELF version. Release it with g_free. */
char *hotline_demangle(const char *symbol);

/* The same for the source function that a symbol came from: without the suffix that marks a
 * compiler's copy or fragment, such as ".cold" or ".constprop.0". */
char *hotline_demangle_origin(const char *symbol);

#endif
