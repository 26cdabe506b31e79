/* The one list of commands. Each has a table, hotline_NAME_syntax in syntax/NAME.c, and a function,
 * hotline_NAME_main, in the tool that runs it. */
#ifndef HOTLINE_CMDLINE_COMMANDS_H
#define HOTLINE_CMDLINE_COMMANDS_H

#include "cmdline/option.h"

enum hotline_command_kind {
    HOTLINE_COMMAND_RUNS_PROGRAM, /* its options end at the first operand */
    HOTLINE_COMMAND_INQUIRY,
    HOTLINE_COMMAND_OFFLINE,
};

/* Those of hotline-measure. */
#define HOTLINE_MEASURING_COMMANDS(X)                               \
    X(record, RUNS_PROGRAM, "run a command and write its profile")  \
    X(stat, RUNS_PROGRAM, "run a command and count its events")     \
    X(events, INQUIRY, "list the events that open on this machine") \
    X(doctor, INQUIRY, "explain what this machine allows, and how to allow more")

/* Those of hotline-report. */
#define HOTLINE_OFFLINE_COMMANDS(X)                                                     \
    X(report, OFFLINE, "show the hot functions, lines, files, modules or threads")      \
    X(browse, OFFLINE, "explore a profile in the terminal")                             \
    X(explain, OFFLINE, "say what to change so that the program waits less for memory") \
    X(export, OFFLINE, "write a profile in another tool's format")                      \
    X(html, OFFLINE, "write one page with a flame graph, a timeline and source")        \
    X(annotate, OFFLINE, "show hot source lines and instructions in place")             \
    X(top, RUNS_PROGRAM, "watch a running program live")                                \
    X(diff, OFFLINE, "show what changed between two profiles")                          \
    X(merge, OFFLINE, "write several profiles, such as MPI ranks', as one")             \
    X(optimize, OFFLINE, "build, train and rebuild a program to make it faster")        \
    X(fdo, OFFLINE, "write a profile for Clang, GCC or BOLT to optimize with")          \
    X(bundle, OFFLINE, "pack a profile with its binaries, to read elsewhere")           \
    X(symbolize, OFFLINE, "turn addresses into functions and source lines")

#define HOTLINE_COMMANDS(X) HOTLINE_MEASURING_COMMANDS(X) HOTLINE_OFFLINE_COMMANDS(X)

/* Lists end with zeros. */
struct hotline_command {
    const char *name;
    enum hotline_command_kind kind;
    const char *summary;
    const struct hotline_syntax *syntax;
};

/* For X in the lists above. */
#define HOTLINE_COMMAND_ROW(name, kind, summary) \
    {#name, HOTLINE_COMMAND_##kind, summary, &hotline_##name##_syntax},
#define HOTLINE_COMMAND_MAIN(name, kind, summary) hotline_##name##_main,
#define HOTLINE_DECLARE_SYNTAX(name, kind, summary) \
    extern const struct hotline_syntax hotline_##name##_syntax;

HOTLINE_COMMANDS(HOTLINE_DECLARE_SYNTAX)

/* The command that argv[1] names. `help NAME` is turned into `NAME --help` in place. For --help,
 * --version or a mistake it answers by itself, sets `status` and returns NULL. */
const struct hotline_command *hotline_command_choose(const struct hotline_command commands[],
                                                     int argc, char **argv, int *status);

#endif
