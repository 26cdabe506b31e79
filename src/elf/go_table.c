/* Go's runtime/symtab.go defines the structures: pcHeader, functab, _func and inlinedCall. A header
 * points to five parts. The last is a sorted index of functions followed by their records, and a
 * record points to small programs that give a value, such as the line, for each address. */
#include "elf/go_table.h"

#include "elf/cursor.h"

enum {
    INLINING_PROGRAM_INDEX = 2, /* PCDATA_InlTreeIndex */
    INLINED_CALLS_INDEX = 3,    /* FUNCDATA_InlTree */
};

static bool read_layout(struct hotline_cursor *in, enum hotline_go_layout *layout)
{
    const uint64_t magic = hotline_cursor_unsigned(in, 6); /* with two bytes of padding */
    *layout = magic == 0xfffffffa   ? HOTLINE_GO_1_16
              : magic == 0xfffffff0 ? HOTLINE_GO_1_18
                                    : HOTLINE_GO_1_20;
    return *layout != HOTLINE_GO_1_20 || magic == 0xfffffff1;
}

/* 1.16 has addresses and offsets of a word where its successors have offsets of 32 bits. */
static size_t field_bytes(const struct hotline_go_table *table)
{
    return table->layout == HOTLINE_GO_1_16 ? table->word_bytes : 4;
}

bool hotline_go_table_init(struct hotline_go_table *table, struct hotline_bytes bytes)
{
    struct hotline_cursor in = hotline_cursor_at(bytes, 0);
    *table = (struct hotline_go_table){0};
    if (!read_layout(&in, &table->layout))
        return false;
    table->instruction_bytes = hotline_cursor_byte(&in);
    const size_t word = table->word_bytes = hotline_cursor_byte(&in);
    if ((word != 4 && word != 8) || !table->instruction_bytes || table->instruction_bytes > 4)
        return false;
    table->function_count = hotline_cursor_unsigned(&in, word);
    hotline_cursor_skip(&in, word); /* the number of files */
    if (table->layout != HOTLINE_GO_1_16)
        table->text_start = hotline_cursor_unsigned(&in, word);
    struct hotline_bytes *const parts[] = {&table->names, &table->unit_files, &table->paths,
                                           &table->programs, &table->functions};
    for (size_t i = 0; i < sizeof parts / sizeof *parts; i++) {
        const uint64_t offset = hotline_cursor_unsigned(&in, word);
        if (!offset || offset >= bytes.size || (i && bytes.data + offset < parts[i - 1]->data))
            return false;
        *parts[i] = (struct hotline_bytes){bytes.data + offset, bytes.size - offset};
        if (i)
            parts[i - 1]->size -= parts[i]->size;
    }
    return table->function_count &&
           table->function_count < table->functions.size / (2 * field_bytes(table));
}

static uint64_t number_at(struct hotline_bytes bytes, uint64_t offset, size_t size_bytes)
{
    struct hotline_cursor in = hotline_cursor_at(bytes, offset);
    return hotline_cursor_unsigned(&in, size_bytes);
}

/* The index has one more entry, for the end of the last function. */
static uint64_t start_of(const struct hotline_go_table *table, uint64_t index)
{
    const size_t field = field_bytes(table);
    return (table->layout == HOTLINE_GO_1_16 ? 0 : table->text_start) +
           number_at(table->functions, 2 * index * field, field);
}

/* NULL unless a name starts there. */
static const char *name_at(const struct hotline_go_table *table, uint64_t offset)
{
    const char *name = hotline_string_at(table->names, offset);
    return name && *name && (!offset || !name[-1]) ? name : NULL;
}

/* `in` is at the record's array of `count` references to data. */
static void find_inlined_calls(const struct hotline_go_table *table, struct hotline_cursor in,
                               uint8_t count, struct hotline_go_function *function)
{
    if (count <= INLINED_CALLS_INDEX || !function->inlining_program)
        return;
    const size_t field = field_bytes(table);
    const uint64_t offset = table->functions.size - in.left;
    const uint64_t slot = (offset + field - 1) / field * field + INLINED_CALLS_INDEX * field;
    function->inlined_calls =
        table->layout == HOTLINE_GO_1_16 ? slot : number_at(table->functions, slot, field);
    function->has_inlined_calls = function->inlined_calls != UINT32_MAX;
}

