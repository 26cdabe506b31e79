unsigned long mix(unsigned long rounds);

__attribute__((noinline)) static unsigned long rare(unsigned long value)
{
    return value / 7 + 3;
}

__attribute__((noinline)) unsigned long mix(unsigned long rounds)
{
    unsigned long state = 1, sum = 0;
    for (unsigned long i = 0; i < 1000 * rounds; i++) {
        state = state * 6364136223846793005UL + 1442695040888963407UL;
        if (state >> 58)
            sum += state >> 40;
        else
            sum ^= rare(state);
    }
    return sum;
}
