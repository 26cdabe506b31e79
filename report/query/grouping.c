#include "query/grouping.h"

#include "query/regions.h"

static void by_module(struct hotline_row_key *key,
                      const struct hotline_call_site *site G_GNUC_UNUSED,
                      const struct hotline_call_function *function)
{
    key->module = function->module;
}

static void by_file(struct hotline_row_key *key, const struct hotline_call_site *site,
                    const struct hotline_call_function *function)
{
    key->module = function->module;
    key->file = site->file;
}

/* The address keeps apart static functions of one name. */
static void by_function(struct hotline_row_key *key,
                        const struct hotline_call_site *site G_GNUC_UNUSED,
                        const struct hotline_call_function *function)
{
    key->module = function->module;
    key->function = function->name;
    key->address = function->address;
    key->has_address = function->address != 0;
}

/* Code with no line stands under its function. */
static void by_line(struct hotline_row_key *key, const struct hotline_call_site *site,
                    const struct hotline_call_function *function)
{
    if (!site->file || !site->line) {
        by_function(key, site, function);
        return;
    }
    by_file(key, site, function);
    key->function = site->source_name ? site->source_name : function->name;
    key->line = site->line;
}

static void by_address(struct hotline_row_key *key, const struct hotline_call_site *site,
                       const struct hotline_call_function *function)
{
    by_line(key, site, function);
    key->has_address = site->has_address;
    key->address = site->address;
}

/* What is not known stands under its function. */
static void by_field(struct hotline_row_key *key, const struct hotline_call_site *site,
                     const struct hotline_call_function *function)
{
    key->field = site->field;
    if (!key->field)
        by_function(key, site, function);
}

static void by_rank(struct hotline_row_key *key, const struct hotline_columns *columns,
                    const struct hotline_datum *datum G_GNUC_UNUSED)
{
    *key = (struct hotline_row_key){.rank = columns->thread->process->rank};
}

/* What has no place keeps its own row, unless it has what the grouping names. */
static void by_process(struct hotline_row_key *key, const struct hotline_columns *columns,
                       const struct hotline_datum *datum G_GNUC_UNUSED)
{
    if (!hotline_thread_is_all(columns->thread))
        *key = (struct hotline_row_key){0};
    key->process = columns->thread->process;
    key->rank = key->process->rank;
}

static void by_thread(struct hotline_row_key *key, const struct hotline_columns *columns,
                      const struct hotline_datum *datum)
{
    by_process(key, columns, datum);
    key->thread = columns->thread;
}

static void by_command(struct hotline_row_key *key, const struct hotline_columns *columns,
                       const struct hotline_datum *datum G_GNUC_UNUSED)
{
    if (!hotline_thread_is_all(columns->thread))
        *key = (struct hotline_row_key){.command = columns->thread->process->name};
}

static void by_state(struct hotline_row_key *key, const struct hotline_columns *columns,
                     const struct hotline_datum *datum G_GNUC_UNUSED)
{
    if (columns->state)
        *key = (struct hotline_row_key){.state = columns->state};
}

static void by_region(struct hotline_row_key *key, const struct hotline_columns *columns,
                      const struct hotline_datum *datum G_GNUC_UNUSED)
{
    if (!hotline_row_key_is_unplaced(key) || !hotline_region_is_unknown(columns->region))
        *key = (struct hotline_row_key){.region = columns->region
                                                      ?: g_intern_static_string(HOTLINE_NO_REGION)};
}

/* Time that is no wait stands under its state. */
static void by_wait(struct hotline_row_key *key, const struct hotline_columns *columns,
                    const struct hotline_datum *datum)
{
    by_state(key, columns, datum);
    key->wait = columns->state == HOTLINE_STATE_BLOCKED ? columns->wait : NULL;
}

static void by_data(struct hotline_row_key *key,
                    const struct hotline_columns *columns G_GNUC_UNUSED,
                    const struct hotline_datum *datum)
{
    if (datum->kind)
        *key = (struct hotline_row_key){
            .module = datum->module, .has_address = datum->size_bytes, .address = datum->elf_vaddr};
    key->datum = datum->region;
}

