#include "source/perf_records.h"

#include "event/attr_flags.h"
#include "overflow/arch.h"
#include "overflow/ring.h"

#include <limits.h>
#include <string.h>
#include <time.h>

#define KERNEL_BUILD_ID_BYTES 20
/* In a branch entry's flags. These are newer than some headers. */
#define SPECULATION_SHIFT 24
#define SPECULATION_MASK 3
#define WRONG_PATH 1

/* The layouts are those of perf_event_open(2). */
struct task_record {
    struct perf_event_header header;
    uint32_t pid, parent_pid, tid, parent_tid;
    uint64_t time_ns;
};

struct name_record {
    struct perf_event_header header;
    uint32_t pid, tid;
    char name[sizeof(struct hotline_task_name)];
};

/* In a PERF_RECORD_MMAP, the path comes straight after the file offset. */
struct mapping_record {
    struct perf_event_header header;
    uint32_t pid, tid;
    uint64_t start, size_bytes, file_offset;
    union {
        struct hotline_perf_inode inode;
        struct {
            uint8_t build_id_size, reserved[3], build_id[KERNEL_BUILD_ID_BYTES];
        };
    };
    uint32_t protection, flags;
    char path[PATH_MAX + 2 * sizeof(uint64_t)];
};

union record {
    struct perf_event_header header;
    struct hotline_perf_lost lost;
    struct task_record task;
    struct name_record name;
    struct mapping_record mapping;
};

union sample_record {
    struct perf_event_header header;
    uint64_t words[(UINT16_MAX + 1) / sizeof(uint64_t)];
};

struct perf_event_attr hotline_perf_changes_attr(void)
{
    struct perf_event_attr attr = {.size = sizeof(struct perf_event_attr),
                                   .type = PERF_TYPE_SOFTWARE,
                                   .config = PERF_COUNT_SW_DUMMY,
                                   .sample_type = PERF_SAMPLE_TIME,
                                   .sample_id_all = 1,
                                   .exclude_kernel = 1,
                                   .exclude_hv = 1,
                                   .mmap = 1,
                                   .mmap2 = 1,
                                   .comm = 1,
                                   .comm_exec = 1,
                                   .task = 1,
                                   .use_clockid = 1,
                                   .clockid = CLOCK_MONOTONIC};
    hotline_attr_set(&attr, HOTLINE_ATTR_BUILD_ID, true);
    return attr;
}

static bool has_build_id(const struct perf_event_header *record)
{
    return record->type == PERF_RECORD_MMAP2 && record->misc & PERF_RECORD_MISC_MMAP_BUILD_ID;
}

struct hotline_perf_inode hotline_perf_inode_of(const struct perf_event_header *record)
{
    return record->type == PERF_RECORD_MMAP2 && !has_build_id(record)
               ? ((const struct mapping_record *)record)->inode
               : (struct hotline_perf_inode){0};
}

/* NULL unless it ends within the record. */
static const char *text_at(const struct perf_event_header *record, size_t offset)
{
    const char *start = (const char *)record;
    return offset < record->size && memchr(start + offset, 0, record->size - offset)
               ? start + offset
               : NULL;
}

static bool translate_mapping(const struct mapping_record *record, struct hotline_change *change)
{
    const char *path = text_at(&record->header, record->header.type == PERF_RECORD_MMAP2
                                                    ? offsetof(struct mapping_record, path)
                                                    : offsetof(struct mapping_record, inode));
    if (!path)
        return false;
    change->kind = HOTLINE_CHANGE_MAP;
    change->pid = record->pid;
    struct hotline_mapping *mapping = &change->mapping;
    *mapping =
        (struct hotline_mapping){.start = record->start,
                                 .end = record->start + record->size_bytes,
                                 .file_offset = record->file_offset,
                                 .path = path,
                                 .is_data = record->header.misc & PERF_RECORD_MISC_MMAP_DATA};
    if (has_build_id(&record->header)) {
        mapping->build_id.size = HOTLINE_MIN(record->build_id_size, KERNEL_BUILD_ID_BYTES);
        memcpy(mapping->build_id.bytes, record->build_id, mapping->build_id.size);
    }
    return true;
}

static bool translate_name(const struct name_record *record, struct hotline_change *change)
{
    const char *name = text_at(&record->header, offsetof(struct name_record, name));
    if (!name)
        return false;
    change->kind = record->header.misc & PERF_RECORD_MISC_COMM_EXEC ? HOTLINE_CHANGE_EXEC
                                                                    : HOTLINE_CHANGE_NAME;
    change->pid = record->pid;
    change->tid = record->tid;
    memcpy(change->name.text, name, strnlen(name, sizeof change->name.text - 1));
    return true;
}

