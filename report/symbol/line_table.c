/* DWARF 5, section 6.2, describes the header and the state machine. */
#include "symbol/line_table.h"

#include "elf/cursor.h"
#include "symbol/source_path.h"
#include "symbol/spans.h"

#include <dwarf.h>

/* A file, or a folder. */
struct table_entry {
    const char *name;
    uint64_t folder;
    const uint8_t *md5;
    const char *path; /* once it was asked for */
};

struct sequence {
    guint first_row;
    guint end_row;
};

struct hotline_line_table {
    bool keeps_markers;
    bool has_discriminators;
    bool is_damaged;
    const char *unit_folder;
    GArray *folders;
    GArray *files;
    GArray *rows;
    GArray *sequences;
    struct hotline_spans spans; /* values index `sequences` */
};

struct decoder {
    struct hotline_line_table *table;
    const struct hotline_dwarf_sections *sections;
    uint64_t code_start;
    size_t offset_bytes;
    uint8_t instruction_bytes;
    bool starts_as_statement;
    uint32_t line_base;
    uint8_t line_range;
    uint8_t opcode_base;
    const uint8_t *operand_counts;
    struct hotline_line_row row;
    guint first_row; /* of the sequence under way */
};

static const struct hotline_line_row initial_row = {.file = 1, .line = 1};

static void read_dwarf4_entries(struct hotline_cursor *in, bool are_files, GArray *entries)
{
    g_array_set_size(entries, 1); /* they count from 1 */
    for (struct table_entry entry = {0}; (entry.name = hotline_cursor_string(in)) && *entry.name;) {
        if (are_files) {
            entry.folder = hotline_cursor_uleb(in);
            hotline_cursor_uleb(in); /* time */
            hotline_cursor_uleb(in); /* size */
        }
        g_array_append_val(entries, entry);
    }
}

/* The assembler writes zeros for a file whose checksum it was not told. */
static const uint8_t *read_md5(struct hotline_cursor *in)
{
    const uint8_t *md5 = in->next;
    const uint64_t first = hotline_cursor_unsigned(in, 8), second = hotline_cursor_unsigned(in, 8);
    return (first || second) && !in->failed ? md5 : NULL;
}

/* A text comes back in `name`, a number in `folder`, and 16 bytes in `md5`. */
static struct table_entry read_field(const struct decoder *decoder, struct hotline_cursor *in,
                                     uint64_t form)
{
    struct table_entry field = {0};
    switch (form) {
    case DW_FORM_string:
        field.name = hotline_cursor_string(in);
        break;
    case DW_FORM_strp:
    case DW_FORM_line_strp:
        field.name = hotline_string_at(
            decoder->sections
                ->bytes[form == DW_FORM_strp ? HOTLINE_DEBUG_STR : HOTLINE_DEBUG_LINE_STR],
            hotline_cursor_unsigned(in, decoder->offset_bytes));
        break;
    case DW_FORM_udata:
        field.folder = hotline_cursor_uleb(in);
        break;
    case DW_FORM_data1:
    case DW_FORM_data2:
        field.folder = hotline_cursor_unsigned(in, form == DW_FORM_data1 ? 1 : 2);
        break;
    case DW_FORM_data4:
    case DW_FORM_data8:
        field.folder = hotline_cursor_unsigned(in, form == DW_FORM_data4 ? 4 : 8);
        break;
    case DW_FORM_data16:
        field.md5 = read_md5(in);
        break;
    case DW_FORM_block:
        hotline_cursor_skip(in, hotline_cursor_uleb(in));
        break;
    default:
        hotline_cursor_fail(in);
    }
    return field;
}

static void read_dwarf5_entries(const struct decoder *decoder, struct hotline_cursor *in,
                                GArray *entries)
{
    const uint8_t field_count = hotline_cursor_byte(in);
    const struct hotline_cursor layout = *in;
    for (int i = 0; i < 2 * field_count; i++)
        hotline_cursor_uleb(in);
    for (uint64_t count = hotline_cursor_uleb(in); count && field_count && !in->failed; count--) {
        struct hotline_cursor fields = layout;
        struct table_entry entry = {0};
        for (int i = 0; i < field_count; i++) {
            const uint64_t content = hotline_cursor_uleb(&fields);
            const struct table_entry field = read_field(decoder, in, hotline_cursor_uleb(&fields));
            if (content == DW_LNCT_path)
                entry.name = field.name;
            else if (content == DW_LNCT_directory_index)
                entry.folder = field.folder;
            else if (content == DW_LNCT_MD5)
                entry.md5 = field.md5;
        }
        g_array_append_val(entries, entry);
    }
}

