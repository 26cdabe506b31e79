/* A function as instructions, each run of them under its source line. */
#include "view/annotate/sheet.h"

#include "symbol/function_name.h"

#include <inttypes.h>

#define CONTEXT_INSTRUCTIONS 8

/* One more row than there are instructions holds the samples beyond the last of them. */
static struct hotline_heat *heat_by_instruction(const struct hotline_sheet *sheet)
{
    const struct hotline_code *code = sheet->code;
    const size_t events = sheet->calls->event_count;
    struct hotline_heat *heat = g_new0(struct hotline_heat, (code->count + 1) * events);
    size_t i = 0;
    for (GTreeNode *node = g_tree_node_first(sheet->listing->addresses); node;
         node = g_tree_node_next(node)) {
        const struct hotline_spot *spot = g_tree_node_key(node);
        while (i < code->count &&
               code->instructions[i].elf_vaddr + code->instructions[i].bytes.size <= spot->number)
            i++;
        hotline_sheet_add_heat(sheet, &heat[i * events], spot->heat);
    }
    return heat;
}

static bool *find_jump_targets(const struct hotline_code *code)
{
    bool *is_target = g_new0(bool, code->count + 1);
    for (size_t i = 0; i < code->count; i++) {
        const struct hotline_instruction *jump = &code->instructions[i];
        const struct hotline_instruction *target =
            jump->has_target && jump->flow != HOTLINE_FLOW_CALL
                ? hotline_code_find(code, jump->target)
                : NULL;
        if (target)
            is_target[target - code->instructions] = true;
    }
    return is_target;
}

static char *describe_target(const struct hotline_sheet *sheet,
                             const struct hotline_instruction *from)
{
    struct hotline_function function;
    if (!from->has_target)
        return NULL;
    if (from->flow != HOTLINE_FLOW_CALL && hotline_code_find(sheet->code, from->target))
        return g_strdup_printf("%s to %" PRIx64, from->target > from->elf_vaddr ? "down" : "up",
                               from->target);
    if (!hotline_symbolizer_function(sheet->locator.symbolizer, from->target, &function))
        return NULL;
    return from->target == function.elf_vaddr
               ? g_strdup(function.name)
               : g_strdup_printf("%s+0x%" PRIx64, function.name, from->target - function.elf_vaddr);
}

static void print_line_if_new(const struct hotline_sheet *sheet, uint64_t elf_vaddr,
                              struct hotline_frame *previous)
{
    const struct hotline_frame *frame;
    const size_t count = hotline_symbolizer_frames(sheet->locator.symbolizer, elf_vaddr, &frame);
    const bool is_new =
        frame->line != previous->line || g_strcmp0(frame->file, previous->file) != 0;
    *previous = *frame;
    if (!is_new)
        return;
    g_autoptr(GString) text = g_string_new("(no line)");
    g_autofree char *remark = NULL;
    if (frame->file && frame->line) {
        g_autofree char *name = g_path_get_basename(frame->file);
        g_autofree char *line = hotline_source_text(
            hotline_sources_file(sheet->sources, sheet->locator.module, frame->file, frame->line),
            frame->line);
        g_string_printf(text, "%s:%u%s%s", name, frame->line, line ? "  " : "",
                        line ? g_strchug(line) : "");
    }
    if (count > 1 && frame->function) {
        g_autofree char *bare = hotline_function_name_bare(frame->function);
        remark = g_strdup_printf("%s, inlined under line %u", bare, frame[count - 1].line);
    }
    hotline_sheet_print_row(
        sheet,
        (struct hotline_sheet_row){.text = text->str, .ink = HOTLINE_INK_BOLD, .remark = remark});
}

static void print_instruction(const struct hotline_sheet *sheet,
                              const struct hotline_instruction *instruction,
                              const struct hotline_heat *heat, bool is_target)
{
    g_autofree char *address = g_strdup_printf("%" PRIx64, instruction->elf_vaddr);
    g_autofree char *assembly = sheet->code->isa->format(instruction);
    g_autofree char *text = g_strdup_printf("%c   %s", is_target ? '>' : ' ', assembly);
    g_autofree char *target = describe_target(sheet, instruction);
    g_autoptr(GString) remark = g_string_new(target);
    hotline_sheet_remark_on_instruction(sheet, instruction->elf_vaddr, remark);
    hotline_sheet_print_row(sheet, (struct hotline_sheet_row){.heat = heat,
                                                              .place = address,
                                                              .text = text,
                                                              .remark = remark->str,
                                                              .instruction = instruction});
}

void hotline_sheet_print_code(const struct hotline_sheet *sheet)
{
    const struct hotline_code *code = sheet->code;
    const size_t events = sheet->calls->event_count;
    g_autofree struct hotline_heat *heat = heat_by_instruction(sheet);
    g_autofree struct hotline_heat *folded = g_new0(struct hotline_heat, events);
    bool *is_target = find_jump_targets(code), *shown = g_new0(bool, code->count + 1);
    for (size_t i = 0; i < code->count; i++)
        shown[i] = hotline_sheet_is_warm(sheet, &heat[i * events]);
    hotline_sheet_widen(sheet, shown, code->count, CONTEXT_INSTRUCTIONS);
    struct hotline_frame previous = {0};
    size_t folded_count = 0, decoded_bytes = 0;
    for (size_t i = 0; i < code->count; i++) {
        decoded_bytes += code->instructions[i].bytes.size;
        if (shown[i]) {
            hotline_sheet_print_fold(sheet, folded, 0, folded_count, "instruction");
            print_line_if_new(sheet, code->instructions[i].elf_vaddr, &previous);
            print_instruction(sheet, &code->instructions[i], &heat[i * events], is_target[i]);
        } else {
            hotline_sheet_add_heat(sheet, folded, &heat[i * events]);
            previous = (struct hotline_frame){0};
        }
        folded_count = shown[i] ? 0 : folded_count + 1;
    }
    hotline_sheet_print_fold(sheet, folded, 0, folded_count, "instruction");
    hotline_sheet_print_fold(sheet, &heat[code->count * events], 0,
                             code->bytes.size - decoded_bytes, "undecoded byte");
    g_free(shown);
    g_free(is_target);
}
