/* An array of counters may span several cache lines. Those that cost time on one source line make
 * one finding, which is worded after the costliest. */
#include "explain/sharing.h"

#include "code/fields.h"
#include "explain/shared_lines.h"
#include "query/own_code.h"

#include <inttypes.h>

#define MOST_PROBLEMS 256
#define MOST_THREADS_SHOWN 4
#define MOST_USES_SHOWN 3 /* of each */
/* Rarer uses that cost nothing are left out of the evidence. */
#define LEAST_FREQUENCY 0.1
#define MOST_UNDERSTATED_SHARE 0.85
#define LOCK_FUNCTIONS "[Mm]utex|critical|((^|[^a-z]|un|spin|rw|rd|wr|try)lock|[a-z]Lock)($|[^a-z])"
#define UNLOCK_FUNCTIONS "[Uu]nlock"
#define REFERENCE_COUNT_FUNCTIONS "_Sp_counted|__shared_count|alloc::sync::"

struct problem {
    enum hotline_sharing kind;
    const struct hotline_shared_line *costliest;
    size_t lines;
    double value, lost; /* as in a use */
};

/* A use that the finding tells of. */
struct shown_use {
    const struct hotline_shared_use *use;
    uint64_t read_bytes, written_bytes; /* with those of its like */
    struct hotline_data_field field;    /* all zero if it is not known */
    char *name;                         /* NULL likewise */
};

struct wording {
    const struct hotline_calls *calls;
    const struct problem *problem;
    struct shown_use uses[MOST_THREADS_SHOWN * MOST_USES_SHOWN];
    size_t use_count;
    GPtrArray *threads; /* all of the line's, those to show first */
};

static bool on_one_line(const struct hotline_call_site *a, const struct hotline_call_site *b)
{
    return a->line ? a->file == b->file && a->line == b->line : a->function == b->function;
}

static bool cost_on_one_line(const struct hotline_shared_line *known,
                             const struct hotline_shared_line *line)
{
    for (guint i = 0; i < known->uses->len && hotline_shared_line_use(known, i)->value > 0; i++)
        if (on_one_line(hotline_shared_line_use(known, i)->own_site,
                        hotline_shared_line_use(line, 0)->own_site))
            return true;
    return false;
}

static void add_line(GArray *problems, const struct hotline_shared_line *line,
                     enum hotline_sharing kind)
{
    for (guint i = 0; i < problems->len; i++) {
        struct problem *problem = &g_array_index(problems, struct problem, i);
        if (problem->kind == kind && cost_on_one_line(problem->costliest, line)) {
            problem->lines++;
            problem->value += line->values[kind];
            problem->lost += line->lost[kind];
            return;
        }
    }
    if (problems->len < MOST_PROBLEMS)
        g_array_append_vals(
            problems, &(struct problem){kind, line, 1, line->values[kind], line->lost[kind]}, 1);
}

static void show(struct wording *wording, const struct hotline_shared_use *use)
{
    size_t of_thread = 0;
    for (struct shown_use *shown = wording->uses; shown < wording->uses + wording->use_count;
         shown++) {
        if (shown->use->seen->thread != use->seen->thread)
            continue;
        of_thread++;
        /* A library's function counts as one access, as do the load and the store of `x++`. */
        if (on_one_line(shown->use->own_site, use->own_site) &&
            ((shown->read_bytes | shown->written_bytes) & hotline_line_use_bytes(use->seen) ||
             shown->use->site == use->site || use->site->address != use->own_site->address)) {
            shown->read_bytes |= use->seen->read_bytes;
            shown->written_bytes |= use->seen->written_bytes;
            return;
        }
    }
    if (of_thread < MOST_USES_SHOWN)
        wording->uses[wording->use_count++] = (struct shown_use){
            use, use->seen->read_bytes, .written_bytes = use->seen->written_bytes};
}

/* The costliest use comes first, and then another thread's store, which may cost nothing itself. */
static void show_cause(struct wording *wording)
{
    const struct hotline_shared_line *line = wording->problem->costliest;
    for (guint i = 0; i < line->uses->len && wording->use_count < 2; i++) {
        const struct hotline_shared_use *use = hotline_shared_line_use(line, i);
        if (i && (!use->seen->written_bytes || use->seen->thread == wording->threads->pdata[0]))
            continue;
        g_ptr_array_add(wording->threads, (void *)use->seen->thread);
        show(wording, use);
    }
}

