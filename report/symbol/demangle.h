#ifndef HOTLINE_SYMBOL_DEMANGLE_H
#define HOTLINE_SYMBOL_DEMANGLE_H

/* The readable form of a C++, Rust or gfortran symbol, or else the symbol itself, in either case
 * without its ELF version. Release it with g_free. */
char *hotline_demangle(const char *symbol);

/* The same for the source function that a symbol came from: without the suffix that marks a
 * compiler's copy or fragment, such as ".cold" or ".constprop.0". */
char *hotline_demangle_origin(const char *symbol);

/* The symbol without that suffix, still mangled. Release it with g_free. */
char *hotline_symbol_origin(const char *symbol);

/* In the symbol of a C++ constructor or destructor, the digit that tells its variant, as in "C2".
 * NULL in any other symbol. */
char *hotline_symbol_variant(char *symbol);

#endif
