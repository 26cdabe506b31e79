#include "symbol/demangle.h"

#include "base/array.h"
#include "symbol/function_name.h"

#include <glib.h>
#include <pthread.h>
#include <setjmp.h>
#include <stdint.h>
#include <string.h>

/* Otherwise libiberty declares a basename that clashes with the C library's. */
#define HAVE_DECL_BASENAME 1
#if __has_include(<libiberty/demangle.h>)
#include <libiberty/demangle.h>
#else
#include <demangle.h>
#endif

/* A longer name loses its innermost arguments. */
#define LONGEST_NAME_BYTES (1 << 16)
/* Back-references let a short symbol stand for a name of exponential length. */
#define MOST_DEMANGLED_BYTES (4 << 20)
/* libiberty refuses a longer C++ symbol unless it is told that the stack has room. */
#define LONGEST_SHORT_SYMBOL_BYTES (DEMANGLE_RECURSION_LIMIT / 2)
#define LARGEST_STACK_BYTES (UINT64_C(1) << 30)

struct output {
    const char *symbol;
    GString *name;
    bool succeeded;
    jmp_buf too_long;
};

static void append(const char *text, size_t length, void *context)
{
    struct output *output = context;
    g_string_append_len(output->name, text, (gssize)length);
    /* The callback interface has no way to stop. For C++, it keeps all its state on the stack. */
    if (output->name->len > MOST_DEMANGLED_BYTES)
        longjmp(output->too_long, 1);
}

/* Rust comes first, as its older symbols are also valid for C++. */
static void *run_demanglers(void *context)
{
    const int options = DMGL_AUTO | DMGL_PARAMS | DMGL_ANSI;
    struct output *output = context;
    if (setjmp(output->too_long))
        return NULL;
    output->succeeded = rust_demangle_callback(output->symbol, options, append, output);
    if (output->succeeded)
        return NULL;
    g_string_truncate(output->name, 0);
    output->succeeded =
        cplus_demangle_v3_callback(output->symbol, options | DMGL_NO_RECURSE_LIMIT, append, output);
    return NULL;
}

/* The most that libiberty can ask of the stack, of which it touches little: some for each byte, and
 * a copy of every template for each reference to a template's parameter. It counts each twice. */
static uint64_t stack_bytes_for(const char *symbol)
{
    uint64_t templates = 0, references = 0;
    for (const char *at = symbol; *at; at++) {
        templates += *at == 'I';
        references += (*at == 'R' || *at == 'O') && (at[1] == 'T' || at[1] == 'S');
    }
    return (8 << 20) + 1024 * strlen(symbol) + 4 * templates * references * 2 * sizeof(void *);
}

static bool demangle_into(GString *name, const char *symbol)
{
    struct output output = {.symbol = symbol, .name = name};
    if (strlen(symbol) <= LONGEST_SHORT_SYMBOL_BYTES) {
        run_demanglers(&output);
        return output.succeeded;
    }
    const uint64_t stack_bytes = stack_bytes_for(symbol);
    pthread_attr_t attributes;
    pthread_t thread;
    pthread_attr_init(&attributes);
    if (stack_bytes <= LARGEST_STACK_BYTES &&
        pthread_attr_setstacksize(&attributes, stack_bytes) == 0 &&
        pthread_create(&thread, &attributes, run_demanglers, &output) == 0)
        pthread_join(thread, NULL);
    pthread_attr_destroy(&attributes);
    return output.succeeded;
}

/* NULL if it stays too long. */
static char *shorten(const char *name)
{
    enum {
        DEEPEST_KEPT = 8
    };
    char *shorter = g_strdup(name);
    for (unsigned depth = DEEPEST_KEPT; shorter && strlen(shorter) > LONGEST_NAME_BYTES; depth--) {
        g_autofree char *longer = shorter;
        shorter = depth ? hotline_function_name_fold(longer, depth, "...") : NULL;
    }
    return shorter;
}

/* gfortran calls a module's procedure __module_MOD_procedure, and folds names to lower case. */
static char *demangle_fortran(const char *symbol)
{
    if (strcmp(symbol, "MAIN__") == 0)
        return g_strdup("main program");
    const char *marker = g_str_has_prefix(symbol, "__") ? strstr(symbol + 2, "_MOD_") : NULL;
    if (!marker || !g_ascii_islower(symbol[2]))
        return NULL;
    return g_strdup_printf("%.*s::%s", (int)(marker - symbol - 2), symbol + 2,
                           marker + strlen("_MOD_"));
}

char *hotline_demangle(const char *symbol)
{
    g_autofree char *bare = g_strndup(symbol, strcspn(symbol, "@"));
    g_autoptr(GString) name = g_string_new("");
    char *readable = demangle_into(name, bare) ? shorten(name->str) : demangle_fortran(bare);
    return readable ? readable : g_steal_pointer(&bare);
}

/* Go and Rust put dots into real names, so only known suffixes count. */
static bool is_clone_suffix(const char *suffix)
{
    static const char *const kinds[] = {
        "cold", "part",   "isra",        "constprop", "lto_priv", "localalias", "llvm",
        "warm", "__uniq", "specialized", "__part",    "org",      "icf",
    };
    const size_t length = strcspn(suffix, ".");
    for (size_t i = 0; i < HOTLINE_COUNT_OF(kinds); i++) {
        if (strlen(kinds[i]) == length && strncmp(suffix, kinds[i], length) == 0)
            return true;
    }
    return false;
}

char *hotline_symbol_origin(const char *symbol)
{
    const char *dot = strchr(symbol, '.');
    while (dot && !is_clone_suffix(dot + 1))
        dot = strchr(dot + 1, '.');
    return g_strndup(symbol, dot ? (size_t)(dot - symbol) : strlen(symbol));
}

char *hotline_demangle_origin(const char *symbol)
{
    g_autofree char *origin = hotline_symbol_origin(symbol);
    return hotline_demangle(origin);
}

static int variant_kind(const char *symbol)
{
    return (int)is_gnu_v3_mangled_ctor(symbol) + (int)is_gnu_v3_mangled_dtor(symbol);
}

/* Names and template arguments can hold "C2" too. The right digit is the one that the demangler
 * notices when it changes. */
char *hotline_symbol_variant(char *symbol)
{
    const int kind = variant_kind(symbol);
    for (char *at = symbol; kind && (at = strpbrk(at, "CD")); at++) {
        const char digit = at[1];
        if (!g_ascii_isdigit(digit))
            continue;
        at[1] = digit == '1' ? '2' : '1';
        const int changed = variant_kind(symbol);
        at[1] = digit;
        if (changed && changed != kind)
            return at + 1;
    }
    return NULL;
}
