#include "agent/modules.h"

#include "agent/agent.h"
#include "agent/allocation_stacks.h"
#include "agent/fork_gate.h"
#include "agent/go.h"
#include "agent/libc.h"
#include "base/clock.h"
#include "base/map.h"

#include <errno.h>
#include <link.h>
#include <string.h>
#include <sys/auxv.h>

/* The recorder finds any further ones in /proc. */
#define MOST_SEGMENTS 4096

struct segment {
    uint64_t start;
    uint64_t end;
    uint64_t identity; /* tells two libraries that were loaded at one address */
    bool still_loaded;
};

enum pass {
    MARK_LOADED,
    SEND_NEW,
};

/* Taken after the loader's lock, it guards all of these, and sending on the process's slot. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct segment published[MOST_SEGMENTS];
static size_t published_count;
static size_t search_start; /* the loader keeps its order, so the next match is usually here */
static unsigned long long published_changes;
static struct hotline_mapping_message message;

static const char *memory_at(const struct dl_phdr_info *module, const ElfW(Phdr) * header)
{
    /* NOLINTNEXTLINE(performance-no-int-to-ptr): the loader gives addresses as integers. */
    return (const char *)(module->dlpi_addr + header->p_vaddr);
}

static bool is_readable(const struct dl_phdr_info *module, const ElfW(Phdr) * part)
{
    for (size_t i = 0; i < module->dlpi_phnum; i++) {
        const ElfW(Phdr) *load = &module->dlpi_phdr[i];
        if (load->p_type == PT_LOAD && load->p_flags & PF_R && load->p_vaddr <= part->p_vaddr &&
            part->p_vaddr + part->p_filesz <= load->p_vaddr + load->p_filesz)
            return true;
    }
    return false;
}

static size_t align_up(size_t size, size_t alignment)
{
    return (size + alignment - 1) & ~(alignment - 1);
}

/* Read from memory, so it is the ID of what runs even if the file has been replaced. */
static struct hotline_build_id loaded_build_id(const struct dl_phdr_info *module)
{
    struct hotline_build_id id = {0};
    for (size_t i = 0; i < module->dlpi_phnum; i++) {
        const ElfW(Phdr) *notes = &module->dlpi_phdr[i];
        if (notes->p_type != PT_NOTE || !is_readable(module, notes))
            continue;
        const char *bytes = memory_at(module, notes);
        const size_t alignment = notes->p_align == 8 ? 8 : 4;
        ElfW(Nhdr) note;
        for (size_t at = 0; at + sizeof note <= notes->p_filesz;) {
            memcpy(&note, bytes + at, sizeof note);
            const size_t value_at = align_up(at + sizeof note + note.n_namesz, alignment);
            if (note.n_type == NT_GNU_BUILD_ID && note.n_namesz == sizeof ELF_NOTE_GNU &&
                note.n_descsz <= sizeof id.bytes && value_at + note.n_descsz <= notes->p_filesz &&
                memcmp(bytes + at + sizeof note, ELF_NOTE_GNU, sizeof ELF_NOTE_GNU) == 0) {
                id.size = (uint8_t)note.n_descsz;
                memcpy(id.bytes, bytes + value_at, id.size);
                return id;
            }
            at = align_up(value_at + note.n_descsz, alignment);
        }
    }
    return id;
}

static void write_path(const struct dl_phdr_info *module, char path[PATH_MAX])
{
    /* If the loader was the command, the kernel knows only that, and the loader names the program.
     */
    const bool is_loaders_operand = !module->dlpi_name[0] && !getauxval(AT_BASE);
    /* NOLINTNEXTLINE(performance-no-int-to-ptr): the vector holds addresses as integers. */
    const char *name = is_loaders_operand ? (const char *)getauxval(AT_EXECFN) : module->dlpi_name;
    const uint64_t vdso = getauxval(AT_SYSINFO_EHDR);
    memset(path, 0, PATH_MAX);
    if (vdso && (uint64_t)module->dlpi_phdr - vdso < (uint64_t)getpagesize()) {
        stpcpy(path, "[vdso]");
    } else if (!name[0]) {
        if (readlink("/proc/self/exe", path, PATH_MAX - 1) < 0)
            strncpy(path, program_invocation_name, PATH_MAX - 1);
    } else {
        if (name[0] != '/' && getcwd(path, PATH_MAX - 1))
            path[strlen(path)] = '/';
        strncat(path, name, PATH_MAX - 1 - strlen(path));
    }
}

