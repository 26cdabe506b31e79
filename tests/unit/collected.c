#include "collected.h"

#include "format/reader.h"
#include "scripted_system.h"

#include <check.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#define MOST 16
#define NAME_BYTES 32
#define LINE_BYTES 128

struct symbol {
    uint32_t module;
    uint64_t start;
    char name[NAME_BYTES];
};

struct contents {
    struct symbol symbols[MOST];
    size_t symbol_count;
    char threads[MOST][NAME_BYTES];
    char modules[MOST][NAME_BYTES];
    char labels[MOST][NAME_BYTES];
    char lines[MOST][LINE_BYTES];
    size_t line_count;
};

struct hotline_unwinder *collected_unwinder;

static int fd;
static struct hotline_writer *writer;

static void open_profile(void)
{
    fd = memfd_create("profile", 0);
    writer = hotline_writer_create(fd, "profile", NULL);
    ck_assert_ptr_nonnull(writer);
}

struct hotline_collector *collected_begin(void)
{
    return collected_begin_with(NULL, 1);
}

struct hotline_collector *collected_begin_with(const struct hotline_event_use uses[],
                                               uint32_t count)
{
    static struct hotline_event_list events;
    events.count = count;
    open_profile();
    return hotline_collector_create(
        writer,
        &(struct hotline_collector_options){.system = scripted_system(),
                                            .events = &events,
                                            .uses = uses,
                                            .unwinder = collected_unwinder},
        NULL);
}

static void add_line(struct contents *contents, const char line[LINE_BYTES])
{
    ck_assert_uint_lt(contents->line_count, MOST);
    memcpy(contents->lines[contents->line_count++], line, LINE_BYTES);
}

static void take_symbol(const struct hotline_symbol_record *record, struct contents *contents)
{
    ck_assert_uint_lt(contents->symbol_count, MOST);
    struct symbol *symbol = &contents->symbols[contents->symbol_count++];
    *symbol = (struct symbol){.module = record->module, .start = record->start};
    snprintf(symbol->name, NAME_BYTES, "%s", record->name);
}

/* Where two symbols differ, neither holds. */
static const char *name_of(const struct hotline_sample_row *row, const struct contents *contents)
{
    const char *name = NULL;
    for (size_t i = 0; i < contents->symbol_count; i++) {
        const struct symbol *symbol = &contents->symbols[i];
        if (symbol->module == row->module && symbol->start == row->offset)
            name = name && strcmp(name, symbol->name) != 0 ? "" : symbol->name;
    }
    return name ? name : "";
}

static void take_note(const struct hotline_note_record *note, struct contents *contents)
{
    char line[LINE_BYTES];
    snprintf(line, sizeof line, "note: %.30s\n", note->text);
    add_line(contents, line);
}

static void take_samples(const struct hotline_samples_record *record, struct contents *contents)
{
    static const char *const kinds[] = {"unknown", "global", "heap", "anonymous",
                                        "stack",   "file",   "other"};
    for (size_t i = 0; i < record->rows.count; i++) {
        const struct hotline_sample_row *row = &record->rows.items[i];
        char line[LINE_BYTES];
        if (row->region) {
            snprintf(line, sizeof line, "in %s %" PRIu64 "\n", contents->labels[row->region],
                     row->value);
            add_line(contents, line);
        }
        if (hotline_row_is_unplaced(row))
            continue;
        const char *name = name_of(row, contents);
        snprintf(line, sizeof line, "%s %s+0x%" PRIx64 "%s%s %" PRIu64 "\n",
                 contents->threads[record->thread], contents->modules[row->module], row->offset,
                 *name ? "=" : "", name, row->value);
        if (row->has_data)
            snprintf(line, sizeof line,
                     "data of %u at 0x%" PRIx64 ": %s%s %" PRIu64 ", %" PRIu64 " cycles in %" PRIu64
                     "\n",
                     record->event, row->offset, kinds[row->data_kind],
                     contents->modules[row->data_module], row->value, row->latency_cycles,
                     row->latency_samples);
        add_line(contents, line);
    }
}

static void take_branches(const struct hotline_branches_record *branches, struct contents *contents)
{
    for (size_t i = 0; i < branches->buckets.count; i++) {
        const struct hotline_bucket *bucket = &branches->buckets.items[i];
        char line[LINE_BYTES];
        snprintf(line, sizeof line,
                 "ran %" PRIx64 "-%" PRIx64 " to %s+0x%" PRIx64 ": seen %" PRIu64 " of %" PRIu64
                 "\n",
                 branches->first, branches->last, contents->modules[branches->target_module],
                 bucket->index, bucket->samples, bucket->value);
        add_line(contents, line);
    }
}

/* A name may come after its samples, so those are read in a second pass. */
static void read_back(struct contents *contents, bool is_first_pass)
{
    char path[NAME_BYTES];
    snprintf(path, sizeof path, "/proc/self/fd/%d", fd);
    struct hotline_reader *reader = hotline_reader_create(path, NULL);
    ck_assert_ptr_nonnull(reader);
    struct hotline_record record;
    while (hotline_reader_next(reader, &record, NULL) == HOTLINE_READ_RECORD) {
        if (is_first_pass != (record.type == HOTLINE_RECORD_SYMBOL))
            continue;
        if (is_first_pass)
            take_symbol(&record.symbol, contents);
        else if (record.type == HOTLINE_RECORD_NOTE)
            take_note(&record.note, contents);
        else if (record.type == HOTLINE_RECORD_THREAD)
            snprintf(contents->threads[record.thread.id], NAME_BYTES, "%s", record.thread.name);
        else if (record.type == HOTLINE_RECORD_MODULE)
            snprintf(contents->modules[record.module.id], NAME_BYTES, "%s", record.module.path);
        else if (record.type == HOTLINE_RECORD_LABEL)
            snprintf(contents->labels[record.label.id], NAME_BYTES, "%s", record.label.text);
        else if (record.type == HOTLINE_RECORD_SAMPLES)
            take_samples(&record.samples, contents);
        else if (record.type == HOTLINE_RECORD_BRANCHES)
            take_branches(&record.branches, contents);
    }
    hotline_reader_destroy(reader);
}

static int line_order(const void *left, const void *right)
{
    return strcmp(left, right);
}

static const char *close_profile(void)
{
    hotline_writer_destroy(writer);
    struct contents contents = {0};
    read_back(&contents, true);
    read_back(&contents, false);
    close(fd);

    static char text[sizeof contents.lines];
    qsort(contents.lines, contents.line_count, LINE_BYTES, line_order);
    char *end = stpcpy(text, "");
    for (size_t i = 0; i < contents.line_count; i++)
        end = stpcpy(end, contents.lines[i]);
    return text;
}

const char *collected_end(struct hotline_collector *collector)
{
    ck_assert(hotline_collector_finish(collector, 0, NULL));
    hotline_collector_destroy(collector);
    return close_profile();
}

const char *collected_rotate(struct hotline_collector *collector)
{
    hotline_collector_advance(collector, script.now_ns);
    ck_assert(hotline_collector_end_file(collector, script.now_ns, NULL));
    const char *text = close_profile();
    open_profile();
    hotline_collector_begin_file(collector, writer);
    return text;
}
