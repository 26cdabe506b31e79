/* hotline-measure: the commands that need libpfm4, which `hotline` hands over. */
#include "base/descriptor.h"
#include "base/file_kind.h"
#include "channel/papi_output.h"
#include "cli/commands.h"
#include "cli/papi_recorder.h"
#include "cli/perf_converter.h"
#include "cli/probe_helper.h"
#include "cli/self_test/planted.h"
#include "format/live.h"
#include "plan/probe_setup.h"
#include "record/valgrind/launcher.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static const struct hotline_command commands[] = {
    HOTLINE_MEASURING_COMMANDS(HOTLINE_COMMAND_ROW){0}};

static int run(const struct hotline_arguments *arguments)
{
    static int (*const mains[])(const struct hotline_arguments *) = {
        HOTLINE_MEASURING_COMMANDS(HOTLINE_COMMAND_MAIN)};
    return mains[arguments->command - commands](arguments);
}

static int number_in(const char *word)
{
    return (int)strtol(word, NULL, 10);
}

int main(int argc, char **argv)
{
    if (argc > 1 && strcmp(argv[1], HOTLINE_LAUNCHER_MARK) == 0)
        return hotline_launcher_main(argc, argv);
    if (argc > 2 && strcmp(argv[1], HOTLINE_PERF_CONVERTER_MARK) == 0)
        return hotline_perf_converter_main(argv[2], argv[3]);
    if (argc > 2 && strcmp(argv[1], HOTLINE_PLANTED_MARK) == 0)
        return hotline_planted_main(argv[2], argv[3]);
    /* Otherwise a file could become descriptor 2 and receive our messages. The program still finds
     * closed what was closed. */
    hotline_streams_reserve();
    if (argc > 3 && strcmp(argv[1], HOTLINE_PAPI_RECORDER_MARK) == 0)
        return hotline_papi_recorder_main(number_in(argv[2]), number_in(argv[3]));
    if (argc > 3 && strcmp(argv[1], HOTLINE_PROBE_SETUP_MARK) == 0)
        return hotline_probe_helper_main(number_in(argv[2]), number_in(argv[3]));
    if (argc > 3 && strcmp(argv[1], HOTLINE_LIVE_MARK) == 0) {
        const int socket_fd = number_in(argv[2]);
        fcntl(socket_fd, F_SETFD, FD_CLOEXEC);
        hotline_record_set_viewer(socket_fd);
        return hotline_command_run(commands, argc - 2, argv + 2, run);
    }
    return hotline_command_run(commands, argc, argv, run);
}
