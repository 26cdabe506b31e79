#include "source/perf_data/import.h"

#include "base/clock.h"
#include "base/file_kind.h"
#include "base/quantity.h"
#include "base/quote.h"
#include "source/perf_data/machine.h"
#include "source/perf_data/samples.h"
#include "source/perf_records.h"
#include "unwind/walker.h"

#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

/* Past this, records that are far out of order, as only damage makes them, are not waited for. */
#define MOST_WAITING_BYTES (UINT64_C(1) << 30)
#define NOTED_IDLE_PERCENT 1

struct perf_import {
    const struct hotline_perf_import_options *options;
    HOTLINE_ARRAY(struct hotline_bytes) mapped;
    uint64_t written_unix_ns;
    struct hotline_perf_file file;
    struct hotline_perf_survey survey;
    struct hotline_perf_events events;
    struct hotline_perf_machine machine;
    struct hotline_unwinder *unwinder;
    char *command;
    struct hotline_collector *collector;
};

static bool map_file(struct perf_import *import, int fd, const char *path,
                     struct hotline_bytes *bytes, struct hotline_error *error)
{
    struct stat status;
    *bytes = (struct hotline_bytes){0};
    if (fstat(fd, &status))
        return hotline_fail_errno(error, "cannot read %s", path);
    import->written_unix_ns =
        HOTLINE_MAX(import->written_unix_ns, hotline_timespec_ns(status.st_mtim));
    if (!status.st_size)
        return true;
    if (!HOTLINE_ARRAY_RESERVE(&import->mapped, 1))
        return hotline_fail_memory(error);
    const void *data = mmap(NULL, (size_t)status.st_size, PROT_READ, MAP_PRIVATE, fd, 0);
    if (data == MAP_FAILED)
        return hotline_fail_errno(error, "cannot read %s", path);
    *bytes = (struct hotline_bytes){data, (size_t)status.st_size};
    import->mapped.items[import->mapped.count++] = *bytes;
    return true;
}

static bool add_thread_files(struct perf_import *import, struct hotline_error *error)
{
    for (unsigned number = 0;; number++) {
        char path[PATH_MAX];
        struct stat status;
        snprintf(path, sizeof path, "%s.%u", import->options->path, number);
        const int fd = hotline_perf_open_local(path, &status);
        if (fd < 0)
            return (number && access(path, F_OK)) ||
                   hotline_fail(error, HOTLINE_ERROR_NOT_FOUND,
                                "cannot read %s, in which 'perf record --threads' puts samples; "
                                "copy its whole folder",
                                path);
        struct hotline_bytes bytes;
        const bool is_mapped = map_file(import, fd, path, &bytes, error);
        close(fd);
        if (!is_mapped)
            return false;
        if (!HOTLINE_ARRAY_APPEND(&import->file.parts, bytes))
            return hotline_fail_memory(error);
    }
}

static bool has_samples(const struct perf_import *import)
{
    return import->events.tallies[0].samples != 0;
}

static bool is_sampling(const struct perf_import *import)
{
    const struct hotline_event *event = &import->events.list.items[0];
    return event->period || event->frequency_hz;
}

static bool read_file(struct perf_import *import, struct hotline_error *error)
{
    const char *path = import->options->path;
    struct hotline_bytes bytes;
    if (!map_file(import, import->options->fd, path, &bytes, error) ||
        !hotline_perf_file_init(&import->file, bytes, path, error) ||
        (import->file.is_folder && !add_thread_files(import, error)))
        return false;
    if (!hotline_perf_survey_init(&import->survey, &import->file) ||
        !hotline_perf_events_init(&import->events, &import->file, &import->survey))
        return hotline_fail_memory(error);
    if (!import->file.counters.count)
        return hotline_fail(error, HOTLINE_ERROR_FORMAT,
                            "%s holds no recording: it was cut short or damaged before perf's "
                            "first event",
                            path);
    if (!has_samples(import) && import->survey.has_aux_trace)
        return hotline_fail(error, HOTLINE_ERROR_UNSUPPORTED,
                            "%s holds a hardware trace, not samples; make samples of it with "
                            "'perf inject --itrace --strip'",
                            path);
    return has_samples(import) || is_sampling(import) ||
           hotline_fail(error, HOTLINE_ERROR_UNSUPPORTED,
                        "%s has no event that perf sampled; 'perf record' makes files that have",
                        path);
}

static bool was_executed(const struct hotline_perf_survey *survey, const char *path)
{
    for (size_t i = 0; i < survey->program_count; i++)
        if (strncmp(basename(path), survey->programs[i].text, sizeof survey->programs[i] - 1) == 0)
            return true;
    return false;
}

/* Whether an argument of perf's chooses what to record, so that a workload only sets the time. */
static bool chooses_target(const char *word)
{
    static const char *const options[] = {"--pid", "--tid", "--uid", "--cpu", "--all-cpus"};
    for (size_t i = 0; i < HOTLINE_COUNT_OF(options); i++)
        if (strncmp(word, options[i], strlen(options[i])) == 0)
            return true;
    /* Letters can be joined, as in -ga, up to one that takes a value. */
    return *word == '-' && strcspn(word + 1, "aptuC") < strcspn(word + 1, "-cejkmorDFG");
}

