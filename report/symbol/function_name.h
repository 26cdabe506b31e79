/* Shorter forms of demangled names. The caller frees each result. */
#ifndef HOTLINE_SYMBOL_FUNCTION_NAME_H
#define HOTLINE_SYMBOL_FUNCTION_NAME_H

/* Puts `ellipsis` for what is inside the brackets that are nested `depth` deep; 1 is outermost. */
char *hotline_function_name_fold(const char *name, unsigned depth, const char *ellipsis);

/* Without template arguments, parameters and what follows them: "std::vector::push_back". */
char *hotline_function_name_bare(const char *name);

/* " #1a2b3c", which stands for the whole name after a form that is too short to tell it. */
char *hotline_function_name_tag(const char *name);

/* Functions that share their code are named "first | second [same code]". */
#define HOTLINE_FOLDED_SEPARATOR " | "
#define HOTLINE_FOLDED_MARK " [same code]"

/* The functions in such a name, or else the name alone. Release them with g_strfreev. */
char **hotline_function_name_split(const char *name);

#endif
