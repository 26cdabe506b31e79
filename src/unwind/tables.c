/* Code that .eh_frame does not cover may have its entries in .debug_frame, in the module itself or
 * in its debug file. Most modules never need those, so they are sorted, and that file is looked
 * for, only at the first instruction that does. */
#include "unwind/tables.h"

#include "base/array.h"
#include "base/map.h"
#include "elf/go_table.h"
#include "elf/sections.h"
#include "elf/segments.h"
#include "unwind/debug_file.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* The loader's entry code has no unwind entry to say that nothing called it. */
#define ENTRY_CODE_BYTES 96

struct entry_index {
    struct hotline_eh_frame table;
    HOTLINE_ARRAY(struct hotline_eh_entry) entries; /* by address */
    bool is_read;
};

struct hotline_tables {
    Elf *elf;
    char *image;
    uint64_t entry_vaddr;
    uint64_t init_vaddr;
    uint64_t init_bytes;
    bool has_go;
    struct hotline_go_table go; /* it has no functions if it was not found */
    struct hotline_segments segments;
    struct entry_index eh_frame;
    struct entry_index debug_frame; /* it owns these bytes */
    struct hotline_debug_link link;
    struct hotline_map rules;     /* by the offset where each starts */
    struct hotline_map looked_up; /* the same, by every offset that was asked for */
    char path[];
};

static int entry_order(const void *left, const void *right)
{
    const struct hotline_eh_entry *a = left, *b = right;
    return HOTLINE_COMPARE(a->start, b->start);
}

/* The linker's own index is not used: static programs have none. */
static void read_entries(struct entry_index *index)
{
    index->is_read = true;
    struct hotline_eh_entry entry;
    for (uint64_t position = 0; hotline_eh_frame_next(&index->table, &position, &entry);)
        if (entry.start < entry.end && !HOTLINE_ARRAY_APPEND(&index->entries, entry))
            break;
    if (index->entries.count)
        qsort(index->entries.items, index->entries.count, sizeof entry, entry_order);
}

/* Where the table does not say at which address its functions start, Go's own linker has put them
 * first. The entry point is then one of them. */
static void read_go_table(struct hotline_tables *tables)
{
    struct hotline_go_table *go = &tables->go;
    struct hotline_bytes bytes = hotline_section_stored_bytes(tables->elf, ".gopclntab");
    if (!bytes.size)
        bytes = hotline_section_stored_bytes(tables->elf, ".data.rel.ro.gopclntab");
    bool is_sound = hotline_go_table_init(go, bytes);
    if (is_sound && !go->text_start) {
        GElf_Shdr text;
        struct hotline_go_function entry;
        go->text_start = hotline_section_find(tables->elf, ".text", &text) ? text.sh_addr : 0;
        is_sound = hotline_go_function_find(go, tables->entry_vaddr, &entry) &&
                   entry.start == tables->entry_vaddr;
    }
    if (!is_sound)
        go->function_count = 0;
}

static void read_module(struct hotline_tables *tables)
{
    GElf_Ehdr header;
    if (!gelf_getehdr(tables->elf, &header))
        return;
    tables->entry_vaddr = header.e_entry;
    hotline_segments_read(tables->elf, &tables->segments);
    tables->eh_frame.table = hotline_eh_frame_find(tables->elf);
    tables->debug_frame.table =
        (struct hotline_eh_frame){.bytes = hotline_section_copy_debug(tables->elf, ".debug_frame"),
                                  .address_bytes = gelf_getclass(tables->elf) == ELFCLASS64 ? 8 : 4,
                                  .is_debug_frame = true};
    tables->link =
        (struct hotline_debug_link){tables->path, hotline_build_id_of_elf(tables->elf),
                                    hotline_section_stored_bytes(tables->elf, ".gnu_debuglink")};
    GElf_Shdr section;
    if (gelf_getclass(tables->elf) == ELFCLASS64 &&
        hotline_section_find(tables->elf, ".init", &section)) {
        tables->init_vaddr = section.sh_addr;
        tables->init_bytes = section.sh_size;
    }
    tables->has_go = hotline_section_find(tables->elf, ".go.buildinfo", &section) != NULL;
    if (tables->has_go)
        read_go_table(tables);
}

struct hotline_tables *hotline_tables_create(int fd, const char *path, struct hotline_bytes image)
{
    const size_t path_bytes = strlen(path) + 1;
    struct hotline_tables *tables = calloc(1, sizeof *tables + path_bytes);
    if (!tables)
        return NULL;
    memcpy(tables->path, path, path_bytes);
    elf_version(EV_CURRENT);
    if (fd >= 0)
        tables->elf = elf_begin(fd, ELF_C_READ, NULL);
    else if (image.size && (tables->image = malloc(image.size)))
        tables->elf = elf_memory(memcpy(tables->image, image.data, image.size), image.size);
    read_module(tables);
    if (fd >= 0)
        elf_cntl(tables->elf, ELF_C_FDDONE);
    return tables;
}

void hotline_tables_destroy(struct hotline_tables *tables)
{
    if (!tables)
        return;
    size_t position = 0;
    for (struct hotline_unwind_rule *rule; (rule = hotline_map_next(&tables->rules, &position));)
        free(rule);
    hotline_map_fini(&tables->rules);
    hotline_map_fini(&tables->looked_up);
    free(tables->eh_frame.entries.items);
    free(tables->debug_frame.entries.items);
    free((void *)tables->debug_frame.table.bytes.data);
    elf_end(tables->elf);
    free(tables->image);
    free(tables);
}

