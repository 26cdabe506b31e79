/* Usage: look_alikes [words]. Two functions allocate in turn, and only the memory of `used` is
 * written. They reach malloc at the same depth, and the return address into `unused` is then still
 * on the stack. With an argument the blocks are of one word, and so are neighbours. */
#include <stdio.h>
#include <stdlib.h>

#define PAGES 1000

static volatile size_t short_bytes = 64, long_bytes = 1024;

__attribute__((noinline)) static char *padded(size_t pad_bytes, size_t size_bytes)
{
    volatile char pad[pad_bytes];
    pad[0] = 0;
    return (char *)aligned_alloc(size_bytes, size_bytes) + pad[0];
}

__attribute__((noinline)) static char *used(size_t size_bytes)
{
    volatile char pad[short_bytes];
    pad[0] = 0;
    return padded(long_bytes, size_bytes) + pad[0];
}

__attribute__((noinline)) static char *unused(size_t size_bytes)
{
    volatile char pad[long_bytes];
    pad[0] = 0;
    return padded(short_bytes, size_bytes) + pad[0];
}

static char *(*const volatile makers[])(size_t) = {unused, used, unused};

int main(int argc, char **argv)
{
    (void)argv;
    const size_t size_bytes = argc > 1 ? 8 : 4096, count = (size_t)3 * PAGES * 4096 / size_bytes;
    char **blocks = malloc(count * sizeof *blocks);
    for (size_t i = 0; i < count; i++)
        blocks[i] = makers[i % 3](size_bytes);
    for (size_t i = 1; i < count; i += 3)
        *(volatile char *)blocks[i] = 1;
    free(blocks);
    puts("ok");
    return 0;
}