static bool send_change(enum hotline_message_kind kind, const struct segment *segment)
{
    const size_t size = offsetof(struct hotline_mapping_message, path) + strlen(message.path) + 1;
    message.header = (struct hotline_message){(uint32_t)size, kind};
    message.start = segment->start;
    message.end = segment->end;
    if (hotline_channel_send(&hotline_agent.channel, hotline_agent.slot, &message.header))
        return true;
    hotline_agent.slot->mappings_missed = true;
    return false;
}

static struct segment *find_published(const struct segment *segment)
{
    for (size_t tried = 0; tried < published_count; tried++) {
        struct segment *candidate = &published[search_start++ % published_count];
        if (candidate->start == segment->start && candidate->identity == segment->identity)
            return candidate;
    }
    return NULL;
}

static int visit_module(struct dl_phdr_info *module, size_t size, void *argument)
{
    (void)size;
    const enum pass pass = *(const enum pass *)argument;
    const struct hotline_build_id id = loaded_build_id(module);
    const uint64_t identity = hotline_hash_bytes(hotline_hash_bytes(0, id.bytes, id.size),
                                                 module->dlpi_name, strlen(module->dlpi_name));
    for (size_t i = 0; i < module->dlpi_phnum; i++) {
        const ElfW(Phdr) *header = &module->dlpi_phdr[i];
        if (header->p_type != PT_LOAD || !(header->p_flags & PF_X))
            continue;
        const uint64_t start = module->dlpi_addr + header->p_vaddr;
        const struct segment segment = {start, start + header->p_memsz, identity, false};
        struct segment *known = find_published(&segment);
        if (known && pass == MARK_LOADED)
            known->still_loaded = true;
        if (known || pass != SEND_NEW || published_count == MOST_SEGMENTS)
            continue;
        message.file_offset = header->p_offset;
        message.build_id = id;
        write_path(module, message.path);
        hotline_go_notice_segment(message.path, segment.start, segment.end);
        if (send_change(HOTLINE_MESSAGE_MAP, &segment))
            published[published_count++] = segment;
    }
    return 0;
}

static void send_unloaded(void)
{
    size_t kept = 0;
    message.path[0] = '\0';
    for (size_t i = 0; i < published_count; i++) {
        if (!published[i].still_loaded) {
            send_change(HOTLINE_MESSAGE_UNMAP, &published[i]);
            hotline_allocation_stacks_forget(published[i].start, published[i].end);
            continue;
        }
        published[i].still_loaded = false;
        published[kept++] = published[i];
    }
    published_count = kept;
}

/* Runs as a callback, so that the loader's list cannot change between the passes. */
static int publish_changes(struct dl_phdr_info *first, size_t size, void *unused)
{
    (void)size;
    (void)unused;
    const unsigned long long changes = first->dlpi_adds + first->dlpi_subs;
    pthread_mutex_lock(&lock);
    if (changes != published_changes) {
        published_changes = changes;
        /* The changes hold already, and samples of this very work have them on their stacks. */
        message.time_ns = hotline_now_ns();
        dl_iterate_phdr(visit_module, &(enum pass){MARK_LOADED});
        send_unloaded();
        dl_iterate_phdr(visit_module, &(enum pass){SEND_NEW});
    }
    pthread_mutex_unlock(&lock);
    return 1;
}

void hotline_modules_publish(void)
{
    if (!hotline_agent_is_recording() || !hotline_agent_owns_process())
        return;
    const int saved_errno = errno;
    hotline_fork_gate_enter();
    dl_iterate_phdr(publish_changes, NULL);
    hotline_fork_gate_leave();
    errno = saved_errno;
}

HOTLINE_EXPORT int dlclose(void *handle)
{
    const int result = hotline_libc()->dlclose(handle);
    hotline_modules_publish();
    return result;
}
