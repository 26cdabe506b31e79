#include "fdo/profile_reader.h"

#include "elf/cursor.h"
#include "fdo/gcc_layout.h"
#include "symbol/intern.h"

#include <stdio.h>

#define DEEPEST_INLINING 1000
#define WORD 4
#define COUNTER 8
/* What LLVM's binary formats begin with, after a byte that tells which. */
#define LLVM_BINARY_MAGIC "\xe4\xd0\xb1\xf4\xc9\x94\xa8\x53"

struct gcc_reader {
    struct hotline_cursor cursor;
    uint32_t version;
    GPtrArray *names;
};

static uint32_t take_word(struct gcc_reader *reader)
{
    return (uint32_t)hotline_cursor_unsigned(&reader->cursor, WORD);
}

static const char *take_string(struct gcc_reader *reader)
{
    const uint64_t size_bytes = (uint64_t)take_word(reader) * (reader->version == 1 ? WORD : 1);
    struct hotline_cursor text = hotline_cursor_take(&reader->cursor, size_bytes);
    const char *string = hotline_cursor_string(&text);
    return hotline_intern(string ? string : "");
}

static void expect_tag(struct gcc_reader *reader, uint32_t tag)
{
    if (take_word(reader) != tag)
        hotline_cursor_fail(&reader->cursor);
}

static void read_names(struct gcc_reader *reader)
{
    struct hotline_cursor *cursor = &reader->cursor;
    if (reader->version >= 3) {
        expect_tag(reader, HOTLINE_GCC_TAG_SUMMARY);
        hotline_cursor_skip(cursor, 5 * (size_t)COUNTER);
        hotline_cursor_skip(cursor,
                            hotline_cursor_unsigned(cursor, COUNTER) * (WORD + 2 * COUNTER));
    }
    expect_tag(reader, HOTLINE_GCC_TAG_NAMES);
    take_word(reader);
    for (uint32_t files = reader->version >= 3 ? take_word(reader) : 0; files && !cursor->failed;
         files--)
        take_string(reader);
    for (uint32_t count = take_word(reader); count && !cursor->failed; count--) {
        g_ptr_array_add(reader->names, (char *)take_string(reader));
        hotline_cursor_skip(cursor, reader->version >= 3 ? WORD : 0);
    }
}

/* NOLINTNEXTLINE(misc-no-recursion): `depth` bounds it */
static void read_gcc_body(struct gcc_reader *reader, struct hotline_source_body *caller,
                          uint32_t location, unsigned depth)
{
    struct hotline_cursor *cursor = &reader->cursor;
    const uint32_t index = take_word(reader);
    if (index >= reader->names->len || depth > DEEPEST_INLINING) {
        hotline_cursor_fail(cursor);
        return;
    }
    struct hotline_source_body *body =
        hotline_source_body_inlined(caller, location, reader->names->pdata[index]);
    uint32_t lines = take_word(reader), calls = take_word(reader);
    for (; lines && !cursor->failed; lines--) {
        struct hotline_counted_line *line = hotline_source_body_line(body, take_word(reader));
        const uint64_t targets = take_word(reader);
        line->count += (double)hotline_cursor_unsigned(cursor, COUNTER);
        hotline_cursor_skip(cursor, targets * (WORD + 2 * COUNTER));
    }
    for (; calls && !cursor->failed; calls--)
        read_gcc_body(reader, body, take_word(reader), depth + 1);
}

static bool read_gcc(struct hotline_bytes bytes, struct hotline_source_body *root)
{
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    struct gcc_reader reader = {hotline_cursor_at(bytes, WORD), .names = names};
    reader.version = take_word(&reader);
    take_word(&reader);
    read_names(&reader);
    expect_tag(&reader, HOTLINE_GCC_TAG_FUNCTIONS);
    take_word(&reader);
    for (uint32_t count = take_word(&reader); count && !reader.cursor.failed; count--) {
        hotline_cursor_skip(&reader.cursor, reader.version >= 3 ? 2 * COUNTER : COUNTER);
        read_gcc_body(&reader, root, 0, 0);
    }
    return !reader.cursor.failed && reader.version >= 1 && reader.version <= 3;
}

/* Cuts ":COUNT" off the end. */
static bool cut_count(char *text)
{
    char *colon = strrchr(text, ':');
    if (!colon || colon == text || !g_ascii_isdigit(colon[1]) ||
        colon[1 + strspn(colon + 1, "0123456789")])
        return false;
    *colon = '\0';
    return true;
}

