/* A symbol does not bound a function: GCC moves unlikely code to a part of its own (f.cold), and
 * the targets of a switch are only in a table among the data. Neither is marked in the binary. So a
 * body starts as the symbol's code and grows by each cold part that it jumps into. In a function
 * with an indirect jump, any address that the code refers to is tried as a table. Every target that
 * is kept is an instruction of the body, so data that is mistaken for a table adds edges, but never
 * code of another function. */
#include "code/body.h"

#include "base/array.h"
#include "symbol/demangle.h"
#include "symbol/elf_file.h"

#include <string.h>

struct hotline_code_reader {
    struct hotline_symbolizer *symbolizer;
    const struct hotline_elf *binary;
    GHashTable *may_return; /* by the callee's address */
    GHashTable *relocated;  /* from a pointer's address to its value, where the loader sets it */
    GHashTable *pointed_to; /* the addresses that data or code holds */
};

/* Those of other modules, whose code is not at hand. */
static const char *const never_returning[] = {
    "abort",
    "exit",
    "_exit",
    "_Exit",
    "quick_exit",
    "err",
    "errx",
    "verr",
    "verrx",
    "longjmp",
    "_longjmp",
    "siglongjmp",
    "pthread_exit",
    "__longjmp_chk",
    "__assert_fail",
    "__chk_fail",
    "__stack_chk_fail",
    "__cxa_throw",
    "__cxa_rethrow",
    "__cxa_bad_cast",
    "__cxa_bad_typeid",
    "__cxa_throw_bad_array_new_length",
    "_Unwind_Resume",
    "std::terminate()",
    NULL,
};

static void *key_of(uint64_t elf_vaddr)
{
    return GSIZE_TO_POINTER(elf_vaddr);
}

/* Only little-endian processors have a decoder. */
static uint64_t read_number(const uint8_t *bytes, size_t size)
{
    uint64_t number = 0;
    memcpy(&number, bytes, size);
    return GUINT64_FROM_LE(number);
}

static void read_relocations(struct hotline_code_reader *reader,
                             const struct hotline_section *section)
{
    Elf_Data *data = elf_getdata(section->handle, NULL);
    GElf_Rela entry;
    for (int i = 0; gelf_getrela(data, i, &entry); i++)
        if (GELF_R_SYM(entry.r_info) == 0)
            g_hash_table_insert(reader->relocated, key_of(entry.r_offset),
                                key_of((uint64_t)entry.r_addend));
}

/* Relocations and dynamic symbols hold addresses as aligned words, just as variables do. */
static void read_pointers(struct hotline_code_reader *reader, const GElf_Shdr *data,
                          uint64_t code_start, uint64_t code_end)
{
    const struct hotline_bytes bytes = hotline_elf_loaded_bytes(reader->binary, data->sh_addr);
    const size_t word = sizeof(uint64_t);
    for (size_t at = -data->sh_addr % word; at + word <= MIN(bytes.size, data->sh_size);
         at += word) {
        const uint64_t value = read_number(bytes.data + at, word);
        if (value >= code_start && value < code_end)
            g_hash_table_add(reader->pointed_to, key_of(value));
    }
}

static void read_data(struct hotline_code_reader *reader)
{
    const struct hotline_elf *binary = reader->binary;
    uint64_t code_end = 0;
    for (size_t i = 0; i < binary->section_count; i++) {
        const GElf_Shdr *header = &binary->sections[i].header;
        if (header->sh_flags & SHF_EXECINSTR)
            code_end = MAX(code_end, header->sh_addr + header->sh_size);
    }
    for (size_t i = 0; i < binary->section_count; i++) {
        const GElf_Shdr *header = &binary->sections[i].header;
        if ((header->sh_flags & (SHF_ALLOC | SHF_EXECINSTR)) != SHF_ALLOC)
            continue;
        if (header->sh_type == SHT_RELA)
            read_relocations(reader, &binary->sections[i]);
        if (header->sh_type != SHT_NOBITS)
            read_pointers(reader, header, hotline_elf_code_start(binary), code_end);
    }
}

struct hotline_code_reader *hotline_code_reader_create(struct hotline_symbolizer *symbolizer)
{
    struct hotline_code_reader *reader = g_new(struct hotline_code_reader, 1);
    *reader = (struct hotline_code_reader){
        symbolizer, hotline_symbolizer_binary(symbolizer), g_hash_table_new(NULL, NULL),
        g_hash_table_new(NULL, NULL), g_hash_table_new(NULL, NULL)};
    read_data(reader);
    return reader;
}

void hotline_code_reader_destroy(struct hotline_code_reader *reader)
{
    if (!reader)
        return;
    g_hash_table_unref(reader->may_return);
    g_hash_table_unref(reader->relocated);
    g_hash_table_unref(reader->pointed_to);
    g_free(reader);
}

bool hotline_code_reader_is_pointed_to(struct hotline_code_reader *reader, uint64_t elf_vaddr)
{
    return g_hash_table_contains(reader->pointed_to, key_of(elf_vaddr));
}

