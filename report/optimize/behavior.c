#include "optimize/behavior.h"

#include "optimize/files.h"

#include <string.h>

#define MOST_TEXT_BYTES (4 << 20)
#define SHOWN_BYTES 100

#define NUMBER "[0-9]+([.,:][0-9]+)*(e[-+]?[0-9]+)?"
#define TIME_UNIT "([mun]|\xc2\xb5|milli|micro|nano)?s(ec(ond)?s?)?"
#define UNIT_AFTER                                                                               \
    "[ \\t]*(" TIME_UNIT "|m[0-9.]+s|[a-z]* ?(/|per )" TIME_UNIT "|[kmgt]?(fps|bps|flops)|mips|" \
    "cycles|ticks|user|system|elapsed|%cpu)\\b"
#define LABEL_BEFORE "\\b(time|elapsed|took|real|user|sys|duration|seconds)[ \\t:=]+\\K"

enum strictness {
    SAME_LINES,
    SAME_LINES_IN_ANY_ORDER,
    SAME_STEADY_WORDS, /* in their places */
    SAME_STEADY_LINES, /* anywhere, and among any others */
};

struct command_output {
    char *path, *name;
    enum strictness strictness;
    bool is_optional;         /* some plain run did not write it */
    char **lines;             /* of the first plain run */
    GHashTable *steady_lines; /* those of them that were in every plain run */
    GHashTable *varying;      /* places of words that were not the same in every plain run */
};

static void destroy_output(void *pointer)
{
    struct command_output *output = pointer;
    g_hash_table_unref(output->steady_lines);
    g_hash_table_unref(output->varying);
    g_strfreev(output->lines);
    g_free(output->path);
    g_free(output->name);
    g_free(output);
}

GPtrArray *hotline_behavior_create(void)
{
    return g_ptr_array_new_with_free_func(destroy_output);
}

void hotline_behavior_add_output(GPtrArray *behavior, const char *path, const char *name)
{
    struct command_output *output = g_new(struct command_output, 1);
    *output = (struct command_output){
        .path = g_strdup(path),
        .name = g_strdup(name),
        .steady_lines = g_hash_table_new(g_str_hash, g_str_equal),
        .varying = g_hash_table_new_full(g_int64_hash, g_int64_equal, g_free, NULL),
    };
    g_ptr_array_add(behavior, output);
}

/* What is not a short text becomes one line with its checksum. */
static char **read_lines(const char *path)
{
    static GRegex *times;
    if (!times)
        times = g_regex_new(" *\\b" NUMBER UNIT_AFTER "|" LABEL_BEFORE NUMBER,
                            G_REGEX_RAW | G_REGEX_CASELESS | G_REGEX_OPTIMIZE, 0, NULL);
    g_autoptr(GMappedFile) file = g_mapped_file_new(path, FALSE, NULL);
    const size_t size_bytes = file ? g_mapped_file_get_length(file) : 0;
    const char *bytes = size_bytes ? g_mapped_file_get_contents(file) : "";
    g_autofree char *text = NULL;
    if (size_bytes <= MOST_TEXT_BYTES && !memchr(bytes, 0, size_bytes))
        text = g_regex_replace_literal(times, bytes, (gssize)size_bytes, 0, " <time>", 0, NULL);
    if (!text) {
        g_autofree char *sum =
            g_compute_checksum_for_data(G_CHECKSUM_MD5, (const guchar *)bytes, size_bytes);
        text = g_strconcat("checksum:", sum, NULL);
    }
    return g_strsplit_set(text, "\n", -1);
}

static const char *first_different(char **expected, char **lines)
{
    while (*expected && *lines && strcmp(*expected, *lines) == 0)
        expected++, lines++;
    return *expected ? *expected : *lines ? "" : NULL;
}

static int compare_lines(const void *one, const void *other)
{
    return strcmp(*(char *const *)one, *(char *const *)other);
}

/* The lines themselves are borrowed. */
static char **sorted(char **lines)
{
    const size_t count = g_strv_length(lines);
    char **copy = g_memdup2(lines, (count + 1) * sizeof *lines);
    qsort(copy, count, sizeof *copy, compare_lines);
    return copy;
}

/* Words are runs of letters, digits and points, so that "t=1.5,sum=7" keeps its sum. */
static size_t next_word(const char **text)
{
    while (**text && !g_ascii_isalnum(**text))
        ++*text;
    size_t length = 0;
    while (g_ascii_isalnum((*text)[length]) || (*text)[length] == '.')
        length++;
    return length;
}

