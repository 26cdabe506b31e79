/* What the drivers share, in C that is also C++. Usage: PROGRAM training|long|short|timed
 *
 * A driver works in rounds, each on input that it makes afresh, and prints a checksum of the
 * results. The timed input has another shape than the training input, as a user's would. The
 * short one has the training's shape with other data, so that its exact counts are in the
 * proportions that samples of the training run should give. The long one has it too, for look-ahead
 * to train on within its small budget. */
#ifndef HOTLINE_BENCH_DRIVER_H
#define HOTLINE_BENCH_DRIVER_H

#include <err.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))

enum shape {
    SHAPE_TRAINING,
    SHAPE_TIMED
};

static uint64_t random_state;
static uint64_t checksum;

static inline unsigned random_below(size_t limit)
{
    random_state = random_state * 6364136223846793005u + 1442695040888963407u;
    return (unsigned)((random_state >> 32) * limit >> 32);
}

static inline int chance(unsigned percent)
{
    return random_below(100) < percent;
}

static inline const char *random_word(void)
{
    static const char *const words[] = {
        "id",      "name",      "price",    "created_at", "owner", "description", "x",    "tags",
        "address", "longitude", "quantity", "status",     "url",   "is_visible",  "kind", "parent",
    };
    return words[random_below(COUNT_OF(words))];
}

static inline void checksum_add(uint64_t value)
{
    checksum = (checksum ^ value) * 0x100000001b3u + (checksum >> 32);
}

/* By words, so that the time goes to the library and not to this. */
static inline void checksum_add_bytes(const void *bytes, size_t size)
{
    const unsigned char *next = (const unsigned char *)bytes;
    uint64_t word;
    for (; size >= sizeof word; size -= sizeof word, next += sizeof word) {
        memcpy(&word, next, sizeof word);
        checksum_add(word);
    }
    while (size--)
        checksum_add(*next++);
}

/* `timed_rounds` should take about a quarter of a second. */
static inline int drive(int argc, char **argv, void (*run_round)(enum shape), unsigned timed_rounds)
{
    const struct {
        const char *name;
        enum shape shape;
        unsigned rounds;
    } inputs[] = {
        {"training", SHAPE_TRAINING, timed_rounds * 15},
        {"long", SHAPE_TRAINING, timed_rounds * 60},
        {"short", SHAPE_TRAINING, timed_rounds / 4},
        {"timed", SHAPE_TIMED, timed_rounds},
    };
    for (size_t i = 0; argc == 2 && i < COUNT_OF(inputs); i++) {
        if (strcmp(argv[1], inputs[i].name) != 0)
            continue;
        random_state = i + 1;
        for (unsigned done = 0; done < inputs[i].rounds; done++)
            run_round(inputs[i].shape);
        printf("%016" PRIx64 "\n", checksum);
        return EXIT_SUCCESS;
    }
    errx(2, "name one input: training, long, short or timed");
}

#endif
