/* The instruction at the label `probe` lies in leaf, inlined into middle, inlined into outer. */
#include "inlined.h"

#include <stdio.h>
#include <string.h>

static __attribute__((noinline)) void outer(void)
{
    middle(); /* OUTER */
}

int main(int argc, char **argv)
{
    outer();
    puts(argv[argc - 1]);
    return strlen(argv[0]) == 0;
}
