/* Usage: rare_hits LOADS
 * Loads that always hit, and are so rare that each finds a profiler's own code and data cold. */
#include "planted.h"

#define WORDS 512
#define STEPS_BETWEEN 400

int main(int argc, char **argv)
{
    static volatile uint64_t small[WORDS];
    uint64_t state = 1, sum = 0;
    for (size_t i = 0; i < WORDS; i++)
        small[i] = i;
    for (size_t round = data_bytes(argc, argv) / 1024; round; round--) {
        for (int i = 0; i < STEPS_BETWEEN; i++)
            sum ^= next_random(&state);
        sum += small[sum % WORDS];
    }
    printf("%llu\n", (unsigned long long)sum);
    return 0;
}
