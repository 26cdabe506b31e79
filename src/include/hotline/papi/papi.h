/* Hotline's PAPI interface: count and sample events from inside a program
 *
 * Unless noted, a call returns PAPI_OK or a negative error code, which PAPI_strerror puts in words.
 * A Fortran subroutine stores that in `status`. */

/* The comments that begin with two stars are the man pages. Keep this file valid as C89 and C++. */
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

/** Start and end the use of the library
 *
 * PAPI_library_init comes before the other low-level calls, and again in the child of a fork. It
 * takes PAPI_VER_CURRENT and returns it. It fails with PAPI_EINVAL for a version other than 7.0,
 * 7.1 and 7.2, or for a mistake in HOTLINE_PRESETS, which it explains on standard error.
 *
 * PAPI_is_initialized returns PAPI_NOT_INITED, or the bits PAPI_LOW_LEVEL_INITED and
 * PAPI_THREAD_LEVEL_INITED. PAPI_shutdown stops and frees the sets of the calling thread and of
 * threads that have ended, and restores the default options. */
int PAPI_library_init(int version);
int PAPI_is_initialized(void);
void PAPI_shutdown(void);

/** Put an error in words
 *
 * PAPI_strerror returns constant text, or NULL for an unknown code. PAPI_perror prints the calling
 * thread's latest error on standard error, after `prefix` unless that is NULL or empty.
 *
 * PAPI_set_debug says what a failing call does besides returning its code: nothing (PAPI_QUIET, the
 * default), print it (PAPI_VERB_ECONT), or print it and exit (PAPI_VERB_ESTOP). */
char *PAPI_strerror(int error);
void PAPI_perror(const char *prefix);
int PAPI_set_debug(int level);

/** Convert between the name and the code of an event
 *
 * A name is a preset such as PAPI_TOT_CYC, or a native event such as perf::TASK-CLOCK; `hotline
 * events` lists them. An unknown one gives PAPI_ENOEVNT. Presets have fixed codes, but a native
 * event's code holds only within one process.
 *
 * PAPI_event_code_to_name needs room for PAPI_MAX_STR_LEN characters, and gives PAPI_EBUF for a
 * longer name. */
int PAPI_event_name_to_code(const char *name, int *code);
int PAPI_event_code_to_name(int code, char *name);

/** Ask whether an event can be counted here, and what it is
 *
 * The queries try to open the event. They give PAPI_ENOEVNT if this machine lacks it, and
 * PAPI_EPERM if this user may not count it.
 *
 * PAPI_get_event_info describes any known event. For a preset that cannot be counted, the `count`
 * of `info` is 0. */
int PAPI_query_event(int code);
int PAPI_query_named_event(const char *name);
int PAPI_get_event_info(int code, PAPI_event_info_t *info);

/** Go through the events
 *
 * Replaces `*code` with the next event of its kind, and gives PAPI_ENOEVNT after the last. Begin
 * with PAPI_PRESET_MASK or PAPI_NATIVE_MASK and the modifier PAPI_ENUM_FIRST. Go on with
 * PAPI_ENUM_EVENTS for all, PAPI_PRESET_ENUM_AVAIL for the presets that can be counted, or
 * PAPI_NTV_ENUM_UMASKS for a native event's unit masks. */
int PAPI_enum_event(int *code, int modifier);
int PAPI_enum_cmp_event(int *code, int modifier, int component);

/** Make, empty and free an event set
 *
 * The events of a set start and stop together. `*set` must hold PAPI_NULL, and gets the handle of
 * an empty, stopped set; PAPI_add_event fills it. One thread may use a set at a time. In the child
 * of a fork, the parent's handles give PAPI_ENOEVST.
 *
 * PAPI_cleanup_eventset takes all events, sampling and options from a stopped set. Only an empty
 * set can be destroyed, which stores PAPI_NULL again. */
int PAPI_create_eventset(int *set);
int PAPI_cleanup_eventset(int set);
int PAPI_destroy_eventset(int *set);

