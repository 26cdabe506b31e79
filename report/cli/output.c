#include "cli/output.h"

#include "cli/message.h"
#include "format/reader.h"
#include "symbol/bundle.h"

#include <errno.h>
#include <fcntl.h>
#include <glib.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static const char *current_draft;

static bool fail(const char *path)
{
    hotline_say("cannot write %s: %s", path, strerror(errno));
    return false;
}

static bool is_profile(const char *path)
{
    struct hotline_error error = {0};
    struct hotline_reader *reader = hotline_reader_create(path, &error);
    const bool opened = reader != NULL;
    hotline_reader_destroy(reader);
    return opened;
}

static bool write_and_close(FILE *stream, const char *path, hotline_output_writer *writer,
                            void *context)
{
    if (!stream)
        return fail(path);
    const bool written = writer(stream, context);
    const bool intact = !ferror(stream);
    const bool closed = fclose(stream) == 0;
    return written && ((intact && closed) || fail(path));
}

static bool replace(const char *path, int mode, hotline_output_writer *writer, void *context)
{
    /* A symbolic link stays one. */
    g_autofree char *resolved = realpath(path, NULL);
    const char *target = resolved ? resolved : path;
    g_autofree char *folder = g_path_get_dirname(target);
    g_autofree char *draft = g_build_filename(folder, ".hotline-XXXXXX", NULL);
    const int descriptor = g_mkstemp_full(draft, O_WRONLY | O_CLOEXEC, mode);
    if (descriptor < 0)
        return fail(path);
    current_draft = draft;
    const bool replaced = write_and_close(fdopen(descriptor, "w"), path, writer, context) &&
                          (rename(draft, target) == 0 || fail(path));
    if (!replaced)
        unlink(draft);
    current_draft = NULL;
    return replaced;
}

static bool write_output(const char *path, bool spares_profile, hotline_output_writer *writer,
                         void *context)
{
    if (strcmp(path, "-") == 0)
        return writer(stdout, context);
    struct stat status;
    if (stat(path, &status) != 0)
        return replace(path, DEFFILEMODE, writer, context);
    if (!S_ISREG(status.st_mode))
        return write_and_close(fopen(path, "we"), path, writer, context);
    if (spares_profile && is_profile(path)) {
        hotline_say("%s is a profile, and is not overwritten; give -o another name", path);
        return false;
    }
    if (access(path, W_OK) != 0)
        return fail(path);
    return replace(path, (int)(status.st_mode & ACCESSPERMS), writer, context);
}

void hotline_output_abandon(void)
{
    if (current_draft)
        unlink(current_draft);
}

bool hotline_output_write(const char *path, hotline_output_writer *writer, void *context)
{
    return write_output(path, true, writer, context);
}

bool hotline_output_write_bundle(const char *path, hotline_output_writer *writer, void *context)
{
    return write_output(path, !hotline_is_bundle(path), writer, context);
}

bool hotline_output_write_profile(const char *path, hotline_output_writer *writer, void *context)
{
    struct stat status;
    const bool exists = stat(path, &status) == 0;
    if (strcmp(path, "-") == 0 || (exists && !S_ISREG(status.st_mode)))
        return hotline_output_write(path, writer, context);
    if (exists && access(path, W_OK) != 0)
        return fail(path);
    return replace(path, S_IRUSR | S_IWUSR, writer, context);
}
