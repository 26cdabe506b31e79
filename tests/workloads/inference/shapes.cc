/* Control flow that is hard to recover from machine code. Every path through it runs. */
#include <cstdio>
#include <cstdlib>

#define KEPT extern "C" __attribute__((noinline, used))

volatile int sink;

KEPT __attribute__((cold)) void complain(int value)
{
    sink = value;
}

KEPT __attribute__((noreturn)) void give_up(int value)
{
    std::printf("%d\n", value);
    std::exit(1);
}

KEPT int leaf(int value)
{
    return value * 3 + sink;
}

KEPT int tail_caller(int value)
{
    if (value < 0)
        give_up(value);
    return value % 4 ? leaf(value + 1) : sink;
}

int (*volatile pointer)(int) = tail_caller;

KEPT int indirect_tail_caller(int value)
{
    return pointer(value + sink % 2 + 1);
}

/* The table's address is loaded outside the loop, and one case is cold. */
KEPT void switches(int count)
{
    for (int i = 0; i < count; i++) {
        switch (i % 7) {
        case 0:
            sink = 5;
            /* fall through */
        case 1:
            sink = sink + 3;
            break;
        case 2:
            sink = sink ^ i;
            break;
        case 3:
            complain(i);
            sink = 9;
            break;
        case 4:
            sink = sink / 3;
            break;
        case 5:
            sink = leaf(i);
            break;
        }
    }
}

KEPT int interprets(const unsigned char *code)
{
    static const void *const handlers[] = {&&stop, &&add, &&twice, &&store};
    int value = 0;
    goto *handlers[*code++];
add:
    value += sink;
    goto *handlers[*code++];
twice:
    value *= 2;
    goto *handlers[*code++];
store:
    sink = value % 100;
    goto *handlers[*code++];
stop:
    return value;
}

KEPT void throws(int value)
{
    if (value % 10 == 0)
        throw value;
}

KEPT void catches(int value)
{
    try {
        throws(value);
    } catch (int thrown) {
        sink = thrown;
    }
}

int main()
{
    static const unsigned char code[] = {1, 2, 1, 3, 3, 1, 2, 0};
    switches(700);
    for (int i = 0; i < 100; i++) {
        sink = interprets(code + i % 3) % 50;
        sink = indirect_tail_caller(i);
        catches(i);
    }
}