/** Add, remove and list the events of a set
 *
 * Only a stopped set can change; a running one gives PAPI_EISRUN. Adding opens the event, for the
 * calling thread unless PAPI_attach named another. It gives PAPI_ENOEVNT if this machine lacks the
 * event, PAPI_EPERM if this user may not count it, and PAPI_ECNFLCT if it is in the set already or
 * does not fit beside the others. Removing an event ends its sampling, and one that is not in the
 * set gives PAPI_EINVAL. The calls that take several codes return how many they handled if they
 * fail after the first.
 *
 * PAPI_num_events returns the number of events. PAPI_list_events stores up to `*count` codes, and
 * then how many it stored; given a `*count` of 0, it stores only the number of events. */
int PAPI_add_event(int set, int code);
int PAPI_add_named_event(int set, const char *name);
int PAPI_add_events(int set, int *codes, int count);
int PAPI_remove_event(int set, int code);
int PAPI_remove_named_event(int set, const char *name);
int PAPI_remove_events(int set, int *codes, int count);
int PAPI_num_events(int set);
int PAPI_list_events(int set, int *codes, int *count);

/** Start and stop counting
 *
 * PAPI_start counts from 0. It gives PAPI_EISRUN if this set is running, or another that counts the
 * calling thread. PAPI_stop stores the counts as PAPI_read does, unless `values` is NULL, and gives
 * PAPI_ENOTRUN for a stopped set. If samples were lost, it says so on standard error.
 *
 * PAPI_state stores PAPI_STOPPED or PAPI_RUNNING, with bits such as PAPI_OVERFLOWING and
 * PAPI_PROFILING. An overflow handler may call all three. */
int PAPI_start(int set);
int PAPI_stop(int set, long long *values);
int PAPI_state(int set, int *state);

/** Read and reset the counts
 *
 * `values` has one element for each event, in the order of adding. Clocks count nanoseconds. A
 * stopped set has the values of its last stop.
 *
 * PAPI_read_ts also stores PAPI_get_real_cyc. PAPI_reset sets the counts to 0, and PAPI_accum adds
 * them to `values` first. PAPI_write replaces the values of a stopped set, and gives PAPI_ENOSUPP
 * for a running one. An overflow handler may call all of these. */
int PAPI_read(int set, long long *values);
int PAPI_read_ts(int set, long long *values, long long *cycles);
int PAPI_accum(int set, long long *values);
int PAPI_reset(int set);
int PAPI_write(int set, long long *values);

/** Call a handler every so many events
 *
 * `handler` is called once every `threshold` events of `code`; 0 turns that off. The set must be
 * stopped, hold the event, and count only its own thread. It has one handler, the last that was
 * given. A clock's threshold is in nanoseconds, and below 10,000 gives PAPI_EINVAL. Where overflows
 * come faster than interrupts can, several calls share one address.
 *
 * `flags` is 0 or PAPI_OVERFLOW_FORCE_SW. With that, a timer reads the event every 10 ms of CPU
 * time, and makes one call if it has grown by `threshold` or more. Derived presets need it, and
 * the events of a set must agree in it.
 *
 * The handler runs on SIGURG. It may read, reset, stop and start its set and call the timers, and
 * must not leave by longjmp. PAPI_get_overflow_event_index turns its `vector` into up to `*count`
 * indexes of events in the set, and stores how many. */
int PAPI_overflow(int set, int code, int threshold, int flags, PAPI_overflow_handler_t handler);
int PAPI_get_overflow_event_index(int set, long long vector, int *indexes, int *count);

