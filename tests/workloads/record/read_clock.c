/* Spends its time in the vDSO. */
#include "workload.h"

DISTINCT static void hot_clock(long duration_us)
{
    for (struct budget budget = budget_of(duration_us); !is_spent(&budget);)
        ;
}

int main(void)
{
    hot_clock(150 * MS);
    return say_ok();
}
