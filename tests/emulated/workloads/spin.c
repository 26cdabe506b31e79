/* spin INSTRUCTIONS...: runs a 75/25 split for each number, the first in the main thread and each
 * other in a new one. They run in turn: threads that interrupt each other trade the unfinished
 * parts of their periods, if they inherited their counters. */
#include "spin.h"

static void *run(void *instructions)
{
    split(number(instructions));
    return NULL;
}

int main(int argc, char **argv)
{
    CHECK(argc > 1);
    run(argv[1]);
    for (int i = 2; i < argc; i++)
        join_thread(start_thread(run, argv[i]));
    return say_ok();
}
