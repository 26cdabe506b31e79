/* Chooses a utility by the name that the program was called by. */
#include "base/array.h"
#include "papi/tools/tools.h"

#include <errno.h>
#include <getopt.h>
#include <papi.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define EXIT_USAGE 2

static const struct papi_tool {
    const char *name;
    const char *flags;
    const char *help;
    int (*run)(const struct papi_tool_options *options);
} tools[] = {
    {"papi_avail", "hacde:",
     " [-a] [-d] [-e EVENT]\n"
     "Lists the preset events, and tries whether each opens.\n"
     "  -a, -c    only those that open\n"
     "  -d        with the native events that they are made of\n"
     "  -e EVENT  describe one event",
     papi_tool_presets},
    {"papi_native_avail", "hce:i:",
     " [-c] [-i TEXT] [-e EVENT]\n"
     "Lists the native events with their unit masks.\n"
     "  -c        only those that open\n"
     "  -i TEXT   only those with TEXT in their names\n"
     "  -e EVENT  describe one event",
     papi_tool_natives},
    {"papi_component_avail", "h", "\nLists the components.", papi_tool_components},
    {"papi_hardware_avail", "h", "\nDescribes the processors, caches and NUMA nodes.",
     papi_tool_hardware},
    {"papi_version", "h", "\nPrints the version of the PAPI interface.", papi_tool_version},
};

static _Noreturn void exit_with_usage(const struct papi_tool *tool, int status)
{
    fprintf(status ? stderr : stdout, "Usage: %s%s\n", tool->name, tool->help);
    exit(status);
}

static struct papi_tool_options parse(const struct papi_tool *tool, int argc, char **argv)
{
    static const struct option long_options[] = {{"help", no_argument, NULL, 'h'}, {0}};
    struct papi_tool_options options = {0};
    for (int flag; (flag = getopt_long(argc, argv, tool->flags, long_options, NULL)) != -1;) {
        if (flag == 'a' || flag == 'c')
            options.only_available = true;
        else if (flag == 'd')
            options.details = true;
        else if (flag == 'e')
            options.event = optarg;
        else if (flag == 'i')
            options.containing = optarg;
        else
            exit_with_usage(tool, flag == 'h' ? EXIT_SUCCESS : EXIT_USAGE);
    }
    if (optind < argc) {
        fprintf(stderr, "%s: unexpected argument '%s'\n", tool->name, argv[optind]);
        exit_with_usage(tool, EXIT_USAGE);
    }
    return options;
}

int main(int argc, char **argv)
{
    const struct papi_tool *tool = &tools[0];
    for (size_t i = 1; i < HOTLINE_COUNT_OF(tools); i++)
        if (strcmp(tools[i].name, program_invocation_short_name) == 0)
            tool = &tools[i];
    const struct papi_tool_options options = parse(tool, argc, argv);
    if (PAPI_library_init(PAPI_VER_CURRENT) != PAPI_VER_CURRENT) {
        PAPI_perror(tool->name);
        return EXIT_FAILURE;
    }
    const int status = tool->run(&options);
    if (fflush(stdout) == 0 && !ferror(stdout))
        return status;
    perror(tool->name);
    return EXIT_FAILURE;
}
