/* The kernel takes 60 ms or more to print its symbols, which is longer than many recordings. But
 * its own functions keep their distances from _stext at every boot, and that is on one of the first
 * lines. So those distances are cached for each build of the kernel, and the whole file is read
 * again only for an address in a module. The cache holds no address. */
#include "collect/kallsyms.h"

#include "base/array.h"
#include "base/cache_folder.h"
#include "base/descriptor.h"
#include "base/map.h"
#include "base/new_file.h"

#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#define LINES_AT_ONCE 4096
/* Longer than the kernel's longest name, with its address and module. */
#define LINE_BYTES 1024
/* The file gives no sizes, so nothing tells where the last function of a module ends. */
#define LAST_FUNCTION_BYTES 4096
#define CACHE_MAGIC UINT64_C(0x31736d79736b4c48)

struct listed_symbol {
    uint64_t offset; /* from _stext, modulo 2^64 */
    uint32_t name;   /* these are offsets in the names; 0 is the empty one */
    uint32_t module;
};

/* A symbol without a name ends the function before it. */
struct symbol_table {
    const struct listed_symbol *symbols; /* by offset */
    size_t count;
    const char *names;
    size_t name_bytes;
};

/* The symbols follow, up to the one for _etext, and then the names. */
struct cache_header {
    uint64_t magic;
    uint64_t count;
    uint64_t name_bytes;
};

struct hotline_kallsyms {
    FILE *file;         /* NULL once it has been read */
    uint64_t listed_ip; /* of _stext, in the file */
    uint64_t text_ip;   /* and while the samples were taken */
    uint64_t text_bytes;
    bool names_modules;
    char cache_path[PATH_MAX]; /* empty if there is none to write */
    struct hotline_bytes cache;
    struct symbol_table table;
    HOTLINE_ARRAY(struct listed_symbol) symbols;
    HOTLINE_ARRAY(char) names;
    uint32_t last_module;
};

struct kallsyms_line {
    char text[LINE_BYTES];
    uint64_t address;
    char type;
    const char *name;
    const char *module;
};

static bool read_line(FILE *file, struct kallsyms_line *line)
{
    while (fgets(line->text, sizeof line->text, file)) {
        char *at;
        line->address = strtoull(line->text, &at, 16);
        if (at[0] != ' ' || !at[1] || at[2] != ' ')
            continue;
        line->type = at[1];
        line->name = at + 3;
        at += 3 + strcspn(at + 3, "\t\n");
        char *module = *at == '\t' ? at + 1 : at;
        module[strcspn(module, "\n")] = *at = '\0';
        line->module = module;
        return true;
    }
    return false;
}

/* 0 if it is not there or is hidden. */
static uint64_t find_address(FILE *file, const char *name)
{
    struct kallsyms_line line;
    uint64_t address = 0;
    while (!address && read_line(file, &line))
        if (strcmp(line.name, name) == 0 && !(address = line.address))
            break;
    rewind(file);
    return address;
}

/* The notes hold the build ID, and the other file the time of the build. */
static bool name_cache(char path[PATH_MAX])
{
    static const char *const sources[] = {"/proc/version", "/sys/kernel/notes"};
    uint64_t hash = 0;
    for (size_t i = 0; i < HOTLINE_COUNT_OF(sources); i++) {
        char bytes[1024];
        const int fd = hotline_open(sources[i], O_RDONLY);
        const ssize_t size = fd < 0 ? 0 : read(fd, bytes, sizeof bytes);
        if (fd >= 0)
            close(fd);
        if (size > 0)
            hash = hotline_hash_bytes(hash, bytes, (size_t)size);
    }
    char name[20];
    snprintf(name, sizeof name, "%016" PRIx64, hash);
    return hash && hotline_cache_path("kernels", name, path);
}

static bool take_cache(struct hotline_kallsyms *kallsyms)
{
    const struct cache_header *header = (const void *)kallsyms->cache.data;
    const size_t room_bytes = kallsyms->cache.size - sizeof *header;
    if (header->magic != CACHE_MAGIC || !header->count || !header->name_bytes ||
        header->count > room_bytes / sizeof(struct listed_symbol) ||
        header->name_bytes != room_bytes - header->count * sizeof(struct listed_symbol) ||
        kallsyms->cache.data[kallsyms->cache.size - 1])
        return false;
    const struct listed_symbol *symbols = (const void *)(header + 1);
    kallsyms->table = (struct symbol_table){
        symbols, header->count, (const char *)(symbols + header->count), header->name_bytes};
    kallsyms->text_bytes = symbols[header->count - 1].offset;
    return true;
}

