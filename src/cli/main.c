/* The hotline command hands each command to one of two tools. It needs only the C library, so that
 * neither tool waits for the other's libraries to load. */
#include "cli/locate.h"
#include "cmdline/commands.h"
#include "cmdline/say.h"
#include "cmdline/status.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

/* The tools parse the options, so the tables stay out of this program. */
#define WITHOUT_SYNTAX(name, kind, summary) {#name, HOTLINE_COMMAND_##kind, summary, NULL},

int main(int argc, char **argv)
{
    static const struct hotline_command commands[] = {HOTLINE_COMMANDS(WITHOUT_SYNTAX){0}};
    /* Where git takes it. */
    if (argc > 1 && strcmp(argv[1], "--no-pager") == 0) {
        setenv("HOTLINE_PAGER", "", true);
        argc--;
        argv++;
    }
    static const struct hotline_command measuring[] = {HOTLINE_MEASURING_COMMANDS(WITHOUT_SYNTAX)};
    int status;
    const struct hotline_command *command = hotline_command_choose(commands, argc, argv, &status);
    if (!command)
        return status;
    char tool[PATH_MAX];
    if ((size_t)(command - commands) >= sizeof measuring / sizeof *measuring)
        hotline_locate_report_tool(tool);
    else
        hotline_locate_measuring_tool(tool);
    argv[0] = tool;
    execv(tool, argv);
    hotline_say("cannot run %s: %s", tool, strerror(errno));
    return command->kind == HOTLINE_COMMAND_RUNS_PROGRAM ? HOTLINE_EXIT_FAILED : EXIT_FAILURE;
}