static void choose_uses(struct wording *wording)
{
    const struct hotline_shared_line *line = wording->problem->costliest;
    show_cause(wording);
    for (guint i = 0; i < line->uses->len; i++) {
        const struct hotline_shared_use *use = hotline_shared_line_use(line, i);
        guint place = wording->threads->len;
        if (use->value == 0 && use->frequency < LEAST_FREQUENCY &&
            g_ptr_array_find(wording->threads, use->seen->thread, NULL))
            continue;
        if (!g_ptr_array_find(wording->threads, use->seen->thread, &place))
            g_ptr_array_add(wording->threads, (void *)use->seen->thread);
        if (place < MOST_THREADS_SHOWN)
            show(wording, use);
    }
}

/* The members of a mutex or an atomic are of no use to the reader. */
static char *without_internals(const char *expression)
{
    const char *inside = strstr(expression, "._");
    const bool is_reserved = inside && (inside[2] == '_' || g_ascii_isupper(inside[2]));
    const char *end = is_reserved ? inside : strstr(expression, ".v.value"); /* Rust's */
    return end ? g_strndup(expression, (size_t)(end - expression)) : g_strdup(expression);
}

/* The expression is of the first byte. An instruction that ranges over an array uses all of it. */
static char *name_of_field(const struct shown_use *shown)
{
    char *name = without_internals(shown->field.expression);
    const int used_bytes = __builtin_popcountll(shown->read_bytes | shown->written_bytes);
    char *index = strrchr(name, '[');
    if (index && g_str_has_suffix(name, "]") && (uint64_t)used_bytes > shown->field.size_bytes)
        *index = '\0';
    return name;
}

static void name_fields(struct hotline_locator *locator, void *context)
{
    struct wording *wording = context;
    if (!locator->symbolizer)
        return;
    struct hotline_fields *fields = hotline_fields_create(locator->symbolizer);
    for (struct shown_use *shown = wording->uses; shown < wording->uses + wording->use_count;
         shown++) {
        const struct hotline_columns *columns = &shown->use->series->rows->columns;
        const struct hotline_call_site *site = shown->use->site;
        struct hotline_data_field field;
        if (columns->data_kind == HOTLINE_DATA_GLOBAL && columns->data_module == locator->module &&
            hotline_fields_of_global(fields, columns->data_elf_vaddr, &field))
            shown->field = field;
        if (!shown->field.type && site->function->module == locator->module && site->has_address &&
            hotline_fields_of_instruction(fields, site->address, &field) &&
            (site == shown->use->own_site || field.is_indexed ||
             (field.name && *field.name != '_')))
            shown->field = field;
    }
    hotline_fields_destroy(fields);
}

static void add_module(GPtrArray *modules, const struct hotline_profile_module *module)
{
    if (module && !g_ptr_array_find(modules, module, NULL))
        g_ptr_array_add(modules, (void *)module);
}

static void name_uses(struct wording *wording)
{
    g_autoptr(GPtrArray) modules = g_ptr_array_new();
    for (size_t i = 0; i < wording->use_count; i++) {
        const struct hotline_shared_use *use = wording->uses[i].use;
        if (use->site->function->module == use->own_site->function->module)
            add_module(modules, use->site->function->module);
        if (use->series->rows->columns.data_kind == HOTLINE_DATA_GLOBAL)
            add_module(modules, use->series->rows->columns.data_module);
    }
    hotline_locator_visit_modules(modules, HOTLINE_DEPTH_LINE, name_fields, wording);
    for (struct shown_use *shown = wording->uses; shown < wording->uses + wording->use_count;
         shown++) {
        const struct hotline_datum *datum = shown->use->series->datum;
        if (shown->field.expression)
            shown->name = name_of_field(shown);
        else if (datum->kind == HOTLINE_DATA_GLOBAL && datum->size_bytes)
            shown->name = g_strdup(datum->name);
    }
}

static void add_thread(GString *text, const struct hotline_profile_thread *thread)
{
    g_string_append_printf(text, " Thread %" PRIu32, thread->tid);
    if (thread->name && g_strcmp0(thread->name, thread->process->name) != 0)
        g_string_append_printf(text, " (%s)", thread->name);
}

static void add_bytes(GString *text, const struct shown_use *shown)
{
    const uint64_t bytes = shown->written_bytes ?: shown->read_bytes;
    const int first = __builtin_ctzll(bytes), last = 63 - __builtin_clzll(bytes);
    g_string_append(text, shown->written_bytes ? " writes " : " reads ");
    if (shown->name)
        g_string_append_printf(text, "%s (", shown->name);
    if (first == last)
        g_string_append_printf(text, "byte %d", first);
    else
        g_string_append_printf(text, "bytes %d-%d", first, last);
    if (shown->name)
        g_string_append_c(text, ')');
}

static bool have_same_bytes(const struct shown_use *a, const struct shown_use *b)
{
    return a->written_bytes == b->written_bytes &&
           (a->written_bytes || a->read_bytes == b->read_bytes);
}

