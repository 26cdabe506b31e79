/* Works on after an exec that failed. */
#include "workload.h"

HOT_FUNCTION(hot_before)
HOT_FUNCTION(hot_after)

int main(void)
{
    hot_before(100 * MS);
    CHECK(execl("./absent", "absent", NULL) < 0 && errno == ENOENT);
    hot_after(100 * MS);
    return say_ok();
}
