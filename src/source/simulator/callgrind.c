#include "source/simulator/callgrind.h"

#include <ctype.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>

struct parser {
    char line[HOTLINE_CALLGRIND_LINE_BYTES];
    char object[HOTLINE_CALLGRIND_LINE_BYTES];
    size_t line_number;
    bool is_cut;
    enum hotline_cost columns[HOTLINE_CALLGRIND_MAX_COLUMNS]; /* HOTLINE_COSTS if not wanted */
    size_t column_count;
    uint64_t sums[HOTLINE_COSTS];
    bool in_call; /* the next counts are a callee's, which also has them as its own */
    bool is_complete;
    struct hotline_dump_facts facts;
};

static bool read_line(struct parser *parser, FILE *file)
{
    size_t length = 0;
    int byte;
    parser->is_cut = false;
    while ((byte = getc_unlocked(file)) != EOF && byte != '\n') {
        if (length + 1 < sizeof parser->line)
            parser->line[length++] = (char)byte;
        else
            parser->is_cut = true;
    }
    parser->line[length] = '\0';
    parser->line_number++;
    return byte != EOF;
}

static char *after(char *line, const char *prefix)
{
    return strncmp(line, prefix, strlen(prefix)) == 0 ? line + strlen(prefix) : NULL;
}

static bool read_number(char **text, int base, uint64_t *number)
{
    if (!isdigit((unsigned char)**text))
        return false;
    errno = 0;
    *number = strtoull(*text, text, base);
    return !errno && (**text == ' ' || !**text);
}

/* Zeros at the end of a line are left out. */
static bool read_costs(const struct parser *parser, char *text, uint64_t costs[HOTLINE_COSTS])
{
    for (size_t column = 0; *(text += strspn(text, " ")); column++) {
        uint64_t count;
        if (column == parser->column_count || !read_number(&text, 10, &count))
            return false;
        if (parser->columns[column] < HOTLINE_COSTS)
            costs[parser->columns[column]] = count;
    }
    return !parser->is_cut;
}

static bool read_columns(struct parser *parser, char *text)
{
    static const char *const names[HOTLINE_COSTS] = {"Ir",   "Dr", "Dw",  "D1mr", "D1mw", "DLmr",
                                                     "DLmw", "Bc", "Bcm", "Bi",   "Bim"};
    parser->column_count = 0;
    for (const char *name; (name = strtok_r(text, " ", &text));) {
        if (parser->column_count == HOTLINE_CALLGRIND_MAX_COLUMNS)
            return false;
        enum hotline_cost cost = 0;
        while (cost < HOTLINE_COSTS && strcmp(name, names[cost]) != 0)
            cost++;
        parser->columns[parser->column_count++] = cost;
    }
    return true;
}

static bool read_row(struct parser *parser, struct hotline_callgrind_row *row)
{
    char *text = parser->line;
    row->object = parser->object[0] == '/' ? parser->object : NULL;
    if (!read_number(&text, 16, &row->address) || !read_costs(parser, text, row->costs))
        return false;
    for (size_t i = 0; i < HOTLINE_COSTS; i++)
        if (__builtin_add_overflow(parser->sums[i], row->costs[i], &parser->sums[i]))
            return false;
    parser->is_complete = false;
    return true;
}

static void read_trigger(struct hotline_dump_facts *facts, char *text)
{
    const char *rest;
    if (after(text, "--dump-after=")) {
        facts->trigger = HOTLINE_DUMP_AFTER_FORK;
    } else if ((rest = after(text, "--dump-before="))) {
        facts->trigger = strstr(rest, "exec") ? HOTLINE_DUMP_BEFORE_EXEC : HOTLINE_DUMP_BEFORE_FORK;
    } else if ((rest = after(text, "Client Request: " HOTLINE_SIMULATED_ENTER))) {
        facts->trigger = HOTLINE_DUMP_ENTER;
        snprintf(facts->region, sizeof facts->region, "%.*s", (int)sizeof facts->region - 1, rest);
    } else if (after(text, "dump " HOTLINE_SIMULATED_PAUSE)) {
        facts->trigger = HOTLINE_DUMP_PAUSE;
    } else if (after(text, "dump " HOTLINE_SIMULATED_RESUME)) {
        facts->trigger = HOTLINE_DUMP_RESUME;
    } else if (after(text, "dump " HOTLINE_SIMULATED_GIVE_UP)) {
        facts->trigger = HOTLINE_DUMP_GIVE_UP;
    }
}

static bool read_setting(struct parser *parser)
{
    char *rest;
    if (after(parser->line, "calls=")) {
        parser->in_call = true;
    } else if (after(parser->line, "fn=pthread_create")) {
        parser->facts.starts_threads = true;
    } else if ((rest = after(parser->line, "ob="))) {
        memcpy(parser->object, rest, strlen(rest) + 1);
        return !parser->is_cut;
    } else if ((rest = after(parser->line, "events:"))) {
        return read_columns(parser, rest);
    } else if ((rest = after(parser->line, "positions:"))) {
        return strcmp(rest, " instr") == 0;
    } else if ((rest = after(parser->line, "desc: Trigger: "))) {
        read_trigger(&parser->facts, rest);
    } else if ((rest = after(parser->line, "totals:"))) {
        uint64_t totals[HOTLINE_COSTS] = {0};
        parser->is_complete =
            read_costs(parser, rest, totals) && memcmp(totals, parser->sums, sizeof totals) == 0;
    }
    return true;
}

bool hotline_callgrind_parse(FILE *file, hotline_callgrind_visitor *visit, void *context,
                             struct hotline_dump_facts *facts, struct hotline_error *error)
{
    struct parser parser = {0};
    bool in_command = false; /* its arguments can hold line breaks */
    while (read_line(&parser, file)) {
        in_command = in_command ? !after(parser.line, "part: ") : !!after(parser.line, "cmd:");
        if (in_command)
            continue;
        const bool is_row = isdigit((unsigned char)parser.line[0]);
        if (is_row && parser.in_call) {
            parser.in_call = false;
            continue;
        }
        struct hotline_callgrind_row row = {0};
        if (!(is_row ? read_row(&parser, &row) : read_setting(&parser)))
            return hotline_fail(error, HOTLINE_ERROR_INVALID,
                                "line %zu of Callgrind's output is not understood",
                                parser.line_number);
        if (is_row && !visit(context, &row))
            return hotline_fail_memory(error);
    }
    *facts = parser.facts;
    return parser.is_complete ||
           hotline_fail(error, HOTLINE_ERROR_INVALID,
                        "Callgrind's output is cut short or does not add up (is TMPDIR full?)");
}
