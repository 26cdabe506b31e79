/* Callgrind counts by object and ELF address, in dumps that each hold one thread's counts since its
 * last. The collector wants mappings and run-time addresses, which Valgrind tells only in part. So
 * each object is mapped at a made-up address above all real ones, and each count is one sample with
 * that weight. A dump is passed on only once it has been read whole and found to be the process's
 * own, as a fork copies the counts so far. */
#include "source/simulator/import.h"

#include "base/clock.h"
#include "base/map.h"
#include "elf/segments.h"
#include "source/simulator/callgrind.h"
#include "source/simulator/scratch.h"
#include "source/simulator/stand_in.h"
#include "source/simulator/valgrind_log.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#define COST(name) (1U << HOTLINE_COST_##name)
#define LAST_PART UINT32_MAX
/* Valgrind numbers threads from 1 to its --max-threads, and reuses the numbers. */
#define THREAD_SLOTS 512
/* Bounds the rows that wait in the collector. */
#define INSTRUCTIONS_PER_FLUSH 2048
#define FIRST_MADE_UP_ADDRESS (UINT64_C(1) << 60)
#define OBJECT_SPACING_BYTES (UINT64_C(1) << 40)

static const struct {
    const char *name, *title, *accesses;
    unsigned costs;
} events[] = {
    {"llc-data-misses", "LLC misses", "l1-data-misses",
     COST(LLC_LOAD_MISSES) | COST(LLC_STORE_MISSES)},
    {"l1-data-misses", "L1 misses", "data-accesses", COST(L1_LOAD_MISSES) | COST(L1_STORE_MISSES)},
    {"data-accesses", NULL, NULL, COST(LOADS) | COST(STORES)},
    {"loads", NULL, NULL, COST(LOADS)},
    {"stores", NULL, NULL, COST(STORES)},
    {"instructions", NULL, NULL, COST(INSTRUCTIONS)},
    {"branches", NULL, NULL, COST(CONDITIONAL_BRANCHES) | COST(INDIRECT_BRANCHES)},
    {"branch-misses", NULL, NULL, COST(CONDITIONAL_MISSES) | COST(INDIRECT_MISSES)},
};
#define EVENT_COUNT HOTLINE_COUNT_OF(events)

struct dump {
    const char *path;
    uint32_t pid, part, slot;
};

struct object {
    uint64_t bias;
    uint64_t changed_unix_ns;
    uint32_t mapped_in; /* the key of the last process that was told of it */
    struct hotline_segments segments;
    char path[];
};

struct instruction {
    uint64_t ip;
    uint64_t counts[EVENT_COUNT];
};

/* What the program's marks have said so far. A dump's own mark holds from the next part on. */
struct marked_state {
    bool is_paused;
    bool has_given_up;
};

struct process {
    uint32_t key, pid;
    uint32_t first_slot;                /* after a fork, the thread that made it */
    bool inherited_slots[THREAD_SLOTS]; /* these may hold an ancestor's counts */
    bool dropped_threads;
    uint32_t part; /* of the last dump */
    struct marked_state in_part, after_part;
    uint32_t regions[THREAD_SLOTS]; /* labels */
};

struct image {
    const char *folder;
    char program[PATH_MAX];
    uint32_t pid;
    struct hotline_valgrind_log log;
    bool used_slots[THREAD_SLOTS];
};

struct importer {
    struct hotline_collector *collector;
    uint64_t time_ns;           /* of every observation */
    struct hotline_map objects; /* by path */
    struct image image;
    struct process process;
    /* Of the dump being read. */
    uint64_t dumped_unix_ns;
    HOTLINE_ARRAY(struct instruction) instructions;

    size_t observed_count; /* of instructions */
    size_t unfinished, stand_ins;
    bool lacks_threads, lacks_marks;
    size_t unsimulated;
    struct hotline_error first_unsimulated;
    struct hotline_error failure;
};

