#include "cmdline/parse.h"

#include "cmdline/help.h"
#include "cmdline/pager.h"
#include "cmdline/say.h"
#include "cmdline/status.h"

#include <errno.h>
#include <getopt.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>

/* What getopt_long answers for an operand, and for the long name of the first row. */
#define OPERAND 1
#define FIRST_ROW (UCHAR_MAX + 1)

struct getopt_tables {
    const struct hotline_option *rows[HOTLINE_MAX_OPTION_ROWS];
    const struct hotline_option *by_letter[FIRST_ROW];
    struct option names[HOTLINE_MAX_OPTION_ROWS + 1];
    char letters[2 * HOTLINE_MAX_OPTION_ROWS + 3];
};

static void fill_tables(struct getopt_tables *tables, struct hotline_arguments *arguments)
{
    const struct hotline_command *command = arguments->command;
    const size_t count = hotline_syntax_rows(command->syntax, tables->rows);
    struct option *name = tables->names;
    /* Neither mode reorders argv, so optind tells which word was wrong. */
    char *letter =
        stpcpy(tables->letters, command->kind == HOTLINE_COMMAND_RUNS_PROGRAM ? "+:" : "-:");
    for (size_t i = 0; i < count; i++) {
        const struct hotline_option *option = tables->rows[i];
        const int has_arg = option->is_value_optional ? optional_argument
                            : option->kind            ? required_argument
                                                      : no_argument;
        if (option->name)
            *name++ = (struct option){option->name, has_arg, NULL, FIRST_ROW + (int)i};
        if (option->letter) {
            tables->by_letter[(unsigned char)option->letter] = option;
            *letter++ = option->letter;
            letter = stpcpy(letter, has_arg ? ":" : "");
        }
        hotline_argument_read(option, NULL, &arguments->of[option->id], NULL);
    }
}

static void add(struct hotline_arguments *arguments, struct hotline_argument argument)
{
    argument.is_given = true;
    arguments->of[argument.id] = arguments->given[arguments->given_count++] = argument;
}

static bool take_option(const struct getopt_tables *tables, int code,
                        struct hotline_arguments *arguments)
{
    const bool is_long = code >= FIRST_ROW;
    const struct hotline_option *option =
        is_long ? tables->rows[code - FIRST_ROW] : tables->by_letter[code];
    struct hotline_argument argument;
    struct hotline_error error;
    const bool is_valid = hotline_argument_read(option, optarg, &argument, &error);
    if (is_valid)
        add(arguments, argument);
    else if (is_long)
        hotline_say("--%s %s", option->name, error.detail);
    else
        hotline_say("-%c %s", code, error.detail);
    return is_valid;
}

/* argv[0] is the command's name. */
static bool parse(int argc, char **argv, struct hotline_arguments *arguments)
{
    struct getopt_tables tables = {0};
    fill_tables(&tables, arguments);
    char **operand = arguments->operands;
    optind = 0; /* starts afresh */
    for (int code, word = 1;
         (code = getopt_long(argc, argv, tables.letters, tables.names, NULL)) >= 0; word = optind) {
        if (code == '?' || code == ':') {
            hotline_say("%s '%s'; see 'hotline %s --help'",
                        code == '?' ? "unknown option" : "a value is missing after", argv[word],
                        argv[0]);
            return false;
        }
        if (code == OPERAND) {
            *operand++ = optarg;
            add(arguments, (struct hotline_argument){HOTLINE_OPTION_INPUT, .text = optarg});
        } else if (!take_option(&tables, code, arguments)) {
            return false;
        }
    }
    for (; optind < argc; optind++) {
        *operand++ = argv[optind];
        add(arguments, (struct hotline_argument){.text = argv[optind]});
    }
    return true;
}

static bool has_option(const struct hotline_command *command, enum hotline_option_id id)
{
    const struct hotline_option *rows[HOTLINE_MAX_OPTION_ROWS];
    for (size_t i = hotline_syntax_rows(command->syntax, rows); i--;)
        if (rows[i]->id == id)
            return true;
    return false;
}

static int run_command(const struct hotline_command *command, int argc, char **argv,
                       int (*run)(const struct hotline_arguments *arguments))
{
    const bool runs_program = command->kind == HOTLINE_COMMAND_RUNS_PROGRAM;
    /* One word such as -gq can hold an option for each letter. */
    size_t most = 1;
    for (int i = 1; i < argc; i++)
        most += argv[i][0] == '-' ? strlen(argv[i]) : 1;
    struct hotline_arguments arguments = {
        .command = command,
        .given = calloc(most, sizeof *arguments.given),
        .operands = calloc((size_t)argc, sizeof *arguments.operands),
    };
    int status = EXIT_SUCCESS;
    if (!arguments.given || !arguments.operands) {
        hotline_say("out of memory");
        status = runs_program ? HOTLINE_EXIT_FAILED : EXIT_FAILURE;
    } else if (!parse(argc, argv, &arguments)) {
        status = runs_program ? HOTLINE_EXIT_FAILED : HOTLINE_EXIT_USAGE;
    } else if (arguments.of[HOTLINE_OPTION_HELP].is_given) {
        hotline_help_print(command);
    } else {
        if (has_option(command, HOTLINE_OPTION_NO_PAGER) &&
            !arguments.of[HOTLINE_OPTION_NO_PAGER].is_given)
            hotline_pager_begin();
        status = run(&arguments);
    }
    free(arguments.given);
    free((void *)arguments.operands);
    return status;
}

int hotline_command_run(const struct hotline_command commands[], int argc, char **argv,
                        int (*run)(const struct hotline_arguments *arguments))
{
    int status;
    const struct hotline_command *command = hotline_command_choose(commands, argc, argv, &status);
    if (command)
        status = run_command(command, argc - 1, argv + 1, run);
    const bool flushed = hotline_pager_end() && fflush(stdout) == 0;
    if (status != EXIT_SUCCESS || (flushed && !ferror(stdout)))
        return status;
    hotline_say("cannot write to standard output: %s", strerror(flushed ? EIO : errno));
    return EXIT_FAILURE;
}

bool hotline_arguments_format_is(const struct hotline_arguments *arguments, const char *word)
{
    const char *format = arguments->of[HOTLINE_OPTION_FORMAT].text;
    return format && strcmp(format, word) == 0;
}

bool hotline_arguments_read_as(const struct hotline_arguments *arguments, enum hotline_option_id id,
                               const char *text, struct hotline_argument *argument,
                               struct hotline_error *error)
{
    const struct hotline_option *rows[HOTLINE_MAX_OPTION_ROWS];
    size_t i = hotline_syntax_rows(arguments->command->syntax, rows) - 1;
    while (i && rows[i]->id != id)
        i--;
    return hotline_argument_read(rows[i], text, argument, error);
}
