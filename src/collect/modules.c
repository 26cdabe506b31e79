/* A path does not identify a binary: it may have been rebuilt or deleted since it was mapped, or be
 * in a container. So a module is known by its build ID, or else by its size and time, and a file is
 * used only once it has been found to match. It is opened at the first sample, while the process
 * still offers other routes to it. */
#include "collect/modules.h"

#include "base/array.h"
#include "base/clock.h"
#include "base/descriptor.h"
#include "base/text.h"
#include "collect/unlinked.h"
#include "elf/binary_cache.h"
#include "elf/rewritten.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#define CACHE_LIMIT_BYTES (UINT64_C(1) << 30)
/* Copying waits for the end, so as not to hold up draining, while this few files are open. */
#define MOST_OPEN_FILES 128
/* It has to fit into one chunk of the profile. */
#define LARGEST_IMAGE_BYTES (48 << 20)

/* An empty name, which no file has, if there is no such route. */
static const char *name_route(const struct hotline_system *system, enum hotline_route route,
                              const struct hotline_module_user *user, const char *path,
                              struct hotline_route_name *name)
{
    if (route == HOTLINE_BY_PATH)
        return path;
    if (!system->name_route)
        return "";
    system->name_route(route, user, path, name);
    return name->text;
}

static struct hotline_module *intern(struct hotline_modules *modules,
                                     const struct hotline_module_record *record, uint64_t owner)
{
    const uint64_t numbers[] = {record->kind, record->size_bytes, record->mtime_ns, owner};
    uint64_t key = UINT64_MAX;
    for (size_t i = 0; i < HOTLINE_COUNT_OF(numbers); i++)
        key = hotline_hash(key ^ numbers[i]);
    key = hotline_hash_bytes(key, record->build_id.bytes, record->build_id.size);
    key = hotline_hash_bytes(key, record->path, strlen(record->path));
    struct hotline_module *module = hotline_map_get(&modules->by_identity, key);
    if (module)
        return module;
    const size_t path_bytes = strlen(record->path) + 1;
    module = calloc(1, sizeof *module + path_bytes);
    if (!module || !hotline_map_put(&modules->by_identity, key, module)) {
        free(module);
        return NULL;
    }
    module->record = *record;
    module->record.path = memcpy(module->path, record->path, path_bytes);
    module->fd = -1;
    return module;
}

void hotline_modules_fini(struct hotline_modules *modules)
{
    size_t position = 0;
    for (struct hotline_module *module;
         (module = hotline_map_next(&modules->by_identity, &position));) {
        if (module->fd >= 0)
            close(module->fd);
        if (module->record.kind == HOTLINE_MODULE_FILE || strcmp(module->path, "[vdso32]") == 0)
            free((void *)module->record.image.data);
        free(module->segments);
        free(module);
    }
    hotline_map_fini(&modules->by_identity);
}

bool hotline_mapping_is_of_memfd(const struct hotline_mapping *mapping)
{
    return hotline_starts_with(mapping->path, "/memfd:");
}

bool hotline_mapping_is_anonymous(const struct hotline_mapping *mapping)
{
    static const char *const prefixes[] = {"//anon", "/memfd:", "/dev/zero", "/SYSV",
                                           "/anon_hugepage"};
    if (mapping->build_id.size || strcmp(mapping->path, "[vdso]") == 0)
        return false;
    for (size_t i = 0; i < HOTLINE_COUNT_OF(prefixes); i++)
        if (hotline_starts_with(mapping->path, prefixes[i]))
            return true;
    return mapping->path[0] != '/';
}

static struct hotline_module_user user_of(const struct hotline_change *change)
{
    return (struct hotline_module_user){change->pid, change->mapping.start, change->mapping.end, 0};
}

/* The inode settles it where there is one, but some layered file systems show another to stat. */
static bool stat_mapped(const struct hotline_system *system, const struct hotline_change *change,
                        const char *path, bool is_deleted, struct stat *status)
{
    const struct hotline_module_user user = user_of(change);
    const uint64_t inode = change->mapping.inode;
    struct hotline_route_name name;
    if (inode && stat(name_route(system, HOTLINE_BY_MAPPING, &user, path, &name), status) == 0)
        return true;
    if (is_deleted)
        return stat(name_route(system, HOTLINE_BY_PROGRAM, &user, path, &name), status) == 0 &&
               status->st_ino == inode;
    return stat(name_route(system, HOTLINE_BY_ROOT, &user, path, &name), status) == 0 ||
           stat(path, status) == 0;
}

