/* Built twice into one program, once with -DSECOND, which gives it two static functions of one
 * name. It prints the file offset of each function, for tests that write their own profiles. */
#include <stdint.h>
#include <stdio.h>

extern const char __executable_start[];

static void show(const char *name, int (*function)(int))
{
    printf("%s %ju\n", name, (uintmax_t)((uintptr_t)function - (uintptr_t)__executable_start));
}

/* clang-format off */
static int twin(int n) { return n * 3; } /* twin line */
/* clang-format on */

void show_second(void);

#ifdef SECOND
void show_second(void)
{
    show("second_twin", twin);
}
#else
/* clang-format off */
static int single(int n) { return n + 7; } /* single line */
/* clang-format on */

int main(void)
{
    show("twin", twin);
    show("single", single);
    show_second();
    return 0;
}
#endif
