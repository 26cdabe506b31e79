/* Binary searches of 1 MiB. */
enum {
    COUNT = 1 << 17
};

__attribute__((noinline)) static long search(const long *keys, long key)
{
    long low = 0, high = COUNT - 1;
    while (low <= high) {
        const long middle = (low + high) >> 1;
        if (keys[middle] == key)
            return middle;
        if (keys[middle] < key)
            low = middle + 1;
        else
            high = middle - 1;
    }
    return -1;
}

int main(void)
{
    static long keys[COUNT];
    for (long i = 0; i < COUNT; i++)
        keys[i] = i;
    volatile long sum = 0;
    for (long i = 0; i < COUNT / 2; i++)
        sum += search(keys, i * 7919 % COUNT);
    return 0;
}