static bool map_cache(struct hotline_kallsyms *kallsyms)
{
    const int fd = hotline_open(kallsyms->cache_path, O_RDONLY | O_NONBLOCK);
    if (fd < 0)
        return false;
    struct stat status;
    void *memory = fstat(fd, &status) || status.st_size <= (off_t)sizeof(struct cache_header)
                       ? MAP_FAILED
                       : mmap(NULL, (size_t)status.st_size, PROT_READ, MAP_PRIVATE, fd, 0);
    close(fd);
    if (memory == MAP_FAILED)
        return false;
    kallsyms->cache = (struct hotline_bytes){memory, (size_t)status.st_size};
    return take_cache(kallsyms);
}

static bool write_whole(int fd, const void *bytes, size_t size)
{
    return write(fd, bytes, size) == (ssize_t)size;
}

static void write_cache(const struct hotline_kallsyms *kallsyms)
{
    const struct symbol_table *table = &kallsyms->table;
    struct cache_header header = {CACHE_MAGIC, 0, table->name_bytes};
    while (header.count < table->count &&
           table->symbols[header.count].offset <= kallsyms->text_bytes)
        header.count++;
    char temporary[PATH_MAX];
    hotline_cache_make_folders(kallsyms->cache_path);
    const int fd = hotline_new_file_open(kallsyms->cache_path, 0600, temporary);
    if (fd < 0)
        return;
    if (write_whole(fd, &header, sizeof header) &&
        write_whole(fd, table->symbols, header.count * sizeof *table->symbols) &&
        write_whole(fd, table->names, table->name_bytes))
        hotline_new_file_replace(fd, temporary, kallsyms->cache_path);
    hotline_new_file_discard(temporary);
    close(fd);
}

struct hotline_kallsyms *hotline_kallsyms_create(const struct hotline_kernel_symbol_file *file)
{
    struct hotline_kallsyms *kallsyms = calloc(1, sizeof *kallsyms);
    if (!kallsyms || !(kallsyms->file = hotline_open_to_read(file->path)) ||
        !HOTLINE_ARRAY_APPEND(&kallsyms->names, '\0') ||
        !(kallsyms->listed_ip = find_address(kallsyms->file, "_stext"))) {
        hotline_kallsyms_destroy(kallsyms);
        return NULL;
    }
    const uint64_t anchor_ip = file->anchor ? find_address(kallsyms->file, file->anchor) : 0;
    if (file->anchor && !anchor_ip) {
        hotline_kallsyms_destroy(kallsyms);
        return NULL;
    }
    kallsyms->text_ip = kallsyms->listed_ip + (file->anchor ? file->anchor_ip - anchor_ip : 0);
    kallsyms->names_modules = !file->anchor;
    if (strcmp(file->path, HOTLINE_RUNNING_KALLSYMS) != 0 || !name_cache(kallsyms->cache_path) ||
        map_cache(kallsyms))
        kallsyms->cache_path[0] = '\0';
    return kallsyms;
}

void hotline_kallsyms_destroy(struct hotline_kallsyms *kallsyms)
{
    if (!kallsyms)
        return;
    if (kallsyms->file)
        fclose(kallsyms->file);
    if (kallsyms->cache.size)
        munmap((void *)kallsyms->cache.data, kallsyms->cache.size);
    free(kallsyms->symbols.items);
    free(kallsyms->names.items);
    free(kallsyms);
}

bool hotline_kallsyms_covers(const struct hotline_kallsyms *kallsyms, uint64_t ip)
{
    return !kallsyms->file ||
           (kallsyms->table.count &&
            (!kallsyms->names_modules || ip - kallsyms->text_ip < kallsyms->text_bytes));
}

/* 0, which is no name, when memory runs out. */
static uint32_t keep_name(struct hotline_kallsyms *kallsyms, const char *name)
{
    const size_t start = kallsyms->names.count, size = strlen(name) + 1;
    if (size == 1 || start > UINT32_MAX || !HOTLINE_ARRAY_RESERVE(&kallsyms->names, size))
        return 0;
    memcpy(kallsyms->names.items + start, name, size);
    kallsyms->names.count += size;
    return (uint32_t)start;
}

