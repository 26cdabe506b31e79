#include "view/next_step.h"

#include "base/clock.h"
#include "base/file_kind.h"
#include "query/own_code.h"
#include "symbol/function_name.h"
#include "view/remarks.h"
#include "view/short_names.h"
#include "view/text.h"

#include <string.h>

#define MOST_NAME_COLUMNS 40
/* More than a line or two of them, as from a wildcard, are left for the user to repeat. */
#define MOST_FILES_NAMED 8
/* A program that ran for less than this part of a run of some length mostly waited. */
#define WAITING_CPU_PERCENT 33
#define LEAST_WAITING_NS (HOTLINE_NS_PER_SECOND / 2)

static const struct hotline_next_step no_step;

static void add_words(GPtrArray *words, const GPtrArray *more)
{
    for (guint i = 0; i < more->len; i++)
        g_ptr_array_add(words, g_strdup(more->pdata[i]));
}

/* `words` are separated by blanks, and `operand`, which may be NULL, follows them. */
static void extend(struct hotline_next_step *step, const char *words, const char *operand)
{
    g_auto(GStrv) split = g_strsplit(words, " ", -1);
    for (char **word = split; *word; word++)
        g_ptr_array_add(step->words, g_strdup(*word));
    if (operand)
        g_ptr_array_add(step->words, g_strdup(operand));
}

static struct hotline_next_step plain_step(const char *words, const char *reason)
{
    struct hotline_next_step step = {g_ptr_array_new_with_free_func(g_free), reason};
    extend(&step, words, NULL);
    return step;
}

/* Values of one option add up, so an earlier one would undo the step's narrower choice. */
static void add_other_filters(GPtrArray *words, const GPtrArray *filters, const char *options)
{
    const char *last_option = strrchr(options, ' ') ? strrchr(options, ' ') + 1 : options;
    for (guint i = 0; i < filters->len; i += 2) {
        if (strcmp(filters->pdata[i], last_option) == 0)
            continue;
        g_ptr_array_add(words, g_strdup(filters->pdata[i]));
        g_ptr_array_add(words, g_strdup(filters->pdata[i + 1]));
    }
}

/* A view of the same samples. */
static struct hotline_next_step view_step(const struct hotline_text_style *style,
                                          const char *command, const char *options,
                                          const char *operand, const char *reason)
{
    struct hotline_next_step step = plain_step(command, reason);
    if (style->files->len > MOST_FILES_NAMED)
        extend(&step, "FILE...", NULL);
    else
        add_words(step.words, style->files);
    add_words(step.words, style->input_options);
    if (strcmp(command, "explain") != 0)
        add_other_filters(step.words, style->filters, options);
    extend(&step, options, operand);
    return step;
}

static bool has_misses(const struct hotline_profile *profile)
{
    const struct hotline_profile_event *cost = hotline_explain_cost(profile);
    return cost && cost->total.value;
}

static struct hotline_next_step explain_step(const struct hotline_text_style *style)
{
    return view_step(style, "explain", "", NULL, "says what to change");
}

static struct hotline_next_step stacks_step(void)
{
    return plain_step("record -g -- COMMAND", "adds who calls each function");
}

/* As few characters as tell the first of the names from the others. For the caller to free. */
static char *pattern_among(const GPtrArray *names)
{
    const char *name = names->pdata[0];
    g_autofree char *printable = hotline_text_printable(name);
    if (strcmp(printable, name) != 0)
        return NULL;
    g_autofree char *bare = hotline_function_name_bare(name);
    g_autoptr(GPtrArray) alike = g_ptr_array_new_with_free_func(g_free);
    bool is_overloaded = false;
    for (guint i = 0; i < names->len; i++) {
        g_autofree char *other = hotline_function_name_bare(names->pdata[i]);
        is_overloaded |= strcmp(other, bare) == 0 && strcmp(names->pdata[i], name) != 0;
        g_ptr_array_add(alike, hotline_text_printable(names->pdata[i]));
    }
    if (!is_overloaded && *bare && hotline_text_width(bare) <= MOST_NAME_COLUMNS)
        return g_steal_pointer(&bare);
    g_auto(GStrv) shortened =
        hotline_short_names((const char *const *)alike->pdata, alike->len, MOST_NAME_COLUMNS, "..");
    return g_strdup(shortened[0]);
}