/* `before` is the thread's use that was told last, or NULL. */
static void add_use(GString *text, const struct shown_use *shown, const struct shown_use *before)
{
    const struct hotline_call_site *site = shown->use->own_site;
    g_string_append(text, before ? " and" : "");
    if (!before || !have_same_bytes(before, shown))
        add_bytes(text, shown);
    g_autofree char *file = site->file && site->line ? g_path_get_basename(site->file) : NULL;
    if (file)
        g_string_append_printf(text, " at %s:%" PRIu32, file, site->line);
    else if (site->function->name)
        g_string_append_printf(text, " in %s", site->function->name);
}

/* A moment's wait for a core changes nothing. */
static bool is_understated(const struct problem *problem)
{
    return problem->lost < MOST_UNDERSTATED_SHARE * problem->value;
}

static char *evidence_of(const struct wording *wording)
{
    const struct problem *problem = wording->problem;
    const struct hotline_profile_line_use *partner = problem->costliest->partner;
    GString *text = g_string_new("");
    g_string_printf(text, "Threads %s the cache line at 0x%" PRIx64,
                    problem->lost > 0 ? "keep taking" : "would take",
                    wording->uses->use->seen->line_address);
    if (problem->lines > 1)
        g_string_append_printf(text, ", and %zu more,", problem->lines - 1);
    g_string_append_printf(text, " from each other, %s.",
                           problem->kind == HOTLINE_SHARING_TRUE
                               ? "as they use the same bytes"
                               : "though they use different bytes");
    for (guint i = 0; i < MIN(wording->threads->len, MOST_THREADS_SHOWN); i++) {
        add_thread(text, wording->threads->pdata[i]);
        const struct shown_use *before = NULL;
        for (size_t j = 0; j < wording->use_count; j++) {
            if (wording->uses[j].use->seen->thread != wording->threads->pdata[i])
                continue;
            add_use(text, &wording->uses[j], before);
            before = &wording->uses[j];
        }
        g_string_append_c(text, '.');
    }
    if (wording->threads->len > MOST_THREADS_SHOWN)
        g_string_append_printf(text, " In all, %u threads use it.", wording->threads->len);
    if (wording->threads->len == 1 && partner) {
        add_thread(text, partner->thread);
        g_string_append(text, " runs the same instruction.");
    }
    if (is_understated(problem))
        g_string_append(text, " They had to wait for cores, and lose time only while they run at "
                              "once. Record on idle cores to measure the full cost.");
    return g_string_free(text, false);
}

/* Whether a function on the way from the user's line to the access has such a name. */
static bool use_goes_through(const struct hotline_calls *calls,
                             const struct hotline_shared_use *use, const char *pattern)
{
    for (uint32_t node = use->node; node != HOTLINE_NO_NODE;
         node = hotline_calls_node(calls, node).parent) {
        const struct hotline_call_site *site = hotline_calls_site_of(calls, node);
        if (site->function->name && g_regex_match_simple(pattern, site->function->name, 0, 0))
            return true;
        if (site == use->own_site)
            break;
    }
    return false;
}

static bool goes_through(const struct wording *wording, const char *pattern)
{
    for (size_t i = 0; i < wording->use_count; i++)
        if (use_goes_through(wording->calls, wording->uses[i].use, pattern))
            return true;
    return false;
}

/* The costliest use's, but where a lock is taken rather than released, often at a closing brace. */
static const struct hotline_call_site *site_of(const struct wording *wording)
{
    const struct shown_use *first = wording->uses;
    if (!use_goes_through(wording->calls, first->use, UNLOCK_FUNCTIONS))
        return first->use->own_site;
    for (const struct shown_use *shown = first; shown < first + wording->use_count; shown++)
        if (shown->use->seen->thread == first->use->seen->thread &&
            use_goes_through(wording->calls, shown->use, LOCK_FUNCTIONS) &&
            !use_goes_through(wording->calls, shown->use, UNLOCK_FUNCTIONS))
            return shown->use->own_site;
    return first->use->own_site;
}

/* NULL if the writes that are shown are not all one thread's. */
static const struct shown_use *only_writer(const struct wording *wording)
{
    const struct shown_use *writer = NULL;
    for (const struct shown_use *shown = wording->uses; shown < wording->uses + wording->use_count;
         shown++) {
        if (shown->written_bytes && writer && writer->use->seen->thread != shown->use->seen->thread)
            return NULL;
        writer = !writer && shown->written_bytes ? shown : writer;
    }
    return wording->threads->len > 1 ? writer : NULL;
}

