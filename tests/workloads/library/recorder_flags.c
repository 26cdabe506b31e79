/* Records itself with "stacks", or with those and the "probe". */
#include <hotline/hotline.h>

#include "chase.h"

#include <dlfcn.h>
#include <err.h>
#include <sys/syscall.h>

#define RECORDERS_AMID_FORKS 10

static const struct node *list;
static _Atomic bool stops_forking;

static void *keep_forking(void *unused)
{
    while (!stops_forking) {
        const pid_t child = fork();
        if (child == 0)
            _exit(EXIT_SUCCESS);
        await_success(child);
    }
    return unused;
}

/* Both take several of the library's locks. */
static void start_recorders_amid_forks(void)
{
    const pthread_t forker = start_thread(keep_forking, NULL);
    for (int i = 0; i < RECORDERS_AMID_FORKS; i++) {
        struct hotline_error error;
        struct hotline_recorder *recorder =
            hotline_recorder_create_with("brief.data", NULL, HOTLINE_RECORDER_PROBE, &error);
        if (!recorder || !hotline_recorder_destroy(recorder, &error))
            errx(1, "%s", error.detail);
    }
    stops_forking = true;
    join_thread(forker);
}

/* A bare fork runs no handlers, so this child keeps its copies of the descriptors. */
static void reuse_name_beside_child(void)
{
    struct hotline_recorder *recorder = hotline_recorder_create("twice.data", NULL, NULL);
    const pid_t child = (pid_t)syscall(SYS_clone, SIGCHLD, 0L, 0L, 0L, 0L);
    if (child == 0)
        _exit(pause());
    const bool is_destroyed = recorder && hotline_recorder_destroy(recorder, NULL);
    recorder = hotline_recorder_create("twice.data", NULL, NULL);
    CHECK(child > 0 && kill(child, SIGKILL) == 0 && waitpid(child, NULL, 0) == child);
    CHECK(is_destroyed && recorder && hotline_recorder_destroy(recorder, NULL));
    CHECK(unlink("twice.data") == 0 && unlink("twice.data.old") == 0);
}

DISTINCT static void *outer(void *unused)
{
    CHECK(!list || chase(list));
    hot_without_misses(100 * MS);
    __asm__ volatile("");
    return unused;
}

int main(int argc, char **argv)
{
    CHECK(argc == 3);
    const unsigned flags =
        HOTLINE_RECORDER_STACKS | (same(argv[2], "probe") ? HOTLINE_RECORDER_PROBE : 0);
    struct hotline_error error;
    CHECK(!hotline_recorder_create_with(argv[1], "task-clock", HOTLINE_RECORDER_PROBE, &error) &&
          error.status == HOTLINE_ERROR_INVALID);
    struct hotline_recorder *recorder = hotline_recorder_create_with(argv[1], NULL, flags, &error);
    if (!recorder)
        errx(1, "%s", error.detail);
    /* libunwind stays out of the program's sight. */
    CHECK(!dlsym(RTLD_DEFAULT, "unw_backtrace"));
    if (flags & HOTLINE_RECORDER_PROBE)
        list = make_list();
    CHECK(hotline_recorder_begin(recorder, NULL));
    join_thread(start_thread(outer, NULL));
    CHECK(hotline_recorder_destroy(recorder, NULL));
    if (flags & HOTLINE_RECORDER_PROBE)
        start_recorders_amid_forks();
    reuse_name_beside_child();
    return say_ok();
}
