/* A short job for other programs to start. */
#include "workload.h"

HOT_FUNCTION(hot_brief)

int main(void)
{
    hot_brief(100 * MS);
    return say_ok();
}