/** Count samples in a histogram of code addresses
 *
 * Every `threshold` events, as for PAPI_overflow, the running instruction at `ip` adds 1 to a
 * bucket of `buffer`:
 *     bucket = ((ip - offset) * scale) >> 17
 * `scale` is 2 to 65536, or 131072 for a bucket to each byte. A full bucket stays full. The buffer
 * is never cleared, and must last until a `threshold` of 0 turns sampling off. It is up to date
 * after PAPI_read or PAPI_stop.
 *
 * PAPI_sprofil takes `count` such regions, and copies the array. Of those that hold an address, the
 * one that starts last gets the sample. One with offset 0 and scale 2 gets all other samples.
 *
 * `flags` gives the size of a bucket: PAPI_PROFIL_BUCKET_16 (the default), PAPI_PROFIL_BUCKET_32 or
 * PAPI_PROFIL_BUCKET_64. PAPI_PROFIL_RANDOM drops a quarter of the samples, and
 * PAPI_PROFIL_COMPRESS drops one with the chance bucket / 65536. PAPI_PROFIL_FORCE_SW samples by a
 * timer, and with it PAPI_PROFIL_WEIGHTED adds up to 255 for the overshoot of the threshold.
 *
 * With HOTLINE_OUTPUT=FILE in the environment, the samples also make a profile for `hotline
 * report`, as do those of PAPI_overflow. */
int PAPI_profil(void *buffer, unsigned size_bytes, vptr_t offset, unsigned scale, int set, int code,
                int threshold, int flags);
int PAPI_sprofil(PAPI_sprofil_t *regions, int count, int set, int code, int threshold, int flags);

/** Read and change options
 *
 * These options use a member of `value`. Those of a set take its handle in `eventset`, and can
 * change only while it is stopped and has a component (see PAPI_assign_eventset_component).
 *     PAPI_DOMAIN, PAPI_GRANUL  domain, granularity  what a set counts
 *     PAPI_INHERIT              inherit              also new threads
 *     PAPI_MULTIPLEX            multiplex            as PAPI_set_multiplex
 *     PAPI_ATTACH, PAPI_DETACH  attach               as PAPI_attach
 *     PAPI_CPU_ATTACH           cpu                  all on one CPU
 *     PAPI_DEFDOM, PAPI_DEFGRN  defdomain, ...       as PAPI_set_domain
 *     PAPI_DEF_ITIMER_NS        itimer               FORCE_SW's interval
 *     PAPI_DEBUG                debug                as PAPI_set_debug
 * Reading PAPI_DEFDOM, PAPI_DEFGRN, PAPI_LIB_VERSION, PAPI_CLOCKRATE, PAPI_MAX_CPUS,
 * PAPI_MAX_HWCTRS or PAPI_MAX_MPX_CTRS returns the answer, and `value` may be NULL. PAPI_PRELOAD,
 * PAPI_HWINFO, PAPI_EXEINFO, PAPI_SHLIBINFO and PAPI_COMPONENTINFO can only be read, into `value`.
 * Other options give PAPI_ENOSUPP or PAPI_EINVAL. */
int PAPI_get_opt(int option, PAPI_option_t *value);
int PAPI_get_cmp_opt(int option, PAPI_option_t *value, int component);
int PAPI_set_opt(int option, PAPI_option_t *value);

/** Choose what new sets count
 *
 * `domain` is PAPI_DOM_USER (the default), PAPI_DOM_KERNEL, both, or PAPI_DOM_ALL. A clock counts
 * user and kernel time whatever the domain, but overflows only within it.
 *
 * `granularity` is PAPI_GRN_THR (the default) for the thread, or PAPI_GRN_SYS for all that runs on
 * the CPU where the set is built. Sets that have a component already keep what they have;
 * PAPI_set_opt changes those. */
int PAPI_set_domain(int domain);
int PAPI_set_cmp_domain(int domain, int component);
int PAPI_set_granularity(int granularity);
int PAPI_set_cmp_granularity(int granularity, int component);

/** Count more events than there are counters
 *
 * PAPI_set_multiplex lets the events of a set take turns on the hardware, which makes their values
 * estimates. The set must be stopped and have a component (see PAPI_assign_eventset_component). A
 * second call gives PAPI_EINVAL. PAPI_get_multiplex returns 1 for such a set, and 0 for another.
 * PAPI_multiplex_init has nothing to prepare, and always succeeds. */
int PAPI_multiplex_init(void);
int PAPI_set_multiplex(int set);
int PAPI_get_multiplex(int set);

