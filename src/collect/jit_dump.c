/* A long run logs gigabytes, most of it code that is never sampled. So reading keeps only where
 * each function was, since when, and where its records are. Names and lines are read on demand.
 *
 * Records have times, but may reach the file long after: Node and Python write through stdio. A
 * file that ends with a full buffer is therefore settled only up to its last record. Times that
 * cannot be CLOCK_MONOTONIC's, as from the TSC or another time namespace, are not used: such a
 * record is only known to lie between two readings. */
#include "collect/jit_dump.h"

#include "base/descriptor.h"
#include "base/quantity.h"

#include <fcntl.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define MAGIC 0x4a695444
#define FLAG_ARCH_TIMESTAMP 1
/* What V8 puts in the header's padding. */
#define V8_MARK 0xdeadbeef
#define LLVM_FOLDER "/llvm-IR-jit-"
/* Those two add an ELF header's size to the addresses of lines, for the sake of `perf inject`. */
#define ELF_HEADER_BYTES 64
/* Longer names are cut, and larger tables are left out. */
#define LONGEST_NAME_BYTES 8191
#define LARGEST_TABLE_BYTES (16 << 20)
/* stdio writes multiples of this. */
#define BUFFER_BYTES 4096
#define CLOCK_SLACK_NS (100 * HOTLINE_NS_PER_MS)
#define COMPARED_BYTES 64
/* A function is listed under the one or two blocks that it touches, of the least of these sizes
 * that is no less than its own. */
#define BLOCK_BITS(level) (8 + 4 * (level))
#define LEVELS 7

enum dump_record_kind {
    CODE_LOAD,
    CODE_MOVE,
    CODE_DEBUG_INFO,
};

struct dump_header {
    uint32_t magic, version, size_bytes, machine, padding, pid;
    uint64_t time, flags;
};

struct dump_load {
    uint32_t pid, tid;
    uint64_t vma, start, size_bytes, index;
};

struct dump_move {
    uint32_t pid, tid;
    uint64_t vma, old_start, start, size_bytes, index;
};

struct dump_debug_info {
    uint64_t start, count;
};

struct dump_record {
    uint32_t kind, size_bytes;
    uint64_t time;
    union {
        struct dump_load load;
        struct dump_move move;
        struct dump_debug_info debug_info;
    };
};

#define RECORD_BYTES(body) (offsetof(struct dump_record, load) + sizeof(struct body))

struct hotline_jit_placement {
    struct hotline_jit_dump *dump;
    struct hotline_jit_placement *older[2]; /* in its first block, and in its second */
    uint64_t start;
    uint64_t size_bytes;
    uint64_t since_ns; /* it came between these two times */
    uint64_t certain_ns;
    uint64_t position;       /* in the file, which gives the order */
    uint64_t load_position;  /* 0 for the room that a move left */
    uint64_t lines_position; /* 0 if it has none */
    /* Once it has been sampled. */
    char *name;
    hotline_jit_line_array lines;
    uint64_t checked_ns;
    bool is_replaced;
};

struct hotline_jit_dump {
    int fd;
    struct hotline_jit_dump_reader reader;
    uint64_t began_ns;  /* the birth of the process that made the file */
    uint64_t forked_ns; /* when the reader's line parted from that one, or UINT64_MAX */
    struct dump_header header;
    uint64_t position;
    uint64_t read_ns;
    uint64_t settled_ns; /* no record from before this is still to come */
    bool is_broken;
    bool is_llvm;
    struct hotline_map pending_lines;  /* by address: the position of a table before its function */
    struct hotline_map blocks[LEVELS]; /* the latest placement in each */
    HOTLINE_ARRAY(struct hotline_jit_placement *) placements;
    struct hotline_jit_scripts scripts;
    char path[];
};

struct hotline_jit_dump *hotline_jit_dump_create(int fd, const char *path,
                                                 struct hotline_jit_dump_reader reader)
{
    const size_t path_bytes = strlen(path) + 1;
    struct hotline_jit_dump *dump = malloc(sizeof *dump + path_bytes);
    if (!dump) {
        close(fd);
        return NULL;
    }
    *dump = (struct hotline_jit_dump){fd, reader, reader.born_ns, .forked_ns = UINT64_MAX,
                                      .is_llvm = strstr(path, LLVM_FOLDER) != NULL};
    memcpy(dump->path, path, path_bytes);
    return dump;
}

struct hotline_jit_dump *hotline_jit_dump_inherit(const struct hotline_jit_dump *parent,
                                                  struct hotline_jit_dump_reader child)
{
    const int fd = hotline_fd_copy(parent->fd);
    struct hotline_jit_dump *dump = fd < 0 ? NULL : hotline_jit_dump_create(fd, "", child);
    if (dump) {
        dump->began_ns = parent->began_ns;
        dump->is_llvm = parent->is_llvm;
        dump->forked_ns = HOTLINE_MIN(parent->forked_ns, child.born_ns);
    }
    return dump;
}

