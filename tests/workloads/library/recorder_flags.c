/* Records itself with "stacks", or with those and the "probe". */
#include <hotline/hotline.h>

#include "chase.h"

#include <dlfcn.h>
#include <err.h>

static const struct node *list;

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
    return say_ok();
}
