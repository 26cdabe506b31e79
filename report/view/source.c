#include "view/source.h"

#include "base/quantity.h"

#include <string.h>
#include <sys/stat.h>

#define MOST_SOURCE_BYTES (64 << 20)
#define BYTE_ORDER_MARK "\xef\xbb\xbf"

struct source {
    char *text;       /* NULL if the file cannot be read */
    GPtrArray *lines; /* into the text */
    uint64_t mtime_ns;
    bool warned;
};

struct hotline_sources {
    GHashTable *by_path;
    GPtrArray *warnings;
};

static void free_source(void *item)
{
    struct source *source = item;
    g_free(source->text);
    g_ptr_array_unref(source->lines);
    g_free(source);
}

struct hotline_sources *hotline_sources_create(void)
{
    struct hotline_sources *sources = g_new(struct hotline_sources, 1);
    sources->by_path = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, free_source);
    sources->warnings = g_ptr_array_new_with_free_func(g_free);
    return sources;
}

void hotline_sources_destroy(struct hotline_sources *sources)
{
    if (!sources)
        return;
    g_hash_table_unref(sources->by_path);
    g_ptr_array_unref(sources->warnings);
    g_free(sources);
}

/* Compilers end a line at LF, CRLF or a lone CR. */
static void split_lines(struct source *source, size_t size)
{
    char *at = source->text, *end = at + size;
    if (g_str_has_prefix(at, BYTE_ORDER_MARK))
        at += strlen(BYTE_ORDER_MARK);
    while (at < end) {
        g_ptr_array_add(source->lines, at);
        for (; at < end && *at != '\n' && *at != '\r'; at++)
            if (*at == '\t' || !*at)
                *at = ' ';
        const bool is_crlf = at[0] == '\r' && at[1] == '\n';
        *at = '\0';
        at += is_crlf ? 2 : 1;
    }
}

static struct source *read_source(const char *path)
{
    struct source *source = g_new0(struct source, 1);
    source->lines = g_ptr_array_new();
    struct stat status;
    gsize size;
    /* Debug information can name anything, a pipe or a device included. */
    if (stat(path, &status) == 0 && S_ISREG(status.st_mode) && status.st_size > 0 &&
        status.st_size <= MOST_SOURCE_BYTES &&
        g_file_get_contents(path, &source->text, &size, NULL)) {
        source->mtime_ns = (uint64_t)status.st_mtim.tv_sec * HOTLINE_NS_PER_SECOND +
                           (uint64_t)status.st_mtim.tv_nsec;
        split_lines(source, size);
    }
    return source;
}

static bool is_newer(const struct source *source, const struct hotline_profile_module *module)
{
    uint64_t built_ns = 0;
    for (guint i = 0; i < module->copies->len; i++)
        built_ns =
            MAX(built_ns, g_array_index(module->copies, struct hotline_module_record, i).mtime_ns);
    return built_ns && source->mtime_ns > built_ns;
}

const char *hotline_sources_line(struct hotline_sources *sources,
                                 const struct hotline_profile_module *module, const char *path,
                                 uint32_t line)
{
    struct source *source = g_hash_table_lookup(sources->by_path, path);
    if (!source) {
        source = read_source(path);
        g_hash_table_insert(sources->by_path, g_strdup(path), source);
    }
    if (!source->text || !line)
        return NULL;
    const bool too_short = line > source->lines->len;
    if (!source->warned && (too_short || is_newer(source, module))) {
        source->warned = true;
        g_ptr_array_add(
            sources->warnings,
            g_strdup_printf("%s is %s %s, so its text may not be what was compiled", path,
                            too_short ? "too short for the lines in" : "newer than", module->path));
    }
    return too_short ? NULL : source->lines->pdata[line - 1];
}

const GPtrArray *hotline_sources_warnings(const struct hotline_sources *sources)
{
    return sources->warnings;
}
