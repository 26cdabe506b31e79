/* The control: nothing awkward. */
#include "workload.h"

HOT_FUNCTION(hot_a)
HOT_FUNCTION(hot_b)

int main(void)
{
    hot_a(300 * MS);
    hot_b(100 * MS);
    return say_ok();
}