/** Count another thread or process
 *
 * The set counts the thread whose kernel ID is `tid`, until PAPI_detach. It must be stopped and
 * have a component (see PAPI_assign_eventset_component), and cannot be sampled. PAPI_EINVAL means
 * that there is no such thread, or that the set is already in the state asked for. */
int PAPI_attach(int set, unsigned long tid);
int PAPI_detach(int set);

/** Ask how many counters there are
 *
 * These return the number of hardware counters that this process can use. With none, as in most
 * virtual machines, that is 0, and the kernel's own events such as perf::TASK-CLOCK still work.
 * Each preset that HOTLINE_PRESETS defines by such events then counts as one counter.
 *
 * PAPI_num_counters also initialises the library. */
int PAPI_num_hwctrs(void);
int PAPI_num_cmp_hwctrs(int component);
int PAPI_num_counters(void);

/** Find and choose components
 *
 * A component is a source of events, and all events are those of component 0, perf_event. The
 * other, sysdetect, stands for PAPI_enum_dev_type. The first four calls return the count or index
 * that they name. PAPI_get_component_info returns the library's memory, or NULL for a bad index.
 *
 * A set gets its component with its first event. PAPI_assign_eventset_component gives it one
 * earlier, so that its options can be set. A component can be disabled only before
 * PAPI_library_init. */
int PAPI_num_components(void);
int PAPI_get_component_index(const char *name);
int PAPI_get_event_component(int code);
int PAPI_get_eventset_component(int set);
const PAPI_component_info_t *PAPI_get_component_info(int component);
int PAPI_assign_eventset_component(int set, int component);
int PAPI_disable_component(int component);
int PAPI_disable_component_by_name(const char *name);

/** Name and list threads
 *
 * Any thread may count without these. PAPI_thread_init takes a function that names the calling
 * thread, such as pthread_self, and ignores later ones. PAPI_thread_id returns that name, or
 * PAPI_EMISC before there is one.
 *
 * A thread is registered by its first event set, or by PAPI_register_thread.
 * PAPI_unregister_thread also stops and frees its sets. PAPI_list_threads stores the names of up to
 * `*count` registered threads, and then how many; with NULL for `ids` it only counts them. */
int PAPI_thread_init(unsigned long (*identify)(void));
unsigned long PAPI_thread_id(void);
int PAPI_register_thread(void);
int PAPI_unregister_thread(void);
int PAPI_list_threads(unsigned long *ids, int *count);

/** Keep a pointer for each thread
 *
 * `slot` is PAPI_USR1_TLS or PAPI_USR2_TLS, and holds NULL at first. With PAPI_TLS_ALL_THREADS
 * added to it, PAPI_get_thr_specific takes `data` for a PAPI_all_thr_spec_t, and fills that for all
 * registered threads. */
int PAPI_get_thr_specific(int slot, void **data);
int PAPI_set_thr_specific(int slot, void *data);

/** Take and release a lock
 *
 * `lock` is PAPI_USR1_LOCK or PAPI_USR2_LOCK, two mutexes that are only for the program. They are
 * not recursive, and not for an overflow handler. */
int PAPI_lock(int lock);
int PAPI_unlock(int lock);

/** Read the time
 *
 * These return the time from an arbitrary start, and an overflow handler may call them. Real time
 * is elapsed time; virtual time is the calling thread's CPU time. Their cycles are time multiplied
 * by the processor's highest clock rate, not a count. */
long long PAPI_get_real_nsec(void);
long long PAPI_get_real_usec(void);
long long PAPI_get_real_cyc(void);
long long PAPI_get_virt_nsec(void);
long long PAPI_get_virt_usec(void);
long long PAPI_get_virt_cyc(void);

/** Describe the machine
 *
 * Returns the library's memory, which describes the first processor, without TLBs or cache
 * policies. */
const PAPI_hw_info_t *PAPI_get_hardware_info(void);