/* `path` holds the root and the bodies that the line above was in. */
static bool read_llvm_line(char *text, GPtrArray *path)
{
    const size_t depth = strspn(text, " ");
    char *rest = g_strchomp(text + depth);
    if (!*rest || *rest == '#')
        return true;
    if (depth >= path->len || depth > DEEPEST_INLINING)
        return false;
    g_ptr_array_set_size(path, (int)depth + 1);
    struct hotline_source_body *body = path->pdata[depth];
    uint64_t location = 0;
    if (depth && *rest == '!') {
        if (g_str_has_prefix(rest, "!CFGChecksum:"))
            body->checksum = g_ascii_strtoull(strchr(rest, ':') + 1, NULL, 10);
        return true;
    }
    if (depth) {
        location = g_ascii_strtoull(rest, &rest, 10) << HOTLINE_LOCATION_BITS;
        location |=
            *rest == '.' ? g_ascii_strtoull(rest + 1, &rest, 10) & HOTLINE_LOCATION_MASK : 0;
        if (!g_str_has_prefix(rest, ": "))
            return false;
        rest += strlen(": ");
    }
    if (depth && g_ascii_isdigit(*rest)) {
        hotline_source_body_line(body, (uint32_t)location)->count +=
            (double)g_ascii_strtoull(rest, NULL, 10);
        return true;
    }
    if (!cut_count(rest) || (!depth && !cut_count(rest)))
        return false;
    g_ptr_array_add(path,
                    hotline_source_body_inlined(body, (uint32_t)location, hotline_intern(rest)));
    return true;
}

/* Returns the number of the first malformed line, or 0. */
static guint read_llvm(const char *text, struct hotline_source_body *root)
{
    g_autoptr(GPtrArray) path = g_ptr_array_new();
    g_ptr_array_add(path, root);
    for (guint number = 1; *text; number++) {
        const size_t length = strcspn(text, "\n");
        g_autofree char *line = g_strndup(text, length);
        if (!read_llvm_line(line, path))
            return number;
        text += length + (text[length] != '\0');
    }
    return 0;
}

static bool is_gcc(struct hotline_bytes bytes)
{
    struct hotline_cursor cursor = hotline_cursor_at(bytes, 0);
    return hotline_cursor_unsigned(&cursor, WORD) == HOTLINE_GCC_MAGIC;
}

static bool is_llvm_binary(const char *text)
{
    return *text && g_str_has_prefix(text + 1, LLVM_BINARY_MAGIC);
}

bool hotline_is_compiler_profile(const char *path)
{
    char start[BUFSIZ] = {0};
    FILE *stream = g_file_test(path, G_FILE_TEST_IS_REGULAR) ? fopen(path, "re") : NULL;
    if (!stream)
        return false;
    const size_t size = fread(start, 1, sizeof start - 1, stream);
    fclose(stream);
    return is_gcc((struct hotline_bytes){(const uint8_t *)start, size}) || is_llvm_binary(start) ||
           g_regex_match_simple("^(#.*\\n)*\\S+:\\d+:\\d+\\r?\\n", start, G_REGEX_RAW, 0);
}

struct hotline_source_body *hotline_compiler_profile_read(const char *path,
                                                          enum hotline_compiler *compiler,
                                                          struct hotline_error *error)
{
    g_autofree char *text = NULL;
    gsize size;
    g_autoptr(GError) failure = NULL;
    if (!g_file_get_contents(path, &text, &size, &failure)) {
        hotline_fail(error, HOTLINE_ERROR_INVALID, "%s", failure->message);
        return NULL;
    }
    const struct hotline_bytes bytes = {(const uint8_t *)text, size};
    struct hotline_source_body *root = hotline_source_body_create("", 0);
    *compiler = is_gcc(bytes) ? HOTLINE_COMPILER_GCC : HOTLINE_COMPILER_CLANG;
    if (is_gcc(bytes)) {
        if (read_gcc(bytes, root))
            return root;
        hotline_fail(error, HOTLINE_ERROR_INVALID,
                     "%s is damaged, or an AutoFDO file of an unknown version", path);
    } else if (is_llvm_binary(text)) {
        hotline_fail(error, HOTLINE_ERROR_INVALID,
                     "%s is not text; convert it with 'llvm-profdata merge --sample --text'", path);
    } else {
        const guint malformed = read_llvm(text, root);
        if (!malformed)
            return root;
        hotline_fail(error, HOTLINE_ERROR_INVALID, "line %u of %s is malformed", malformed, path);
    }
    hotline_source_body_destroy(root);
    return NULL;
}