static bool ends_with(const char *name, const char *suffix)
{
    const size_t length = strlen(name), suffix_length = strlen(suffix);
    return length >= suffix_length && strcmp(name + length - suffix_length, suffix) == 0;
}

/* Padding before a function, arm64's marks of code and data, and the bounds of sections. */
static bool is_mark(const char *name)
{
    return name[0] == '$' || strncmp(name, "__pfx_", strlen("__pfx_")) == 0 ||
           ends_with(name, "_text_start") || ends_with(name, "_text_end");
}

static void add_line(struct hotline_kallsyms *kallsyms, const struct kallsyms_line *line)
{
    struct listed_symbol symbol = {.offset = line->address - kallsyms->listed_ip};
    const bool ends_text = !line->module[0] && strcmp(line->name, "_etext") == 0;
    if (ends_text)
        kallsyms->text_bytes = symbol.offset;
    else if (!strchr("tTwW", line->type) || is_mark(line->name) ||
             (line->module[0] ? !kallsyms->names_modules : kallsyms->text_bytes != 0) ||
             (!line->module[0] && line->address < kallsyms->listed_ip))
        return;
    if (strcmp(kallsyms->names.items + kallsyms->last_module, line->module) != 0)
        kallsyms->last_module = keep_name(kallsyms, line->module);
    symbol.module = kallsyms->last_module;
    symbol.name = ends_text ? 0 : keep_name(kallsyms, line->name);
    (void)HOTLINE_ARRAY_APPEND(&kallsyms->symbols, symbol);
}

/* Of several names for one function the last is used: that with the fewest underscores in front,
 * and then the first in the file. */
static int symbol_order(const void *left, const void *right, void *names)
{
    const struct listed_symbol *a = left, *b = right;
    if (a->offset != b->offset)
        return HOTLINE_COMPARE(a->offset, b->offset);
    const size_t a_lead = strspn((char *)names + a->name, "_");
    const size_t b_lead = strspn((char *)names + b->name, "_");
    return HOTLINE_COMPARE(b_lead, a_lead) ?: HOTLINE_COMPARE(b->name, a->name);
}

bool hotline_kallsyms_read_on(struct hotline_kallsyms *kallsyms)
{
    if (!kallsyms->file)
        return false;
    if (!kallsyms->symbols.count)
        kallsyms->text_bytes = kallsyms->table.count = 0;
    struct kallsyms_line line;
    size_t lines = 0;
    for (; lines < LINES_AT_ONCE && read_line(kallsyms->file, &line); lines++)
        add_line(kallsyms, &line);
    if (lines == LINES_AT_ONCE)
        return true;
    fclose(kallsyms->file);
    kallsyms->file = NULL;
    if (kallsyms->symbols.count)
        qsort_r(kallsyms->symbols.items, kallsyms->symbols.count, sizeof(struct listed_symbol),
                symbol_order, kallsyms->names.items);
    kallsyms->table = (struct symbol_table){kallsyms->symbols.items, kallsyms->symbols.count,
                                            kallsyms->names.items, kallsyms->names.count};
    if (kallsyms->cache_path[0] && kallsyms->text_bytes)
        write_cache(kallsyms);
    return false;
}

static const char *name_at(const struct symbol_table *table, uint32_t offset)
{
    return offset < table->name_bytes ? table->names + offset : "";
}

struct hotline_kernel_symbol hotline_kallsyms_find(const struct hotline_kallsyms *kallsyms,
                                                   uint64_t ip)
{
    const struct symbol_table *table = &kallsyms->table;
    const uint64_t offset = ip - kallsyms->text_ip;
    size_t after = 0;
    for (size_t end = table->count; after < end;) {
        const size_t middle = after + (end - after) / 2;
        if (table->symbols[middle].offset <= offset)
            after = middle + 1;
        else
            end = middle;
    }
    const struct listed_symbol *symbol = after ? &table->symbols[after - 1] : NULL;
    const struct hotline_kernel_symbol none = {NULL, ""};
    if (!symbol || !*name_at(table, symbol->name))
        return none;
    const char *module = name_at(table, symbol->module);
    const bool is_last =
        after == table->count || strcmp(name_at(table, symbol[1].module), module) != 0;
    return is_last && offset - symbol->offset >= LAST_FUNCTION_BYTES
               ? none
               : (struct hotline_kernel_symbol){name_at(table, symbol->name), module};
}
