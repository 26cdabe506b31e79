/* In C++, angle brackets hold only arguments, which can go. Rust also puts the type that a method
 * belongs to between them, as in <Vec<T> as Drop>::drop, and that is the part to keep. */
#include "symbol/function_name.h"

#include <glib.h>
#include <stdbool.h>
#include <string.h>

/* The length of the token here. Brackets within a longer token do not nest. */
static size_t token_length(const char *at)
{
    static const char *const tokens[] = {
        "(anonymous namespace)",
        "operator()",
        "operator<=>",
        "operator<<",
        "operator>>",
        "operator<",
        "operator>",
        "->",
    };
    for (size_t i = 0; i < G_N_ELEMENTS(tokens); i++)
        if (*at == *tokens[i] && g_str_has_prefix(at, tokens[i]))
            return strlen(tokens[i]);
    return 1;
}

/* Just past the bracket that closes the one at `at`, or NULL if there is no such pair. */
static const char *skip_group(const char *at)
{
    if (token_length(at) > 1 || (*at != '<' && *at != '('))
        return NULL;
    for (size_t depth = 0; *at; at += token_length(at)) {
        if (token_length(at) > 1)
            continue;
        depth += *at == '<' || *at == '(';
        if ((*at == '>' || *at == ')') && !--depth)
            return at + 1;
    }
    return NULL;
}

/* Where the text first occurs outside brackets, or NULL. */
static const char *find_outside_groups(const char *at, const char *text)
{
    for (size_t depth = 0; *at; at += token_length(at)) {
        if (!depth && g_str_has_prefix(at, text))
            return at;
        if (token_length(at) == 1) {
            depth += *at == '<' || *at == '(';
            depth -= depth && (*at == '>' || *at == ')');
        }
    }
    return NULL;
}

char **hotline_function_name_split(const char *name)
{
    GPtrArray *parts = g_ptr_array_new();
    const bool is_folded = g_str_has_suffix(name, HOTLINE_FOLDED_MARK);
    for (const char *end; is_folded && (end = find_outside_groups(name, HOTLINE_FOLDED_SEPARATOR));
         name = end + strlen(HOTLINE_FOLDED_SEPARATOR))
        g_ptr_array_add(parts, g_strndup(name, (size_t)(end - name)));
    const size_t length = strlen(name);
    g_ptr_array_add(
        parts,
        g_strndup(name, length - (is_folded ? MIN(length, strlen(HOTLINE_FOLDED_MARK)) : 0)));
    g_ptr_array_add(parts, NULL);
    return (char **)g_ptr_array_free(parts, false);
}

/* Whether Rust's <Type as Trait> or <impl Trait for Type> starts at `at`. */
static bool opens_owner(const char *name, const char *at)
{
    if (*at != '<')
        return false;
    const size_t before = (size_t)(at - name), separator = strlen(HOTLINE_FOLDED_SEPARATOR);
    return !before || g_str_has_prefix(at, "<impl ") ||
           (before >= separator && g_str_has_prefix(at - separator, HOTLINE_FOLDED_SEPARATOR));
}

static void drop_last_word(GString *text)
{
    size_t length = text->len;
    while (length && (g_ascii_isalnum(text->str[length - 1]) || text->str[length - 1] == '_' ||
                      text->str[length - 1] & 0x80))
        length--;
    g_string_truncate(text, length);
}

char *hotline_function_name_fold(const char *name, unsigned depth, const char *ellipsis)
{
    GString *folded = g_string_new("");
    unsigned open = 0;
    bool in_owner = false;
    for (const char *at = name; *at;) {
        const size_t length = token_length(at);
        const bool is_owner = !open && opens_owner(name, at);
        in_owner = is_owner || (in_owner && open);
        /* An owner is never folded. At the last step it loses the paths of its modules. */
        const unsigned fold_at = in_owner ? MAX(depth, 2) : depth;
        const char *end = open + 1 == fold_at ? skip_group(at) : NULL;
        if (end && (size_t)(end - at) > strlen(ellipsis) + 2) {
            g_string_append_printf(folded, "%c%s%c", *at, ellipsis, end[-1]);
            at = end;
        } else if (in_owner && depth == 1 && g_str_has_prefix(at, "::") && at[-1] != '>' &&
                   at[2] != '{' && at[2] != '<') {
            drop_last_word(folded);
            at += 2;
        } else {
            open += length == 1 && (*at == '<' || *at == '(');
            open -= length == 1 && open && (*at == '>' || *at == ')');
            g_string_append_len(folded, at, (gssize)length);
            at += length;
        }
    }
    return g_string_free(folded, false);
}

/* The type in the owner from `start` to `end`, without its arguments. */
static void append_owner(GString *bare, const char *start, const char *end)
{
    g_autofree char *inside = g_strndup(start + 1, (size_t)(end - start - 2));
    const char *type = inside;
    if (g_str_has_prefix(inside, "impl ")) {
        const char *link = find_outside_groups(inside, " for ");
        type = link ? link + strlen(" for ") : inside + strlen("impl ");
    }
    const char *trait = find_outside_groups(type, " as ");
    const char *type_end = trait ? trait : type + strlen(type);
    for (const char *at = type; at < type_end;) {
        const char *arguments_end = *at == '<' && at != type ? skip_group(at) : NULL;
        if (!arguments_end)
            g_string_append_c(bare, *at);
        at = arguments_end ? arguments_end : at + 1;
    }
}

static char *bare_name(const char *name)
{
    GString *bare = g_string_new("");
    for (const char *at = name; *at;) {
        const char *end = skip_group(at);
        /* Go's (*Type).Method. */
        if (end && *at == '(' && *end == '.')
            end = NULL;
        /* Parameters that are followed by a scope belong to the function around a lambda. */
        if (end && *at == '(' && at != name && !strstr(end, "::") && *end != '#')
            break;
        if (!end)
            g_string_append_len(bare, at, (gssize)token_length(at));
        else if (opens_owner(name, at) && g_str_has_prefix(end, "::"))
            append_owner(bare, at, end);
        else if (*at == '<' && g_str_has_suffix(bare->str, "::")) /* Rust's ::<T> */
            g_string_truncate(bare, bare->len - 2);
        at = end ? end : at + token_length(at);
    }
    return g_strchomp(g_string_free(bare, false));
}

char *hotline_function_name_bare(const char *name)
{
    if (!g_str_has_suffix(name, HOTLINE_FOLDED_MARK))
        return bare_name(name);
    g_auto(GStrv) parts = hotline_function_name_split(name);
    for (char **part = parts; *part; part++) {
        g_autofree char *whole = *part;
        *part = bare_name(whole);
    }
    g_autofree char *joined = g_strjoinv(HOTLINE_FOLDED_SEPARATOR, parts);
    return g_strconcat(joined, HOTLINE_FOLDED_MARK, NULL);
}

char *hotline_function_name_tag(const char *name)
{
    g_autofree char *digest = g_compute_checksum_for_string(G_CHECKSUM_SHA1, name, -1);
    return g_strdup_printf(" #%.6s", digest);
}
