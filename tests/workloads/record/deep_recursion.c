/* Works under 10,000 frames. */
#include "workload.h"

#define DEPTH 10000

HOT_FUNCTION(hot_leaf)

DISTINCT static int descend(int levels)
{
    volatile int step = 1; /* read after the call, which keeps the recursion from becoming a loop */
    if (levels == 0) {
        hot_leaf(400 * MS);
        return 0;
    }
    int below = descend(levels - 1);
    return below + step;
}

int main(void)
{
    CHECK(descend(DEPTH) == DEPTH);
    return say_ok();
}
