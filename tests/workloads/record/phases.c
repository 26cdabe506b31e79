/* Works at once, and again whenever a line comes, each time in another function. */
#include "workload.h"

HOT_FUNCTION(hot_early)
HOT_FUNCTION(hot_middle)
HOT_FUNCTION(hot_late)

int main(void)
{
    hot_early(40 * MS);
    CHECK(getchar() == '\n');
    hot_middle(100 * MS);
    CHECK(getchar() == '\n');
    hot_late(50 * MS);
    say_ok();
    return 7;
}