/* The workload among perf's arguments if that is what it recorded, or else all of them. */
static char *command_of(const struct perf_import *import)
{
    const char *const *words = (const char *const *)import->file.command.items;
    const size_t count = import->file.command.count;
    size_t first = 0;
    for (size_t i = 2; !first && i + 1 < count; i++)
        first = strcmp(words[i], "--") == 0 ? i + 1 : 0;
    for (size_t i = 2; !first && i < count; i++)
        first = was_executed(&import->survey, words[i]) && strcmp(words[i - 1], "-o") != 0 ? i : 0;
    for (size_t i = 0; i < first; i++)
        first = chooses_target(words[i]) ? 0 : first;
    return count ? hotline_quote_words(words + first) : strdup("perf record");
}

static bool has_stack_copies(const struct perf_event_attr *attr)
{
    return attr->sample_type & PERF_SAMPLE_STACK_USER;
}

static bool begin(struct perf_import *import, struct hotline_writer *writer,
                  struct hotline_error *error)
{
    const struct hotline_perf_file *file = &import->file;
    const struct hotline_event_list *events = &import->events.list;
    hotline_perf_machine_init(&import->machine, file, &import->survey, import->written_unix_ns,
                              import->options->sysroot);
    for (uint32_t i = 0; i < events->count && !import->unwinder; i++) {
        const struct perf_event_attr *attr = &events->items[i].attr;
        if (has_stack_copies(attr) && hotline_perf_has_native_registers(file, attr) &&
            !(import->unwinder = hotline_walker_create(attr->sample_stack_user, error)))
            return false;
    }
    if (!(import->command = command_of(import)))
        return hotline_fail_memory(error);
    const struct hotline_collector_options options = {
        .run = {.command = import->command,
                .source = HOTLINE_PERF_SOURCE,
                .host = file->host,
                .machine = file->machine,
                .kernel_release = file->kernel_release,
                .hotline_version = PACKAGE_VERSION,
                .start_unix_ns = import->survey.first_ns + import->machine.unix_offset_ns,
                .recording = import->survey.identity,
                .damaged_bytes = import->survey.damaged_bytes + file->missing_bytes},
        .system = &import->machine.system,
        .events = events,
        .uses = import->events.uses,
        .unwinder = import->unwinder};
    import->collector = hotline_collector_create(writer, &options, error);
    return import->collector != NULL;
}

static void note_event(const struct perf_import *import, uint32_t id)
{
    const struct hotline_event *event = &import->events.list.items[id];
    const struct hotline_perf_tally *tally = &import->events.tallies[id];
    const struct perf_event_attr *attr = &event->attr;
    struct hotline_collector *collector = import->collector;
    if (has_stack_copies(attr) && !hotline_perf_has_native_registers(&import->file, attr))
        hotline_collector_advise(collector,
                                 "there, 'hotline bundle' makes a profile that reads anywhere",
                                 "DWARF stacks from %s can be unwound only on that architecture",
                                 *import->file.machine ? import->file.machine : "another machine");
    if (attr->freq && !(attr->sample_type & PERF_SAMPLE_PERIOD) && !hotline_perf_is_clock(attr))
        hotline_collector_note(collector,
                               "perf recorded no periods, so the values of %s are only numbers of "
                               "samples",
                               event->name);
    if (!(attr->sample_type & PERF_SAMPLE_TIME))
        hotline_collector_advise(
            collector, "give it -T",
            "perf recorded no times, so the elapsed time and the timeline mean nothing");
    if (!id && tally->idle_samples * 100 > tally->samples * NOTED_IDLE_PERCENT)
        hotline_collector_explain(collector, "they are in [kernel], as the process swapper",
                                  "%.0f%% of the samples are of idle processors",
                                  100.0 * (double)tally->idle_samples / (double)tally->samples);
}

static void add_notes(const struct perf_import *import)
{
    const struct hotline_perf_events *events = &import->events;
    for (uint32_t id = 0; id < events->list.count; id++)
        note_event(import, id);
    if (events->left_out_count)
        hotline_collector_note(import->collector,
                               "%zu of perf's events are left out, the first being %s: Hotline "
                               "reads %d at most, and none that BPF programs write",
                               events->left_out_count, events->first_left_out.name,
                               HOTLINE_MAX_EVENTS);
    if (import->survey.has_aux_trace)
        hotline_collector_advise(import->collector,
                                 "'perf inject --itrace --strip' makes samples of it",
                                 "perf's hardware trace is left out");
    if (import->survey.has_kernel_samples &&
        !hotline_perf_machine_name_kernel(&import->machine, &import->survey.binaries.kernel,
                                          import->collector))
        hotline_collector_advise(
            import->collector, "'perf archive' packs them for ~/.debug",
            "kernel functions have no names: the recorded kernel's symbols are not at hand here");
}