/* Without a build ID, the file at the path is the one that was mapped only if it has not changed
 * since. A time in the future tells of a file server's clock, not of a change. */
static void identify_by_time(const struct hotline_system *system,
                             struct hotline_module_record *record,
                             const struct hotline_change *change, bool is_deleted)
{
    struct stat status;
    if (!stat_mapped(system, change, record->path, is_deleted, &status))
        return;
    const uint64_t changed_ns = hotline_timespec_ns(status.st_ctim);
    const uint64_t unix_ns = system->clock_ns(CLOCK_REALTIME);
    const uint64_t mapped_ns = unix_ns - (hotline_system_now_ns(system) - change->time_ns);
    if (changed_ns > mapped_ns && changed_ns <= unix_ns)
        return;
    record->size_bytes = (uint64_t)status.st_size;
    record->mtime_ns = hotline_timespec_ns(status.st_mtim);
}

/* The loader knows a library that came through a descriptor by a path that means nothing to us. */
static void resolve_descriptor(const struct hotline_system *system,
                               const struct hotline_change *change, char path[PATH_MAX])
{
    if (!hotline_starts_with(path, "/proc/") && !hotline_starts_with(path, "/dev/fd/"))
        return;
    struct hotline_nearby_mappings nearby = {0};
    if (system->find_mappings)
        system->find_mappings(change->pid, change->mapping.start, &nearby);
    snprintf(path, PATH_MAX, "%s",
             nearby.here.path[0] == '/' ? nearby.here.path : "/memfd:" HOTLINE_DELETED_SUFFIX);
}

/* A 32-bit process makes its system calls through a vDSO that the recorder does not have. */
static void copy_vdso32(const struct hotline_system *system, const struct hotline_change *change,
                        struct hotline_module *module)
{
    const int fd = hotline_system_open_memory(system, change->pid);
    if (fd < 0)
        return;
    const size_t size = change->mapping.end - change->mapping.start;
    uint8_t *image = size >= SELFMAG && size <= LARGEST_IMAGE_BYTES ? malloc(size) : NULL;
    if (image && pread(fd, image, size, (off_t)change->mapping.start) == (ssize_t)size &&
        memcmp(image, ELFMAG, SELFMAG) == 0)
        module->record.image = (struct hotline_bytes){image, size};
    else
        free(image);
    close(fd);
}

struct hotline_module *hotline_modules_of_mapping(struct hotline_modules *modules,
                                                  const struct hotline_change *change)
{
    const struct hotline_mapping *mapping = &change->mapping;
    if (mapping->path[0] == '[') {
        const bool is_32_bit = mapping->end <= UINT32_MAX;
        const struct hotline_module_record vdso = {.kind = HOTLINE_MODULE_VDSO,
                                                   .path = is_32_bit ? "[vdso32]" : "[vdso]",
                                                   .image = is_32_bit ? (struct hotline_bytes){0}
                                                                      : modules->system->vdso};
        struct hotline_module *module = intern(modules, &vdso, 0);
        if (module && is_32_bit && !module->record.image.size && !module->record.id)
            copy_vdso32(modules->system, change, module);
        return module;
    }
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s", mapping->path);
    resolve_descriptor(modules->system, change, path);
    char *suffix = path + strlen(path) - HOTLINE_MIN(strlen(path), strlen(HOTLINE_DELETED_SUFFIX));
    const bool deleted = strcmp(suffix, HOTLINE_DELETED_SUFFIX) == 0;
    if (deleted)
        *suffix = '\0';
    struct hotline_module_record record = {
        .kind = HOTLINE_MODULE_FILE, .path = path, .build_id = mapping->build_id};
    if (!record.build_id.size && mapping->is_identified) {
        record.size_bytes = mapping->file_size_bytes;
        record.mtime_ns = mapping->file_mtime_ns;
    } else if (!record.build_id.size) {
        identify_by_time(modules->system, &record, change, deleted);
    }
    /* With nothing to know it by, it may be another file each time. */
    const bool is_identified =
        record.build_id.size || record.size_bytes || !modules->system->find_mappings;
    struct hotline_module *module = intern(modules, &record, is_identified ? 0 : change->time_ns);
    if (module)
        module->user = user_of(change);
    return module;
}