void hotline_jit_dump_destroy(struct hotline_jit_dump *dump)
{
    if (!dump)
        return;
    for (size_t i = 0; i < dump->placements.count; i++) {
        free(dump->placements.items[i]->name);
        free(dump->placements.items[i]->lines.items);
        free(dump->placements.items[i]);
    }
    for (size_t level = 0; level < LEVELS; level++)
        hotline_map_fini(&dump->blocks[level]);
    free(dump->placements.items);
    hotline_map_fini(&dump->pending_lines);
    hotline_jit_scripts_fini(&dump->scripts);
    close(dump->fd);
    free(dump);
}

const char *hotline_jit_dump_path(const struct hotline_jit_dump *dump)
{
    return dump->path;
}

/* The rest of the buffer gets zeros. */
static size_t read_at(int fd, uint64_t position, void *buffer, size_t size_bytes)
{
    const ssize_t result = pread(fd, buffer, size_bytes, (off_t)position);
    const size_t count = result < 0 ? 0 : (size_t)result;
    memset((char *)buffer + count, 0, size_bytes - count);
    return count;
}

/* The last in the file, before `limit`, that may have been at the address by that time. */
static struct hotline_jit_placement *latest(const struct hotline_jit_dump *dump, uint64_t ip,
                                            uint64_t time_ns, uint64_t limit)
{
    struct hotline_jit_placement *found = NULL;
    for (size_t level = 0; level < LEVELS; level++) {
        const uint64_t block = ip >> BLOCK_BITS(level);
        for (struct hotline_jit_placement *at = hotline_map_get(&dump->blocks[level], block);
             at && (!found || at->position > found->position);
             at = at->older[at->start >> BLOCK_BITS(level) != block])
            if (ip - at->start < at->size_bytes && at->since_ns <= time_ns && at->position < limit)
                found = at;
    }
    return found;
}

struct hotline_jit_occupant hotline_jit_dump_find(const struct hotline_jit_dump *dump, uint64_t ip,
                                                  uint64_t first_ns, uint64_t last_ns)
{
    struct hotline_jit_placement *found = latest(dump, ip, last_ns, UINT64_MAX);
    if (found && first_ns < found->certain_ns &&
        (first_ns < found->since_ns || latest(dump, ip, last_ns, found->position)))
        return (struct hotline_jit_occupant){.is_doubtful = true};
    return (struct hotline_jit_occupant){found && found->load_position ? found : NULL, false};
}

/* False when memory runs out. A size that no code has is passed over. */
static bool place(struct hotline_jit_dump *dump, struct hotline_jit_placement model)
{
    size_t level = 0;
    while (level < LEVELS && model.size_bytes > UINT64_C(1) << BLOCK_BITS(level))
        level++;
    if (!model.size_bytes || level == LEVELS || model.start + model.size_bytes < model.start)
        return true;
    struct hotline_jit_placement *placement = malloc(sizeof *placement);
    if (!placement || !HOTLINE_ARRAY_APPEND(&dump->placements, placement)) {
        free(placement);
        return false;
    }
    *placement = model;
    const uint64_t first = model.start >> BLOCK_BITS(level);
    const uint64_t last = (model.start + model.size_bytes - 1) >> BLOCK_BITS(level);
    for (uint64_t block = first; block <= last; block++) {
        placement->older[block != first] = hotline_map_get(&dump->blocks[level], block);
        if (!hotline_map_put(&dump->blocks[level], block, placement))
            return false;
    }
    return true;
}

static bool add_load(struct hotline_jit_dump *dump, const struct dump_load *load,
                     struct hotline_jit_placement model)
{
    model.start = load->start;
    model.size_bytes = load->size_bytes;
    model.load_position = dump->position;
    model.lines_position = (uintptr_t)hotline_map_remove(&dump->pending_lines, load->start);
    /* Only scripts with line tables matter, and V8 gives those to all compiled code. */
    if (model.lines_position && dump->header.padding == V8_MARK) {
        char name[LONGEST_NAME_BYTES + 1] = "";
        read_at(dump->fd, dump->position + RECORD_BYTES(dump_load), name, LONGEST_NAME_BYTES);
        hotline_jit_scripts_note(&dump->scripts, name);
    }
    return place(dump, model);
}