/** Describe the process
 *
 * The first two return where the program and the libraries loaded just now lie in memory, as
 * PAPI_profil needs it. The result is the library's and stays valid; it is NULL if memory runs out.
 * PAPI_get_dmem_info stores how much memory the process uses. */
const PAPI_exe_info_t *PAPI_get_executable_info(void);
const PAPI_shlib_info_t *PAPI_get_shared_lib_info(void);
int PAPI_get_dmem_info(PAPI_dmem_info_t *info);

/** Go through the machine's devices
 *
 * PAPI_enum_dev_type stores a handle for the next kind of device that `filter` selects, such as
 * PAPI_DEV_TYPE_ENUM__ALL, and gives PAPI_EINVAL after the last. The only kind is the processor,
 * with one device to a socket, numbered from 0. For the attributes of NUMA nodes, `device` is a
 * node or a logical processor.
 *
 * The others store an attribute of the kind or of one device. `value` points to a const char * for
 * the attributes with CHAR in their names, and otherwise to an int. */
int PAPI_enum_dev_type(int filter, void **handle);
int PAPI_get_dev_type_attr(void *handle, PAPI_dev_type_attr_e attribute, void *value);
int PAPI_get_dev_attr(void *handle, int device, PAPI_dev_attr_e attribute, void *value);

/** Count events in named regions
 *
 * These initialise the library, and count the events in PAPI_EVENTS for the calling thread. Regions
 * nest, and an end that does not name the innermost gives PAPI_EINVAL. PAPI_hl_read notes the
 * counts so far of an open region. At exit the process writes them all as JSON in papi_hl_output.
 * Under `hotline record`, the regions are also in the profile.
 *
 * PAPI_hl_stop frees the thread's counters, between regions, so that it can start a set of its
 * own. */
int PAPI_hl_region_begin(const char *region);
int PAPI_hl_read(const char *region);
int PAPI_hl_region_end(const char *region);
int PAPI_hl_stop(void);

/** Measure a rate
 *
 * The first call initialises the library, starts counting the calling thread and gives zeros. Later
 * calls give the values since the previous one, but the times and counts of PAPI_flips and
 * PAPI_flops, from PAPI 5.6, are since the first. Times are in seconds, and `mflips` and `mflops`
 * in millions for each second of CPU time. PAPI_rate_stop ends the counting.
 *
 * `code` is PAPI_FP_INS, PAPI_VEC_SP or PAPI_VEC_DP for PAPI_flips_rate, and PAPI_FP_OPS,
 * PAPI_SP_OPS or PAPI_DP_OPS for PAPI_flops_rate. PAPI_ipc gives instructions for each cycle, and
 * PAPI_epc any event, where 0 means instructions. */
int PAPI_flips_rate(int code, float *real_time, float *cpu_time, long long *instructions,
                    float *mflips);
int PAPI_flops_rate(int code, float *real_time, float *cpu_time, long long *operations,
                    float *mflops);
int PAPI_ipc(float *real_time, float *cpu_time, long long *instructions, float *ipc);
int PAPI_epc(int code, float *real_time, float *cpu_time, long long *reference_cycles,
             long long *core_cycles, long long *events, float *epc);
int PAPI_flips(float *real_time, float *cpu_time, long long *instructions, float *mflips);
int PAPI_flops(float *real_time, float *cpu_time, long long *operations, float *mflops);
int PAPI_rate_stop(void);

/** Count without an event set, as in PAPI 5.6
 *
 * PAPI_start_counters initialises the library, and counts `count` events for the calling thread.
 * The others take an array with room for at least as many. Reading stores the counts and
 * accumulating adds them to the array, and both then reset them. Stopping stores them, unless
 * `values` is NULL. These calls do not mix with regions or rates in one thread. */
int PAPI_start_counters(int *codes, int count);
int PAPI_read_counters(long long *values, int count);
int PAPI_accum_counters(long long *values, int count);
int PAPI_stop_counters(long long *values, int count);

#ifdef __cplusplus
}
#endif
#pragma GCC diagnostic pop
#pragma GCC visibility pop

#endif