static bool is_jump(const struct hotline_instruction *instruction)
{
    return instruction->flow == HOTLINE_FLOW_JUMP || instruction->flow == HOTLINE_FLOW_CONDITIONAL;
}

static bool has_way_out(const struct hotline_code *code)
{
    if (!code->count)
        return true;
    for (size_t i = 0; i < code->count; i++) {
        const struct hotline_instruction *at = &code->instructions[i];
        if (at->flow == HOTLINE_FLOW_RETURN ||
            (is_jump(at) && (!at->has_target || at->target - code->elf_vaddr >= code->bytes.size)))
            return true;
    }
    /* Assembly code may run on into the next function. */
    const struct hotline_instruction *last = &code->instructions[code->count - 1];
    return last->flow == HOTLINE_FLOW_NEXT || last->flow == HOTLINE_FLOW_CONDITIONAL ||
           last->bytes.data + last->bytes.size != code->bytes.data + code->bytes.size;
}

static bool find_if_it_returns(struct hotline_symbolizer *symbolizer, uint64_t elf_vaddr)
{
    struct hotline_function function;
    if (!hotline_symbolizer_function(symbolizer, elf_vaddr, &function))
        return true;
    if (g_str_has_suffix(function.name, "@plt")) {
        g_autofree char *name = g_strndup(function.name, strcspn(function.name, "@"));
        return !g_strv_contains(never_returning, name) && !g_str_has_prefix(name, "std::__throw_");
    }
    struct hotline_code *code = hotline_code_create_for_function(symbolizer, elf_vaddr);
    const bool returns = !code || has_way_out(code);
    hotline_code_destroy(code);
    return returns;
}

bool hotline_code_reader_may_return(struct hotline_code_reader *reader, uint64_t elf_vaddr)
{
    void *answer;
    if (!g_hash_table_lookup_extended(reader->may_return, key_of(elf_vaddr), NULL, &answer)) {
        answer = GINT_TO_POINTER(find_if_it_returns(reader->symbolizer, elf_vaddr));
        g_hash_table_insert(reader->may_return, key_of(elf_vaddr), answer);
    }
    return answer != NULL;
}

bool hotline_function_is_cold_part(const struct hotline_function *function)
{
    return strstr(function->name, ".cold") != NULL;
}

static int compare_leading_addresses(const void *left, const void *right)
{
    const uint64_t a = *(const uint64_t *)left, b = *(const uint64_t *)right;
    return HOTLINE_COMPARE(a, b);
}

const struct hotline_instruction *hotline_body_find(const struct hotline_body *body,
                                                    uint64_t elf_vaddr)
{
    const struct hotline_code all = {.instructions = body->instructions, .count = body->count};
    return hotline_code_find(&all, elf_vaddr);
}

static bool add_part(struct hotline_code_reader *reader, struct hotline_body *body,
                     uint64_t elf_vaddr)
{
    struct hotline_code *code = hotline_code_create_for_function(reader->symbolizer, elf_vaddr);
    const bool is_new =
        code && hotline_code_find(code, elf_vaddr) && !hotline_body_find(body, code->elf_vaddr);
    if (is_new) {
        body->instructions =
            g_renew(struct hotline_instruction, body->instructions, body->count + code->count);
        memcpy(body->instructions + body->count, code->instructions,
               code->count * sizeof *code->instructions);
        body->count += code->count;
        if (body->count > code->count)
            qsort(body->instructions, body->count, sizeof *body->instructions,
                  compare_leading_addresses);
    }
    hotline_code_destroy(code);
    return is_new;
}

/* Whether the address is an instruction of the body, which may gain a cold part for it. */
static bool reach(struct hotline_code_reader *reader, struct hotline_body *body, uint64_t elf_vaddr)
{
    struct hotline_function part;
    return hotline_body_find(body, elf_vaddr) ||
           (hotline_symbolizer_function(reader->symbolizer, elf_vaddr, &part) &&
            hotline_function_is_cold_part(&part) && add_part(reader, body, elf_vaddr));
}

static void add_cold_parts(struct hotline_code_reader *reader, struct hotline_body *body)
{
    /* A new part may shift the instructions up, so that some are seen twice, which is harmless. */
    for (size_t i = 0; i < body->count; i++)
        if (is_jump(&body->instructions[i]) && body->instructions[i].has_target)
            reach(reader, body, body->instructions[i].target);
}

static void find_owner(struct hotline_symbolizer *symbolizer, struct hotline_function *function)
{
    struct hotline_code *code = hotline_code_create_for_function(symbolizer, function->elf_vaddr);
    for (size_t i = 0; code && i < code->count; i++) {
        const struct hotline_instruction *at = &code->instructions[i];
        struct hotline_function other;
        if (is_jump(at) && at->has_target &&
            hotline_symbolizer_function(symbolizer, at->target, &other) &&
            other.elf_vaddr != at->target && !hotline_function_is_cold_part(&other)) {
            *function = other;
            break;
        }
    }
    hotline_code_destroy(code);
}