/* `flat` may be NULL. NULL if the name cannot be typed. */
static char *pattern_for(const char *function, const struct hotline_flat *flat)
{
    if (!function)
        return NULL;
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    g_ptr_array_add(names, (char *)function);
    for (size_t i = 0; flat && i < flat->shown_count; i++) {
        const struct hotline_row *row = flat->rows->pdata[i];
        if (row->key.function)
            g_ptr_array_add(names, (char *)row->key.function);
    }
    return pattern_among(names);
}

static struct hotline_next_step listing_step(const struct hotline_text_style *style,
                                             const char *pattern)
{
    return view_step(style, "annotate", "--function", pattern, "shows it line by line");
}

static struct hotline_next_step callers_step(const struct hotline_flat *flat,
                                             const struct hotline_text_style *style,
                                             const char *pattern)
{
    if (!flat->events[0].event->has_running_stacks)
        return stacks_step();
    return view_step(style, "report", "--callers", pattern, "shows who calls it");
}

static bool mostly_waited(const struct hotline_flat *flat)
{
    const struct hotline_profile *profile = flat->profile;
    const struct hotline_profile_event *event = flat->events[0].event;
    const struct hotline_profile_run *run = profile->runs->pdata[0];
    /* perf's elapsed time includes its own start. */
    return hotline_event_is_cpu_time(&event->record) && !profile->has_waits &&
           profile->runs->len == 1 && run->ended && !run->end.has_pauses &&
           run->end.duration_ns >= LEAST_WAITING_NS &&
           g_strcmp0(run->source, HOTLINE_PERF_SOURCE) != 0 &&
           flat->events[0].matched.value == event->total.value &&
           !hotline_time_range_is_set(profile->time) &&
           hotline_percent(event->total.value, run->end.duration_ns) < WAITING_CPU_PERCENT;
}

static bool is_worth_a_look(const struct hotline_flat *flat, const struct hotline_row *row)
{
    if (hotline_row_key_is_unplaced(&row->key) || hotline_row_is_idle(row))
        return false;
    const enum hotline_grouping by = flat->query->grouping;
    if (by != HOTLINE_BY_FUNCTION && by != HOTLINE_BY_LINE && by != HOTLINE_BY_ADDRESS)
        return true;
    return row->key.function && row->key.module && !row->key.module->state_names &&
           !hotline_row_waits_for_others(row) && *row->key.function != '[';
}

/* The one with the most of its own. NULL if there is none. */
static const struct hotline_row *hottest_row(const struct hotline_flat *flat)
{
    const struct hotline_row *hottest = NULL;
    for (size_t i = 0; i < flat->shown_count; i++) {
        const struct hotline_row *row = flat->rows->pdata[i];
        if (is_worth_a_look(flat, row) &&
            (!hottest || row->tallies[0].value > hottest->tallies[0].value))
            hottest = row;
    }
    return hottest;
}

static struct hotline_next_step step_from_code(const struct hotline_flat *flat,
                                               const struct hotline_row *row,
                                               const struct hotline_text_style *style)
{
    const struct hotline_query *query = flat->query;
    if (query->shows_kernel)
        return view_step(style, "report", "--by line --state kernel", NULL,
                         "shows the lines that enter the kernel");
    if (query->shape == HOTLINE_SHAPE_CALLERS && query->grouping != HOTLINE_BY_LINE)
        return view_step(style, "report", "--by line --callers", query->focus,
                         "shows the lines that call it");
    if (query->shape == HOTLINE_SHAPE_CALLERS && flat->shown_count > 1 &&
        is_worth_a_look(flat, flat->rows->pdata[1]))
        row = flat->rows->pdata[1];
    g_autofree char *pattern = pattern_for(row->key.function, flat);
    if (!pattern)
        return no_step;
    if (!hotline_module_is_installed(row->key.module) || query->shape == HOTLINE_SHAPE_CALLERS)
        return listing_step(style, pattern);
    /* Without -g, the stacks of waits are still there. */
    if (row->main_wait)
        return view_step(style, "report", "--callers", pattern, "shows who calls it");
    return callers_step(flat, style, pattern);
}

static struct hotline_next_step functions_of(const struct hotline_text_style *style,
                                             const char *option, const char *name)
{
    return view_step(style, "report", option, name, "shows its functions");
}

static struct hotline_next_step functions_of_id(const struct hotline_text_style *style,
                                                const char *option, uint32_t id)
{
    g_autofree char *number = g_strdup_printf("%u", id);
    return functions_of(style, option, number);
}

