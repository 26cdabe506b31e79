/* The hotline command: runs the recording commands, and hands the others to hotline-report. */
#include "base/array.h"
#include "cli/commands.h"
#include "cli/locate.h"
#include "cli/say.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

struct command {
    const char *name;
    int (*run)(int argc, char **argv);
    const char *summary;
};

static int run_offline(int argc, char **argv)
{
    char tool[PATH_MAX];
    char *arguments[argc + 2];
    arguments[0] = tool;
    memcpy(arguments + 1, argv, (size_t)(argc + 1) * sizeof *argv);
    execv(hotline_locate_report_tool(tool), arguments);
    hotline_say("cannot run %s: %s", tool, strerror(errno));
    return HOTLINE_COMMAND_FAILED;
}

static const struct command commands[] = {
    {"record", hotline_record_main, "run a command and write its profile"},
    {"report", run_offline, "show the hot functions, lines, files, modules or threads"},
    {"symbolize", run_offline, "turn addresses into functions and source lines"},
};

static void print_help(FILE *out)
{
    fputs("Usage: hotline COMMAND [OPTION...]\nA sampling profiler for Linux.\n\n", out);
    for (size_t i = 0; i < HOTLINE_COUNT_OF(commands); i++)
        fprintf(out, "  %-10s %s\n", commands[i].name, commands[i].summary);
    fputs("\n'hotline COMMAND --help' says more. To begin:\n"
          "  hotline record -- ./app\n"
          "  hotline report --by line\n",
          out);
}

/* Otherwise the profile could become descriptor 2 and receive our messages. The program still
 * finds closed what was closed. */
static void occupy_standard_descriptors(void)
{
    int fd;
    while ((fd = open("/", O_PATH | O_CLOEXEC)) >= 0 && fd <= STDERR_FILENO)
        ;
    if (fd >= 0)
        close(fd);
}

static int dispatch(int argc, char **argv)
{
    for (size_t i = 0; i < HOTLINE_COUNT_OF(commands); i++)
        if (strcmp(argv[0], commands[i].name) == 0)
            return commands[i].run(argc, argv);
    hotline_say("unknown command '%s'; see 'hotline --help'", argv[0]);
    return HOTLINE_COMMAND_USAGE;
}

int main(int argc, char **argv)
{
    occupy_standard_descriptors();
    if (argc < 2) {
        print_help(stderr);
        return HOTLINE_COMMAND_USAGE;
    }
    const char *first = argv[1];
    if (strcmp(first, "help") == 0 && argc > 2)
        return dispatch(2, (char *[]){argv[2], (char[]){"--help"}, NULL});
    if (strcmp(first, "help") == 0 || strcmp(first, "--help") == 0 || strcmp(first, "-h") == 0)
        print_help(stdout);
    else if (strcmp(first, "--version") == 0)
        puts("hotline " PACKAGE_VERSION);
    else
        return dispatch(argc - 1, argv + 1);
    return HOTLINE_COMMAND_OK;
}
