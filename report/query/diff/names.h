/* Which functions, files and modules of two builds are the same, although their names differ. */
#ifndef HOTLINE_QUERY_DIFF_NAMES_H
#define HOTLINE_QUERY_DIFF_NAMES_H

#include "query/diff/side.h"

/* Without what compilers append to copies and pieces, such as .isra.0 and .cold. Interned. */
const char *hotline_diff_function_name(const char *name);

/* Whether the profile has the very same code as this module of another. */
bool hotline_diff_has_build(const struct hotline_profile *profile,
                            const struct hotline_profile_module *module);

/* The name by which the function is matched with those of the other side, or NULL if it has none
 * that means anything there. Interned. */
const char *hotline_diff_common_function(const char *name,
                                         const struct hotline_profile_module *module,
                                         const struct hotline_profile *other);

/* Pairs the paths of one side with those of the other. All strings must be interned. */
struct hotline_pairing;

struct hotline_pairing *hotline_pairing_create(void);
void hotline_pairing_destroy(struct hotline_pairing *pairing);

/* A trait, such as a function that it holds, lets a renamed file be recognised. It may be NULL. */
void hotline_pairing_add(struct hotline_pairing *pairing, enum hotline_side side, const char *path,
                         const char *trait);
/* Pairs equal paths, then those that end most alike, then those that share half their traits. */
void hotline_pairing_solve(struct hotline_pairing *pairing);
/* The later path of a pair, and any other path as it is. */
const char *hotline_pairing_common(const struct hotline_pairing *pairing, enum hotline_side side,
                                   const char *path);

#endif