static bool translate_task(const struct task_record *record, struct hotline_change *change)
{
    if (record->header.size < sizeof *record)
        return false;
    change->kind =
        record->header.type == PERF_RECORD_FORK ? HOTLINE_CHANGE_FORK : HOTLINE_CHANGE_EXIT;
    change->pid = record->pid;
    change->tid = record->tid;
    change->parent_pid = record->parent_pid;
    change->parent_tid = record->parent_tid;
    return true;
}

bool hotline_perf_change_of(const struct perf_event_header *record, struct hotline_change *change)
{
    *change = (struct hotline_change){0};
    switch (record->type) {
    case PERF_RECORD_MMAP:
    case PERF_RECORD_MMAP2:
        return translate_mapping((const struct mapping_record *)record, change);
    case PERF_RECORD_COMM:
        return translate_name((const struct name_record *)record, change);
    case PERF_RECORD_FORK:
    case PERF_RECORD_EXIT:
        return translate_task((const struct task_record *)record, change);
    default:
        return false;
    }
}

uint64_t hotline_perf_record_time_ns(const struct perf_event_attr *attr,
                                     const struct perf_event_header *record)
{
    const uint64_t later_fields =
        PERF_SAMPLE_ID | PERF_SAMPLE_STREAM_ID | PERF_SAMPLE_CPU | PERF_SAMPLE_IDENTIFIER;
    const size_t distance = (size_t)__builtin_popcountll(attr->sample_type & later_fields) + 1;
    const size_t word_count = record->size / sizeof(uint64_t);
    uint64_t time_ns = 0;
    if (distance < word_count)
        memcpy(&time_ns, (const uint64_t *)record + word_count - distance, sizeof time_ns);
    return time_ns;
}

uint64_t hotline_perf_drain_changes(const struct hotline_perf_ring *ring,
                                    struct hotline_collector *collector)
{
    /* The kernel reports a loss only with its next record, which may never come. */
    const bool was_full = hotline_perf_ring_free_bytes(ring) < sizeof(union record);
    const struct perf_event_attr attr = hotline_perf_changes_attr();
    uint64_t lost = 0;
    struct hotline_change change = {0};
    union record record;
    while (hotline_perf_ring_pop(ring, &record.header, sizeof record)) {
        if (record.header.type == PERF_RECORD_LOST)
            lost += record.lost.count;
        const bool is_change = hotline_perf_change_of(&record.header, &change);
        change.time_ns = hotline_perf_record_time_ns(&attr, &record.header);
        if (is_change)
            hotline_collector_add_change(collector, &change);
    }
    if (was_full)
        hotline_collector_add_change(
            collector, &(struct hotline_change){.kind = HOTLINE_CHANGE_MAPPINGS_UNKNOWN,
                                                .time_ns = change.time_ns,
                                                .pid = HOTLINE_EVERY_PROCESS});
    return lost;
}

bool hotline_perf_peek_births(const struct hotline_perf_ring *ring, hotline_birth_array *births)
{
    /* Pairs with the kernel's write barrier in perf_output_put_handle. */
    const uint64_t head = __atomic_load_n(&ring->control->data_head, __ATOMIC_ACQUIRE);
    struct task_record record;
    for (uint64_t at = ring->control->data_tail; at < head; at += record.header.size) {
        hotline_copy_wrapped(&record, ring->data, ring->capacity_bytes, at, sizeof record);
        const struct hotline_birth birth = {record.tid, record.parent_tid, record.time_ns};
        if (!record.header.size ||
            (record.header.type == PERF_RECORD_FORK && !HOTLINE_ARRAY_APPEND(births, birth)))
            return false;
    }
    return hotline_perf_ring_free_bytes(ring) >= sizeof(union record);
}

/* AMD's LbrExtV2 also records branches that only a misprediction reached. */
static bool was_taken(const struct perf_branch_entry *branch)
{
    uint64_t words[3];
    memcpy(words, branch, sizeof words);
    return (words[2] >> SPECULATION_SHIFT & SPECULATION_MASK) != WRONG_PATH;
}

