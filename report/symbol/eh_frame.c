/* The format is in the Linux Standard Base, "Exception Frames". libdwarf finds it only through
 * section headers, and keeps an object for each entry where we need two numbers. */
#include "symbol/eh_frame.h"

#include "symbol/cursor.h"

#include <dwarf.h>

struct table {
    struct hotline_bytes bytes;
    uint64_t elf_vaddr;
    size_t address_bytes;
};

enum {
    ENCODING_FORMAT = 0x0f,
    ENCODING_BASE = 0x70
};

static uint64_t read_value(const struct table *table, struct hotline_cursor *in, uint8_t encoding)
{
    switch (encoding & ENCODING_FORMAT) {
    case DW_EH_PE_absptr:
        return hotline_cursor_unsigned(in, table->address_bytes);
    case DW_EH_PE_uleb128:
        return hotline_cursor_uleb(in);
    case DW_EH_PE_sleb128:
        return hotline_cursor_sleb(in);
    case DW_EH_PE_udata2:
    case DW_EH_PE_udata4:
    case DW_EH_PE_udata8:
        return hotline_cursor_unsigned(in, (size_t)1 << ((encoding & 7) - 1));
    case DW_EH_PE_sdata2:
    case DW_EH_PE_sdata4:
    case DW_EH_PE_sdata8:
        return hotline_cursor_signed(in, (size_t)1 << ((encoding & 7) - 1));
    default:
        hotline_cursor_fail(in);
        return 0;
    }
}

static uint64_t read_pointer(const struct table *table, struct hotline_cursor *in, uint8_t encoding)
{
    const uint64_t here = table->elf_vaddr + (uint64_t)(in->next - table->bytes.data);
    const uint64_t value = read_value(table, in, encoding);
    if ((encoding & ENCODING_BASE) == DW_EH_PE_pcrel)
        return here + value;
    if (encoding & ENCODING_BASE)
        hotline_cursor_fail(in);
    return value;
}

/* How the entries that share this common information entry encode their addresses. */
static uint8_t address_encoding(const struct table *table, uint64_t cie_offset)
{
    size_t offset_bytes;
    struct hotline_cursor rest = hotline_cursor_at(table->bytes, cie_offset);
    struct hotline_cursor cie = hotline_cursor_record(&rest, &offset_bytes);
    const uint64_t id = hotline_cursor_unsigned(&cie, 4);
    const uint8_t version = hotline_cursor_byte(&cie);
    const char *augmentation = hotline_cursor_string(&cie);
    if (id != 0 || !augmentation)
        return DW_EH_PE_omit;
    if (*augmentation != 'z')
        return DW_EH_PE_absptr;
    hotline_cursor_uleb(&cie); /* code alignment */
    hotline_cursor_sleb(&cie); /* data alignment */
    if (version == 1)          /* return address register */
        hotline_cursor_byte(&cie);
    else
        hotline_cursor_uleb(&cie);
    hotline_cursor_uleb(&cie); /* size of the augmentation data */
    for (const char *letter = augmentation; *letter; letter++) {
        if (*letter == 'R')
            return hotline_cursor_byte(&cie);
        if (*letter == 'L')
            hotline_cursor_byte(&cie);
        else if (*letter == 'P')
            read_value(table, &cie, hotline_cursor_byte(&cie));
    }
    return DW_EH_PE_absptr;
}

static struct table table_at(const struct hotline_elf *elf, uint64_t elf_vaddr)
{
    return (struct table){hotline_elf_loaded_bytes(elf, elf_vaddr), elf_vaddr,
                          elf->header.e_ident[EI_CLASS] == ELFCLASS64 ? 8 : 4};
}

static struct table find_table(struct hotline_elf *elf)
{
    const struct hotline_section *section = hotline_elf_section(elf, ".eh_frame");
    if (section) {
        struct table table = table_at(elf, section->header.sh_addr);
        table.bytes.size = MIN(table.bytes.size, section->header.sh_size);
        return table;
    }
    GElf_Phdr segment;
    for (int i = 0; gelf_getphdr(elf->handle, i, &segment); i++) {
        if (segment.p_type != PT_GNU_EH_FRAME)
            continue;
        const struct table header = table_at(elf, segment.p_vaddr);
        struct hotline_cursor in = hotline_cursor_at(header.bytes, 1);
        const uint8_t encoding = hotline_cursor_byte(&in);
        if (hotline_cursor_skip(&in, 2))
            return table_at(elf, read_pointer(&header, &in, encoding));
    }
    return (struct table){0};
}

void hotline_eh_frame_read(struct hotline_elf *binary, struct hotline_spans *functions)
{
    const struct table table = find_table(binary);
    struct hotline_cursor rest = hotline_cursor_at(table.bytes, 0);
    for (;;) {
        size_t offset_bytes;
        struct hotline_cursor entry = hotline_cursor_record(&rest, &offset_bytes);
        if (entry.left == 0)
            break;
        const uint64_t offset = (uint64_t)(entry.next - table.bytes.data);
        const uint64_t back_to_cie = hotline_cursor_unsigned(&entry, 4);
        if (back_to_cie == 0)
            continue;
        const uint8_t encoding = address_encoding(&table, offset - back_to_cie);
        const uint64_t start = read_pointer(&table, &entry, encoding);
        const uint64_t size_bytes = read_value(&table, &entry, encoding);
        if (!entry.failed && start)
            hotline_spans_add(functions, start, start + size_bytes, 0);
    }
    hotline_spans_sort(functions);
}
