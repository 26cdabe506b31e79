#include "cli/diagnosis.h"

#include "event/suggest.h"
#include "event/text.h"

#include <inttypes.h>

/* The highest values of perf_event_paranoid that let anyone count in each mode. */
#define USER_LEVEL 2
#define KERNEL_LEVEL 1

#define FIND(finding, found, ...)                  \
    ((finding)->verdict = HOTLINE_VERDICT_##found, \
     hotline_event_append((finding)->text, sizeof(finding)->text, __VA_ARGS__))
#define ADVISE(finding, ...) \
    hotline_event_append((finding)->remedy, sizeof(finding)->remedy, __VA_ARGS__)

static void judge_working_counters(const struct hotline_machine_facts *machine,
                                   struct hotline_finding *finding)
{
    const struct hotline_trials *trials = &machine->trials;
    if (!trials->samples_cycles) {
        FIND(finding, LIMITED,
             "Counters open, but count nothing or raise no interrupt, so they cannot sample.");
        ADVISE(finding, "Have the hypervisor or firmware pass on the PMU's interrupt. Until then, "
                        "use 'hotline stat', and record task-clock.");
    } else if (!trials->counts_cache_misses) {
        FIND(finding, LIMITED,
             "Cycles can be sampled, but no event for cache misses gives samples.");
        ADVISE(finding, "Use a bare-metal machine or a newer kernel; " HOTLINE_CACHE_HINT ".");
    } else {
        FIND(finding, OK, "Cycles and cache misses can be sampled.");
    }
    if (trials->samples_cycles)
        hotline_event_append(finding->text, sizeof finding->text, " Samples of cycles %s.",
                             trials->precision ? "can be precise"
                                               : "skid: no precise mode is granted");
    if (machine->pmus[0])
        hotline_event_append(finding->text, sizeof finding->text, " PMU: %s.", machine->pmus);
}

static void judge_counters(const struct hotline_machine_facts *machine,
                           struct hotline_finding *finding)
{
    if (machine->trials.counts_cycles) {
        judge_working_counters(machine, finding);
    } else if (machine->lacks_counters || machine->trials.counts_user) {
        FIND(finding, LIMITED, "%s: no cycles, instructions or cache misses can be counted.",
             machine->pmus[0] ? "The kernel lists a PMU, but it refuses events"
                              : "There is no PMU, as is usual in a VM");
        ADVISE(finding, "Give the VM a virtual PMU (QEMU with KVM: '-cpu host,pmu=on'; VMware: "
                        "'vpmc.enable = \"TRUE\"'), or use a bare-metal machine. "
                        "Without one, " HOTLINE_CACHE_HINT ".");
    } else if (machine->pmus[0]) {
        FIND(finding, UNKNOWN, "There is a PMU (%s), but perf_event_open is denied.",
             machine->pmus);
    } else {
        FIND(finding, UNKNOWN, "perf_event_open is denied, and /sys lists no PMUs at all.");
    }
}

static void advise_level(struct hotline_finding *finding, int level)
{
    ADVISE(finding,
           "Run 'sudo sysctl kernel.perf_event_paranoid=%d'. To keep it after a restart, put "
           "'kernel.perf_event_paranoid=%d' in /etc/sysctl.d/60-perf.conf. For a container, do "
           "so on its host.",
           level, level);
}

static void judge_paranoid(const struct hotline_machine_facts *machine,
                           struct hotline_finding *finding)
{
    const struct hotline_trials *trials = &machine->trials;
    const long level = machine->paranoid_level;
    if (trials->counts_kernel) {
        FIND(finding, OK, "You may count in user mode and in the kernel.");
    } else if (!machine->has_perf_events) {
        FIND(finding, LIMITED, "The kernel has no perf events, or /proc/sys is hidden.");
        ADVISE(finding, "Use a kernel built with CONFIG_PERF_EVENTS=y. Sandboxes such as gVisor "
                        "have none.");
    } else if (trials->call != HOTLINE_CALL_REACHED) {
        FIND(finding, UNKNOWN, "perf_event_open is stopped before the level matters.");
        if (level > USER_LEVEL)
            advise_level(finding, USER_LEVEL);
    } else if (level > (trials->counts_user ? KERNEL_LEVEL : USER_LEVEL)) {
        FIND(finding, LIMITED, "%s",
             trials->counts_user ? "You may count in user mode only: no :k events, no samples of "
                                   "context switches or migrations, and time in the kernel is one "
                                   "row unless you record with -e task-clock:uk."
                                 : "You may open no event, so only CPU time can be sampled.");
        advise_level(finding, trials->counts_user ? KERNEL_LEVEL : USER_LEVEL);
    } else {
        FIND(finding, LIMITED, "Events%s are denied, though the level allows them.",
             trials->counts_user ? " in the kernel" : "");
        ADVISE(finding, "Find the security module's refusal with 'sudo dmesg' or 'sudo ausearch "
                        "-m avc', and allow perf_event in its policy.");
    }
    if (machine->has_perf_events)
        hotline_event_append(finding->text, sizeof finding->text, " perf_event_paranoid is %ld.",
                             level);
}