static bool read_header(struct decoder *decoder, struct hotline_cursor *program)
{
    const uint64_t version = hotline_cursor_unsigned(program, 2);
    if (version >= 5)
        hotline_cursor_skip(program, 2); /* sizes of addresses and segments */
    struct hotline_cursor in =
        hotline_cursor_take(program, hotline_cursor_unsigned(program, decoder->offset_bytes));
    decoder->instruction_bytes = hotline_cursor_byte(&in);
    hotline_cursor_skip(&in, version >= 4); /* operations per instruction */
    decoder->row.is_statement = decoder->starts_as_statement = hotline_cursor_byte(&in);
    decoder->line_base = (uint32_t)hotline_cursor_signed(&in, 1);
    decoder->line_range = hotline_cursor_byte(&in);
    decoder->opcode_base = hotline_cursor_byte(&in);
    decoder->operand_counts = hotline_cursor_take(&in, decoder->opcode_base - UINT64_C(1)).next;
    if (version >= 5) {
        read_dwarf5_entries(decoder, &in, decoder->table->folders);
        read_dwarf5_entries(decoder, &in, decoder->table->files);
    } else {
        read_dwarf4_entries(&in, false, decoder->table->folders);
        read_dwarf4_entries(&in, true, decoder->table->files);
    }
    return !in.failed && version >= 2 && version <= 5 && decoder->line_range;
}

static struct hotline_line_row *row_at(const struct hotline_line_table *table, guint index)
{
    return &g_array_index(table->rows, struct hotline_line_row, index);
}

/* Of several rows for one address, the last describes the instruction. */
static void emit_row(struct decoder *decoder)
{
    const struct hotline_line_table *table = decoder->table;
    const guint count = table->rows->len;
    if (!table->keeps_markers && count > decoder->first_row &&
        row_at(table, count - 1)->elf_vaddr == decoder->row.elf_vaddr)
        *row_at(table, count - 1) = decoder->row;
    else
        g_array_append_val(table->rows, decoder->row);
    decoder->table->has_discriminators |= decoder->row.discriminator != 0;
    decoder->row.discriminator = 0;
}

static void end_sequence(struct decoder *decoder)
{
    struct hotline_line_table *table = decoder->table;
    const struct sequence sequence = {decoder->first_row, table->rows->len};
    if (sequence.first_row < sequence.end_row &&
        row_at(table, sequence.first_row)->elf_vaddr >= decoder->code_start) {
        hotline_spans_add(&table->spans, row_at(table, sequence.first_row)->elf_vaddr,
                          decoder->row.elf_vaddr, table->sequences->len);
        g_array_append_val(table->sequences, sequence);
        decoder->first_row = sequence.end_row;
    }
    g_array_set_size(table->rows, decoder->first_row);
    decoder->row = initial_row;
    decoder->row.is_statement = decoder->starts_as_statement;
}

static void run_extended(struct decoder *decoder, struct hotline_cursor *program)
{
    struct hotline_cursor in = hotline_cursor_take(program, hotline_cursor_uleb(program));
    const uint8_t opcode = hotline_cursor_byte(&in);
    if (opcode == DW_LNE_end_sequence)
        end_sequence(decoder);
    else if (opcode == DW_LNE_set_address)
        decoder->row.elf_vaddr = hotline_cursor_unsigned(&in, in.left);
    else if (opcode == DW_LNE_set_discriminator)
        decoder->row.discriminator = (uint32_t)hotline_cursor_uleb(&in);
}

static void advance(struct decoder *decoder, uint64_t instructions)
{
    decoder->row.elf_vaddr += instructions * decoder->instruction_bytes;
}

static void run_standard(struct decoder *decoder, uint8_t opcode, struct hotline_cursor *in)
{
    switch (opcode) {
    case DW_LNS_copy:
        emit_row(decoder);
        break;
    case DW_LNS_advance_pc:
        advance(decoder, hotline_cursor_uleb(in));
        break;
    case DW_LNS_advance_line:
        decoder->row.line += (uint32_t)hotline_cursor_sleb(in);
        break;
    case DW_LNS_set_file:
        decoder->row.file = (uint32_t)hotline_cursor_uleb(in);
        break;
    case DW_LNS_set_column:
        decoder->row.column = hotline_cursor_uleb(in) & INT32_MAX;
        break;
    case DW_LNS_negate_stmt:
        decoder->row.is_statement = !decoder->row.is_statement;
        break;
    case DW_LNS_const_add_pc:
        advance(decoder, (uint8_t)(UINT8_MAX - decoder->opcode_base) / decoder->line_range);
        break;
    case DW_LNS_fixed_advance_pc:
        decoder->row.elf_vaddr += hotline_cursor_unsigned(in, 2);
        break;
    default:
        for (int i = 0; i < decoder->operand_counts[opcode - 1]; i++)
            hotline_cursor_uleb(in);
    }
}