struct hotline_module *hotline_modules_anonymous(struct hotline_modules *modules, uint32_t process,
                                                 uint32_t generation)
{
    const struct hotline_module_record record = {.kind = HOTLINE_MODULE_ANONYMOUS,
                                                 .path = "[anonymous]"};
    return intern(modules, &record, (uint64_t)generation << 32 | process);
}

struct hotline_module *hotline_modules_data_file(struct hotline_modules *modules, const char *path)
{
    const struct hotline_module_record record = {.kind = HOTLINE_MODULE_FILE, .path = path};
    struct hotline_module *module = intern(modules, &record, UINT64_MAX);
    if (module)
        module->is_examined = true;
    return module;
}

struct hotline_module *hotline_modules_kernel_code(struct hotline_modules *modules,
                                                   const char *label)
{
    const struct hotline_module_record record = {.kind = HOTLINE_MODULE_KERNEL_CODE, .path = label};
    return intern(modules, &record, 0);
}

struct hotline_module *hotline_modules_placeholder(struct hotline_modules *modules,
                                                   enum hotline_module_kind kind)
{
    const struct hotline_module_record record = {
        .kind = kind, .path = kind == HOTLINE_MODULE_KERNEL ? "[kernel]" : "[unknown]"};
    return intern(modules, &record, 0);
}

static struct hotline_build_id identity_of(int fd)
{
    elf_version(EV_CURRENT);
    Elf *elf = elf_begin(fd, ELF_C_READ, NULL);
    const struct hotline_build_id id = hotline_build_id_with_layout(elf);
    elf_end(elf);
    return id;
}

static void complete(struct hotline_module_record *record, const struct hotline_build_id *id,
                     const struct stat *status)
{
    record->build_id = *id;
    record->size_bytes = (uint64_t)status->st_size;
    record->mtime_ns = hotline_timespec_ns(status->st_mtim);
}

/* Opens the path if it holds the build that was mapped, and completes the record from it. */
static int open_if_same(const char *path, struct hotline_module_record *record)
{
    struct stat status;
    if (stat(path, &status) || !S_ISREG(status.st_mode))
        return -1;
    const int fd = hotline_open(path, O_RDONLY | O_NONBLOCK);
    if (fd < 0)
        return -1;
    const struct hotline_build_id id = identity_of(fd);
    const bool same =
        fstat(fd, &status) == 0 &&
        (record->build_id.size ? hotline_build_id_matches(&id, &record->build_id)
                               : record->size_bytes == (uint64_t)status.st_size &&
                                     record->mtime_ns == hotline_timespec_ns(status.st_mtim));
    if (!same) {
        close(fd);
        return -1;
    }
    complete(record, &id, &status);
    return fd;
}

static int open_unlinked(const struct hotline_system *system, struct hotline_module *module)
{
    const int fd = hotline_unlinked_open(system, module->user, &module->record);
    struct stat status;
    if (fd >= 0 && fstat(fd, &status) == 0) {
        const struct hotline_build_id id = identity_of(fd);
        complete(&module->record, &id, &status);
        module->is_elsewhere = true;
    }
    return fd;
}

static void store_and_close(struct hotline_modules *modules, struct hotline_module *module)
{
    if (modules->keep_binaries)
        hotline_binary_cache_store(&module->record.build_id, module->fd, CACHE_LIMIT_BYTES);
    close(module->fd);
    module->fd = -1;
    modules->open_count--;
}

static void read_contents(struct hotline_module *module)
{
    Elf *elf = elf_begin(module->fd, ELF_C_READ, NULL);
    if ((module->segments = malloc(sizeof *module->segments)))
        hotline_segments_read(elf, module->segments);
    elf_end(elf);
}

