/* A stripped binary has no symbol that points to the table. It has a section of its own only if Go
 * did the linking, so otherwise we search for its header. Two addresses that it is relative to, of
 * the code and of the lists of inlined calls, are in the runtime's description of the module
 * (moduledata), which we find by its pointer to the table. In a position-independent binary any of
 * these pointers may be only in a relocation. */
#include "symbol/go_module.h"

#include "elf/cursor.h"
#include "elf/dynamic.h"
#include "elf/segments.h"
#include "symbol/frame.h"
#include "symbol/source_claims.h"
#include "symbol/spans.h"

/* In words from the start of moduledata. */
enum {
    NAMES_FIELD = 1,
    TEXT_FIELD = 22,
    FIRST_FUNCTION_DATA_FIELD = 38,
    LAST_FUNCTION_DATA_FIELD = 48,
};

struct hotline_go_module {
    const struct hotline_elf *binary;
    uid_t builder;
    struct hotline_segments segments;
    struct hotline_spans relocated; /* the value of each pointer, at its first byte */
    struct hotline_go_table table;
    uint64_t table_vaddr;
    uint64_t function_data; /* 0 if it is not known */
};

bool hotline_may_be_go(const struct hotline_elf *binary)
{
    return !binary->section_count || hotline_elf_section(binary, ".go.buildinfo") ||
           hotline_elf_section(binary, ".gopclntab") ||
           hotline_elf_section(binary, ".note.go.buildid");
}

static void read_relocations(struct hotline_go_module *module)
{
    Elf_Data *entries = hotline_dynamic_tables_find(module->binary->handle).relocations;
    GElf_Rela entry;
    for (int i = 0; gelf_getrela(entries, i, &entry); i++)
        if (!GELF_R_SYM(entry.r_info))
            hotline_spans_add(&module->relocated, entry.r_offset, entry.r_offset + 1,
                              (uint64_t)entry.r_addend);
    hotline_spans_sort(&module->relocated);
}

static uint64_t pointer_at(const struct hotline_go_module *module, uint64_t elf_vaddr)
{
    const struct hotline_span *relocation = hotline_spans_find(&module->relocated, elf_vaddr);
    if (relocation)
        return relocation->value;
    struct hotline_cursor in =
        hotline_cursor_at(hotline_elf_loaded_bytes(module->binary, elf_vaddr), 0);
    return hotline_cursor_unsigned(&in, module->table.word_bytes);
}

static uint64_t field_at(const struct hotline_go_module *module, uint64_t description, size_t field)
{
    return pointer_at(module, description + field * module->table.word_bytes);
}

/* For a part of the table, whose header is at `header`. */
static uint64_t vaddr_of(const struct hotline_go_module *module, struct hotline_bytes part)
{
    const uint8_t *header = hotline_elf_loaded_bytes(module->binary, module->table_vaddr).data;
    return module->table_vaddr + (uint64_t)(part.data - header);
}

static bool is_description(const struct hotline_go_module *module, uint64_t elf_vaddr)
{
    return field_at(module, elf_vaddr, NAMES_FIELD) == vaddr_of(module, module->table.names);
}

/* 0 if there is none. */
static uint64_t find_description(const struct hotline_go_module *module)
{
    for (size_t i = 0; i < hotline_spans_count(&module->relocated); i++) {
        const struct hotline_span *pointer = hotline_spans_at(&module->relocated, i);
        if (pointer->value == module->table_vaddr && is_description(module, pointer->start))
            return pointer->start;
    }
    const size_t word = module->table.word_bytes;
    /* Backwards, as it is among the variables. */
    for (size_t i = module->segments.count; i--;) {
        const uint64_t start = module->segments.items[i].elf_vaddr;
        const struct hotline_bytes bytes = hotline_elf_loaded_bytes(module->binary, start);
        for (struct hotline_cursor in = hotline_cursor_at(bytes, -start % word); in.left;) {
            const uint64_t here = start + bytes.size - in.left;
            if (hotline_cursor_unsigned(&in, word) == module->table_vaddr &&
                is_description(module, here))
                return here;
        }
    }
    return 0;
}

static struct hotline_bytes inlined_calls_of(const struct hotline_go_module *module,
                                             const struct hotline_go_function *function)
{
    const bool is_relative = module->table.layout != HOTLINE_GO_1_16;
    if (!function->has_inlined_calls || (is_relative && !module->function_data))
        return (struct hotline_bytes){0};
    const uint64_t base =
        is_relative ? module->function_data : vaddr_of(module, module->table.functions);
    const uint64_t place = base + function->inlined_calls;
    return hotline_elf_loaded_bytes(module->binary,
                                    is_relative ? place : pointer_at(module, place));
}

