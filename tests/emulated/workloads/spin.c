/* spin INSTRUCTIONS...: runs a 75/25 split in one thread for each number. */
#include "spin.h"

static void *run(void *instructions)
{
    split(number(instructions));
    return NULL;
}

int main(int argc, char **argv)
{
    CHECK(argc > 1);
    in_threads(run, argv + 1);
    return say_ok();
}
