#include "fdo/spelling.h"

#include "symbol/demangle.h"

#include <glib.h>
#include <string.h>

char *hotline_spell_for_clang(const char *name)
{
    /* The suffix of -funique-internal-linkage-names is part of the name. */
    char *spelled =
        strstr(name, HOTLINE_UNIQUE_SUFFIX) ? g_strdup(name) : hotline_symbol_origin(name);
    char *promotion = strstr(spelled, ".llvm."); /* by ThinLTO */
    if (promotion)
        *promotion = '\0';
    spelled[strcspn(spelled, "@")] = '\0';
    /* One malformed line would make clang refuse the whole file. */
    for (char *at = spelled; *at; at++)
        if ((guchar)*at <= ' ' || (at == spelled && strchr("0123456789#![", *at)))
            *at = '_';
    return spelled;
}

/* Without the suffixes of clones and versions. The variants in `merged` become 2. */
static char *with_variant_2(const char *name, const char *merged)
{
    char *spelled = g_strndup(name, strcspn(name, ".@"));
    char *variant = hotline_symbol_variant(spelled);
    if (variant && strchr(merged, *variant))
        *variant = '2';
    return spelled;
}

/* Variant 4 stands for all of them in DWARF. The body is variant 2, and 1 its alias. */
char *hotline_spell_for_gcc(const char *name)
{
    return with_variant_2(name, "4");
}

char *hotline_gcc_common_name(const char *name)
{
    return with_variant_2(name, "1345");
}
