/* Hotline's PAPI interface, compatible in source and binary with PAPI 7.0, plus the high-level
 * calls of PAPI 5.6. See reference/papi.md. Keep this file valid as C89 and as C++.
 *
 * Unless noted, a call returns PAPI_OK or a negative PAPI_E... code. */
#ifndef _PAPI
#define _PAPI

/* Programs rely on getting these with papi.h. */
#include <limits.h>
#include <signal.h>
#include <sys/types.h>

#include "papiConstants.h"
#include "papiStdEventDefs.h"
#include "papiTypes.h"

#define PAPI_VERSION_NUMBER(major, minor, revision, increment) \
    (((major) << 24) | ((minor) << 16) | ((revision) << 8) | (increment))
#define PAPI_VERSION_MAJOR(version) (((version) >> 24) & 0xff)
#define PAPI_VERSION_MINOR(version) (((version) >> 16) & 0xff)
#define PAPI_VERSION_REVISION(version) (((version) >> 8) & 0xff)
#define PAPI_VERSION_INCREMENT(version) (0xff & (version))

/* Build scripts look for this line in this file, spelled like this. */
/* clang-format off */
#define PAPI_VERSION PAPI_VERSION_NUMBER(7,0,0,0)
/* clang-format on */
#define PAPI_VER_CURRENT (PAPI_VERSION & ~0xffff)

/* The top two bits of an event code tell its kind. */
#define IS_PRESET(code) ((PAPI_UE_MASK & (code)) == PAPI_PRESET_MASK)
#define IS_NATIVE(code) ((PAPI_UE_MASK & (code)) == PAPI_NATIVE_MASK)
#define IS_USER_DEFINED(code) ((PAPI_UE_MASK & (code)) == PAPI_UE_MASK)

/* Older spellings. */
#define PAPI_COMPONENT_INDEX(code) PAPI_get_event_component(code)
#define PAPI_descr_error(error) PAPI_strerror(error)
#define long_long long long
#define u_long_long unsigned long long

