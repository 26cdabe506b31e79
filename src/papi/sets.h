/* Event sets: a configuration, and the hotline_counters that are built from it. Functions that
 * return int return a PAPI code. One thread may use a set at a time. */
#ifndef HOTLINE_PAPI_SETS_H
#define HOTLINE_PAPI_SETS_H

#include "papi/library.h"

#include <hotline/hotline.h>

#include <stdatomic.h>

/* One for each bit of an overflow vector. */
#define PAPI_SET_MAX_COUNTERS 64
#define PAPI_MAX_SETS 65536

struct papi_arming {
    int threshold; /* 0 when not armed */
    bool is_polled;
};

/* One call of PAPI_sprofil. */
struct papi_profile {
    int flags;
    uint64_t threshold;
    uint64_t random_state;
    struct hotline_bins catch_all; /* without counts if there is none */
    size_t region_count;
    struct hotline_bins regions[];
};

struct papi_member {
    int code;
    unsigned terms; /* the native events behind it */
    bool is_derived;
    struct papi_arming overflow;
    struct papi_arming profiling;
    struct papi_profile *profile; /* owned; there while `profiling` is armed */
    long long stopped_value;
};

enum papi_target {
    PAPI_TARGET_SELF,
    PAPI_TARGET_THREAD,
    PAPI_TARGET_CPU
};

struct papi_config {
    bool has_component;
    bool is_multiplexed;
    bool inherits;
    int domain;
    int granularity;
    enum papi_target target;
    int target_id;
    int count;
    struct papi_member members[PAPI_SET_MAX_COUNTERS];
};

struct papi_set {
    int handle;
    atomic_bool in_use;
    _Atomic pid_t creator;
    atomic_uint fork_count;
    atomic_bool is_running;
    const void *_Atomic starter;       /* tells apart the thread that started it on itself */
    struct hotline_counters *counters; /* NULL while the set is empty */
    struct papi_sender *sender;        /* NULL until it has had samples for HOTLINE_OUTPUT */
    uint64_t lost_reported;
    PAPI_overflow_handler_t handler;
    struct papi_config config;
};

enum papi_set_needs {
    PAPI_NEEDS_NOTHING = 0,
    PAPI_NEEDS_COMPONENT = 1 << 0,
    /* Stopped, and not inside an overflow handler, where counters cannot be rebuilt. */
    PAPI_NEEDS_CHANGEABLE = 1 << 1
};

/* By handle. Sets are reused and never freed, so that finding one needs no lock. */
extern struct papi_set *_Atomic papi_sets[PAPI_MAX_SETS];

/* A set that was made before a fork is unknown in the child. */
HOTLINE_SIGNAL_SAFE int papi_set_find(int handle, unsigned needs, struct papi_set **set);

/* Gives a configuration the component and its defaults, unless it has them. */
int papi_config_bind(struct papi_config *config);

/* Only a set that counts its own thread and nothing else can be sampled. */
int papi_config_check_sampling(const struct papi_config *config);

/* The index of an event, or -1. */
int papi_config_index(const struct papi_config *config, int code);

/* An event's bit in overflow vectors: the place of its first native event in the set. */
HOTLINE_SIGNAL_SAFE uint64_t papi_overflow_bit(const struct papi_config *config, size_t event);

#endif