void hotline_import_plan(struct hotline_plan *plan)
{
    plan->events.count = EVENT_COUNT;
    for (size_t i = 0; i < EVENT_COUNT; i++) {
        struct hotline_event *event = &plan->events.items[i];
        *event = (struct hotline_event){.method = HOTLINE_METHOD_SIMULATED, .period = 1};
        snprintf(event->name, sizeof event->name, "%s", events[i].name);
        plan->uses[i] = (struct hotline_event_use){
            .quantity = events[i].accesses ? HOTLINE_QUANTITY_MISSES : HOTLINE_QUANTITY_OTHER,
            .title = events[i].title,
            .accesses = events[i].accesses};
    }
}

static void observe(const struct importer *importer, struct hotline_change change)
{
    change.time_ns = importer->time_ns;
    change.pid = importer->process.pid;
    hotline_collector_add_change(importer->collector, &change);
}

static void read_object(struct object *object)
{
    struct stat status;
    const int fd = open(object->path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (fd < 0)
        return;
    /* A time in the future tells of a file server's clock, not of a change. */
    if (fstat(fd, &status) == 0 &&
        hotline_timespec_ns(status.st_ctim) <= hotline_clock_ns(CLOCK_REALTIME))
        object->changed_unix_ns = hotline_timespec_ns(status.st_ctim);
    elf_version(EV_CURRENT);
    Elf *elf = elf_begin(fd, ELF_C_READ, NULL);
    hotline_segments_read(elf, &object->segments);
    elf_end(elf);
    close(fd);
}

static struct object *object_at(struct importer *importer, const char *path)
{
    const uint64_t key = hotline_hash_bytes(0, path, strlen(path));
    struct object *object = hotline_map_get(&importer->objects, key);
    if (object)
        return object;
    char original[PATH_MAX];
    if (hotline_stand_in_original(path, importer->image.folder, original))
        path = original;
    const size_t path_bytes = strlen(path) + 1;
    object = calloc(1, sizeof *object + path_bytes);
    if (!object || !hotline_map_put(&importer->objects, key, object)) {
        free(object);
        return NULL;
    }
    object->bias = FIRST_MADE_UP_ADDRESS + importer->objects.count * OBJECT_SPACING_BYTES;
    memcpy(object->path, path, path_bytes);
    read_object(object);
    return object;
}

static void map_object(const struct importer *importer, struct object *object)
{
    object->mapped_in = importer->process.key;
    for (size_t i = 0; i < object->segments.count; i++) {
        const struct hotline_segment *segment = &object->segments.items[i];
        const uint64_t start = object->bias + segment->elf_vaddr;
        if (segment->is_code)
            observe(importer, (struct hotline_change){
                                  HOTLINE_CHANGE_MAP,
                                  .mapping = {start, start + segment->memory_bytes,
                                              segment->file_offset, .path = object->path}});
    }
}

/* 0 if the object has no code there, or is no longer the file that ran. */
static uint64_t address_in(struct importer *importer, const char *path, uint64_t elf_vaddr)
{
    struct object *object = object_at(importer, path);
    const struct hotline_segment *segment =
        object ? hotline_segments_find(&object->segments, elf_vaddr) : NULL;
    if (!segment || !segment->is_code || elf_vaddr >= OBJECT_SPACING_BYTES ||
        object->changed_unix_ns > importer->dumped_unix_ns)
        return 0;
    if (object->mapped_in != importer->process.key)
        map_object(importer, object);
    return object->bias + elf_vaddr;
}

/* Callgrind names no object for PLT stubs and other code outside .text. */
static uint64_t address_of(struct importer *importer, const struct hotline_callgrind_row *row)
{
    const struct image *image = &importer->image;
    uint64_t ip = row->object ? address_in(importer, row->object, row->address) : 0;
    for (size_t i = image->log.objects.count; !row->object && !ip && i--;) {
        const struct hotline_loaded_object *object = &image->log.objects.items[i];
        if (object->pid == importer->process.pid || object->pid == image->pid)
            ip = address_in(importer, object->path, row->address - object->bias);
    }
    return ip ? ip : row->address;
}

static bool keep_row(void *context, const struct hotline_callgrind_row *row)
{
    struct importer *importer = context;
    struct instruction instruction = {.ip = address_of(importer, row)};
    for (size_t i = 0; i < EVENT_COUNT; i++)
        for (size_t cost = 0; cost < HOTLINE_COSTS; cost++)
            instruction.counts[i] += events[i].costs >> cost & 1 ? row->costs[cost] : 0;
    return HOTLINE_ARRAY_APPEND(&importer->instructions, instruction);
}

/* Valgrind does not tell thread IDs. */
static uint32_t observe_thread(const struct importer *importer, uint32_t slot)
{
    if (slot == importer->process.first_slot)
        return importer->process.pid;
    struct hotline_change change = {HOTLINE_CHANGE_NAME, .tid = HOTLINE_FIRST_MADE_UP_TID + slot};
    snprintf(change.name.text, sizeof change.name.text, "thread %u", slot % THREAD_SLOTS);
    observe(importer, change);
    return change.tid;
}

static void observe_counts(struct importer *importer, uint32_t slot)
{
    struct hotline_sample sample = {.time_ns = importer->time_ns,
                                    .pid = importer->process.pid,
                                    .tid = observe_thread(importer, slot)};
    for (size_t i = 0; i < importer->instructions.count; i++) {
        sample.ip = importer->instructions.items[i].ip;
        for (sample.event = 0; sample.event < EVENT_COUNT; sample.event++)
            if ((sample.weight = importer->instructions.items[i].counts[sample.event]))
                hotline_collector_add_sample(importer->collector, &sample);
        /* All have one time, so none may be left to wait for the next process's changes. */
        hotline_collector_advance(importer->collector, UINT64_MAX);
        if (++importer->observed_count % INSTRUCTIONS_PER_FLUSH == 0)
            hotline_collector_flush(importer->collector, &importer->failure);
    }
}

/* A forked process starts with its parent's counts. Those of the thread that forked are in its
 * first dump, and those of the others stay in their slots. */
static bool is_own(struct importer *importer, const struct dump *dump, bool is_first,
                   enum hotline_dump_trigger trigger)
{
    struct process *process = &importer->process;
    if (process->pid == importer->image.pid)
        return true;
    if (dump->slot == process->first_slot)
        return !is_first || trigger != HOTLINE_DUMP_AFTER_FORK;
    process->dropped_threads |= process->inherited_slots[dump->slot];
    return !process->inherited_slots[dump->slot];
}

static void take_counts(struct importer *importer, const struct dump *dump)
{
    const struct process *process = &importer->process;
    struct hotline_collector *collector = importer->collector;
    if (process->in_part.is_paused)
        return;
    hotline_collector_assume_region(collector,
                                    process->in_part.has_given_up
                                        ? hotline_collector_label(collector, HOTLINE_UNKNOWN_REGION)
                                        : process->regions[dump->slot]);
    observe_counts(importer, dump->slot);
}

static void take_mark(struct importer *importer, const struct dump *dump,
                      const struct hotline_dump_facts *facts)
{
    struct process *process = &importer->process;
    switch (facts->trigger) {
    case HOTLINE_DUMP_ENTER:
        process->regions[dump->slot] = hotline_collector_label(importer->collector, facts->region);
        break;
    case HOTLINE_DUMP_PAUSE:
        hotline_collector_assume_pauses(importer->collector);
        process->after_part.is_paused = true;
        break;
    case HOTLINE_DUMP_RESUME:
        process->after_part.is_paused = false;
        break;
    case HOTLINE_DUMP_GIVE_UP:
        process->after_part = (struct marked_state){.has_given_up = true};
        importer->lacks_marks = true;
        break;
    default:
        break;
    }
}

static struct hotline_dump_facts import_dump(struct importer *importer, const struct dump *dump,
                                             bool is_first)
{
    FILE *file = fopen(dump->path, "re");
    struct stat status;
    struct hotline_dump_facts facts = {0};
    bool parsed = (file && fstat(fileno(file), &status) == 0) ||
                  hotline_fail_errno(&importer->failure, "cannot read %s", dump->path);
    if (parsed && file) {
        importer->dumped_unix_ns = hotline_timespec_ns(status.st_mtim);
        parsed = hotline_callgrind_parse(file, keep_row, importer, &facts, &importer->failure);
    }
    if (file)
        fclose(file);
    struct process *process = &importer->process;
    if (dump->part != process->part)
        process->in_part = process->after_part;
    process->part = dump->part;
    if (parsed && is_own(importer, dump, is_first, facts.trigger))
        take_counts(importer, dump);
    take_mark(importer, dump, &facts);
    importer->instructions.count = 0;
    return facts;
}

/* Takes the dumps of the first process among them, and returns how many those are. */
static size_t import_process(struct importer *importer, const struct dump *dumps, size_t count)
{
    struct image *image = &importer->image;
    struct process *process = &importer->process;
    *process = (struct process){.key = process->key + 1,
                                .pid = dumps->pid,
                                .first_slot = dumps->pid == image->pid ? 1 : dumps->slot};
    memcpy(process->inherited_slots, image->used_slots, sizeof image->used_slots);
    struct hotline_change start = {HOTLINE_CHANGE_EXEC, .tid = process->pid};
    snprintf(start.name.text, sizeof start.name.text, "%.15s", basename(image->program));
    observe(importer, start);
    struct hotline_dump_facts last = {0};
    bool has_forked = false, starts_threads = false;
    size_t taken = 0;
    for (; taken < count && dumps[taken].pid == process->pid; taken++) {
        last = import_dump(importer, &dumps[taken], taken == 0);
        has_forked |= last.trigger == HOTLINE_DUMP_BEFORE_FORK;
        starts_threads |= last.starts_threads;
    }
    for (size_t i = 0; has_forked && i < taken; i++)
        image->used_slots[dumps[i].slot] = true;
    const bool executed = last.trigger == HOTLINE_DUMP_BEFORE_EXEC;
    importer->unfinished += !executed && last.trigger != HOTLINE_DUMP_AT_EXIT;
    importer->lacks_threads |= starts_threads && (executed || process->dropped_threads);
    return taken;
}

static bool read_name(const char *path, struct dump *dump)
{
    char *rest;
    *dump = (struct dump){.path = path, .part = LAST_PART};
    dump->pid = (uint32_t)strtoul(basename(path) + sizeof HOTLINE_IMAGE_DUMPS, &rest, 10);
    if (*rest == '.')
        dump->part = (uint32_t)strtoul(rest + 1, &rest, 10);
    dump->slot = *rest == '-' ? (uint32_t)strtoul(rest + 1, NULL, 10) : 0;
    return dump->slot && dump->slot < THREAD_SLOTS;
}

/* Processes in order of birth, also where their IDs wrap round. */
static int dump_order(const void *left, const void *right, void *image)
{
    const struct dump *a = left, *b = right;
    const uint32_t first_pid = ((const struct image *)image)->pid;
    if (a->pid != b->pid)
        return a->pid - first_pid < b->pid - first_pid ? -1 : 1;
    return a->part != b->part ? (a->part < b->part ? -1 : 1) : (int)a->slot - (int)b->slot;
}

static void import_dumps(struct importer *importer)
{
    char pattern[PATH_MAX];
    snprintf(pattern, sizeof pattern, "%s/" HOTLINE_IMAGE_DUMPS ".*", importer->image.folder);
    glob_t paths = {0};
    glob(pattern, GLOB_NOSORT, NULL, &paths);
    HOTLINE_ARRAY(struct dump) dumps = {0};
    struct dump dump;
    for (size_t i = 0; i < paths.gl_pathc; i++)
        if (read_name(paths.gl_pathv[i], &dump) && !HOTLINE_ARRAY_APPEND(&dumps, dump))
            hotline_fail_memory(&importer->failure);
    if (dumps.count)
        qsort_r(dumps.items, dumps.count, sizeof dump, dump_order, &importer->image);
    else
        importer->unfinished++;
    for (size_t done = 0; done < dumps.count;)
        done += import_process(importer, dumps.items + done, dumps.count - done);
    free(dumps.items);
    globfree(&paths);
}

/* Returns whether the image ran without Valgrind. */
static bool count_unsimulated(struct importer *importer)
{
    char path[PATH_MAX], obstacle[sizeof importer->first_unsimulated.detail] = "";
    snprintf(path, sizeof path, "%s/" HOTLINE_IMAGE_OBSTACLE, importer->image.folder);
    if (readlink(path, obstacle, sizeof obstacle - 1) < 0)
        return false;
    if (!importer->unsimulated++)
        hotline_fail(&importer->first_unsimulated, HOTLINE_ERROR_UNSUPPORTED, "%s: %s",
                     importer->image.program, obstacle);
    return true;
}

static void import_image(struct importer *importer, const char *folder)
{
    struct image *image = &importer->image;
    *image = (struct image){.folder = folder,
                            .pid = (uint32_t)strtoul(strrchr(folder, '.') + 1, NULL, 10)};
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/" HOTLINE_IMAGE_PROGRAM, folder);
    if (readlink(path, image->program, sizeof image->program - 1) < 0 ||
        count_unsimulated(importer))
        return;
    importer->stand_ins += hotline_stand_in_original(folder, folder, path);
    snprintf(path, sizeof path, "%s/" HOTLINE_IMAGE_LOG, folder);
    hotline_valgrind_log_init(&image->log, path);
    import_dumps(importer);
    if (image->log.trouble)
        hotline_fail(&importer->failure, HOTLINE_ERROR_UNSUPPORTED, "cannot simulate %s: %s",
                     basename(image->program), image->log.trouble);
    hotline_valgrind_log_fini(&image->log);
}

static void add_notes(const struct importer *importer)
{
    struct hotline_collector *collector = importer->collector;
    if (importer->unfinished)
        hotline_collector_note(collector,
                               "counts are missing for processes that were killed outright or are "
                               "still running: %zu",
                               importer->unfinished);
    if (importer->unsimulated)
        hotline_collector_note(
            collector, "programs that ran unsimulated, and have no counts: %zu, the first being %s",
            importer->unsimulated, importer->first_unsimulated.detail);
    if (importer->lacks_threads)
        hotline_collector_explain(collector,
                                  "Valgrind loses them at an exec, and mixes them up when both "
                                  "sides of a fork start threads",
                                  "some threads' counts are missing");
    if (importer->lacks_marks)
        hotline_collector_explain(
            collector,
            "what ran after them has no known region, and is counted even if it was paused",
            "the simulator follows only %d marks in a process", HOTLINE_MOST_SIMULATED_DUMPS);
    if (importer->stand_ins)
        hotline_collector_detail(
            collector, "this Valgrind cannot read Clang's DWARF 5, so such programs ran as "
                       "copies from a temporary folder; -gdwarf-4 avoids that");
    if (importer->failure.status)
        hotline_collector_note(collector, "incomplete: %s", importer->failure.detail);
}

bool hotline_import(const char *scratch, struct hotline_collector *collector,
                    struct hotline_error *error)
{
    struct importer importer = {.collector = collector, .time_ns = hotline_now_ns()};
    glob_t images;
    hotline_scratch_images(scratch, &images);
    for (size_t i = 0; i < images.gl_pathc; i++)
        import_image(&importer, images.gl_pathv[i]);
    globfree(&images);
    add_notes(&importer);
    for (uint32_t event = 0; event < EVENT_COUNT; event++)
        hotline_collector_account(collector, event,
                                  hotline_collector_totals(collector, event)->value, 0);
    size_t position = 0;
    for (void *object; (object = hotline_map_next(&importer.objects, &position));)
        free(object);
    hotline_map_fini(&importer.objects);
    free(importer.instructions.items);
    *error = importer.failure;
    return !error->status;
}