#pragma GCC visibility push(default)
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wlong-long"
#ifdef __cplusplus
extern "C" {
#endif

/* The library. PAPI_library_init takes PAPI_VER_CURRENT and returns it on success. */
int PAPI_library_init(int version);
int PAPI_is_initialized(void); /* PAPI_..._INITED bits */
void PAPI_shutdown(void);

/* Errors. The text is the library's, and NULL for an unknown code. */
char *PAPI_strerror(int error);
void PAPI_perror(const char *prefix); /* prints the calling thread's latest error */
int PAPI_set_debug(int level);

/* Events. A name needs room for PAPI_MAX_STR_LEN characters. */
int PAPI_event_name_to_code(const char *name, int *code);
int PAPI_event_code_to_name(int code, char *name);
int PAPI_query_event(int code);
int PAPI_query_named_event(const char *name);
int PAPI_get_event_info(int code, PAPI_event_info_t *info);
int PAPI_enum_event(int *code, int modifier);
int PAPI_enum_cmp_event(int *code, int modifier, int component);

/* Building event sets. A new set's variable must hold PAPI_NULL. The calls that take several
 * codes return how many they handled if they fail after the first. */
int PAPI_create_eventset(int *set);
int PAPI_add_event(int set, int code);
int PAPI_add_named_event(int set, const char *name);
int PAPI_add_events(int set, int *codes, int count);
int PAPI_remove_event(int set, int code);
int PAPI_remove_named_event(int set, const char *name);
int PAPI_remove_events(int set, int *codes, int count);
int PAPI_num_events(int set);
int PAPI_list_events(int set, int *codes, int *count);
int PAPI_cleanup_eventset(int set);
int PAPI_destroy_eventset(int *set);

/* Counting. `values` has one element for each event, in the order of adding. */
int PAPI_start(int set);
int PAPI_read(int set, long long *values);
int PAPI_read_ts(int set, long long *values, long long *cycles);
int PAPI_accum(int set, long long *values); /* adds to `values`, then resets */
int PAPI_reset(int set);
int PAPI_write(int set, long long *values);
int PAPI_stop(int set, long long *values); /* `values` may be NULL */
int PAPI_state(int set, int *state);

/* Sampling, once every `threshold` events; 0 turns it off. The set must be stopped. Buffers and
 * regions stay the caller's, and must last until sampling is turned off. */
int PAPI_overflow(int set, int code, int threshold, int flags, PAPI_overflow_handler_t handler);
int PAPI_get_overflow_event_index(int set, long long vector, int *indexes, int *count);
int PAPI_profil(void *buffer, unsigned size_bytes, vptr_t offset, unsigned scale, int set, int code,
                int threshold, int flags);
int PAPI_sprofil(PAPI_sprofil_t *regions, int count, int set, int code, int threshold, int flags);

/* Options. */
int PAPI_get_opt(int option, PAPI_option_t *value);
int PAPI_get_cmp_opt(int option, PAPI_option_t *value, int component);
int PAPI_set_opt(int option, PAPI_option_t *value);
int PAPI_set_domain(int domain);
int PAPI_set_cmp_domain(int domain, int component);
int PAPI_set_granularity(int granularity);
int PAPI_set_cmp_granularity(int granularity, int component);
int PAPI_multiplex_init(void);
int PAPI_set_multiplex(int set);
int PAPI_get_multiplex(int set); /* positive if the set is multiplexed */
int PAPI_attach(int set, unsigned long tid);
int PAPI_detach(int set);

/* Components. These return the count or index that they name. */
int PAPI_num_components(void);
int PAPI_num_hwctrs(void);
int PAPI_num_cmp_hwctrs(int component);
int PAPI_get_component_index(const char *name);
int PAPI_get_event_component(int code);
int PAPI_get_eventset_component(int set);

const PAPI_component_info_t *PAPI_get_component_info(int component);
int PAPI_assign_eventset_component(int set, int component);
int PAPI_disable_component(int component);
int PAPI_disable_component_by_name(const char *name);

/* Threads. */
int PAPI_thread_init(unsigned long (*identify)(void));
unsigned long PAPI_thread_id(void);
int PAPI_register_thread(void);
int PAPI_unregister_thread(void);
int PAPI_list_threads(unsigned long *ids, int *count);
int PAPI_get_thr_specific(int slot, void **data);
int PAPI_set_thr_specific(int slot, void *data);
int PAPI_lock(int lock);
int PAPI_unlock(int lock);

/* Timers, from an arbitrary start. Real time is elapsed time; virtual time is the calling
 * thread's CPU time. Their cycles are time at the processor's nominal rate, not a count. */
long long PAPI_get_real_nsec(void);
long long PAPI_get_real_usec(void);
long long PAPI_get_real_cyc(void);
long long PAPI_get_virt_nsec(void);
long long PAPI_get_virt_usec(void);
long long PAPI_get_virt_cyc(void);

/* The machine and the process. Pointers are to the library's memory, and NULL on failure. */
const PAPI_hw_info_t *PAPI_get_hardware_info(void);
const PAPI_exe_info_t *PAPI_get_executable_info(void);
const PAPI_shlib_info_t *PAPI_get_shared_lib_info(void);
int PAPI_get_dmem_info(PAPI_dmem_info_t *info);
int PAPI_enum_dev_type(int filter, void **handle);
int PAPI_get_dev_type_attr(void *handle, PAPI_dev_type_attr_e attribute, void *value);
int PAPI_get_dev_attr(void *handle, int device, PAPI_dev_attr_e attribute, void *value);

/* The high-level calls initialise the library themselves and count the calling thread, which can
 * use one of the three families at a time. */

/* Named regions, reported as JSON when the program exits. */
int PAPI_hl_region_begin(const char *region);
int PAPI_hl_read(const char *region);
int PAPI_hl_region_end(const char *region);
int PAPI_hl_stop(void);

/* Rates. The first call starts counting and gives zeros. Times are in seconds. */
int PAPI_flips_rate(int code, float *real_time, float *cpu_time, long long *instructions,
                    float *mflips);
int PAPI_flops_rate(int code, float *real_time, float *cpu_time, long long *operations,
                    float *mflops);
int PAPI_ipc(float *real_time, float *cpu_time, long long *instructions, float *ipc);
int PAPI_epc(int code, float *real_time, float *cpu_time, long long *reference_cycles,
             long long *core_cycles, long long *events, float *epc);
int PAPI_rate_stop(void);

/* Counters and rates as in PAPI 5.6. Reading and accumulating reset the counters. */
int PAPI_num_counters(void);
int PAPI_start_counters(int *codes, int count);
int PAPI_read_counters(long long *values, int count);
int PAPI_accum_counters(long long *values, int count);
int PAPI_stop_counters(long long *values, int count);
int PAPI_flips(float *real_time, float *cpu_time, long long *instructions, float *mflips);
int PAPI_flops(float *real_time, float *cpu_time, long long *operations, float *mflops);

#ifdef __cplusplus
}
#endif
#pragma GCC diagnostic pop
#pragma GCC visibility pop

#endif
