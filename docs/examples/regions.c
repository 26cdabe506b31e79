/* Records only the part that matters, for `hotline report regions.data`. */
#include <hotline/hotline.h>

#include <err.h>

__attribute__((noinline)) static void prepare(void)
{
    for (volatile long i = 0; i < 100000000; i++)
        ;
}

__attribute__((noinline)) static void solve(void)
{
    for (volatile long i = 0; i < 200000000; i++)
        ;
}

int main(void)
{
    struct hotline_error error;
    struct hotline_recorder *recorder = hotline_recorder_create("regions.data", NULL, &error);
    if (!recorder)
        errx(1, "%s", error.detail);

    prepare();
    hotline_recorder_begin(recorder, NULL);
    solve();
    hotline_recorder_end(recorder, NULL);

    if (!hotline_recorder_destroy(recorder, &error))
        errx(1, "%s", error.detail);
}
