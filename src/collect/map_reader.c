/* Whatever was read after a sample's time answers for that sample, as labels say since when they
 * hold. So pages are kept until a later sample comes, and a round of samples takes few reads. */
#include "collect/map_reader.h"

#include "base/array.h"

#include <stdlib.h>
#include <string.h>

#define KEPT_PAGES 256
#define LONGEST_CALL_NS 1000000

struct kept_page {
    uint64_t address;
    uint64_t read_ns;
    uint32_t process_key;
    uint8_t bytes[HOTLINE_MAP_PAGE_BYTES];
};

struct hotline_map_reader {
    struct hotline_map_view view;
    const struct hotline_system *system;
    const struct hotline_process *process; /* these two are of the sample at hand */
    uint64_t time_ns;                      /* what was read by then is too old */
    uint64_t last_read_ns;                 /* of the page that was used last */
    int memory_fd;
    uint32_t open_key; /* of the process that that is of */
    struct kept_page pages[KEPT_PAGES];
};

static int memory_of(struct hotline_map_reader *reader)
{
    if (reader->open_key != reader->process->key) {
        if (reader->memory_fd >= 0)
            close(reader->memory_fd);
        reader->memory_fd = hotline_system_open_memory(reader->system, reader->process->pid);
        reader->open_key = reader->process->key;
    }
    return reader->memory_fd;
}

static const uint8_t *page_at(struct hotline_map_reader *reader, uint64_t address)
{
    const uint32_t key = reader->process->key;
    struct kept_page *page = &reader->pages[hotline_hash(address + key) % KEPT_PAGES];
    if (page->address == address && page->process_key == key && page->read_ns > reader->time_ns) {
        reader->last_read_ns = page->read_ns;
        return page->bytes;
    }
    const int fd = memory_of(reader);
    page->read_ns = reader->last_read_ns = hotline_system_now_ns(reader->system);
    page->address = address;
    const bool is_read = fd >= 0 && pread(fd, page->bytes, sizeof page->bytes, (off_t)address) ==
                                        (ssize_t)sizeof page->bytes;
    page->process_key = is_read ? key : 0;
    return is_read ? page->bytes : NULL;
}

static bool read_remote(struct hotline_map_view *view, uint64_t address, void *copy,
                        size_t size_bytes)
{
    for (size_t done = 0, part; done < size_bytes; done += part) {
        const size_t into = (address + done) % HOTLINE_MAP_PAGE_BYTES;
        const uint8_t *page = page_at((struct hotline_map_reader *)view, address + done - into);
        if (!page)
            return false;
        part = HOTLINE_MIN(size_bytes - done, HOTLINE_MAP_PAGE_BYTES - into);
        memcpy((char *)copy + done, page + into, part);
    }
    return true;
}

struct hotline_map_reader *hotline_map_reader_create(const struct hotline_system *system)
{
    struct hotline_map_reader *reader = calloc(1, sizeof *reader);
    if (reader) {
        reader->view.read = read_remote;
        reader->system = system;
        reader->memory_fd = -1;
    }
    return reader;
}

void hotline_map_reader_destroy(struct hotline_map_reader *reader)
{
    if (reader && reader->memory_fd >= 0)
        close(reader->memory_fd);
    free(reader);
}

static uint64_t word_of_map(struct hotline_map_view *view, size_t offset)
{
    uint64_t word;
    return read_remote(view, view->map_address + offset, &word, sizeof word) ? word : 0;
}

/* Newest first. */
static uint16_t find_replaced(struct hotline_map_view *view, uint64_t address, uint64_t time)
{
    const uint64_t ring = view->map_address + offsetof(struct hotline_allocation_map, replaced);
    const uint64_t count =
        word_of_map(view, offsetof(struct hotline_allocation_map, replaced_count));
    for (uint64_t back = 1; back <= HOTLINE_MIN(count, HOTLINE_MAP_REPLACED); back++) {
        struct hotline_replaced_label old;
        if (!read_remote(view, ring + (count - back) % HOTLINE_MAP_REPLACED * sizeof old, &old,
                         sizeof old))
            break;
        if (old.start > address || address >= old.end || old.sum != hotline_replaced_sum(&old))
            continue;
        if (old.until <= time)
            break;
        if (hotline_label_since(old.label) <= time)
            return (uint16_t)old.label;
    }
    return 0;
}

uint16_t hotline_map_reader_find(struct hotline_map_reader *reader,
                                 const struct hotline_process *process,
                                 const struct hotline_sample *sample)
{
    struct hotline_map_view *view = &reader->view;
    view->map_address = process->allocation_map;
    reader->process = process;
    reader->time_ns = sample->time_ns;
    /* By now the process may run another program, with a map in the same place. */
    if (word_of_map(view, offsetof(struct hotline_allocation_map, magic)) !=
            HOTLINE_ALLOCATION_MAP_MAGIC ||
        word_of_map(view, offsetof(struct hotline_allocation_map, born_ns)) > sample->time_ns)
        return 0;
    const uint64_t address = sample->access.address, time = hotline_map_time(sample->time_ns);
    struct hotline_open_call call;
    if (read_remote(view,
                    view->map_address + offsetof(struct hotline_allocation_map, calls) +
                        sample->tid % HOTLINE_MAP_CALLS * sizeof call,
                    &call, sizeof call) &&
        call.tid == sample->tid && call.label && hotline_label_since(call.label) <= time)
        return (uint16_t)call.label;
    /* Labels that were read earlier may lack a call that has just ended. */
    reader->time_ns = reader->last_read_ns - 1;
    /* A new page is often first touched by the allocator, in the header next to a block. */
    const uint64_t label = hotline_allocation_map_label(view, address)
                               ?: hotline_allocation_map_label(view, address + HOTLINE_MAP_GRANULE_BYTES)
                               ?: hotline_allocation_map_label(view, address - HOTLINE_MAP_GRANULE_BYTES);
    if (hotline_label_since(label) <= time)
        return (uint16_t)label;
    const uint16_t id = find_replaced(view, address, time);
    const uint64_t settled = hotline_label_since(label) + hotline_map_time(LONGEST_CALL_NS);
    if (id || hotline_map_time(reader->time_ns) > settled)
        return id;
    /* The ring may have been read before the label was replaced. */
    reader->time_ns = hotline_system_now_ns(reader->system);
    return find_replaced(view, address, time);
}

struct hotline_map_view *hotline_map_reader_view(struct hotline_map_reader *reader)
{
    return &reader->view;
}