static void judge_seccomp(const struct hotline_machine_facts *machine,
                          struct hotline_finding *finding)
{
    const enum hotline_perf_call call = machine->trials.call;
    if (!machine->has_seccomp_filter) {
        FIND(finding, OK, "No filter is in force.");
    } else if (call == HOTLINE_CALL_REACHED) {
        FIND(finding, OK, "A filter is in force, and lets perf_event_open through.");
    } else if (call == HOTLINE_CALL_REFUSED && !machine->has_perf_events) {
        FIND(finding, UNKNOWN, "A filter is in force, but the kernel offers no perf events.");
    } else {
        FIND(finding, LIMITED, "A filter %s perf_event_open.",
             call == HOTLINE_CALL_FATAL ? "kills any process that calls" : "denies");
        ADVISE(finding, "Start a Docker container with '--cap-add PERFMON'. In a systemd unit, add "
                        "'SystemCallFilter=perf_event_open'. In a seccomp profile of your own, "
                        "allow perf_event_open.");
    }
}

static void judge_locked_memory(const struct hotline_machine_facts *machine,
                                struct hotline_finding *finding)
{
    if (!machine->trials.counts_user) {
        FIND(finding, OK, "Timers need none.");
    } else if (machine->trials.maps_rings) {
        FIND(finding, OK, "The %" PRIu64 " KiB of rings for sampling CPU time can be locked.",
             machine->ring_kib);
    } else {
        FIND(finding, LIMITED,
             "The %" PRIu64 " KiB of rings for sampling CPU time cannot be locked. Smaller rings "
             "lose samples sooner.",
             machine->ring_kib);
        ADVISE(finding,
               "Run 'ulimit -l %" PRIu64 "' (Docker: '--ulimit memlock=-1'). If that is refused, "
               "run 'sudo sysctl kernel.perf_event_mlock_kb=%" PRIu64
               "', a limit for each CPU that "
               "all your recordings share.",
               machine->ring_kib, machine->ring_kib_per_cpu);
    }
}

/* What limits perf events is another topic's to blame. */
static void judge_wall(const struct hotline_machine_facts *machine, struct hotline_finding *finding)
{
    const struct hotline_trials *trials = &machine->trials;
    if (trials->call == HOTLINE_CALL_FATAL) {
        FIND(finding, UNKNOWN, "--wall will be killed like any other recording.");
        return;
    }
    const char *path = trials->counts_user ? "follow context switches" : "read /proc";
    if (machine->wait_remedy) {
        FIND(finding, LIMITED,
             "--wall will %s, but waits will have no line: you may not trace your own children.",
             path);
        ADVISE(finding, "To allow that: %s.", machine->wait_remedy);
        return;
    }
    FIND(finding, OK, "--wall will %s. %s", path,
         trials->counts_kernel ? "Waits, user time and kernel time will have lines."
         : trials->counts_user ? "Waits and user time will have lines, and kernel time one row."
                               : "Waits will have lines, and running time only its state.");
}

static void judge_valgrind(const struct hotline_machine_facts *machine,
                           struct hotline_finding *finding)
{
    if (machine->valgrind[0]) {
        FIND(finding, OK, "Found %s, for 'hotline record --cache=sim'.", machine->valgrind);
        return;
    }
    FIND(finding, LIMITED, "Valgrind's Callgrind does not run. Only --cache=sim needs it.");
    ADVISE(finding, "Run 'sudo apt install valgrind' (Fedora: 'sudo dnf install valgrind').");
}