bool hotline_go_function_at(const struct hotline_go_table *table, uint64_t index,
                            struct hotline_go_function *function)
{
    const size_t field = field_bytes(table);
    *function = (struct hotline_go_function){.start = start_of(table, index),
                                             .end = start_of(table, index + 1)};
    struct hotline_cursor in = hotline_cursor_at(
        table->functions, number_at(table->functions, (2 * index + 1) * field, field));
    hotline_cursor_skip(&in, field); /* its start again */
    function->name = name_at(table, hotline_cursor_unsigned(&in, 4));
    hotline_cursor_skip(&in, 8); /* size of arguments, return for defer */
    function->frame_program = (uint32_t)hotline_cursor_unsigned(&in, 4);
    function->file_program = (uint32_t)hotline_cursor_unsigned(&in, 4);
    function->line_program = (uint32_t)hotline_cursor_unsigned(&in, 4);
    const uint64_t program_count = hotline_cursor_unsigned(&in, 4);
    function->first_file = (uint32_t)hotline_cursor_unsigned(&in, 4);
    if (table->layout == HOTLINE_GO_1_20)
        function->start_line = (uint32_t)hotline_cursor_unsigned(&in, 4);
    hotline_cursor_skip(&in, 3); /* flags */
    const uint8_t data_count = hotline_cursor_byte(&in);
    struct hotline_cursor programs = hotline_cursor_take(&in, 4 * program_count);
    hotline_cursor_skip(&programs, sizeof(uint32_t) * INLINING_PROGRAM_INDEX);
    function->inlining_program = (uint32_t)hotline_cursor_unsigned(&programs, 4);
    find_inlined_calls(table, in, data_count, function);
    return index < table->function_count && function->name && !in.failed &&
           function->start < function->end;
}

bool hotline_go_function_find(const struct hotline_go_table *table, uint64_t elf_vaddr,
                              struct hotline_go_function *function)
{
    uint64_t low = 0, high = table->function_count;
    while (high - low > 1) {
        const uint64_t middle = low + (high - low) / 2;
        if (start_of(table, middle) <= elf_vaddr)
            low = middle;
        else
            high = middle;
    }
    return hotline_go_function_at(table, low, function) && function->start <= elf_vaddr &&
           elf_vaddr < function->end;
}

/* A program is pairs of a change of the value, in zigzag form, and of a length of code. Returns -1
 * where it gives no value. */
static int32_t run_program(const struct hotline_go_table *table, uint32_t program,
                           uint64_t into_function)
{
    struct hotline_cursor in = hotline_cursor_at(table->programs, program);
    uint32_t value = UINT32_MAX;
    for (uint64_t end = 0; program && in.left;) {
        const uint32_t change = (uint32_t)hotline_cursor_uleb(&in);
        if (!change && end)
            break;
        value += -(change & 1) ^ change >> 1;
        end += hotline_cursor_uleb(&in) * table->instruction_bytes;
        if (into_function < end)
            return (int32_t)value;
    }
    return -1;
}

struct hotline_go_position hotline_go_position_of(const struct hotline_go_table *table,
                                                  const struct hotline_go_function *function,
                                                  uint64_t elf_vaddr)
{
    const uint64_t into = elf_vaddr - function->start;
    const int32_t file = run_program(table, function->file_program, into);
    const int32_t line = run_program(table, function->line_program, into);
    struct hotline_go_position position = {
        .inlined_call = run_program(table, function->inlining_program, into)};
    struct hotline_cursor path =
        hotline_cursor_at(table->unit_files, 4 * ((uint64_t)function->first_file + (uint32_t)file));
    if (file >= 0 && line >= 0 && path.left >= 4)
        position.file = hotline_string_at(table->paths, hotline_cursor_unsigned(&path, 4));
    position.line = position.file ? (uint32_t)line : 0;
    return position;
}

int32_t hotline_go_frame_bytes(const struct hotline_go_table *table,
                               const struct hotline_go_function *function, uint64_t elf_vaddr)
{
    return run_program(table, function->frame_program, elf_vaddr - function->start);
}

bool hotline_go_call_at(const struct hotline_go_table *table,
                        const struct hotline_go_function *function, struct hotline_bytes calls,
                        uint32_t index, struct hotline_go_call *call)
{
    const bool is_short = table->layout == HOTLINE_GO_1_20;
    struct hotline_cursor in =
        hotline_cursor_at(calls, (uint64_t)index * (is_short ? 16 : 20) + (is_short ? 4 : 12));
    call->callee = name_at(table, hotline_cursor_unsigned(&in, 4));
    const uint64_t into = hotline_cursor_unsigned(&in, 4);
    call->call_site = function->start + into;
    call->start_line = is_short ? (uint32_t)hotline_cursor_unsigned(&in, 4) : 0;
    /* A call's own callers come before it in the list, which also makes every chain end. */
    return call->callee && !in.failed && into < function->end - function->start &&
           run_program(table, function->inlining_program, into) < (int64_t)index;
}
