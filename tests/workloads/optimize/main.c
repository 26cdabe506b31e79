/* A small project for `hotline optimize`, with most of its time in a library. */
#include <stdio.h>
#include <stdlib.h>

#if !defined __OPTIMIZE__ && !defined __clang_analyzer__
#error "the build has lost its optimization level"
#endif

unsigned long mix(unsigned long rounds);

int main(int argc, char **argv)
{
    printf("sum %lu\n", mix(argc > 1 ? strtoul(argv[1], NULL, 10) : 1));
    return 0;
}
