/* Remarks on branches and loops, for instructions and for source lines. */
#include "view/annotate/sheet.h"

#include "base/array.h"
#include "query/branch_statistics.h"

#include <math.h>

/* Of those on one line, the busiest of each kind. */
struct line_statistics {
    const struct hotline_branch_statistics *branch;
    const struct hotline_branch_statistics *loop;
};

char *hotline_sheet_line_key(const char *outer_key, const char *file, uint32_t line)
{
    return g_strdup_printf("%s%s:%u\n", outer_key, file, line);
}

static char *key_of_address(const struct hotline_sheet *sheet, uint64_t elf_vaddr)
{
    const struct hotline_frame *frames;
    char *key = g_strdup("");
    for (size_t i = hotline_symbolizer_frames(sheet->locator.symbolizer, elf_vaddr, &frames);
         i--;) {
        g_autofree char *outer = key;
        key = hotline_sheet_line_key(outer, frames[i].file ? frames[i].file : "", frames[i].line);
    }
    return key;
}

static void keep_busier(const struct hotline_branch_statistics **kept,
                        const struct hotline_branch_statistics *branch)
{
    if (!*kept || branch->executions > (*kept)->executions)
        *kept = branch;
}

void hotline_sheet_open_branches(struct hotline_sheet *sheet)
{
    sheet->statistics = hotline_branch_statistics_create(&sheet->locator, sheet->code->elf_vaddr);
    sheet->line_statistics = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    for (guint i = 0; i < sheet->statistics->len; i++) {
        const struct hotline_branch_statistics *branch =
            &g_array_index(sheet->statistics, struct hotline_branch_statistics, i);
        g_autofree char *key = key_of_address(sheet, branch->elf_vaddr);
        struct line_statistics *line = g_hash_table_lookup(sheet->line_statistics, key);
        if (!line) {
            line = g_new0(struct line_statistics, 1);
            g_hash_table_insert(sheet->line_statistics, g_steal_pointer(&key), line);
        }
        keep_busier(branch->closes_loop ? &line->loop : &line->branch, branch);
    }
}

void hotline_sheet_close_branches(struct hotline_sheet *sheet)
{
    g_clear_pointer(&sheet->line_statistics, g_hash_table_destroy);
    g_clear_pointer(&sheet->statistics, g_array_unref);
}

/* Only a branch that was never seen to go the other way gets 0 or 100. */
static int whole_percent(double share)
{
    const int rounded = (int)lround(100 * share);
    return share > 0 && share < 1 ? CLAMP(rounded, 1, 99) : rounded;
}

static void append_separator(GString *remark)
{
    if (remark->len)
        g_string_append(remark, ", ");
}

static void append_loop(GString *remark, const struct hotline_branch_statistics *branch)
{
    if (!branch || !branch->closes_loop)
        return;
    append_separator(remark);
    if (branch->trips > 0)
        g_string_append_printf(remark, "loop of %.*f trips", branch->trips < 10, branch->trips);
    else
        g_string_append(remark, "loop, seldom seen to start");
}

static int by_address(const void *left, const void *right)
{
    const struct hotline_branch_statistics *a = left, *b = right;
    return HOTLINE_COMPARE(a->elf_vaddr, b->elf_vaddr);
}

void hotline_sheet_remark_on_instruction(const struct hotline_sheet *sheet, uint64_t elf_vaddr,
                                         GString *remark)
{
    if (!sheet->statistics || !sheet->statistics->len)
        return;
    const struct hotline_branch_statistics *branch =
        bsearch(&(struct hotline_branch_statistics){.elf_vaddr = elf_vaddr},
                sheet->statistics->data, sheet->statistics->len, sizeof *branch, by_address);
    if (!branch)
        return;
    if (branch->has_bias) {
        append_separator(remark);
        g_string_append_printf(remark, "taken %d%%", whole_percent(branch->taken_share));
    }
    append_loop(remark, branch);
}

/* Compilers invert conditions freely, so a line's bias does not say which way is the usual one. */
void hotline_sheet_remark_on_line(const struct hotline_sheet *sheet, const char *key,
                                  GString *remark)
{
    const struct line_statistics *line =
        sheet->line_statistics ? g_hash_table_lookup(sheet->line_statistics, key) : NULL;
    if (!line)
        return;
    append_loop(remark, line->loop);
    /* The test that guards a loop's first trip is part of the loop. */
    if (line->branch && (!line->loop || line->branch->executions >= line->loop->executions)) {
        const int taken = whole_percent(line->branch->taken_share);
        append_separator(remark);
        g_string_append_printf(remark, "branch %d:%d", MAX(taken, 100 - taken),
                               MIN(taken, 100 - taken));
    }
}
