/* Remarks on branches and loops, for instructions and for source lines. */
#include "view/annotate_sheet.h"

#include "base/array.h"
#include "model/branch_habits.h"

#include <math.h>

/* Of those on one line, the busiest of each kind. */
struct line_habits {
    const struct hotline_branch_habit *branch;
    const struct hotline_branch_habit *loop;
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

static void keep_busier(const struct hotline_branch_habit **kept,
                        const struct hotline_branch_habit *habit)
{
    if (!*kept || habit->executions > (*kept)->executions)
        *kept = habit;
}

void hotline_sheet_open_branches(struct hotline_sheet *sheet)
{
    sheet->habits = hotline_branch_habits_create(&sheet->locator, sheet->code->elf_vaddr);
    sheet->line_habits = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    for (guint i = 0; i < sheet->habits->len; i++) {
        const struct hotline_branch_habit *habit =
            &g_array_index(sheet->habits, struct hotline_branch_habit, i);
        g_autofree char *key = key_of_address(sheet, habit->elf_vaddr);
        struct line_habits *line = g_hash_table_lookup(sheet->line_habits, key);
        if (!line) {
            line = g_new0(struct line_habits, 1);
            g_hash_table_insert(sheet->line_habits, g_steal_pointer(&key), line);
        }
        keep_busier(habit->closes_loop ? &line->loop : &line->branch, habit);
    }
}

void hotline_sheet_close_branches(struct hotline_sheet *sheet)
{
    g_clear_pointer(&sheet->line_habits, g_hash_table_destroy);
    g_clear_pointer(&sheet->habits, g_array_unref);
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

static void append_loop(GString *remark, const struct hotline_branch_habit *habit)
{
    if (!habit || !habit->closes_loop)
        return;
    append_separator(remark);
    if (habit->trips > 0)
        g_string_append_printf(remark, "loop of %.*f trips", habit->trips < 10, habit->trips);
    else
        g_string_append(remark, "loop, seldom seen to start");
}

static int by_address(const void *left, const void *right)
{
    const struct hotline_branch_habit *a = left, *b = right;
    return HOTLINE_COMPARE(a->elf_vaddr, b->elf_vaddr);
}

void hotline_sheet_remark_on_instruction(const struct hotline_sheet *sheet, uint64_t elf_vaddr,
                                         GString *remark)
{
    guint index;
    if (!g_array_binary_search(sheet->habits,
                               &(struct hotline_branch_habit){.elf_vaddr = elf_vaddr}, by_address,
                               &index))
        return;
    const struct hotline_branch_habit *habit =
        &g_array_index(sheet->habits, struct hotline_branch_habit, index);
    if (habit->has_bias) {
        append_separator(remark);
        g_string_append_printf(remark, "taken %d%%", whole_percent(habit->taken_share));
    }
    append_loop(remark, habit);
}

/* Compilers invert conditions freely, so a line's bias does not say which way is the usual one. */
void hotline_sheet_remark_on_line(const struct hotline_sheet *sheet, const char *key,
                                  GString *remark)
{
    const struct line_habits *line =
        sheet->line_habits ? g_hash_table_lookup(sheet->line_habits, key) : NULL;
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