static struct hotline_next_step lines_of(const struct hotline_text_style *style,
                                         const char *options, const char *name)
{
    return view_step(style, "report", options, name, "shows the lines behind it");
}

static struct hotline_next_step step_from_row(const struct hotline_flat *flat,
                                              const struct hotline_row *row,
                                              const struct hotline_text_style *style)
{
    const struct hotline_row_key *key = &row->key;
    const enum hotline_grouping by = flat->query->grouping;
    if (by == HOTLINE_BY_FUNCTION || by == HOTLINE_BY_LINE || by == HOTLINE_BY_ADDRESS)
        return step_from_code(flat, row, style);
    if (by == HOTLINE_BY_THREAD && key->thread->name)
        return functions_of_id(style, "--thread", key->thread->tid);
    if (by == HOTLINE_BY_PROCESS && key->process->name)
        return functions_of_id(style, "--process", key->process->pid);
    if (by == HOTLINE_BY_COMMAND && key->command)
        return functions_of(style, "--process", key->command);
    if (key->region)
        return lines_of(style, "--by line --region", key->region);
    if (by == HOTLINE_BY_RANK)
        return key->rank->has_number ? functions_of_id(style, "--rank", key->rank->number)
                                     : functions_of(style, "--rank", key->rank->first_run->path);
    if ((by == HOTLINE_BY_STATE || by == HOTLINE_BY_WAIT) && key->state)
        return lines_of(style, "--by line --state", hotline_state_name(key->state));
    if (by == HOTLINE_BY_DATA && key->datum->kind)
        return lines_of(style, "--by line --data", key->datum->region->name);
    if (by == HOTLINE_BY_FIELD && key->field && key->field->name &&
        hotline_text_width(key->field->type) <= MOST_NAME_COLUMNS)
        return view_step(style, "annotate", "--type", key->field->type, "shows its layout");
    if (by == HOTLINE_BY_FILE && key->file) {
        g_autofree char *file = g_path_get_basename(key->file);
        return lines_of(style, "--by line --file", file);
    }
    if (by == HOTLINE_BY_MODULE && key->module && !flat->query->shows_kernel) {
        g_autofree char *module = g_path_get_basename(key->module->path);
        return functions_of(style, "--module", module);
    }
    return no_step;
}

struct hotline_next_step hotline_step_after_table(const struct hotline_flat *flat,
                                                  const struct hotline_text_style *style)
{
    if (!flat->shown_count)
        return no_step;
    if (has_misses(flat->profile))
        return explain_step(style);
    if (mostly_waited(flat))
        return plain_step("record --wall -- COMMAND", "it mostly waited; this shows for what");
    const struct hotline_balance *balance = flat->rank_balance;
    if (balance && balance->awaited_count && !flat->query->filter.patterns[HOTLINE_FILTER_RANK]) {
        struct hotline_next_step step =
            functions_of_id(style, "--rank", hotline_balance_worker(balance, 0)->rank->number);
        step.reason = "shows what the others wait for";
        return step;
    }
    const struct hotline_row *row = hottest_row(flat);
    const struct hotline_next_step step = row ? step_from_row(flat, row, style) : no_step;
    /* Without samples, no other view has more to show. */
    if (step.words || !hotline_flat_has_samples(flat))
        return step;
    if (flat->query->grouping == HOTLINE_BY_FUNCTION)
        return view_step(style, "report", "--by module", NULL, "shows the programs and libraries");
    return view_step(style, "report", "", NULL, "shows the functions");
}

struct hotline_next_step hotline_step_after_listing(const struct hotline_flat *flat,
                                                    const struct hotline_call_function *function,
                                                    bool lacks_code,
                                                    const struct hotline_text_style *style)
{
    if (has_misses(flat->profile))
        return explain_step(style);
    g_autofree char *pattern = pattern_for(function->name, flat);
    if (!pattern)
        return no_step;
    if (lacks_code && !hotline_module_is_installed(function->module))
        return view_step(style, "annotate", "--asm --function", pattern, "shows its instructions");
    return callers_step(flat, style, pattern);
}

struct hotline_next_step hotline_step_after_type(const struct hotline_flat *flat,
                                                 const struct hotline_text_style *style)
{
    if (has_misses(flat->profile))
        return explain_step(style);
    return view_step(style, "report", "--by field", NULL, "shows where each member is used");
}