static void add_change(struct perf_import *import, const struct hotline_perf_entry *entry)
{
    const struct perf_event_header *record = entry->record;
    struct hotline_change change;
    if (!hotline_perf_change_of(record, &change))
        return;
    change.time_ns = entry->time_ns;
    if (change.kind == HOTLINE_CHANGE_MAP && hotline_perf_maps_kernel(record))
        return;
    /* perf makes up a fork for each process that was there, which has its own mappings by now. */
    if (change.kind == HOTLINE_CHANGE_FORK && change.pid != change.parent_pid &&
        record->misc & PERF_RECORD_MISC_FORK_EXEC)
        return;
    if (change.kind == HOTLINE_CHANGE_MAP)
        hotline_perf_binaries_identify(&import->survey.binaries, record,
                                       HOTLINE_MAX(change.time_ns, import->survey.first_ns) +
                                           import->machine.unix_offset_ns,
                                       &change.mapping);
    hotline_collector_add_change(import->collector, &change);
}

static bool advance(struct perf_import *import, uint64_t until_ns, struct hotline_error *error)
{
    import->machine.now_ns = HOTLINE_MIN(until_ns, import->survey.last_ns);
    hotline_collector_advance(import->collector, until_ns);
    return !hotline_collector_is_due(import->collector, import->machine.now_ns) ||
           hotline_collector_flush(import->collector, error);
}

static bool pass_records(struct perf_import *import, struct hotline_perf_reader *reader,
                         struct hotline_perf_samples *samples, struct hotline_error *error)
{
    const struct hotline_perf_survey *survey = &import->survey;
    struct hotline_perf_entry entry;
    uint64_t waiting_bytes = 0;
    for (size_t count = 0; hotline_perf_reader_next(reader, &entry); count++) {
        const size_t batch = count / HOTLINE_PERF_BATCH_RECORDS;
        if (count % HOTLINE_PERF_BATCH_RECORDS == 0 && batch < survey->earliest_ns.count) {
            const uint64_t until_ns = waiting_bytes > MOST_WAITING_BYTES
                                          ? entry.time_ns
                                          : HOTLINE_MAX(survey->earliest_ns.items[batch], 1) - 1;
            if (until_ns > import->machine.now_ns) {
                waiting_bytes = 0;
                if (!advance(import, until_ns, error))
                    return false;
            }
        }
        waiting_bytes += entry.record->size;
        if (entry.record->type == PERF_RECORD_SAMPLE)
            hotline_perf_samples_add(samples, &entry);
        else if (entry.counter)
            add_change(import, &entry);
    }
    return true;
}

static bool finish(struct perf_import *import, struct hotline_error *error)
{
    for (uint32_t id = 0; id < import->events.list.count; id++) {
        hotline_collector_account(import->collector, id, 0,
                                  hotline_perf_events_lost(&import->events, id));
        hotline_collector_totals(import->collector, id)->throttles =
            import->events.tallies[id].throttles;
    }
    import->machine.now_ns = import->survey.last_ns;
    if (!import->file.is_unfinished)
        return hotline_collector_finish(import->collector, 0, error);
    hotline_collector_advance(import->collector, UINT64_MAX);
    return hotline_collector_flush(import->collector, error);
}

static bool convert(struct perf_import *import, struct hotline_error *error)
{
    struct hotline_perf_reader *reader = hotline_perf_reader_create(&import->file);
    if (!reader)
        return hotline_fail_memory(error);
    add_notes(import);
    /* Nothing names the idle task. */
    hotline_collector_add_change(
        import->collector, &(struct hotline_change){HOTLINE_CHANGE_NAME, .name = {"swapper"}});
    struct hotline_perf_samples samples = {.file = &import->file,
                                           .survey = &import->survey,
                                           .events = &import->events,
                                           .collector = import->collector};
    const bool is_passed = pass_records(import, reader, &samples, error);
    hotline_perf_samples_fini(&samples);
    hotline_perf_reader_destroy(reader);
    return is_passed && finish(import, error);
}

bool hotline_perf_import(const struct hotline_perf_import_options *options,
                         struct hotline_writer *writer, struct hotline_error *error)
{
    struct perf_import import = {.options = options};
    const bool is_done =
        read_file(&import, error) && begin(&import, writer, error) && convert(&import, error);
    hotline_collector_destroy(import.collector);
    hotline_walker_destroy(import.unwinder);
    free(import.command);
    hotline_perf_machine_fini(&import.machine);
    hotline_perf_events_fini(&import.events);
    hotline_perf_survey_fini(&import.survey);
    hotline_perf_file_fini(&import.file);
    for (size_t i = 0; i < import.mapped.count; i++)
        munmap((void *)import.mapped.items[i].data, import.mapped.items[i].size);
    free(import.mapped.items);
    return is_done;
}