static int entry_position(const void *key, const void *item)
{
    const uint64_t elf_vaddr = *(const uint64_t *)key;
    const struct hotline_eh_entry *entry = item;
    return (elf_vaddr >= entry->end) - (elf_vaddr < entry->start);
}

static bool find_entry(struct entry_index *index, struct hotline_unwind_site *site)
{
    if (!index->is_read)
        read_entries(index);
    site->table = &index->table;
    site->entry = index->entries.count
                      ? bsearch(&site->elf_vaddr, index->entries.items, index->entries.count,
                                sizeof *site->entry, entry_position)
                      : NULL;
    return site->entry != NULL;
}

static void read_debug_file(struct hotline_tables *tables)
{
    const int fd = hotline_debug_file_open(&tables->link);
    if (fd < 0)
        return;
    Elf *elf = elf_begin(fd, ELF_C_READ, NULL);
    tables->debug_frame.table.bytes = hotline_section_copy_debug(elf, ".debug_frame");
    elf_end(elf);
    close(fd);
}

static void find_site(struct hotline_tables *tables, struct hotline_unwind_site *site)
{
    if (find_entry(&tables->eh_frame, site))
        return;
    if (!tables->debug_frame.is_read && !tables->debug_frame.table.bytes.size)
        read_debug_file(tables);
    find_entry(&tables->debug_frame, site);
}

/* Takes the rule, which may be NULL. */
static struct hotline_unwind_rule *keep(struct hotline_tables *tables, uint64_t offset,
                                        struct hotline_unwind_rule *rule)
{
    if (rule && hotline_map_put(&tables->rules, offset, rule)) {
        rule->bucket = offset;
        return rule;
    }
    free(rule);
    return NULL;
}

static struct hotline_unwind_rule *derive(const struct hotline_tables *tables,
                                          struct hotline_remote *remote,
                                          struct hotline_unwind_site site)
{
    struct hotline_unwind_rule *rule = hotline_rule_create(remote, site);
    if (rule && !site.entry && !tables->image &&
        site.elf_vaddr - tables->entry_vaddr < ENTRY_CODE_BYTES)
        rule->kind = HOTLINE_RULE_OUTERMOST;
    if (rule)
        rule->is_init_code = site.elf_vaddr - tables->init_vaddr < tables->init_bytes;
    if (rule && tables->has_go && site.table->is_debug_frame && rule->kind == HOTLINE_RULE_OFFSETS)
        rule->kind = HOTLINE_RULE_GO;
    return rule;
}

/* NULL unless Go's own table, which stripping leaves in place, knows the instruction. */
static struct hotline_unwind_rule *derive_from_go(const struct hotline_tables *tables,
                                                  uint64_t elf_vaddr)
{
    static const char *const outermost[] = {"runtime.goexit", "runtime.mstart", "runtime.rt0_go"};
    struct hotline_go_function function;
    if (!tables->go.function_count || !hotline_go_function_find(&tables->go, elf_vaddr, &function))
        return NULL;
    const int32_t frame_bytes = hotline_go_frame_bytes(&tables->go, &function, elf_vaddr);
    struct hotline_unwind_rule *rule =
        frame_bytes >= 0 && frame_bytes < INT32_MAX / 2 ? calloc(1, sizeof *rule) : NULL;
    if (!rule)
        return NULL;
    rule->kind = HOTLINE_RULE_GO;
    rule->offset = frame_bytes + (HOTLINE_CALL_BYTES ? tables->go.word_bytes : 0);
    for (size_t i = 0; i < HOTLINE_COUNT_OF(outermost); i++)
        if (strcmp(function.name, outermost[i]) == 0)
            rule->kind = HOTLINE_RULE_OUTERMOST;
    return rule;
}

static struct hotline_unwind_rule *find_row(struct hotline_tables *tables,
                                            struct hotline_remote *remote, uint64_t offset,
                                            uint64_t elf_vaddr)
{
    struct hotline_unwind_site site = {.elf_vaddr = elf_vaddr};
    find_site(tables, &site);
    /* Most of a function shares one row, so libunwind is asked once for all of it. */
    if (site.entry)
        site.elf_vaddr = hotline_eh_frame_row_start(site.table, site.entry, elf_vaddr);
    const uint64_t row_offset = offset - (elf_vaddr - site.elf_vaddr);
    return hotline_map_get(&tables->rules, row_offset)
               ?: keep(tables, row_offset, derive(tables, remote, site));
}

const struct hotline_unwind_rule *
hotline_tables_rule(struct hotline_tables *tables, struct hotline_remote *remote, uint64_t offset)
{
    static const struct hotline_unwind_rule unknown = {.kind = HOTLINE_RULE_UNKNOWN};
    struct hotline_unwind_rule *rule = hotline_map_get(&tables->looked_up, offset);
    if (rule)
        return rule;
    uint64_t elf_vaddr;
    if (!hotline_segments_code_vaddr(&tables->segments, offset, &elf_vaddr))
        return &unknown;
    rule = hotline_map_get(&tables->rules, offset)
               ?: keep(tables, offset, derive_from_go(tables, elf_vaddr))
               ?: find_row(tables, remote, offset, elf_vaddr);
    if (!rule)
        return &unknown;
    hotline_map_put(&tables->looked_up, offset, rule);
    return rule;
}
