/* How the compilers spell a function's name in their profiles. Release the results with g_free. */
#ifndef HOTLINE_FDO_SPELLING_H
#define HOTLINE_FDO_SPELLING_H

/* With -funique-internal-linkage-names, which pseudo-probes imply, Clang appends this and a hash of
 * the source's path, as it was spelled, to the names of static functions. */
#define HOTLINE_UNIQUE_SUFFIX ".__uniq."

char *hotline_spell_for_clang(const char *name);
char *hotline_spell_for_gcc(const char *name);

/* The same for all of GCC's clones of a function, and for all variants of a constructor or
 * destructor that share its source. */
char *hotline_gcc_common_name(const char *name);

#endif
