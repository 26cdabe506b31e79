/* Throws through a frame with a destructor to a handler further out, for as long as it runs. */
#include "workload.h"

static volatile int cleanups;

struct guard {
    ~guard()
    {
        cleanups = cleanups + 1;
    }
};

DISTINCT static void via_throw()
{
    throw 1;
}

DISTINCT static void via_cleanup()
{
    const guard held;
    via_throw();
}

DISTINCT static void via_catch()
{
    try {
        via_cleanup();
    } catch (int) {
        return;
    }
    CHECK(false);
}

int main()
{
    for (struct budget budget = budget_of(400 * MS); !is_spent(&budget);)
        for (int i = 0; i < 50; i++)
            via_catch();
    return say_ok();
}