/* Other memory stands under its datum. */
static void by_allocation(struct hotline_row_key *key, const struct hotline_columns *columns,
                          const struct hotline_datum *datum)
{
    const struct hotline_allocation *allocation = datum->allocation;
    if (!allocation) {
        by_data(key, columns, datum);
        return;
    }
    *key = (struct hotline_row_key){.module = allocation->site->module,
                                    .allocation = allocation,
                                    .function = allocation->site->function,
                                    .file = allocation->site->file,
                                    .line = allocation->site->line,
                                    .address = allocation->site->address};
}

/* A variable, a stack and a file have a name without one. */
static bool has_allocation(const struct hotline_row_key *key)
{
    const enum hotline_data_kind kind = key->datum ? key->datum->kind : HOTLINE_DATA_UNKNOWN;
    return key->allocation || (kind && kind != HOTLINE_DATA_HEAP && kind != HOTLINE_DATA_ANONYMOUS);
}

static bool has_function(const struct hotline_row_key *key)
{
    return key->function;
}

static bool has_file(const struct hotline_row_key *key)
{
    return key->file;
}

static bool has_module(const struct hotline_row_key *key)
{
    return key->module->kind != HOTLINE_MODULE_UNKNOWN;
}

static bool has_address(const struct hotline_row_key *key)
{
    return key->has_address && has_module(key);
}

static bool has_process(const struct hotline_row_key *key)
{
    return key->process->name;
}

static bool has_command(const struct hotline_row_key *key)
{
    return key->command;
}

static bool has_state(const struct hotline_row_key *key)
{
    return key->state;
}

static bool has_region(const struct hotline_row_key *key)
{
    return !hotline_region_is_unknown(key->region);
}

static bool has_field(const struct hotline_row_key *key)
{
    return key->field;
}

static bool has_datum(const struct hotline_row_key *key)
{
    return key->datum->kind != HOTLINE_DATA_UNKNOWN;
}

const struct hotline_grouping_rules *hotline_grouping_rules(enum hotline_grouping by)
{
    static const struct hotline_grouping_rules rules[HOTLINE_GROUPINGS] = {
        [HOTLINE_BY_FUNCTION] =
            {"function", {.depth = HOTLINE_DEPTH_FUNCTION}, by_function, NULL, has_function},
        [HOTLINE_BY_LINE] = {"line", {.depth = HOTLINE_DEPTH_LINE}, by_line, NULL, has_file},
        [HOTLINE_BY_FILE] = {"file", {.depth = HOTLINE_DEPTH_LINE}, by_file, NULL, has_file},
        [HOTLINE_BY_MODULE] = {"module", {0}, by_module, NULL, has_module},
        [HOTLINE_BY_THREAD] = {"thread", {.threads = true}, NULL, by_thread, has_process},
        [HOTLINE_BY_PROCESS] = {"process", {.threads = true}, NULL, by_process, has_process},
        [HOTLINE_BY_ADDRESS] =
            {"address", {.depth = HOTLINE_DEPTH_LINE}, by_address, NULL, has_address},
        [HOTLINE_BY_DATA] = {"data", {.data = true}, NULL, by_data, has_datum},
        [HOTLINE_BY_RANK] = {"rank", {.ranks = true}, NULL, by_rank, NULL},
        [HOTLINE_BY_COMMAND] = {"command", {.threads = true}, NULL, by_command, has_command},
        [HOTLINE_BY_STATE] = {"state", {0}, NULL, by_state, has_state},
        [HOTLINE_BY_WAIT] = {"wait", {0}, NULL, by_wait, has_state},
        [HOTLINE_BY_FIELD] =
            {"field", {.depth = HOTLINE_DEPTH_LINE, .fields = true}, by_field, NULL, has_field},
        [HOTLINE_BY_ALLOCATION] =
            {"allocation", {.data = true}, NULL, by_allocation, has_allocation},
        [HOTLINE_BY_REGION] = {"region", {0}, NULL, by_region, has_region},
    };
    return &rules[by];
}

bool hotline_row_key_is_attributed(enum hotline_grouping by, const struct hotline_row_key *key)
{
    const struct hotline_grouping_rules *rules = hotline_grouping_rules(by);
    return hotline_row_key_is_unplaced(key) || !rules->is_attributed || rules->is_attributed(key);
}