int hotline_modules_open(const struct hotline_modules *modules, struct hotline_module *module)
{
    if (module->record.kind != HOTLINE_MODULE_FILE)
        return -1;
    if (module->fd >= 0)
        return hotline_fd_copy(module->fd);
    int fd = -1;
    struct hotline_route_name name;
    for (enum hotline_route route = HOTLINE_BY_PATH; route < HOTLINE_ROUTE_LIMIT && fd < 0;
         route++) {
        fd = open_if_same(name_route(modules->system, route, &module->user, module->path, &name),
                          &module->record);
        module->is_elsewhere |= fd >= 0 && route != HOTLINE_BY_PATH;
    }
    const struct hotline_system *system = modules->system;
    for (size_t i = 0; fd < 0 && system->name_copy && system->name_copy(i, &module->record, &name);
         i++) {
        fd = open_if_same(name.text, &module->record);
        module->is_elsewhere |= fd >= 0;
    }
    /* The unwinder asks first if the module is met as a caller. */
    return fd < 0 && !module->is_examined ? open_unlinked(system, module) : fd;
}

/* No report could find this file, so it is kept at once: in the cache or, without the build ID that
 * names a copy there, in the profile. */
static void keep_unreachable(struct hotline_module *module)
{
    struct hotline_module_record *record = &module->record;
    if (record->build_id.size) {
        hotline_binary_cache_store(&record->build_id, module->fd, CACHE_LIMIT_BYTES);
        return;
    }
    if (record->size_bytes > LARGEST_IMAGE_BYTES)
        return;
    const size_t size = record->size_bytes;
    uint8_t *image = malloc(size);
    if (image && pread(module->fd, image, size, 0) == (ssize_t)size)
        record->image = (struct hotline_bytes){image, size};
    else
        free(image);
}

static void examine(struct hotline_modules *modules, struct hotline_module *module)
{
    if (module->is_examined || module->record.kind != HOTLINE_MODULE_FILE)
        return;
    module->is_examined = true;
    module->fd = hotline_modules_open(modules, module);
    if (module->fd < 0)
        module->fd = open_unlinked(modules->system, module);
    if (module->fd < 0)
        return;
    read_contents(module);
    if (module->is_elsewhere && modules->keep_binaries)
        keep_unreachable(module);
    /* In a program that records itself, an open file would pass to each forked child. */
    if (++modules->open_count > MOST_OPEN_FILES || module->user.pid == modules->system->own_pid)
        store_and_close(modules, module);
}

struct hotline_module *hotline_modules_of_memfd(struct hotline_modules *modules,
                                                const struct hotline_change *change)
{
    /* A JIT maps one memfd thousands of times, so a process's name is judged only once. */
    const struct hotline_module_record name = {.kind = HOTLINE_MODULE_UNKNOWN,
                                               .path = change->mapping.path};
    struct hotline_module *refused = intern(modules, &name, change->pid);
    if (!refused || refused->is_examined)
        return NULL;
    struct hotline_module *module = hotline_modules_of_mapping(modules, change);
    if (module)
        examine(modules, module);
    refused->is_examined = !module || !module->segments || !module->segments->count;
    return refused->is_examined ? NULL : module;
}

const struct hotline_segments *hotline_modules_segments(struct hotline_modules *modules,
                                                        struct hotline_module *module)
{
    static const struct hotline_segments none;
    examine(modules, module);
    return module->segments ? module->segments : &none;
}

uint32_t hotline_modules_write(struct hotline_modules *modules, struct hotline_module *module)
{
    if (module->record.id)
        return module->record.id;
    module->record.id = ++modules->written_count;
    const bool is_file = module->record.kind == HOTLINE_MODULE_FILE;
    examine(modules, module);
    struct hotline_record record = {HOTLINE_RECORD_MODULE, .module = module->record};
    /* The loader names a library by its link, and the kernel by the file itself. */
    char resolved[PATH_MAX];
    if (is_file && !module->is_elsewhere && realpath(module->path, resolved))
        record.module.path = resolved;
    hotline_writer_put(modules->writer, &record);
    return module->record.id;
}

void hotline_modules_begin_file(struct hotline_modules *modules, struct hotline_writer *writer)
{
    modules->writer = writer;
    modules->written_count = 0;
    size_t position = 0;
    for (struct hotline_module *module;
         (module = hotline_map_next(&modules->by_identity, &position));)
        module->record.id = 0;
}

void hotline_modules_store_binaries(struct hotline_modules *modules)
{
    size_t position = 0;
    for (struct hotline_module *module;
         (module = hotline_map_next(&modules->by_identity, &position));)
        if (module->fd >= 0)
            store_and_close(modules, module);
}