/* What ran between two taken branches. Nothing is known of the code before the oldest. */
static struct hotline_trace trace_of(const struct hotline_perf_sample *sample,
                                     struct hotline_stretch stretches[HOTLINE_MOST_BRANCHES])
{
    size_t count = 0;
    const struct perf_branch_entry *later = NULL;
    for (size_t i = 0; i < sample->branch_count && count < HOTLINE_MOST_BRANCHES; i++) {
        const struct perf_branch_entry *branch = &sample->branches[i];
        if (!was_taken(branch))
            continue;
        if (later)
            stretches[count++] = (struct hotline_stretch){branch->to, later->from, later->to, 1};
        later = branch;
    }
    if (!count)
        return (struct hotline_trace){0};
    return (struct hotline_trace){stretches, count, HOTLINE_MAX(sample->weight / count, 1),
                                  HOTLINE_TRACER_HARDWARE};
}

void hotline_perf_add_sample(const struct hotline_perf_sample *decoded, uint32_t event, int cpu,
                             struct hotline_collector *collector)
{
    struct hotline_stretch stretches[HOTLINE_MOST_BRANCHES];
    const struct hotline_sample sample = {.time_ns = decoded->time_ns,
                                          .ip = decoded->ip,
                                          .weight = decoded->weight,
                                          .pid = decoded->pid,
                                          .tid = decoded->tid,
                                          .event = event,
                                          .cpu = (uint16_t)cpu,
                                          .in_kernel = decoded->in_kernel,
                                          .access = decoded->access,
                                          .stack = decoded->stack,
                                          .chains = decoded->chains,
                                          .trace = trace_of(decoded, stretches)};
    hotline_collector_add_sample(collector, &sample);
}

/* With IBS the kernel puts the precise instruction among registers that are the interrupt's, and
 * unwinding from such a mixture goes astray. The chain begins with the interrupt's own. PEBS has
 * all its registers from one moment if it is asked for PERF_SAMPLE_REGS_INTR. */
static void restore_interrupted_ip(struct hotline_perf_sample *sample,
                                   uint64_t registers[HOTLINE_REGISTER_COUNT])
{
    memcpy(registers, sample->stack.registers, HOTLINE_REGISTER_COUNT * sizeof *registers);
    const uint64_t earlier = HOTLINE_PERF_STACK_REGS & ((UINT64_C(1) << HOTLINE_PERF_REG_IP) - 1);
    registers[__builtin_popcountll(earlier)] = sample->chains.user.ips[0];
    sample->stack.registers = registers;
}

uint64_t hotline_perf_take_record(const struct perf_event_header *record,
                                  const struct perf_event_attr *attr, uint32_t event, int cpu,
                                  struct hotline_collector *collector)
{
    if (record->type == PERF_RECORD_THROTTLE)
        hotline_collector_totals(collector, event)->throttles++;
    if (record->type == PERF_RECORD_SAMPLE) {
        struct hotline_perf_sample decoded = hotline_perf_sample_decode(attr, record);
        uint64_t registers[HOTLINE_REGISTER_COUNT];
        if (decoded.is_exact && decoded.stack.registers && decoded.chains.user.count &&
            !(attr->sample_type & PERF_SAMPLE_REGS_INTR))
            restore_interrupted_ip(&decoded, registers);
        hotline_perf_add_sample(&decoded, event, cpu, collector);
    }
    return record->type == PERF_RECORD_LOST ? ((const struct hotline_perf_lost *)record)->count : 0;
}

void hotline_perf_drain(const struct hotline_perf_ring *ring,
                        void (*take)(void *context, const struct perf_event_header *record),
                        void *context)
{
    union sample_record copy;
    /* Bounded, so that a ring which fills as fast as it drains cannot starve the others. */
    for (size_t taken = 0; taken < ring->capacity_bytes;) {
        /* In place if possible: most of a record with a stack is room that was never filled. */
        const struct perf_event_header *record = hotline_perf_ring_peek(ring);
        if (!record && !hotline_perf_ring_pop(ring, &copy.header, sizeof copy))
            break;
        record = record ? record : &copy.header;
        taken += record->size;
        take(context, record);
        if (record != &copy.header)
            hotline_perf_ring_drop(ring, record->size);
    }
}

struct one_event {
    const struct perf_event_attr *attr;
    uint32_t event;
    int cpu;
    struct hotline_collector *collector;
    uint64_t lost;
};

static void take_of_one_event(void *context, const struct perf_event_header *record)
{
    struct one_event *one = context;
    one->lost += hotline_perf_take_record(record, one->attr, one->event, one->cpu, one->collector);
}

uint64_t hotline_perf_drain_samples(const struct hotline_perf_ring *ring,
                                    const struct perf_event_attr *attr, uint32_t event, int cpu,
                                    struct hotline_collector *collector)
{
    struct one_event one = {attr, event, cpu, collector, 0};
    hotline_perf_drain(ring, take_of_one_event, &one);
    return one.lost;
}
