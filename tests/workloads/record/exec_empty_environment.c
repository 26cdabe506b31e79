/* Execs itself with an empty environment, which must arrive empty. */
#include "workload.h"

HOT_FUNCTION(hot_before)
HOT_FUNCTION(hot_after)

int main(int argc, char **argv)
{
    if (argc > 1) {
        hot_after(200 * MS);
        CHECK(environ[0] == NULL);
        return say_ok();
    }
    hot_before(200 * MS);
    char *const empty[] = {NULL};
    execle(argv[0], argv[0], "again", NULL, empty);
    return EXIT_FAILURE;
}
