/* Shortening drops parameters and template arguments first, and they are all that tells overloads
 * apart. So names that would look alike keep their own word and the words at which they part from
 * one another, as in "add(…double>…". Where even that does not fit, each gets a tag. */
#include "view/short_names.h"

#include "symbol/function_name.h"
#include "view/text.h"

#include <glib.h>
#include <stdbool.h>
#include <string.h>

/* Each name is compared with all that look like it. */
#define MOST_COMPARED 32
#define WORD_REACH_BYTES 12

struct shortening {
    GHashTable *short_of; /* by the whole name */
    size_t width;
    const char *ellipsis;
};

/* Returns NULL for a name that is to stay as it is. */
typedef char *name_remedy(const struct shortening *shortening, const char *name,
                          const GPtrArray *alike);

static bool is_in_word(char c)
{
    return g_ascii_isalnum(c) || c == '_' || c & 0x80;
}

static bool continues_character(char c)
{
    return (c & 0xc0) == 0x80;
}

static void keep_word(const char *name, size_t at, bool *kept)
{
    size_t start = at, end = at + (name[at] != '\0');
    while (start && (continues_character(name[start]) ||
                     (is_in_word(name[start - 1]) && at - start < WORD_REACH_BYTES)))
        start--;
    while (continues_character(name[end]) || (is_in_word(name[end]) && end - at < WORD_REACH_BYTES))
        end++;
    memset(kept + start, true, end - start);
}

/* The name without its scope, and the bracket after it. */
static void keep_own_word(const char *name, bool *kept)
{
    g_autofree char *bare = hotline_function_name_bare(name);
    const char *scope = g_strrstr(bare, "::"), *own = scope ? scope + 2 : bare;
    const size_t length = strlen(own);
    for (const char *at = name; length && (at = strstr(at, own)); at++)
        if (strchr("(<", at[length])) {
            memset(kept + (at - name), true, length + 1);
            return;
        }
}

static char *join_kept(const char *name, const bool *kept, const char *ellipsis)
{
    GString *text = g_string_new("");
    for (size_t i = 0; name[i]; i++)
        if (kept[i])
            g_string_append_c(text, name[i]);
        else if (!i || kept[i - 1])
            g_string_append(text, ellipsis);
    return g_string_free(text, false);
}

static char *keep_differences(const struct shortening *shortening, const char *name,
                              const GPtrArray *alike)
{
    if (alike->len > MOST_COMPARED)
        return NULL;
    size_t end = strlen(name);
    bool *kept = g_new0(bool, end + 1);
    keep_own_word(name, kept);
    for (guint i = 0; i < alike->len; i++) {
        const char *other = alike->pdata[i];
        size_t common = 0;
        while (name[common] && name[common] == other[common])
            common++;
        if (other != name)
            keep_word(name, common, kept);
    }
    while (end && !kept[end - 1])
        end--;
    /* What room is left goes to the text after the last difference. */
    char *best = NULL;
    for (;;) {
        g_autofree char *text = join_kept(name, kept, shortening->ellipsis);
        if (hotline_text_width(text) > shortening->width)
            break;
        g_free(best);
        best = g_steal_pointer(&text);
        if (!name[end])
            break;
        for (const size_t next = (size_t)(g_utf8_next_char(name + end) - name); end < next;)
            kept[end++] = true;
    }
    g_free(kept);
    return best;
}

static char *add_tag(const struct shortening *shortening, const char *name,
                     const GPtrArray *alike G_GNUC_UNUSED)
{
    g_autofree char *tag = hotline_function_name_tag(name);
    if (shortening->width < strlen(tag) + hotline_text_width(shortening->ellipsis))
        return NULL;
    g_autofree char *head = hotline_text_fit(name, shortening->width - strlen(tag),
                                             HOTLINE_CUT_FUNCTION, shortening->ellipsis);
    return g_strconcat(head, tag, NULL);
}

static void tell_apart(const struct shortening *shortening, name_remedy *remedy)
{
    g_autoptr(GHashTable) groups =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_ptr_array_unref);
    GHashTableIter iterator;
    void *key, *value;
    g_hash_table_iter_init(&iterator, shortening->short_of);
    while (g_hash_table_iter_next(&iterator, &key, &value)) {
        if (!g_hash_table_contains(groups, value))
            g_hash_table_insert(groups, g_strdup(value), g_ptr_array_new());
        g_ptr_array_add(g_hash_table_lookup(groups, value), key);
    }
    g_hash_table_iter_init(&iterator, groups);
    while (g_hash_table_iter_next(&iterator, &key, &value)) {
        const GPtrArray *alike = value;
        for (guint i = 0; alike->len > 1 && i < alike->len; i++) {
            char *name = alike->pdata[i];
            char *better = strcmp(name, key) != 0 ? remedy(shortening, name, alike) : NULL;
            if (better)
                g_hash_table_insert(shortening->short_of, name, better);
        }
    }
}

char **hotline_short_names(const char *const *names, size_t count, size_t width,
                           const char *ellipsis)
{
    g_autoptr(GHashTable) short_of = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, g_free);
    for (size_t i = 0; i < count; i++)
        if (!g_hash_table_contains(short_of, names[i]))
            g_hash_table_insert(short_of, (char *)names[i],
                                hotline_text_fit(names[i], width, HOTLINE_CUT_FUNCTION, ellipsis));
    const struct shortening shortening = {short_of, width, ellipsis};
    tell_apart(&shortening, keep_differences);
    tell_apart(&shortening, add_tag);
    char **shortened = g_new0(char *, count + 1);
    for (size_t i = 0; i < count; i++)
        shortened[i] = g_strdup(g_hash_table_lookup(short_of, names[i]));
    return shortened;
}
