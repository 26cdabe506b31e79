#include "cli/output.h"

#include "cli/message.h"
#include "cli/work_progress.h"
#include "cmdline/status_line.h"
#include "format/records.h"

#include <fcntl.h>
#include <signal.h>
#include <string.h>
#include <unistd.h>

static GStrv inputs;
static struct hotline_output output;

void hotline_output_set_inputs(const GPtrArray *paths)
{
    g_strfreev(inputs);
    inputs = g_new0(char *, MAX(paths->len, 1) + 1);
    for (guint i = 0; i < MAX(paths->len, 1); i++)
        inputs[i] = g_strdup(paths->len ? paths->pdata[i] : HOTLINE_DEFAULT_PROFILE);
}

void hotline_output_abandon(void)
{
    if (output.temporary[0])
        unlink(output.temporary);
}

static void abandon_and_end(int number)
{
    hotline_output_abandon();
    signal(number, SIG_DFL);
    raise(number);
}

static void abandon_on_signals(void)
{
    static const int numbers[] = {SIGHUP, SIGINT, SIGQUIT, SIGTERM};
    for (size_t i = 0; i < G_N_ELEMENTS(numbers); i++)
        if (signal(numbers[i], abandon_and_end) == SIG_IGN)
            signal(numbers[i], SIG_IGN);
}

/* Through a second descriptor, whose closing reports a late failure before the commit. */
static bool fill(const char *path, hotline_output_writer *writer, void *context,
                 struct hotline_error *error)
{
    const char *name = strcmp(path, "-") == 0 ? "to standard output" : path;
    FILE *stream = fdopen(fcntl(output.fd, F_DUPFD_CLOEXEC, 0), "w");
    if (!stream)
        return hotline_fail_errno(error, "cannot write %s", name);
    const bool written = writer(stream, context);
    const bool intact = !ferror(stream);
    const bool closed = fclose(stream) == 0;
    return written && ((intact && closed) || hotline_fail_errno(error, "cannot write %s", name));
}

bool hotline_output_write_as(const char *path, enum hotline_output_kind kind,
                             hotline_output_writer *writer, void *context)
{
    struct hotline_error error = {0};
    fflush(stdout);
    signal(SIGXFSZ, SIG_IGN);
    const bool opened = hotline_output_init(&output, path, kind, (const char **)inputs, &error);
    if (output.temporary[0])
        abandon_on_signals();
    hotline_step_set("writing", path);
    if (output.is_stream)
        hotline_progress_end();
    const bool written =
        opened && fill(path, writer, context, &error) && hotline_output_commit(&output, &error);
    hotline_output_fini(&output, NULL);
    if (error.status)
        hotline_say("%s", error.detail);
    if (output.old_path[0])
        hotline_say("%s was a recording, which is kept as %s", path, output.old_path);
    return written;
}

bool hotline_output_write(const char *path, hotline_output_writer *writer, void *context)
{
    return hotline_output_write_as(path, HOTLINE_OUTPUT_VIEW, writer, context);
}
