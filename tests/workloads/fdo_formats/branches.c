/* Each marked line runs a number of times that follows from ROUNDS. */
#ifndef ROUNDS
#define ROUNDS 1000
#endif

#define ADD_ONCE_IN_FIFTY(i) ((i) % 50 == 0 ? sink += 9 : 0)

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

__attribute__((noinline)) void one_line(int i) /* one_line: start */
{
    sink = i;             /* before the line */
    ADD_ONCE_IN_FIFTY(i); /* test and arm */
    if (sink == 77)
        sink ^= sink / (i + 3) + sink % (i + 5) + sink * sink; /* a rare arm */
    sink = 0;
}

/* GCC can vectorize this loop only after it has turned the branch into a selection. */
__attribute__((noinline)) int dead_arm(const int *values, int count)
{
    int sum = 0;
    for (int i = 0; i < count; i++)
        if (__builtin_expect(values[i] > 1000, 0))
            sum += values[i] * values[i] * 7 + (values[i] >> 3) - (values[i] ^ 99) / 5;
    return sum;
}

int main(void)
{
    walk();
    unrolled(8 * rounds);
    unswitched(rounds, rounds > 0);
    unswitched(rounds, rounds < 0);
    guard_caller();
    for (int i = 0; i < rounds; i++)
        one_line(i);
    static int zeros[200];
    return dead_arm(zeros, rounds < 200 ? rounds : 200);
}
