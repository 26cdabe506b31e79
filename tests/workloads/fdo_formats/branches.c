/* Each marked line runs a number of times that follows from ROUNDS. */
#ifndef ROUNDS
#define ROUNDS 1000
#endif

static volatile int sink;
static volatile int rounds = ROUNDS;

__attribute__((noinline)) void often(void)
{
    sink += 3;
}

__attribute__((noinline)) void seldom(void)
{
    sink -= 2;
}

static inline void choose(int i) /* choose */
{
    if (i % 10 == 0)
        seldom(); /* a tenth */
    else
        often(); /* nine tenths */
}

__attribute__((noinline)) void walk(void) /* walk */
{
    for (int i = 0; i < rounds; i++) {
        const int round = i; /* only a marker */
        choose(round);
        if (rounds < 0)
            sink = 7; /* never */
    }
}

/* Clang unrolls this loop, and gives its lines a duplication factor. */
__attribute__((noinline)) void unrolled(int count) /* unrolled: start */
{
    for (int i = 0; i < count; i++)
        sink = i; /* each round */
}

/* GCC makes a copy of the loop for each mode. */
__attribute__((noinline)) void unswitched(int count, int mode) /* unswitched: start */
{
    for (int i = 0; i < count; i++) {
        sink ^= i; /* in both copies */
        if (mode)
            sink = 1;
    }
}

/* GCC inlines the test, and calls the rest as guarded.part.0. */
void guarded(int i) /* guarded: start */
{
    if (i % 4)
        return;
    for (int k = 0; k < rounds / ROUNDS; k++) {
        sink += k * sink + i; /* in the part */
        sink ^= sink / (k + 3) + sink % (i + 5);
        sink -= sink / (k + 7) + sink % (i + 9);
        sink |= sink / (k + 11) + sink % (i + 13);
    }
}

__attribute__((noinline)) void guard_caller(void) /* guard_caller */
{
    for (int i = 0; i < rounds; i++)
        guarded(i); /* half inlined */
}

int main(void)
{
    walk();
    unrolled(8 * rounds);
    unswitched(rounds, rounds > 0);
    unswitched(rounds, rounds < 0);
    guard_caller();
    return 0;
}
