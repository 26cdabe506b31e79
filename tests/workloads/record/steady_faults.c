/* Usage: steady_faults ROUNDS. Each takes PAGES page faults and a millisecond's sleep. */
#include "touch.h"

#ifndef PAGES
#define PAGES 20
#endif

int main(int argc, char **argv)
{
    CHECK(argc == 2);
    for (long round = strtol(argv[1], NULL, 10); round > 0; round--) {
        fault_pages(PAGES);
        usleep(1 * MS);
    }
    return say_ok();
}
