/* The types of Hotline's PAPI interface; include papi.h instead of this file. Their names and
 * layouts are those of PAPI 7.0, on which compiled programs depend. */
#ifndef HOTLINE_PAPI_TYPES_H
#define HOTLINE_PAPI_TYPES_H

#include "papiConstants.h"

#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wlong-long"
#ifdef __cplusplus
extern "C" {
#endif

typedef void *vptr_t;

/* Sampling */

/* Runs in signal context on the counted thread. `context` is its ucontext_t. */
typedef void (*PAPI_overflow_handler_t)(int set, void *ip, long long vector, void *context);

/* A sample at `ip` counts in bucket ((ip - pr_off) * pr_scale) >> 17 of pr_base. */
typedef struct _papi_sprofil {
    void *pr_base;
    unsigned pr_size; /* in bytes */
    vptr_t pr_off;
    unsigned pr_scale;
} PAPI_sprofil_t;

/* Events and components */

typedef struct event_info {
    unsigned int event_code;
    char symbol[PAPI_HUGE_STR_LEN];
    char short_descr[PAPI_MIN_STR_LEN];
    char long_descr[PAPI_HUGE_STR_LEN];
    int component_index;
    char units[PAPI_MIN_STR_LEN];
    int location, data_type, value_type, timescope, update_type, update_freq;
    unsigned int count;      /* of the native events in `code` and `name` */
    unsigned int event_type; /* PAPI_PRESET_BIT_... */
    char derived[PAPI_MIN_STR_LEN];
    char postfix[PAPI_2MAX_STR_LEN];
    unsigned int code[PAPI_MAX_INFO_TERMS];
    char name[PAPI_MAX_INFO_TERMS][PAPI_2MAX_STR_LEN];
    char note[PAPI_HUGE_STR_LEN];
} PAPI_event_info_t;

typedef struct _papi_component_option {
    char name[PAPI_MAX_STR_LEN];
    char short_name[PAPI_MIN_STR_LEN];
    char description[PAPI_MAX_STR_LEN];
    char version[PAPI_MIN_STR_LEN];
    char support_version[PAPI_MIN_STR_LEN];
    char kernel_version[PAPI_MIN_STR_LEN];
    char disabled_reason[PAPI_HUGE_STR_LEN];
    int disabled, initialized, CmpIdx;
    int num_cntrs, num_mpx_cntrs, num_preset_events, num_native_events;
    int default_domain, available_domains;
    int default_granularity, available_granularities;
    int hardware_intr_sig, component_type;
    char *pmu_names[PAPI_PMU_MAX];
    int reserved[8];
    /* What the component can do. */
    unsigned int hardware_intr : 1, precise_intr : 1, posix1b_timers : 1;
    unsigned int kernel_profile : 1, kernel_multiplex : 1;
    unsigned int fast_counter_read : 1, fast_real_timer : 1, fast_virtual_timer : 1;
    unsigned int attach : 1, attach_must_ptrace : 1, cntr_umasks : 1, cpu : 1, inherit : 1;
    unsigned int reserved_bits : 19;
} PAPI_component_info_t;

/* The machine */

/* The parts of the `type` of a cache or TLB, to compare with PAPI_MH_TYPE_... */
#define PAPI_MH_CACHE_TYPE(type) (0xf & (type))
#define PAPI_MH_CACHE_WRITE_POLICY(type) (0xf0 & (type))
#define PAPI_MH_CACHE_REPLACEMENT_POLICY(type) (0xf00 & (type))
#define PAPI_MH_CACHE_ALLOCATION_POLICY(type) (0xf0000 & (type))

typedef struct _papi_mh_tlb_info {
    int type, num_entries, page_size, associativity;
} PAPI_mh_tlb_info_t;

typedef struct _papi_mh_cache_info {
    int type;
    int size, line_size; /* in bytes */
    int num_lines, associativity;
} PAPI_mh_cache_info_t;

/* Unused entries have the type PAPI_MH_TYPE_EMPTY. */
typedef struct _papi_mh_level_info {
    PAPI_mh_tlb_info_t tlb[PAPI_MH_MAX_LEVELS];
    PAPI_mh_cache_info_t cache[PAPI_MH_MAX_LEVELS];
} PAPI_mh_level_t;

typedef struct _papi_mh_info {
    int levels;
    PAPI_mh_level_t level[PAPI_MAX_MEM_HIERARCHY_LEVELS];
} PAPI_mh_info_t;

/* What the kernel does not tell is 0 or empty. */
typedef struct _papi_hw_info {
    int ncpu;    /* logical processors in a NUMA node */
    int threads; /* in a core */
    int cores;   /* in a socket */
    int sockets, nnodes, totalcpus;
    int vendor; /* PAPI_VENDOR_... */
    char vendor_string[PAPI_MAX_STR_LEN];
    int model;
    char model_string[PAPI_MAX_STR_LEN];
    float revision;
    int cpuid_family, cpuid_model, cpuid_stepping;
    int cpu_max_mhz, cpu_min_mhz;
    PAPI_mh_info_t mem_hierarchy;
    int virtualized;
    char virtual_vendor_string[PAPI_MAX_STR_LEN];
    char virtual_vendor_version[PAPI_MAX_STR_LEN];
    float mhz; /* this and the next repeat cpu_max_mhz */
    int clock_mhz;
    int reserved[8];
} PAPI_hw_info_t;

/* The process */

/* Run-time addresses; each end is just past its range. */
typedef struct _papi_address_map {
    char name[PAPI_HUGE_STR_LEN];
    vptr_t text_start, text_end;
    vptr_t data_start, data_end;
    vptr_t bss_start, bss_end;
} PAPI_address_map_t;

typedef struct _papi_program_info {
    char fullname[PAPI_HUGE_STR_LEN];
    PAPI_address_map_t address_info;
} PAPI_exe_info_t;

typedef struct _papi_shared_lib_info {
    PAPI_address_map_t *map;
    int count;
} PAPI_shlib_info_t;

/* In KiB, except for `pagesize`, which is in bytes. */
typedef struct _dmem_t {
    long long peak, size, resident, high_water_mark, shared;
    long long text, library, heap, locked, stack;
    long long pagesize, pte;
} PAPI_dmem_info_t;

/* Threads */

typedef unsigned long PAPI_thread_id_t;

/* For PAPI_TLS_ALL_THREADS: the caller's arrays, of `num` elements. */
typedef struct _papi_all_thr_spec {
    int num;
    PAPI_thread_id_t *id;
    void **data;
} PAPI_all_thr_spec_t;

/* Options */

typedef int (*PAPI_debug_handler_t)(int error);
typedef char *PAPI_user_defined_events_file_t;

typedef struct _papi_addr_range_option {
    int eventset;
    vptr_t start, end;
    int start_off, end_off;
} PAPI_addr_range_option_t;

typedef struct _papi_attach_option {
    int eventset;
    unsigned long tid;
} PAPI_attach_option_t;

typedef struct _papi_cpu_option {
    int eventset;
    unsigned int cpu_num;
} PAPI_cpu_option_t;

typedef struct _papi_debug_option {
    int level;
    PAPI_debug_handler_t handler;
} PAPI_debug_option_t;

typedef struct _papi_domain_option {
    int def_cidx, eventset, domain;
} PAPI_domain_option_t;

typedef struct _papi_granularity_option {
    int def_cidx, eventset, granularity;
} PAPI_granularity_option_t;

typedef struct _papi_inherit_option {
    int eventset, inherit;
} PAPI_inherit_option_t;

typedef struct _papi_itimer_option {
    int itimer_num, itimer_sig, ns, flags;
} PAPI_itimer_option_t;

typedef struct _papi_mpx_info {
    int timer_sig, timer_num, timer_us;
} PAPI_mpx_info_t;

typedef struct _papi_multiplex_option {
    int eventset, ns, flags;
} PAPI_multiplex_option_t;

typedef struct _papi_preload_option {
    char lib_preload_env[PAPI_MAX_STR_LEN];
    char lib_preload_sep;
    char lib_dir_env[PAPI_MAX_STR_LEN];
    char lib_dir_sep;
} PAPI_preload_info_t;

typedef union {
    PAPI_preload_info_t preload; /* the largest comes first, so that {0} clears them all */
    PAPI_addr_range_option_t addr;
    PAPI_attach_option_t attach;
    PAPI_cpu_option_t cpu;
    PAPI_debug_option_t debug;
    PAPI_domain_option_t domain, defdomain;
    PAPI_granularity_option_t granularity, defgranularity;
    PAPI_inherit_option_t inherit;
    PAPI_itimer_option_t itimer;
    PAPI_multiplex_option_t multiplex;
    PAPI_user_defined_events_file_t events_file;
    PAPI_component_info_t *cmp_info;
    PAPI_exe_info_t *exe_info;
    PAPI_hw_info_t *hw_info;
    PAPI_shlib_info_t *shlib_info;
} PAPI_option_t;

#ifdef __cplusplus
}
#endif
#pragma GCC diagnostic pop

#endif