static bool add_move(struct hotline_jit_dump *dump, const struct dump_move *move,
                     struct hotline_jit_placement model)
{
    /* Another function may have taken the old address before the move was logged. */
    const struct hotline_jit_placement *old = NULL, *top = NULL;
    for (uint64_t limit = UINT64_MAX, tries = 0; !old && tries < 2; tries++) {
        const struct hotline_jit_placement *found =
            latest(dump, move->old_start, UINT64_MAX, limit);
        struct dump_record record;
        if (!found)
            break;
        top = top ? top : found;
        limit = found->position;
        read_at(dump->fd, found->load_position, &record, sizeof record);
        if (found->load_position && record.load.index == move->index)
            old = found;
    }
    model.start = move->old_start;
    model.size_bytes = old ? old->size_bytes : move->size_bytes;
    if ((!old || old == top) && !place(dump, model))
        return false;
    model.start = move->start;
    model.position++;
    model.load_position = old ? old->load_position : 0;
    model.lines_position = old ? old->lines_position : 0;
    return place(dump, model);
}

static bool is_timed(const struct hotline_jit_dump *dump, uint64_t time, uint64_t now_ns)
{
    return !(dump->header.flags & FLAG_ARCH_TIMESTAMP) && time &&
           time + CLOCK_SLACK_NS >= dump->began_ns && time <= now_ns + CLOCK_SLACK_NS;
}

/* A forked child may go on writing to its parent's file. */
static bool concerns_reader(const struct hotline_jit_dump *dump, uint32_t pid, uint64_t certain_ns)
{
    return !pid || pid == dump->header.pid ? certain_ns <= dump->forked_ns
                                           : pid == dump->reader.own_pid;
}

static bool add_record(struct hotline_jit_dump *dump, const struct dump_record *record,
                       struct hotline_jit_placement model)
{
    if (record->kind == CODE_DEBUG_INFO)
        /* NOLINTNEXTLINE(performance-no-int-to-ptr): the position is the whole value. */
        return hotline_map_put(&dump->pending_lines, record->debug_info.start,
                               (void *)model.position);
    if (record->kind > CODE_MOVE)
        return true;
    if (!concerns_reader(dump, record->load.pid, model.certain_ns)) {
        hotline_map_remove(&dump->pending_lines, record->load.start);
        return true;
    }
    return record->kind == CODE_LOAD ? add_load(dump, &record->load, model)
                                     : add_move(dump, &record->move, model);
}

static size_t least_bytes(uint32_t kind)
{
    return kind == CODE_LOAD         ? RECORD_BYTES(dump_load) + 1
           : kind == CODE_MOVE       ? RECORD_BYTES(dump_move)
           : kind == CODE_DEBUG_INFO ? RECORD_BYTES(dump_debug_info)
                                     : offsetof(struct dump_record, load);
}

/* After an exec, the next program writes a new file over the old. */
static bool is_same_edition(const struct hotline_jit_dump *dump)
{
    struct dump_header header;
    read_at(dump->fd, 0, &header, sizeof header);
    return memcmp(&header, &dump->header, sizeof header) == 0;
}

static void read_header(struct hotline_jit_dump *dump, struct hotline_error *problem)
{
    read_at(dump->fd, 0, &dump->header, sizeof dump->header);
    dump->position = dump->header.size_bytes;
    dump->is_broken = dump->header.magic != MAGIC || dump->position < sizeof dump->header;
    if (dump->is_broken)
        hotline_fail(problem, HOTLINE_ERROR_INVALID, "%s was ignored: it is not a jitdump file",
                     dump->path);
}

uint64_t hotline_jit_dump_read(struct hotline_jit_dump *dump, uint64_t now_ns,
                               struct hotline_error *problem)
{
    struct stat status;
    const uint64_t size_bytes = fstat(dump->fd, &status) == 0 ? (uint64_t)status.st_size : 0;
    if (!dump->position && !dump->is_broken && size_bytes >= sizeof dump->header)
        read_header(dump, problem);
    const uint64_t earlier_ns = dump->settled_ns;
    uint64_t news_ns = UINT64_MAX, logged_ns = earlier_ns;
    const bool has_grown = dump->position && dump->position < size_bytes;
    dump->is_broken |= has_grown && !is_same_edition(dump);
    while (has_grown && !dump->is_broken &&
           size_bytes - dump->position >= least_bytes(UINT32_MAX)) {
        struct dump_record record;
        read_at(dump->fd, dump->position, &record, sizeof record);
        if (record.size_bytes > size_bytes - dump->position)
            break;
        const bool has_time = is_timed(dump, record.time, now_ns);
        const struct hotline_jit_placement model = {
            dump, .since_ns = has_time ? record.time : earlier_ns,
            .certain_ns = has_time ? record.time : now_ns, .position = dump->position};
        dump->is_broken =
            record.size_bytes < least_bytes(record.kind) || !add_record(dump, &record, model);
        if (dump->is_broken)
            hotline_fail(problem, HOTLINE_ERROR_INVALID,
                         "%s cannot be read past byte %" PRIu64 ", so later code has no names",
                         dump->path, dump->position);
        else
            dump->position += record.size_bytes;
        news_ns = HOTLINE_MIN(news_ns, model.since_ns);
        logged_ns = HOTLINE_MAX(logged_ns, has_time ? record.time : dump->read_ns);
    }
    const bool is_whole =
        !dump->is_broken && dump->position == size_bytes && size_bytes % BUFFER_BYTES;
    dump->settled_ns = is_whole ? now_ns : logged_ns;
    if (is_whole && earlier_ns < dump->read_ns)
        news_ns = HOTLINE_MIN(news_ns, earlier_ns);
    dump->read_ns = now_ns;
    return news_ns;
}

