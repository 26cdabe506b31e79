#include "runner.h"

#include "symbol/line_table.h"
#include "symbol/source_path.h"

#include <dwarf.h>

/* clang-format off */
static const uint8_t dwarf5_table[] = {
    73, 0, 0, 0, 5, 0, 8, 0, 42, 0, 0, 0,            /* length, version, sizes, header length */
    1, 1, 1, 0xfb, 14, 13, 0, 1, 1, 1, 1, 0, 0, 0, 1, 0, 0, 1,
    1, DW_LNCT_path, DW_FORM_string, 1, '/', 's', 'r', 'c', 0,
    1, DW_LNCT_path, DW_FORM_string, 2, 'z', 'e', 'r', 'o', 0, 'o', 'n', 'e', '.', 'h', 0,
    0, 3, DW_LNE_set_address, 0x00, 0x10, DW_LNS_copy,
    DW_LNS_advance_pc, 4, DW_LNS_set_file, 0, DW_LNS_advance_line, 6,
    DW_LNS_set_epilogue_begin, DW_LNS_copy,
    DW_LNS_advance_pc, 4, DW_LNS_set_column, 9, DW_LNS_copy, DW_LNS_const_add_pc,
    0, 1, DW_LNE_end_sequence,
};
/* clang-format on */

static struct hotline_line_table *decode(const uint8_t *bytes, uint64_t code_start)
{
    struct hotline_dwarf_sections sections = {0};
    sections.bytes[HOTLINE_DEBUG_LINE] = (struct hotline_bytes){bytes, sizeof dwarf5_table};
    return hotline_line_table_create(&sections, 0, "/src", code_start);
}

static void check_place(uint64_t elf_vaddr, const char *path, uint32_t line)
{
    GStringChunk *strings = g_string_chunk_new(64);
    struct hotline_line_table *table = decode(dwarf5_table, 0);
    const struct hotline_line_row *row = hotline_line_table_find(table, elf_vaddr);
    ck_assert_ptr_nonnull(row);
    ck_assert_pstr_eq(hotline_line_table_path(table, row->file, strings), path);
    ck_assert_uint_eq(row->line, line);
    hotline_line_table_destroy(table);
    g_string_chunk_free(strings);
}

START_TEST(sequences_start_on_file_1_and_file_0_is_real)
{
    check_place(0x1003, "/src/one.h", 1);
    check_place(0x1008, "/src/zero", 7);
}
END_TEST

START_TEST(an_epilogue_does_not_end_the_sequence)
{
    check_place(0x1005, "/src/zero", 7);
}
END_TEST

START_TEST(discarded_code_has_no_lines)
{
    struct hotline_line_table *table = decode(dwarf5_table, 0x1001);
    ck_assert_ptr_null(hotline_line_table_find(table, 0x1005));
    hotline_line_table_destroy(table);
}
END_TEST

START_TEST(damage_never_gives_a_row_past_the_address)
{
    for (size_t i = 0; i < sizeof dwarf5_table * 256; i++) {
        g_autofree uint8_t *bytes = g_memdup2(dwarf5_table, sizeof dwarf5_table);
        bytes[i / 256] = (uint8_t)i;
        struct hotline_line_table *table = decode(bytes, 0);
        const struct hotline_line_row *row = hotline_line_table_find(table, 0x1005);
        ck_assert(!row || row->elf_vaddr <= 0x1005);
        hotline_line_table_destroy(table);
    }
}
END_TEST

START_TEST(paths_lose_their_dots)
{
    g_autofree char *absolute = hotline_source_path("/none/build", "../src", "./a.c");
    g_autofree char *relative = hotline_source_path("./malloc", "../../include", "a.h");
    ck_assert_str_eq(absolute, "/none/src/a.c");
    ck_assert_str_eq(relative, "../include/a.h");
}
END_TEST

Suite *test_suite(void)
{
    return SUITE_OF("line_table", sequences_start_on_file_1_and_file_0_is_real,
                    an_epilogue_does_not_end_the_sequence, discarded_code_has_no_lines,
                    damage_never_gives_a_row_past_the_address, paths_lose_their_dots);
}