static char *advise_on_true_sharing(const struct wording *wording)
{
    const struct shown_use *writer = only_writer(wording);
    if (goes_through(wording, LOCK_FUNCTIONS))
        return g_strdup("Take the lock less often: do the work in batches, or split the data into "
                        "parts with a lock each.");
    if (goes_through(wording, REFERENCE_COUNT_FUNCTIONS))
        return g_strdup("Pass the shared pointer by reference, as each copy changes its count.");
    if (writer)
        return g_strdup_printf("Store to %s less often, or let each reader work from a copy that "
                               "it renews less often.",
                               writer->name ?: "this data");
    return g_strdup_printf("Give each thread its own copy of %s, and combine the copies at the "
                           "end.",
                           wording->uses->name ?: "this data");
}

/* The costliest use by another thread than the first's. One that writes, if the first does not. */
static const struct shown_use *find_opponent(const struct wording *wording)
{
    const struct shown_use *first = wording->uses, *opponent = NULL;
    for (const struct shown_use *shown = first; shown < first + wording->use_count; shown++)
        if (shown->use->seen->thread != first->use->seen->thread &&
            (!opponent || (!first->written_bytes && !opponent->written_bytes)))
            opponent = shown;
    return opponent;
}

static char *advise_on_false_sharing(const struct wording *wording)
{
    const struct shown_use *first = wording->uses, *other = find_opponent(wording);
    const char *file = first->use->own_site->file;
    const char *means =
        file && g_str_has_suffix(file, ".rs") ? "#[repr(align(64))]" : "alignas(64)";
    if (wording->problem->costliest->partner || !other)
        return g_strdup("Give each thread a block of adjacent elements, and not every few.");
    bool runs_same_code = false;
    for (size_t i = 0; i < wording->use_count; i++)
        runs_same_code |= wording->uses[i].use->seen->thread == other->use->seen->thread &&
                          on_one_line(wording->uses[i].use->own_site, first->use->own_site);
    if (runs_same_code)
        return g_strdup_printf("Give each thread's element a cache line of its own, with %s on its "
                               "type%s.",
                               means,
                               goes_through(wording, LOCK_FUNCTIONS)
                                   ? ""
                                   : ", or work in a local variable and store it at the end");
    if (first->name && other->name && strcmp(first->name, other->name) != 0)
        return g_strdup_printf("Put %s and %s on separate cache lines, with %s on each.",
                               first->name, other->name, means);
    return g_strdup_printf("Put what each thread writes on a cache line of its own, with %s.",
                           means);
}

static struct hotline_memory_finding finding_of(const struct hotline_calls *calls,
                                                const struct problem *problem)
{
    g_autoptr(GPtrArray) threads = g_ptr_array_new();
    struct wording wording = {calls, problem, .threads = threads};
    choose_uses(&wording);
    name_uses(&wording);
    const struct shown_use *first = wording.uses;
    const struct hotline_datum *datum = first->use->series->datum;
    const bool is_true = problem->kind == HOTLINE_SHARING_TRUE;
    const struct hotline_memory_finding finding = {
        .kind = is_true ? HOTLINE_FINDING_TRUE_SHARING : HOTLINE_FINDING_FALSE_SHARING,
        .site = site_of(&wording),
        .value = problem->lost,
        .is_understated = is_understated(problem),
        .type = g_strdup(first->field.type),
        .field = first->field.name ? without_internals(first->field.name) : NULL,
        .data = g_strdup(first->name ?: datum->region->name),
        .allocation = hotline_finding_allocation(datum),
        .evidence = evidence_of(&wording),
        .advice = is_true ? advise_on_true_sharing(&wording) : advise_on_false_sharing(&wording)};
    for (size_t i = 0; i < wording.use_count; i++)
        g_free(wording.uses[i].name);
    return finding;
}

void hotline_explain_sharing(const struct hotline_calls *calls,
                             const struct hotline_profile_event *cost, double least_value,
                             GArray *findings)
{
    if (!calls->profile->has_sharing)
        return;
    g_autoptr(GArray) lines = hotline_shared_lines(calls, cost);
    g_autoptr(GArray) problems = g_array_new(false, false, sizeof(struct problem));
    for (guint i = 0; i < lines->len; i++) {
        const struct hotline_shared_line *line =
            &g_array_index(lines, struct hotline_shared_line, i);
        for (enum hotline_sharing kind = 0; kind < HOTLINE_SHARING_KINDS; kind++)
            if (line->values[kind] > 0)
                add_line(problems, line, kind);
    }
    for (guint i = 0; i < problems->len; i++) {
        const struct problem *problem = &g_array_index(problems, struct problem, i);
        if (problem->value < least_value)
            continue;
        const struct hotline_memory_finding finding = finding_of(calls, problem);
        g_array_append_val(findings, finding);
    }
}
