/* Counts primes in two ways. Which lines take the time?
 *
 *     cc -O2 -g primes.c -o primes
 *     hotline record -- ./primes
 *     hotline report --by line
 */
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>

static bool is_prime(unsigned number)
{
    for (unsigned divisor = 2; divisor * divisor <= number; divisor++)
        if (number % divisor == 0)
            return false;
    return true;
}

static unsigned count_by_division(unsigned limit)
{
    unsigned count = 0;
    for (unsigned number = 2; number < limit; number++)
        count += is_prime(number);
    return count;
}

static unsigned count_by_sieve(unsigned limit)
{
    bool *composite = calloc(limit, sizeof *composite);
    if (!composite) {
        perror("primes");
        exit(EXIT_FAILURE);
    }
    unsigned count = 0;
    for (size_t number = 2; number < limit; number++) {
        if (composite[number])
            continue;
        count++;
        for (size_t multiple = number * number; multiple < limit; multiple += number)
            composite[multiple] = true;
    }
    free(composite);
    return count;
}

int main(void)
{
    printf("%u primes below 3 million, by division\n", count_by_division(3000000));
    printf("%u primes below 30 million, by sieve\n", count_by_sieve(30000000));
    return EXIT_SUCCESS;
}
