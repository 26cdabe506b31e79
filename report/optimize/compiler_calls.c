#include "optimize/compiler_calls.h"

#include <string.h>

struct compiler_call {
    char *program;
    enum hotline_flags_variable variable; /* HOTLINE_LDFLAGS if it has no source file */
    GPtrArray *options;                   /* strings; "-I dir" is joined as "-Idir" */
};

static void destroy_call(void *pointer)
{
    struct compiler_call *call = pointer;
    g_ptr_array_unref(call->options);
    g_free(call->program);
    g_free(call);
}

GHashTable *hotline_compiler_calls_create(void)
{
    return g_hash_table_new_full(g_str_hash, g_str_equal, g_free, destroy_call);
}

static bool matches(const char *pattern, const char *text)
{
    return g_regex_match_simple(pattern, text, G_REGEX_RAW, 0);
}

static bool is_compiler(const char *program)
{
    static GRegex *names;
    if (!names)
        names = g_regex_new("(^|[/-])(g?cc|[cg]\\+\\+|clang(\\+\\+)?|c[89]9)(-[0-9.]+)?$",
                            G_REGEX_RAW, 0, NULL);
    return g_regex_match(names, program, 0, NULL);
}

static bool is_among(const char *word, const char *const words[])
{
    return g_strv_contains(words, word);
}

static bool is_configuration_test(char **argv)
{
    static const char *const marks[] = {
        "conftest", "cmTC_", "CompilerId", "meson-private", "sanitycheck",
    };
    for (; *argv; argv++)
        for (size_t i = 0; i < G_N_ELEMENTS(marks); i++)
            if (strstr(*argv, marks[i]))
                return true;
    return false;
}

static enum hotline_flags_variable variable_of_file(const char *path)
{
    static const char *const cxx[] = {".cc", ".cpp", ".cxx", ".c++", ".C", ".cp", NULL};
    const char *suffix = strrchr(path, '.');
    return !suffix                     ? HOTLINE_LDFLAGS
           : strcmp(suffix, ".c") == 0 ? HOTLINE_CFLAGS
           : is_among(suffix, cxx)     ? HOTLINE_CXXFLAGS
                                       : HOTLINE_LDFLAGS;
}

void hotline_compiler_calls_watch(char **argv, void *calls)
{
    static const char *const joinable[] = {
        "-I", "-D", "-U", "-L", "-l", "-include", "-isystem", "-iquote", "-idirafter", NULL,
    };
    static const char *const no_code[] = {"-cc1", "-cc1as", "-E", "-M", "-MM", NULL};
    if (!is_compiler(argv[0]) || is_configuration_test(argv))
        return;
    struct compiler_call *call = g_new(struct compiler_call, 1);
    *call = (struct compiler_call){g_strdup(argv[0]), HOTLINE_LDFLAGS,
                                   g_ptr_array_new_with_free_func(g_free)};
    const char *source = "", *output = "";
    bool makes_code = true;
    for (char **word = argv + 1; *word; word++) {
        makes_code &= !is_among(*word, no_code);
        if (word[1] && strcmp(*word, "-o") == 0) {
            output = *++word;
        } else if (word[1] && is_among(*word, joinable)) {
            g_ptr_array_add(call->options, g_strconcat(word[0], word[1], NULL));
            word++;
        } else if (word[1] && strcmp(*word, "--param") == 0) {
            g_ptr_array_add(call->options, g_strconcat("--param=", *++word, NULL));
        } else if (word[1] && strcmp(*word, "-mllvm") == 0) {
            g_ptr_array_add(call->options, g_strconcat("-Wp,-mllvm,", *++word, NULL));
        } else if (**word == '-') {
            g_ptr_array_add(call->options, g_strdup(*word));
        } else if (!*source && variable_of_file(*word) != HOTLINE_LDFLAGS) {
            source = *word;
            call->variable = variable_of_file(source);
        }
    }
    if (makes_code && (*source || *output))
        g_hash_table_insert(calls, g_strconcat(source, "\n", output, NULL), call);
    else
        destroy_call(call);
}

static const char *last_with_prefix(const GPtrArray *options, const char *prefix)
{
    for (guint i = options->len; i-- > 0;)
        if (g_str_has_prefix(options->pdata[i], prefix))
            return options->pdata[i];
    return NULL;
}

