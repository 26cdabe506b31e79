/* A command's syntax, as a table. The parser, --help, the man pages and Bash completion all read
 * these tables, so an option is stated once. They hold no functions and include nothing of what
 * the options steer: the build links them into a program of its own to write the pages, which a
 * cross build could not do with the real commands. */
#ifndef HOTLINE_CMDLINE_OPTION_H
#define HOTLINE_CMDLINE_OPTION_H

#include <stdbool.h>
#include <stddef.h>

#define HOTLINE_MAX_OPTION_ROWS 64

enum hotline_option_id {
    HOTLINE_OPTION_NONE,
    HOTLINE_OPTION_ALL,
    HOTLINE_OPTION_ALLOCATIONS,
    HOTLINE_OPTION_ASM,
    HOTLINE_OPTION_TYPE,
    HOTLINE_OPTION_BINARY,
    HOTLINE_OPTION_BUILD,
    HOTLINE_OPTION_BY,
    HOTLINE_OPTION_CACHE,
    HOTLINE_OPTION_CALLEES,
    HOTLINE_OPTION_CALLERS,
    HOTLINE_OPTION_CALL_GRAPH,
    HOTLINE_OPTION_CHECK,
    HOTLINE_OPTION_COMPARE,
    HOTLINE_OPTION_COPIES,
    HOTLINE_OPTION_DATA,
    HOTLINE_OPTION_DELAY,
    HOTLINE_OPTION_DEPTH,
    HOTLINE_OPTION_DURATION,
    HOTLINE_OPTION_EVENT,
    HOTLINE_OPTION_FAIL_ABOVE,
    HOTLINE_OPTION_FDO,
    HOTLINE_OPTION_FILE,
    HOTLINE_OPTION_FORMAT,
    HOTLINE_OPTION_FREQUENCY,
    HOTLINE_OPTION_FUNCTION,
    HOTLINE_OPTION_GCC,
    HOTLINE_OPTION_GCC_VERSION,
    HOTLINE_OPTION_HELP,
    HOTLINE_OPTION_IDLE,
    HOTLINE_OPTION_INPUT,
    HOTLINE_OPTION_KEEP,
    HOTLINE_OPTION_MIN_PERCENT,
    HOTLINE_OPTION_MODULE,
    HOTLINE_OPTION_NO_BINARY_CACHE,
    HOTLINE_OPTION_NO_KERNEL,
    HOTLINE_OPTION_NO_PAGER,
    HOTLINE_OPTION_NO_SOURCE,
    HOTLINE_OPTION_OUTPUT,
    HOTLINE_OPTION_OVERHEAD,
    HOTLINE_OPTION_OWN,
    HOTLINE_OPTION_KERNEL,
    HOTLINE_OPTION_OWN_CODE,
    HOTLINE_OPTION_PERIOD,
    HOTLINE_OPTION_PID,
    HOTLINE_OPTION_PROCESS,
    HOTLINE_OPTION_QUIET,
    HOTLINE_OPTION_RANK,
    HOTLINE_OPTION_REGION,
    HOTLINE_OPTION_ROTATE_SIZE,
    HOTLINE_OPTION_ROTATE_TIME,
    HOTLINE_OPTION_SELF_TEST,
    HOTLINE_OPTION_SKID,
    HOTLINE_OPTION_SORT,
    HOTLINE_OPTION_SOURCE,
    HOTLINE_OPTION_SOURCE_DIR,
    HOTLINE_OPTION_SOURCE_MAP,
    HOTLINE_OPTION_STACKS,
    HOTLINE_OPTION_STACK_SIZE,
    HOTLINE_OPTION_STATE,
    HOTLINE_OPTION_SYSROOT,
    HOTLINE_OPTION_THREAD,
    HOTLINE_OPTION_TIME,
    HOTLINE_OPTION_TIMED,
    HOTLINE_OPTION_TOP,
    HOTLINE_OPTION_TRAIN,
    HOTLINE_OPTION_TREE,
    HOTLINE_OPTION_UNTIL,
    HOTLINE_OPTION_VERBOSE,
    HOTLINE_OPTION_VERSION,
    HOTLINE_OPTION_VS,
    HOTLINE_OPTION_WALL,
    HOTLINE_OPTION_WEIGHTED_INPUT,
    HOTLINE_OPTION_IDS,
};

enum hotline_option_kind {
    HOTLINE_TAKES_NOTHING,
    /* The command reads these itself. They differ in what completion offers. */
    HOTLINE_TAKES_TEXT,
    HOTLINE_TAKES_FILE,
    HOTLINE_TAKES_FOLDER,
    HOTLINE_TAKES_EVENTS,

    HOTLINE_TAKES_CHOICE,
    HOTLINE_TAKES_COUNT,
    HOTLINE_TAKES_COUNT_OR_ALL,
    HOTLINE_TAKES_FREQUENCY,
    HOTLINE_TAKES_PERIOD, /* a count, or a time with its unit */
    HOTLINE_TAKES_DURATION,
    HOTLINE_TAKES_TIME_RANGE,
    HOTLINE_TAKES_SIZE,
    HOTLINE_TAKES_PERCENT,
    HOTLINE_TAKES_PID,
};

/* A choice, or a variable of the environment. Lists end with zeros. */
struct hotline_keyword {
    const char *word;
    const char *text;
};

#define HOTLINE_KEYWORDS(...) ((const struct hotline_keyword[]){__VA_ARGS__, {0}})

/* Lists end with zeros. A row with only a text is a heading, and one with only `rows` stands for
 * that list. */
struct hotline_option {
    enum hotline_option_id id;
    char letter;      /* or 0 */
    const char *name; /* or NULL */
    const char *placeholder;
    enum hotline_option_kind kind;
    bool is_value_optional; /* then it is written after '=' */
    const char *text;
    const struct hotline_keyword *choices;
    /* As a user would type them. Each may be NULL. */
    const char *least, *most, *default_value;
    const struct hotline_option *rows;
};

/* Prose is wrapped when it is shown, and a newline in it starts a paragraph. */
struct hotline_syntax {
    const char *usage; /* a line for each form, without the command's name */
    const char *about;
    const struct hotline_option *options;
    const char *statuses; /* NULL for the usual ones */
    const char *examples; /* lines, shown as they are */
    /* Only for the man page. Each may be NULL. */
    const char *details;
    const struct hotline_keyword *environment;
};

/* Lists all rows in their order, with --help at the end. Returns how many there are. */
size_t hotline_syntax_rows(const struct hotline_syntax *syntax,
                           const struct hotline_option *rows[HOTLINE_MAX_OPTION_ROWS]);

#endif
