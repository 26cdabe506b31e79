#include "source/simulator/scratch.h"

#include "channel/simulated_marks.h"

#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define FOLDERS_OPEN 8

bool hotline_scratch_create(char scratch[HOTLINE_SCRATCH_BYTES], struct hotline_error *error)
{
    char resolved[PATH_MAX];
    const char *parent = getenv("TMPDIR");
    parent = parent ? realpath(parent, resolved) : NULL;
    /* Valgrind and glob would expand these. */
    if (!parent || strpbrk(parent, "%*?[\\\n") || strlen(parent) > HOTLINE_SCRATCH_BYTES / 2)
        parent = P_tmpdir;
    snprintf(scratch, HOTLINE_SCRATCH_BYTES, "%.256s" HOTLINE_SIMULATION_SIGN "XXXXXX", parent);
    if (mkdtemp(scratch))
        return true;
    scratch[0] = '\0';
    return hotline_fail_errno(error, "cannot make a temporary folder in %s (set TMPDIR)", parent);
}

void hotline_scratch_images(const char *scratch, glob_t *images)
{
    char pattern[PATH_MAX];
    snprintf(pattern, sizeof pattern, "%s/" HOTLINE_IMAGE_PREFIX "*", scratch);
    *images = (glob_t){0};
    glob(pattern, 0, NULL, images);
}

/* Every simulated process holds its log open, and a file with writers cannot be leased. */
static bool has_writers(const char *image)
{
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/" HOTLINE_IMAGE_LOG, image);
    const int fd = open(path, O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return false;
    const bool refused = fcntl(fd, F_SETLEASE, F_RDLCK) && errno == EAGAIN;
    close(fd);
    return refused;
}

static bool is_in_use(const char *scratch)
{
    glob_t images;
    hotline_scratch_images(scratch, &images);
    bool in_use = false;
    for (size_t i = 0; i < images.gl_pathc && !in_use; i++)
        in_use = has_writers(images.gl_pathv[i]);
    globfree(&images);
    return in_use;
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *place)
{
    (void)status, (void)kind, (void)place;
    remove(path);
    return 0;
}

void hotline_scratch_remove(const char *scratch)
{
    const bool later = is_in_use(scratch);
    if (later) {
        if (fork())
            return;
        setsid();
        closefrom(STDIN_FILENO);
        while (is_in_use(scratch))
            sleep(1);
    }
    nftw(scratch, remove_entry, FOLDERS_OPEN, FTW_DEPTH | FTW_PHYS);
    if (later)
        _exit(0);
}

static bool can_run(const char *path)
{
    struct stat status;
    if (stat(path, &status))
        return false;
    errno = EACCES;
    return S_ISREG(status.st_mode) && access(path, X_OK) == 0;
}

bool hotline_find_program(const char *name, char path[PATH_MAX])
{
    snprintf(path, PATH_MAX, "%s", name);
    if (strchr(name, '/'))
        return can_run(path);
    const char *folders = getenv("PATH");
    for (const char *next = folders ? folders : "/bin:/usr/bin";; next++) {
        const int length = (int)strcspn(next, ":");
        snprintf(path, PATH_MAX, "%.*s%s/%s", length, next, length ? "" : ".", name);
        if (can_run(path))
            return true;
        next += length;
        if (!*next)
            break;
    }
    errno = ENOENT;
    return false;
}
