/* children INSTRUCTIONS: runs a 75/25 split in a forked child, and then another after an exec. */
#include "spin.h"

int main(int argc, char **argv)
{
    CHECK(argc == 2);
    const pid_t forked = fork();
    if (forked == 0) {
        split(number(argv[1]));
        return EXIT_SUCCESS;
    }
    await_success(forked);
    const pid_t replaced = fork();
    if (replaced == 0)
        CHECK(execlp("spin", "spin", argv[1], (char *)NULL) == 0);
    await_success(replaced);
    return say_ok();
}
