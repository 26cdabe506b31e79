/* Only root may open a file through its mapping. Its owner can still reach it through a descriptor
 * that the process has kept, and once that is closed, through the process's memory. That holds no
 * section headers and no full symbol table, but the code, the unwind tables and the exported names.
 * Variables are left out, as they may hold the user's secrets and the copy is kept. */
#include "collect/unlinked.h"

#include "base/array.h"
#include "base/descriptor.h"
#include "elf/segments.h"

#include <fcntl.h>
#include <gelf.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#define LARGEST_COPY_BYTES (UINT64_C(256) << 20)
#define HEADER_BYTES 4096

static const char *last_part(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

/* The folders may differ, as the loader does not resolve links. */
static bool is_unlinked(const struct hotline_mapping *mapping,
                        const struct hotline_module_record *record)
{
    const size_t length = mapping->end ? strlen(mapping->path) : 0;
    const size_t suffix_length = strlen(HOTLINE_DELETED_SUFFIX);
    if (length <= suffix_length ||
        strcmp(mapping->path + length - suffix_length, HOTLINE_DELETED_SUFFIX) != 0)
        return false;
    const char *name = last_part(record->path), *present = last_part(mapping->path);
    return record->build_id.size || (strlen(present) == strlen(name) + suffix_length &&
                                     !strncmp(present, name, strlen(name)));
}

static int open_original(const struct hotline_system *system,
                         const struct hotline_module_user *user, const char *path)
{
    for (enum hotline_route route = HOTLINE_BY_MAPPING; route < HOTLINE_ROUTE_LIMIT; route++) {
        struct hotline_route_name name;
        struct stat status;
        system->name_route(route, user, path, &name);
        if (stat(name.text, &status) || !S_ISREG(status.st_mode) || status.st_ino != user->inode)
            continue;
        const int fd = hotline_open(name.text, O_RDONLY | O_NONBLOCK);
        if (fd >= 0)
            return fd;
    }
    return -1;
}

/* The address of the ELF header, which is in the lowest of a row of mappings, or 0. */
static uint64_t find_header(const struct hotline_system *system, uint32_t pid,
                            struct hotline_mapping mapping, int memory)
{
    for (int steps = 0; steps < HOTLINE_MAX_SEGMENTS; steps++) {
        struct hotline_nearby_mappings nearby = {0};
        const bool is_lowest = !system->find_mappings(pid, mapping.start - 1, &nearby) ||
                               nearby.here.mapping.inode != mapping.inode;
        if (is_lowest && nearby.below.mapping.inode == mapping.inode &&
            nearby.below.mapping.file_offset <= mapping.file_offset)
            mapping =
                nearby.below.mapping; /* the kernel leaves gaps between a program's segments */
        else if (is_lowest)
            break;
        else
            mapping = nearby.here.mapping;
    }
    char magic[SELFMAG];
    return !mapping.file_offset && pread(memory, magic, SELFMAG, (off_t)mapping.start) == SELFMAG &&
                   memcmp(magic, ELFMAG, SELFMAG) == 0
               ? mapping.start
               : 0;
}

struct loaded_file {
    int memory;
    uint64_t bias; /* what is added to the file's addresses */
    bool is_64_bit;
    int copy;
};

/* glibc adds the bias to the addresses in the dynamic section. */
static void undo_relocation(const struct loaded_file *file, uint8_t *entries, size_t size_bytes)
{
    const size_t word = file->is_64_bit ? 8 : 4;
    for (size_t at = 0; at + 2 * word <= size_bytes; at += 2 * word) {
        uint64_t value = 0;
        memcpy(&value, entries + at + word, word);
        value -= value >= file->bias ? file->bias : 0;
        memcpy(entries + at + word, &value, word);
    }
}

static bool copy_segment(const struct loaded_file *file, const GElf_Phdr *segment)
{
    struct rlimit file_size; /* writing past it would kill us */
    if (segment->p_offset > LARGEST_COPY_BYTES || getrlimit(RLIMIT_FSIZE, &file_size) ||
        segment->p_filesz > LARGEST_COPY_BYTES - segment->p_offset ||
        segment->p_offset + segment->p_filesz > file_size.rlim_cur)
        return false;
    const size_t size = segment->p_filesz;
    const off_t offset = (off_t)segment->p_offset;
    if (segment->p_type == PT_LOAD && (segment->p_flags & PF_W))
        return !size || pwrite(file->copy, "", 1, offset + (off_t)size - 1) == 1;
    uint8_t *bytes = malloc(size + 1);
    bool copied = bytes && pread(file->memory, bytes, size,
                                 (off_t)(file->bias + segment->p_vaddr)) == (ssize_t)size;
    if (copied && segment->p_type == PT_DYNAMIC)
        undo_relocation(file, bytes, size);
    copied = copied && pwrite(file->copy, bytes, size, offset) == (ssize_t)size;
    free(bytes);
    return copied;
}

static void forget_section_headers(char *header, bool is_64_bit)
{
    Elf64_Ehdr *wide = (Elf64_Ehdr *)header;
    Elf32_Ehdr *narrow = (Elf32_Ehdr *)header;
    if (is_64_bit)
        wide->e_shoff = wide->e_shnum = wide->e_shstrndx = 0;
    else
        narrow->e_shoff = narrow->e_shnum = narrow->e_shstrndx = 0;
}

static bool copy_segments(struct loaded_file *file, uint64_t header_address)
{
    _Alignas(Elf64_Ehdr) char header[HEADER_BYTES];
    if (pread(file->memory, header, sizeof header, (off_t)header_address) != sizeof header)
        return false;
    file->is_64_bit = header[EI_CLASS] == ELFCLASS64;
    forget_section_headers(header, file->is_64_bit);
    elf_version(EV_CURRENT);
    Elf *elf = elf_memory(header, sizeof header);
    struct hotline_segments segments;
    hotline_segments_read(elf, &segments);
    bool copied = segments.count && !segments.items[0].file_offset;
    file->bias = copied ? header_address - segments.items[0].elf_vaddr : 0;
    GElf_Phdr segment;
    for (int i = 0; copied && gelf_getphdr(elf, i, &segment); i++)
        if (segment.p_type == PT_LOAD || segment.p_type == PT_DYNAMIC)
            copied = copy_segment(file, &segment);
    elf_end(elf);
    return copied && pwrite(file->copy, header, sizeof(Elf64_Ehdr), 0) == sizeof(Elf64_Ehdr);
}

static int copy_from_memory(const struct hotline_system *system, uint32_t pid,
                            const struct hotline_mapping *mapping)
{
    struct loaded_file file = {.memory = hotline_system_open_memory(system, pid), .copy = -1};
    if (file.memory < 0)
        return -1;
    const uint64_t header_address = find_header(system, pid, *mapping, file.memory);
    if (header_address)
        file.copy = hotline_fd_lift(memfd_create("loaded", MFD_CLOEXEC));
    if (file.copy >= 0 && !copy_segments(&file, header_address)) {
        close(file.copy);
        file.copy = -1;
    }
    close(file.memory);
    return file.copy;
}

static bool holds_build(int fd, const struct hotline_build_id *wanted)
{
    char magic[SELFMAG];
    if (pread(fd, magic, SELFMAG, 0) != SELFMAG || memcmp(magic, ELFMAG, SELFMAG) != 0)
        return false;
    const struct hotline_build_id id = hotline_build_id_of_fd(fd);
    return !wanted->size || hotline_build_id_equal(&id, wanted);
}

int hotline_unlinked_open(const struct hotline_system *system, struct hotline_module_user user,
                          const struct hotline_module_record *record)
{
    struct hotline_nearby_mappings nearby = {0};
    const struct hotline_mapping *here = &nearby.here.mapping;
    if (!system->find_mappings || !system->find_mappings(user.pid, user.start, &nearby) ||
        !is_unlinked(here, record))
        return -1;
    user = (struct hotline_module_user){user.pid, here->start, here->end, here->inode};
    /* Closing a file would drop the locks that a program that records itself has on it. */
    int fd = user.pid == system->own_pid ? -1 : open_original(system, &user, here->path);
    if (fd < 0)
        fd = copy_from_memory(system, user.pid, here);
    if (fd < 0 || holds_build(fd, &record->build_id))
        return fd;
    close(fd);
    return -1;
}
