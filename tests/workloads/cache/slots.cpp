// slots mutex|atomic DISTANCE: each of two OpenMP threads works on an element of its own.
#include <atomic>
#include <cstdlib>
#include <cstring>
#include <ctime>
#include <mutex>
#include <omp.h>
#include <vector>

constexpr long STEPS = 10000, THREAD_NS = 200000000;

struct Account {
    std::mutex lock;
    long balance = 0;
};

alignas(64) Account accounts[32];

static bool has_time_left()
{
    timespec used;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &used);
    return !used.tv_sec && used.tv_nsec < THREAD_NS;
}

int main(int count, char **arguments)
{
    if (count != 3)
        return 2;
    const bool locks = std::strcmp(arguments[1], "mutex") == 0;
    const long distance = std::strtol(arguments[2], nullptr, 10);
    std::vector<std::atomic<long>> hits(32); // PLANTED vector
#pragma omp parallel num_threads(2)
    for (const long own = omp_get_thread_num() * distance; has_time_left();) {
        for (long step = 0; locks && step < STEPS; step++) {
            const std::lock_guard<std::mutex> guard(accounts[own].lock); // PLANTED mutex
            accounts[own].balance += step;
        }
        for (long step = 0; !locks && step < STEPS; step++)
            hits[own]++; // PLANTED atomic
    }
}