struct hotline_finding hotline_diagnose(const struct hotline_machine_facts *machine,
                                        enum hotline_topic topic)
{
    static const struct {
        const char *name;
        void (*judge)(const struct hotline_machine_facts *machine, struct hotline_finding *finding);
    } topics[HOTLINE_TOPIC_COUNT] = {
        [HOTLINE_TOPIC_COUNTERS] = {"counters", judge_counters},
        [HOTLINE_TOPIC_PARANOID] = {"paranoid", judge_paranoid},
        [HOTLINE_TOPIC_SECCOMP] = {"seccomp", judge_seccomp},
        [HOTLINE_TOPIC_LOCKED_MEMORY] = {"locked-memory", judge_locked_memory},
        [HOTLINE_TOPIC_WALL] = {"wall", judge_wall},
        [HOTLINE_TOPIC_VALGRIND] = {"valgrind", judge_valgrind},
    };
    struct hotline_finding finding = {.topic = topics[topic].name};
    topics[topic].judge(machine, &finding);
    return finding;
}

struct hotline_finding hotline_diagnose_missing(enum hotline_optional_library library)
{
    static const struct {
        const char *topic, *name, *loss, *packages;
    } libraries[HOTLINE_LIBRARY_COUNT] = {
        [HOTLINE_LIBRARY_ZYDIS] = {"zydis", "Zydis 4",
                                   "look-ahead for --cache and --fdo, and for x86-64 code no "
                                   "annotate --asm, skid correction, fields or count inference",
                                   "libzydis-dev"},
        [HOTLINE_LIBRARY_PROTOBUF_C] = {"protobuf-c", "protobuf-c",
                                        "export to pprof, and no fdo for Go",
                                        "libprotobuf-c-dev and protobuf-c-compiler"},
        [HOTLINE_LIBRARY_NCURSES] = {"ncurses", "ncurses", "browse or top", "libncurses-dev"},
    };
    struct hotline_finding finding = {.topic = libraries[library].topic};
    FIND(&finding, LIMITED, "This Hotline was built without %s: no %s.", libraries[library].name,
         libraries[library].loss);
    ADVISE(&finding, "Install %s (Debian: %s) and build again, or use the binary tarball.",
           libraries[library].name, libraries[library].packages);
    return finding;
}

static struct hotline_finding judge_debug_info(enum hotline_debug_check info, const char *remedy)
{
    static const char *const texts[] = {
        [HOTLINE_DEBUG_STRIPPED] = "no source lines, and names only for exported functions",
        [HOTLINE_DEBUG_SYMBOLS_ONLY] = "function names, but no source lines",
        [HOTLINE_DEBUG_INSIDE] = "source lines",
        [HOTLINE_DEBUG_SEPARATE] = "source lines, in a separate debug file",
    };
    struct hotline_finding finding = {.topic = "debug-info"};
    FIND(&finding, OK, "Has %s.", texts[info]);
    if (info == HOTLINE_DEBUG_STRIPPED || info == HOTLINE_DEBUG_SYMBOLS_ONLY) {
        finding.verdict = HOTLINE_VERDICT_LIMITED;
        ADVISE(&finding, "%s", remedy);
    }
    return finding;
}

struct hotline_finding hotline_diagnose_c_library(enum hotline_debug_check info)
{
    return judge_debug_info(
        info, "Run 'sudo apt install libc6-dbg' (Fedora: 'sudo dnf debuginfo-install glibc').");
}

struct hotline_finding hotline_diagnose_program(enum hotline_debug_check info)
{
    return judge_debug_info(info, "Add -g to its usual compiler flags, and do not strip it. For a "
                                  "packaged program, install PACKAGE-dbgsym or PACKAGE-debuginfo. "
                                  "If the debug file is elsewhere, set HOTLINE_DEBUG_PATH.");
}

const char *hotline_diagnose_recording(const struct hotline_machine_facts *machine)
{
    if (machine->trials.call == HOTLINE_CALL_FATAL)
        return "'hotline record' and 'hotline stat' will be killed until the filter is changed.";
    return machine->trials.counts_user
               ? "'hotline record' will sample CPU time with the kernel source."
               : "'hotline record' will sample CPU time with the agent, on timers, except in "
                 "static programs and Go without cgo.";
}