static char *origin_of(struct hotline_symbolizer *symbolizer, uint64_t elf_vaddr)
{
    const char *symbol = hotline_symbolizer_link_name(symbolizer, elf_vaddr);
    return symbol ? hotline_demangle_origin(symbol) : NULL;
}

/* Data that is no table may point into any cold part. A part's name tells whose it is, or else,
 * when that is an alias, its jump back. */
static bool is_foreign(struct hotline_code_reader *reader, const struct hotline_body *body,
                       uint64_t elf_vaddr)
{
    struct hotline_function part;
    if (hotline_body_find(body, elf_vaddr))
        return false;
    if (!hotline_symbolizer_function(reader->symbolizer, elf_vaddr, &part) ||
        !hotline_function_is_cold_part(&part))
        return true;
    g_autofree char *own = origin_of(reader->symbolizer, body->function.elf_vaddr);
    g_autofree char *other = origin_of(reader->symbolizer, elf_vaddr);
    if (g_strcmp0(own, other) == 0)
        return false;
    find_owner(reader->symbolizer, &part);
    return part.elf_vaddr != body->function.elf_vaddr;
}

/* A table holds either pointers or 32-bit distances from its own start. It ends at `limit`, or at
 * the first entry that leads elsewhere. */
static void read_table(struct hotline_code_reader *reader, struct hotline_body *body,
                       const struct hotline_jump_table *table, uint64_t limit, size_t entry_size)
{
    const struct hotline_bytes bytes = hotline_elf_loaded_bytes(reader->binary, table->elf_vaddr);
    const size_t size = MIN(bytes.size, limit - table->elf_vaddr);
    for (size_t at = 0; at + entry_size <= size; at += entry_size) {
        uint64_t target = read_number(bytes.data + at, entry_size);
        void *relocated = g_hash_table_lookup(reader->relocated, key_of(table->elf_vaddr + at));
        if (entry_size == sizeof(int32_t))
            target = table->elf_vaddr + (uint64_t)(int32_t)target;
        else if (relocated)
            target = GPOINTER_TO_SIZE(relocated);
        /* Clang sends the cases that cannot occur to the function's end. */
        if (target == body->function.elf_vaddr + body->function.size_bytes)
            continue;
        if (target == body->function.elf_vaddr || is_foreign(reader, body, target) ||
            !reach(reader, body, target))
            break;
        g_array_append_val(table->targets, target);
    }
}

static void add_tables(struct hotline_code_reader *reader, struct hotline_body *body)
{
    g_autoptr(GArray) references = g_array_new(false, false, sizeof(uint64_t));
    bool jumps_indirectly = false;
    for (size_t i = 0; i < body->count; i++) {
        const struct hotline_instruction *at = &body->instructions[i];
        jumps_indirectly |= is_jump(at) && !at->has_target;
        if (at->reference)
            g_array_append_val(references, at->reference);
    }
    g_array_sort(references, compare_leading_addresses);
    for (guint i = 0; jumps_indirectly && i < references->len; i++) {
        const uint64_t *start = &g_array_index(references, uint64_t, i);
        const uint64_t limit = i + 1 < references->len ? start[1] : UINT64_MAX;
        const struct hotline_jump_table table = {*start, g_array_new(false, false, sizeof *start)};
        read_table(reader, body, &table, limit, sizeof(uint64_t));
        if (!table.targets->len)
            read_table(reader, body, &table, limit, sizeof(int32_t));
        /* A single entry is a pointer, such as a PLT stub's, which will change. */
        if (table.targets->len > 1)
            g_array_append_val(body->tables, table);
        else
            g_array_unref(table.targets);
    }
}

static void clear_table(void *table)
{
    g_array_unref(((struct hotline_jump_table *)table)->targets);
}

struct hotline_body *hotline_body_create(struct hotline_code_reader *reader, uint64_t elf_vaddr)
{
    struct hotline_function function;
    if (!hotline_symbolizer_function(reader->symbolizer, elf_vaddr, &function))
        return NULL;
    if (hotline_function_is_cold_part(&function))
        find_owner(reader->symbolizer, &function);
    struct hotline_body *body = g_new0(struct hotline_body, 1);
    body->isa = hotline_code_isa(reader->symbolizer);
    body->function = function;
    body->tables = g_array_new(false, false, sizeof(struct hotline_jump_table));
    g_array_set_clear_func(body->tables, clear_table);
    if (!add_part(reader, body, function.elf_vaddr)) {
        hotline_body_destroy(body);
        return NULL;
    }
    add_cold_parts(reader, body);
    add_tables(reader, body);
    for (size_t i = 0; i < body->count; i++)
        if (body->instructions[i].reference)
            g_hash_table_add(reader->pointed_to, key_of(body->instructions[i].reference));
    return body;
}

void hotline_body_destroy(struct hotline_body *body)
{
    if (!body)
        return;
    g_array_unref(body->tables);
    g_free(body->instructions);
    g_free(body);
}
