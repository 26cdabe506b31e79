#include "view/remarks.h"

#include "view/fields.h"

#include <string.h>

static void clear_remark(void *remark)
{
    g_free(((struct hotline_remark *)remark)->text);
}

GArray *hotline_remarks_create(void)
{
    GArray *remarks = g_array_new(false, false, sizeof(struct hotline_remark));
    g_array_set_clear_func(remarks, clear_remark);
    return remarks;
}

void hotline_remarks_add(GArray *remarks, enum hotline_remark_kind kind, const char *label,
                         const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    const struct hotline_remark remark = {kind, label, g_strdup_vprintf(format, arguments), false};
    va_end(arguments);
    g_array_append_val(remarks, remark);
}

void hotline_remarks_add_notes(GArray *remarks, const struct hotline_profile *profile)
{
    g_autoptr(GHashTable) caveats = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < profile->caveats->len; i++)
        g_hash_table_add(caveats, profile->caveats->pdata[i]);
    for (guint i = 0; i < profile->notes->len; i++) {
        const char *note = profile->notes->pdata[i];
        hotline_remarks_add(remarks,
                            g_hash_table_contains(caveats, note) ? HOTLINE_REMARK_CAVEAT
                                                                 : HOTLINE_REMARK_DETAIL,
                            "Note", "%s", note);
    }
}

static void print(const struct hotline_remark *remark, const struct hotline_terminal *terminal)
{
    hotline_terminal_item(
        terminal, strcmp(remark->label, "Warning") == 0 ? HOTLINE_INK_WARM : HOTLINE_INK_BOLD,
        remark->label, remark->text);
}

void hotline_remarks_print_above(GArray *remarks, size_t lines,
                                 const struct hotline_terminal *terminal)
{
    for (guint i = 0; i < remarks->len; i++) {
        struct hotline_remark *remark = hotline_remark_at(remarks, i);
        if (!terminal->is_verbose) {
            const size_t needed = hotline_terminal_item_lines(terminal, remark->text);
            if ((remark->kind != HOTLINE_REMARK_KEY && remark->kind != HOTLINE_REMARK_CONTEXT) ||
                needed > lines)
                continue;
            lines -= needed;
        }
        print(remark, terminal);
        remark->is_printed = true;
    }
}

bool hotline_remarks_have(const GArray *remarks, const char *text)
{
    for (guint i = 0; i < remarks->len; i++)
        if (strcmp(hotline_remark_at(remarks, i)->text, text) == 0)
            return true;
    return false;
}

void hotline_remarks_move_below(const GArray *remarks, GArray *footer)
{
    for (guint i = 0; i < remarks->len; i++) {
        const struct hotline_remark *remark = hotline_remark_at(remarks, i);
        if (remark->kind >= HOTLINE_REMARK_KEY && !remark->is_printed &&
            !hotline_remarks_have(footer, remark->text))
            hotline_remarks_add(footer, remark->kind, *remark->label ? remark->label : "Note", "%s",
                                remark->text);
    }
}

void hotline_remarks_print_footer(const GArray *footer, const struct hotline_terminal *terminal)
{
    if (footer->len)
        fputc('\n', terminal->stream);
    for (guint i = 0; i < footer->len; i++)
        print(hotline_remark_at(footer, i), terminal);
}

json_t *hotline_remarks_json(const GArray *remarks)
{
    json_t *array = json_array();
    const char *label = "";
    for (guint i = 0; i < remarks->len; i++) {
        const struct hotline_remark *remark = hotline_remark_at(remarks, i);
        label = *remark->label ? remark->label : label;
        json_array_append_new(
            array, json_pack("{ss so}", "label", label, "text", hotline_json_text(remark->text)));
    }
    return array;
}