static bool holds(GPtrArray *options, const char *option)
{
    return g_ptr_array_find_with_equal_func(options, option, g_str_equal, NULL);
}

static GPtrArray *list_compiling(GHashTable *calls)
{
    GPtrArray *found = g_ptr_array_new();
    GHashTableIter each;
    g_hash_table_iter_init(&each, calls);
    for (void *value; g_hash_table_iter_next(&each, NULL, &value);) {
        const struct compiler_call *call = value;
        if (call->variable != HOTLINE_LDFLAGS)
            g_ptr_array_add(found, call->options);
    }
    return found;
}

/* NULL for a call with none. */
static GPtrArray *list_levels(GHashTable *calls)
{
    GPtrArray *levels = list_compiling(calls);
    for (guint i = 0; i < levels->len; i++)
        levels->pdata[i] = (void *)last_with_prefix(levels->pdata[i], "-O");
    return levels;
}

unsigned hotline_compiler_calls_count(GHashTable *calls, const char *option)
{
    g_autoptr(GPtrArray) compiling = list_compiling(calls);
    unsigned count = 0;
    for (guint i = 0; i < compiling->len; i++)
        count += !option || holds(compiling->pdata[i], option);
    return count;
}

const char *hotline_compiler_calls_program(GHashTable *calls, enum hotline_flags_variable variable)
{
    GHashTableIter each;
    g_hash_table_iter_init(&each, calls);
    for (void *value; g_hash_table_iter_next(&each, NULL, &value);) {
        const struct compiler_call *call = value;
        if (call->variable == variable)
            return call->program;
    }
    return NULL;
}

bool hotline_compiler_calls_link_lto_without(GHashTable *calls, const char *option)
{
    GHashTableIter each;
    g_hash_table_iter_init(&each, calls);
    for (void *value; g_hash_table_iter_next(&each, NULL, &value);) {
        const struct compiler_call *call = value;
        if (call->variable == HOTLINE_LDFLAGS && last_with_prefix(call->options, "-flto") &&
            !holds(call->options, "-c") && !holds(call->options, option))
            return true;
    }
    return false;
}

bool hotline_compiler_calls_optimize(GHashTable *calls)
{
    g_autoptr(GPtrArray) levels = list_levels(calls);
    for (guint i = 0; i < levels->len; i++)
        if (levels->pdata[i] && strcmp(levels->pdata[i], "-O0") != 0)
            return true;
    return false;
}

const char *hotline_compiler_calls_level(GHashTable *calls)
{
    g_autoptr(GPtrArray) levels = list_levels(calls);
    for (guint i = 1; i < levels->len; i++)
        if (g_strcmp0(levels->pdata[0], levels->pdata[i]) != 0)
            return NULL;
    return levels->len ? levels->pdata[0] : NULL;
}

static bool belongs_in(enum hotline_flags_variable variable, const struct compiler_call *call,
                       const char *option)
{
    /* Warnings and debug levels change no code, and are not worth another build. */
    if (matches("^-(W(?![alp],|no-)|g|pipe$|pedantic)", option))
        return false;
    return variable == (matches("^-(l|L|Wl,|static|rdynamic|fuse-ld)", option) ? HOTLINE_LDFLAGS
                                                                               : call->variable);
}

/* A macro such as the time of the build has another value now, but is not lost. */
static bool is_lost(const char *option, const struct compiler_call *later)
{
    if (holds(later->options, option))
        return false;
    const char *equals = strchr(option, '=');
    if (!equals || !matches("^-(D|frandom-seed)", option))
        return true;
    g_autofree char *name = g_strndup(option, (gsize)(equals + 1 - option));
    return !last_with_prefix(later->options, name);
}

bool hotline_compiler_calls_find_lost(GHashTable *plain, GHashTable *later,
                                      enum hotline_flags_variable variable, GPtrArray *lost)
{
    const guint known = lost->len;
    GHashTableIter each;
    g_hash_table_iter_init(&each, plain);
    for (void *key, *value; g_hash_table_iter_next(&each, &key, &value);) {
        const struct compiler_call *before = value, *after = g_hash_table_lookup(later, key);
        for (guint i = 0; after && i < before->options->len; i++) {
            const char *option = before->options->pdata[i];
            if (!holds(lost, option) && is_lost(option, after) &&
                belongs_in(variable, before, option))
                g_ptr_array_add(lost, g_strdup(option));
        }
    }
    return lost->len > known;
}