struct hotline_next_step hotline_step_after_findings(const struct hotline_explanation *explanation,
                                                     const struct hotline_text_style *style)
{
    if (explanation->findings->len) {
        const struct hotline_memory_finding *first = hotline_explanation_finding(explanation, 0);
        if (first->kind == HOTLINE_FINDING_SPARSE_USE && first->type && first->field &&
            hotline_text_width(first->type) <= MOST_NAME_COLUMNS)
            return view_step(style, "annotate", "--type", first->type, "shows its layout");
        g_autofree char *pattern =
            pattern_for(hotline_site_outermost(first->site)->function->name, NULL);
        if (pattern)
            return listing_step(style, pattern);
    }
    if (explanation->whole == explanation->cost)
        return view_step(style, "report", "--by line", NULL, "shows the lines that miss");
    return view_step(style, "report", "--by line -e", explanation->whole->label,
                     "shows where the time goes");
}

/* The same view of only the later side's files. */
static struct hotline_next_step later_step(const struct hotline_diff *diff,
                                           const struct hotline_text_style *style,
                                           const char *pattern)
{
    const guint count = style->files->len;
    guint first = count - 1;
    if (g_ptr_array_find_with_equal_func(style->files, "--vs", g_str_equal, &first))
        first++;
    g_autoptr(GPtrArray) files = g_ptr_array_new();
    for (guint i = first; i < count; i++)
        g_ptr_array_add(files, style->files->pdata[i]);
    struct hotline_text_style later = *style;
    later.files = files;
    if (pattern)
        return listing_step(&later, pattern);
    if (has_misses(diff->sides[HOTLINE_AFTER].profile))
        return explain_step(&later);
    return view_step(&later, "report", "", NULL, "shows what is hot now");
}

struct hotline_next_step hotline_step_after_diff(const struct hotline_diff *diff,
                                                 const struct hotline_text_style *style)
{
    const enum hotline_grouping by = diff->request->query.grouping;
    for (size_t i = 0; i < MIN(diff->significant_count, diff->shown_count); i++) {
        const struct hotline_diff_row *row = diff->rows->pdata[i];
        if (row->change < 0 || row->is_unplaced)
            continue;
        if (row->region)
            return view_step(style, "diff", "--region", row->region,
                             "shows the functions that changed");
        if (by != HOTLINE_BY_FUNCTION && !hotline_diff_has_lines(diff))
            return view_step(style, "diff", "", NULL, "shows the functions that changed");
        g_autofree char *pattern = pattern_for(row->function, diff->flats[HOTLINE_AFTER]);
        if (pattern && by == HOTLINE_BY_FUNCTION)
            return view_step(style, "diff", "--by line --function", pattern,
                             "shows the lines that grew");
        if (pattern && by == HOTLINE_BY_LINE)
            return later_step(diff, style, pattern);
    }
    return later_step(diff, style, NULL);
}

/* For the caller to free. */
static char *shell_word(const char *word)
{
    g_autofree char *printable = hotline_text_printable(word);
    return hotline_shell_word(printable);
}

static void print_step(struct hotline_next_step step, const struct hotline_terminal *terminal)
{
    const size_t limit = terminal->width ? terminal->width : SIZE_MAX;
    hotline_terminal_put(terminal, HOTLINE_INK_BOLD, "Next");
    size_t column = HOTLINE_ITEM_MARGIN + strlen("hotline");
    fprintf(terminal->stream, "%*s", (int)(column - strlen("Next")), "hotline");
    for (guint i = 0; i < step.words->len; i++) {
        g_autofree char *word = shell_word(step.words->pdata[i]);
        const size_t width = 1 + hotline_text_width(word);
        if (column + width + strlen(" \\") > limit) {
            column = HOTLINE_ITEM_MARGIN + 1;
            fprintf(terminal->stream, " \\\n%*s", (int)column, "");
        }
        fprintf(terminal->stream, " %s", word);
        column += width;
    }
    g_autofree char *reason = g_strconcat("  # ", step.reason, NULL);
    if (column + strlen(reason) <= limit)
        hotline_terminal_put(terminal, HOTLINE_INK_FAINT, reason);
    fputc('\n', terminal->stream);
}

void hotline_print_ending(const GArray *footer, struct hotline_next_step step,
                          const struct hotline_terminal *terminal)
{
    hotline_remarks_print_footer(footer, terminal);
    if (!step.words)
        return;
    if (!footer->len)
        fputc('\n', terminal->stream);
    print_step(step, terminal);
    g_ptr_array_unref(step.words);
}