bool hotline_jit_placement_needs_check(const struct hotline_jit_placement *placement,
                                       uint64_t time_ns)
{
    return time_ns > placement->dump->settled_ns && time_ns > placement->checked_ns;
}

void hotline_jit_placement_check(struct hotline_jit_placement *placement, uint64_t ip, int memory)
{
    const struct hotline_jit_dump *dump = placement->dump;
    const size_t count = HOTLINE_MIN(placement->size_bytes, COMPARED_BYTES);
    const uint64_t offset = HOTLINE_MIN(ip - placement->start, placement->size_bytes - count);
    uint8_t logged[COMPARED_BYTES], present[COMPARED_BYTES];
    struct dump_record record;
    placement->checked_ns = dump->read_ns;
    if (memory < 0 || read_at(memory, placement->start + offset, present, count) < count)
        return;
    read_at(dump->fd, placement->load_position, &record, sizeof record);
    if (!placement->name)
        hotline_jit_placement_describe(placement, &(struct hotline_symbol_record){0});
    const uint64_t code =
        RECORD_BYTES(dump_load) + (placement->name ? strlen(placement->name) : 0) + 1;
    if (code + placement->size_bytes > record.size_bytes)
        return;
    read_at(dump->fd, placement->load_position + code + offset, logged, count);
    /* A JIT patches the pointers in its code, so a few bytes may differ. */
    size_t differing = 0;
    for (size_t i = 0; i < count; i++)
        differing += logged[i] != present[i];
    placement->is_replaced = differing > count / 4;
}

bool hotline_jit_placement_holds(const struct hotline_jit_placement *placement, uint64_t time_ns)
{
    return !placement->is_replaced || time_ns <= placement->dump->settled_ns;
}

static void read_lines(struct hotline_jit_placement *placement)
{
    struct hotline_jit_dump *dump = placement->dump;
    struct dump_record record;
    read_at(dump->fd, placement->lines_position, &record, sizeof record);
    const size_t size_bytes = record.size_bytes - RECORD_BYTES(dump_debug_info);
    uint8_t *entries = size_bytes && size_bytes <= LARGEST_TABLE_BYTES ? malloc(size_bytes) : NULL;
    if (!entries)
        return;
    read_at(dump->fd, placement->lines_position + RECORD_BYTES(dump_debug_info), entries,
            size_bytes);
    const bool is_v8 = dump->header.padding == V8_MARK;
    const struct hotline_jit_line_source source = {{entries, size_bytes},
                                                   record.debug_info.count,
                                                   record.debug_info.start,
                                                   placement->size_bytes,
                                                   is_v8 || dump->is_llvm ? ELF_HEADER_BYTES : 0,
                                                   is_v8};
    hotline_jit_lines_parse(&source, &dump->scripts, &placement->lines);
    free(entries);
}

static void read_details(struct hotline_jit_placement *placement)
{
    const struct hotline_jit_dump *dump = placement->dump;
    char name[LONGEST_NAME_BYTES + 1] = "";
    struct dump_record record;
    read_at(dump->fd, placement->load_position, &record, sizeof record);
    read_at(dump->fd, placement->load_position + RECORD_BYTES(dump_load), name,
            HOTLINE_MIN(LONGEST_NAME_BYTES, record.size_bytes - RECORD_BYTES(dump_load)));
    placement->name = is_same_edition(dump) ? strdup(name) : NULL;
    if (placement->name && placement->lines_position)
        read_lines(placement);
}

struct hotline_jit_script *hotline_jit_placement_describe(struct hotline_jit_placement *placement,
                                                          struct hotline_symbol_record *symbol)
{
    if (!placement->name)
        read_details(placement);
    const struct hotline_jit_line line =
        hotline_jit_lines_find(&placement->lines, symbol->start - placement->start);
    symbol->name = placement->name ? placement->name : "";
    symbol->line = line.line;
    return line.file;
}