static const char *first_with_different_word(struct command_output *output, char **lines,
                                             bool learns)
{
    if (g_strv_length(lines) != g_strv_length(output->lines))
        return "";
    for (int64_t line = 0; lines[line]; line++) {
        const char *expected = output->lines[line], *found = lines[line];
        for (int64_t place = line << 32;; place++) {
            const size_t length = next_word(&expected), found_length = next_word(&found);
            if (!length && !found_length)
                break;
            const bool differs = length != found_length || memcmp(expected, found, length) != 0;
            if (differs && !g_hash_table_contains(output->varying, &place)) {
                if (!learns)
                    return output->lines[line];
                g_hash_table_add(output->varying, g_memdup2(&place, sizeof place));
            }
            expected += length;
            found += found_length;
        }
    }
    return NULL;
}

static const char *first_missing_line(struct command_output *output, char **lines, bool learns)
{
    g_autoptr(GHashTable) found = g_hash_table_new(g_str_hash, g_str_equal);
    for (; *lines; lines++)
        g_hash_table_add(found, *lines);
    for (char **line = output->lines; *line; line++) {
        if (g_hash_table_contains(found, *line))
            continue;
        if (learns)
            g_hash_table_remove(output->steady_lines, *line);
        else if (g_hash_table_contains(output->steady_lines, *line))
            return *line;
    }
    return NULL;
}

/* A plain line that is not matched, "" if there is none to blame, or NULL if all is well. */
static const char *mismatch(struct command_output *output, char **lines, enum strictness strictness)
{
    switch (strictness) {
    case SAME_LINES:
        return first_different(output->lines, lines);
    case SAME_LINES_IN_ANY_ORDER: {
        g_autofree char **expected = sorted(output->lines);
        g_autofree char **found = sorted(lines);
        return first_different(expected, found);
    }
    case SAME_STEADY_WORDS:
        return first_with_different_word(output, lines, false);
    case SAME_STEADY_LINES:
        break;
    }
    return first_missing_line(output, lines, false);
}

static void learn(struct command_output *output)
{
    g_auto(GStrv) lines = read_lines(output->path);
    if (!output->lines) {
        output->lines = g_steal_pointer(&lines);
        for (char **line = output->lines; *line; line++)
            g_hash_table_add(output->steady_lines, *line);
        return;
    }
    if (!first_different(output->lines, lines))
        return;
    first_missing_line(output, lines, true);
    first_with_different_word(output, lines, true);
    while (output->strictness < SAME_STEADY_LINES && mismatch(output, lines, output->strictness))
        output->strictness++;
}

void hotline_behavior_learn(GPtrArray *behavior, int64_t start_ns)
{
    for (guint i = 0; i < behavior->len; i++) {
        struct command_output *output = behavior->pdata[i];
        output->is_optional |= !hotline_file_changed_between(output->path, start_ns, INT64_MAX);
        learn(output);
    }
}

struct observed_output {
    char **lines;
    bool was_written; /* otherwise the lines are those of an earlier run */
};

static void destroy_observed(void *pointer)
{
    struct observed_output *observed = pointer;
    g_strfreev(observed->lines);
    g_free(observed);
}

GPtrArray *hotline_behavior_observe(const GPtrArray *behavior, int64_t start_ns)
{
    GPtrArray *observed = g_ptr_array_new_with_free_func(destroy_observed);
    for (guint i = 0; i < behavior->len; i++) {
        const char *path = ((const struct command_output *)behavior->pdata[i])->path;
        const struct observed_output one = {
            read_lines(path), hotline_file_changed_between(path, start_ns, INT64_MAX)};
        g_ptr_array_add(observed, g_memdup2(&one, sizeof one));
    }
    return observed;
}

static char *find_difference(const GPtrArray *behavior, const GPtrArray *observed,
                             enum strictness strictest)
{
    for (guint i = 0; i < behavior->len; i++) {
        struct command_output *output = behavior->pdata[i];
        const struct observed_output *seen = observed->pdata[i];
        if (!seen->was_written && !output->is_optional)
            return g_strdup_printf("%s is not written", output->name);
        const char *line = mismatch(output, seen->lines, MAX(output->strictness, strictest));
        if (line && *line)
            return g_strdup_printf("%s differs where the plain build's has '%.*s'", output->name,
                                   SHOWN_BYTES, line);
        if (line)
            return g_strdup_printf("%s differs from the plain build's", output->name);
    }
    return NULL;
}

char *hotline_behavior_difference(const GPtrArray *behavior, const GPtrArray *observed)
{
    return find_difference(behavior, observed, SAME_LINES);
}

bool hotline_behavior_agrees_in_any_order(const GPtrArray *behavior, const GPtrArray *observed)
{
    g_autofree char *difference = find_difference(behavior, observed, SAME_LINES_IN_ANY_ORDER);
    return !difference;
}