static bool has_sound_inlined_calls(const struct hotline_go_module *module)
{
    enum {
        TRIED_FUNCTIONS = 32
    };
    size_t tried = 0;
    for (uint64_t i = 0; i < module->table.function_count && tried < TRIED_FUNCTIONS; i++) {
        struct hotline_go_function function;
        struct hotline_go_call call;
        if (!hotline_go_function_at(&module->table, i, &function) || !function.has_inlined_calls)
            continue;
        if (!hotline_go_call_at(&module->table, &function, inlined_calls_of(module, &function), 0,
                                &call))
            return false;
        tried++;
    }
    return true;
}

/* Releases keep adding fields before this one without changing the table's version. */
static void find_function_data(struct hotline_go_module *module, uint64_t description)
{
    for (size_t field = FIRST_FUNCTION_DATA_FIELD; field <= LAST_FUNCTION_DATA_FIELD; field++) {
        module->function_data = field_at(module, description, field);
        if (has_sound_inlined_calls(module))
            return;
    }
    module->function_data = 0;
}

/* A table that the module does not describe belongs to another binary, which this one embeds. */
static bool try_table(struct hotline_go_module *module, uint64_t elf_vaddr)
{
    module->table_vaddr = elf_vaddr;
    const uint64_t description = find_description(module);
    if (description && module->table.layout != HOTLINE_GO_1_16) {
        module->table.text_start = field_at(module, description, TEXT_FIELD);
        find_function_data(module, description);
    }
    return description;
}

static bool search(struct hotline_go_module *module, uint64_t start, unsigned *tries_left)
{
    const struct hotline_bytes bytes = hotline_elf_loaded_bytes(module->binary, start);
    for (size_t at = -start % 4; at + 4 < bytes.size && *tries_left; at += 4) {
        const struct hotline_bytes rest = {bytes.data + at, bytes.size - at};
        if (rest.data[3] != UINT8_MAX || !hotline_go_table_init(&module->table, rest))
            continue;
        if (try_table(module, start + at))
            return true;
        --*tries_left;
    }
    return false;
}

static bool find_table(struct hotline_go_module *module)
{
    unsigned tries_left = 16; /* each reads the whole file */
    for (size_t i = 0; i < module->binary->section_count; i++) {
        const struct hotline_section *section = &module->binary->sections[i];
        if (g_str_has_suffix(section->name, ".gopclntab"))
            return search(module, section->header.sh_addr, &tries_left);
    }
    for (size_t i = module->segments.count; i--;)
        if (search(module, module->segments.items[i].elf_vaddr, &tries_left))
            return true;
    return false;
}

struct hotline_go_module *hotline_go_module_create(struct hotline_elf *binary, uid_t builder)
{
    struct hotline_go_module *module = g_new0(struct hotline_go_module, 1);
    module->binary = binary;
    module->builder = builder;
    hotline_segments_read(binary->handle, &module->segments);
    read_relocations(module);
    if (find_table(module))
        return module;
    hotline_go_module_destroy(module);
    return NULL;
}

void hotline_go_module_destroy(struct hotline_go_module *module)
{
    if (module)
        hotline_spans_fini(&module->relocated);
    g_free(module);
}

bool hotline_go_module_function(const struct hotline_go_module *module, uint64_t elf_vaddr,
                                struct hotline_go_function *function)
{
    return hotline_go_function_find(&module->table, elf_vaddr, function);
}

void hotline_go_module_frames(const struct hotline_go_module *module, uint64_t elf_vaddr,
                              GArray *frames)
{
    const struct hotline_go_table *table = &module->table;
    struct hotline_go_function function;
    if (!hotline_go_function_find(table, elf_vaddr, &function))
        return;
    const struct hotline_bytes calls = inlined_calls_of(module, &function);
    for (struct hotline_go_call call = {.call_site = elf_vaddr}; true;) {
        const struct hotline_go_position at =
            hotline_go_position_of(table, &function, call.call_site);
        const bool is_inlined =
            at.inlined_call >= 0 &&
            hotline_go_call_at(table, &function, calls, (uint32_t)at.inlined_call, &call);
        const struct hotline_frame frame = {is_inlined ? call.callee : function.name, at.file,
                                            at.line, 0,
                                            is_inlined ? call.start_line : function.start_line};
        g_array_append_val(frames, frame);
        if (at.file)
            hotline_claim_source(at.file, module->builder, NULL);
        if (!is_inlined)
            break;
    }
    const struct hotline_go_position first =
        hotline_go_position_of(table, &function, function.start);
    hotline_claim_function(first.file, function.name, first.line);
}