static void run_program(struct decoder *decoder, struct hotline_cursor program)
{
    while (program.left) {
        const uint8_t opcode = hotline_cursor_byte(&program);
        if (opcode >= decoder->opcode_base) {
            const uint32_t step = (uint32_t)(opcode - decoder->opcode_base);
            advance(decoder, step / decoder->line_range);
            decoder->row.line += decoder->line_base + step % decoder->line_range;
            emit_row(decoder);
        } else if (opcode == 0) {
            run_extended(decoder, &program);
        } else {
            run_standard(decoder, opcode, &program);
        }
    }
    decoder->table->is_damaged = program.failed || decoder->first_row < decoder->table->rows->len;
}

static struct hotline_line_table *create(const struct hotline_dwarf_sections *sections,
                                         uint64_t offset, const char *unit_folder,
                                         uint64_t code_start, bool keeps_markers)
{
    struct hotline_line_table *table = g_new0(struct hotline_line_table, 1);
    table->keeps_markers = keeps_markers;
    table->unit_folder = unit_folder;
    table->folders = g_array_new(FALSE, TRUE, sizeof(struct table_entry));
    table->files = g_array_new(FALSE, TRUE, sizeof(struct table_entry));
    table->rows = g_array_new(FALSE, FALSE, sizeof(struct hotline_line_row));
    table->sequences = g_array_new(FALSE, FALSE, sizeof(struct sequence));

    struct decoder decoder = {
        .table = table, .sections = sections, .code_start = code_start, .row = initial_row};
    struct hotline_cursor rest = hotline_cursor_at(sections->bytes[HOTLINE_DEBUG_LINE], offset);
    struct hotline_cursor program = hotline_cursor_record(&rest, &decoder.offset_bytes);
    if (read_header(&decoder, &program))
        run_program(&decoder, program);
    else
        table->is_damaged = true;
    hotline_spans_sort(&table->spans);
    return table;
}

struct hotline_line_table *hotline_line_table_create(const struct hotline_dwarf_sections *sections,
                                                     uint64_t offset, const char *unit_folder,
                                                     uint64_t code_start)
{
    return create(sections, offset, unit_folder, code_start, false);
}

struct hotline_line_table *
hotline_line_table_create_with_markers(const struct hotline_dwarf_sections *sections,
                                       uint64_t offset, uint64_t code_start)
{
    return create(sections, offset, NULL, code_start, true);
}

void hotline_line_table_destroy(struct hotline_line_table *table)
{
    if (!table)
        return;
    hotline_spans_fini(&table->spans);
    g_array_unref(table->sequences);
    g_array_unref(table->rows);
    g_array_unref(table->files);
    g_array_unref(table->folders);
    g_free(table);
}

const struct hotline_line_row *hotline_line_table_find(const struct hotline_line_table *table,
                                                       uint64_t elf_vaddr)
{
    const struct hotline_span *span = hotline_spans_find(&table->spans, elf_vaddr);
    if (!span)
        return NULL;
    struct sequence rows = g_array_index(table->sequences, struct sequence, span->value);
    while (rows.end_row - rows.first_row > 1) {
        const guint middle = rows.first_row + (rows.end_row - rows.first_row) / 2;
        if (row_at(table, middle)->elf_vaddr <= elf_vaddr)
            rows.first_row = middle;
        else
            rows.end_row = middle;
    }
    return row_at(table, rows.first_row);
}

size_t hotline_line_table_markers(const struct hotline_line_table *table, uint64_t elf_vaddr,
                                  const struct hotline_line_row **markers)
{
    const struct hotline_line_row *last = hotline_line_table_find(table, elf_vaddr);
    for (*markers = last;
         last && *markers > row_at(table, 0) && (*markers)[-1].elf_vaddr == elf_vaddr;)
        --*markers;
    return last ? (size_t)(last - *markers) : 0;
}

const char *hotline_line_table_folder(const struct hotline_line_table *table)
{
    return table->unit_folder;
}

bool hotline_line_table_is_damaged(const struct hotline_line_table *table)
{
    return table->is_damaged;
}

bool hotline_line_table_has_discriminators(const struct hotline_line_table *table)
{
    return table->has_discriminators;
}

const char *hotline_line_table_path(struct hotline_line_table *table, uint64_t file,
                                    GStringChunk *strings)
{
    if (file >= table->files->len)
        return NULL;
    struct table_entry *entry = &g_array_index(table->files, struct table_entry, file);
    if (entry->path || !entry->name)
        return entry->path;
    const char *folder = entry->folder < table->folders->len
                             ? g_array_index(table->folders, struct table_entry, entry->folder).name
                             : NULL;
    /* In DWARF 5, folder 0 is the unit's own. */
    const char *base = entry->folder == 0 && folder ? NULL : table->unit_folder;
    g_autofree char *path = hotline_source_path(base, folder, entry->name);
    return entry->path = g_string_chunk_insert_const(strings, path);
}

const uint8_t *hotline_line_table_md5(const struct hotline_line_table *table, uint64_t file)
{
    return file < table->files->len ? g_array_index(table->files, struct table_entry, file).md5
                                    : NULL;
}
