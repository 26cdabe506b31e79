#include "cli/fdo_check.h"

#include "cli/message.h"
#include "fdo/profile_reader.h"
#include "symbol/demangle.h"

#include <jansson.h>

#define MOST_ROWS 15

static const struct {
    const char *key, *text;
} misfits[HOTLINE_MISFIT_KINDS] = {
    [HOTLINE_MISFIT_MOVED] = {"moved", "its lines moved"},
    [HOTLINE_MISFIT_RENAMED] = {"renamed", "its path's hash differs"},
    [HOTLINE_MISFIT_LINE_GONE] = {"lines-gone", "it lost lines"},
    [HOTLINE_MISFIT_BRANCHES] = {"branches", "its branches changed"},
    [HOTLINE_MISFIT_GONE] = {"gone", "it is not in the build"},
};

static enum hotline_misfit main_misfit(const struct hotline_function_fit *function)
{
    enum hotline_misfit most = HOTLINE_MISFIT_MOVED;
    for (enum hotline_misfit each = most; each < HOTLINE_MISFIT_KINDS; each++)
        most = function->counts[each] > function->counts[most] ? each : most;
    return most;
}

static double unfit_percent(const struct hotline_fit *fit)
{
    return 100 * hotline_fit_share_from(fit, HOTLINE_MISFIT_MOVED);
}

static void print_text(const struct hotline_fit *fit, const GPtrArray *worst)
{
    if (!worst->len) {
        puts("All counts fit the build");
        return;
    }
    printf("%.1f%% of the counts no longer fit the build\n\n%7s  %-23s  %s\n", unfit_percent(fit),
           "Share", "Cause", "Function");
    double rest = 0;
    guint shown = 0;
    for (guint i = 0; i < worst->len; i++) {
        const struct hotline_function_fit *function = worst->pdata[i];
        const double percent = 100 * function->unfit / fit->total;
        if (i >= MOST_ROWS || (i && percent < 0.05)) {
            rest += percent;
            continue;
        }
        g_autofree char *name = hotline_demangle_origin(function->name);
        g_autofree char *safe = g_strescape(name, "\"");
        printf("%6.1f%%  %-23s  %s\n", percent, misfits[main_misfit(function)].text, safe);
        shown++;
    }
    if (shown < worst->len)
        printf("%6.1f%%  in %u more\n", rest, worst->len - shown);
}

static void print_json(const struct hotline_fdo_check *check, const struct hotline_fit *fit,
                       const GPtrArray *worst)
{
    json_t *functions = json_array();
    for (guint i = 0; i < worst->len; i++) {
        const struct hotline_function_fit *function = worst->pdata[i];
        g_autofree char *name = hotline_demangle_origin(function->name);
        g_autofree char *valid = g_utf8_make_valid(name, -1);
        json_array_append_new(functions, json_pack("{sssfss}", "function", valid, "percent",
                                                   100 * function->unfit / fit->total, "cause",
                                                   misfits[main_misfit(function)].key));
    }
    json_t *root = json_pack("{sfsfso}", "stale_percent", unfit_percent(fit), "limit_percent",
                             check->limit_percent, "functions", functions);
    json_dumpf(root, stdout, JSON_REAL_PRECISION(6));
    putchar('\n');
    json_decref(root);
}

static int conclude(const struct hotline_fdo_check *check, const struct hotline_fit *fit)
{
    if (fit->total <= 0) {
        hotline_say("the profile has no counts to check");
        return HOTLINE_EXIT_INCONCLUSIVE;
    }
    g_autoptr(GPtrArray) worst = hotline_fit_worst_functions(fit);
    if (check->as_json)
        print_json(check, fit, worst);
    else
        print_text(fit, worst);
    if (unfit_percent(fit) <= check->limit_percent)
        return EXIT_SUCCESS;
    fflush(stdout);
    hotline_say("more than %g%% of the counts are stale; %s", check->limit_percent,
                fit->counts[HOTLINE_MISFIT_GONE] > 0.5 * fit->total * unfit_percent(fit) / 100
                    ? "give a --binary for each library that the profile covers, or record again"
                : hotline_fit_share_from(fit, HOTLINE_MISFIT_LINE_GONE) * 100 > check->limit_percent
                    ? "record this build"
                    : "carry the recording over with 'hotline fdo RECORDING --binary NEW_BUILD'");
    return HOTLINE_EXIT_GATE_FAILED;
}

/* A build without lines cannot be judged, and one with the other kind of marks fits nothing. */
static int status_of(const struct hotline_error *error)
{
    return error->status == HOTLINE_ERROR_NOT_FOUND ? HOTLINE_EXIT_INCONCLUSIVE
                                                    : HOTLINE_EXIT_GATE_FAILED;
}

static int check_root(const struct hotline_fdo_check *check, struct hotline_source_body *root,
                      struct hotline_outline *outline)
{
    struct hotline_error error = {0};
    struct hotline_fit fit;
    hotline_fit_init(&fit);
    const bool is_judged = hotline_carry_over(root, NULL, outline, &fit, &error);
    if (!is_judged)
        hotline_say("%s", error.detail);
    const int status = is_judged ? conclude(check, &fit) : status_of(&error);
    hotline_fit_fini(&fit);
    return status;
}

int hotline_fdo_check_profile(const struct hotline_fdo_check *check, const char *path,
                              const GPtrArray *binaries)
{
    struct hotline_error error = {0};
    enum hotline_compiler compiler = HOTLINE_COMPILER_CLANG;
    struct hotline_source_body *root = hotline_compiler_profile_read(path, &compiler, &error);
    struct hotline_outline *outline = hotline_outline_create(compiler);
    g_autoptr(GPtrArray) opened =
        g_ptr_array_new_with_free_func((GDestroyNotify)hotline_symbolizer_destroy);
    bool is_read = root != NULL;
    for (guint i = 0; is_read && i < binaries->len; i++) {
        struct hotline_symbolizer *symbolizer =
            hotline_symbolizer_create(binaries->pdata[i], &error);
        g_ptr_array_add(opened, symbolizer);
        is_read = symbolizer && hotline_outline_add_binary(outline, symbolizer, &error);
    }
    if (!is_read)
        hotline_say("%s", error.detail);
    const int status = is_read ? check_root(check, root, outline) : EXIT_FAILURE;
    hotline_outline_destroy(outline);
    hotline_source_body_destroy(root);
    return status;
}

int hotline_fdo_check_modules(const struct hotline_fdo_check *check,
                              const struct hotline_fdo_target *target, const GPtrArray *modules)
{
    struct hotline_error error = {0};
    struct hotline_fit fit;
    hotline_fit_init(&fit);
    const bool is_judged = hotline_fdo_add_fit(target, modules, &fit, &error);
    const int status = is_judged      ? conclude(check, &fit)
                       : error.status ? status_of(&error)
                                      : EXIT_FAILURE;
    hotline_fit_fini(&fit);
    return status;
}
