/* CSV and JSON, which share one list of a row's fields. */
#include "view/diff.h"

#include "view/fields.h"

#include <math.h>

static json_t *line_or_null(uint32_t line)
{
    return line ? json_integer(line) : json_null();
}

static json_t *numbers_of(const struct hotline_diff_row *row)
{
    const struct hotline_tally before = row->tallies[HOTLINE_BEFORE],
                               after = row->tallies[HOTLINE_AFTER];
    return json_pack("{sI sI sI sI sI so sf ss sb}", "before", (json_int_t)before.value, "after",
                     (json_int_t)after.value, "before_samples", (json_int_t)before.samples,
                     "after_samples", (json_int_t)after.samples, "change", (json_int_t)row->change,
                     "change_percent", isinf(row->percent) ? json_null() : json_real(row->percent),
                     "margin", row->margin, "verdict", hotline_verdict_name(row->verdict),
                     "significant", hotline_diff_row_is_significant(row));
}

static json_t *row_fields(const struct hotline_diff_row *row)
{
    json_t *fields = json_pack("{so so so so so}", "function", hotline_json_text(row->function),
                               "file", hotline_json_text(row->file), "before_line",
                               line_or_null(row->lines[HOTLINE_BEFORE]), "after_line",
                               line_or_null(row->lines[HOTLINE_AFTER]), "module",
                               hotline_json_text(row->module));
    json_object_update_new(fields, numbers_of(row));
    return fields;
}

static json_t *side_json(const struct hotline_flat *flat)
{
    const struct hotline_profile_run *run = flat->profile->runs->pdata[0];
    const struct hotline_profile_event *event = flat->events->event;
    return json_pack(
        "{so so so ss ss ss sf so}", "path", hotline_json_text(run->path), "command",
        hotline_json_text(run->command), "event", hotline_json_text(event->record.name), "unit",
        hotline_unit_name(event->record.unit), "method", hotline_method_name(event->record.method),
        "scope", hotline_scope_name(event->record.scope), "lost_percent",
        hotline_event_lost_percent(event), "notes", hotline_json_texts(flat->profile->notes));
}

void hotline_diff_print_json(const struct hotline_diff *diff, FILE *stream)
{
    json_t *rows = json_array();
    for (size_t i = 0; i < diff->shown_count; i++)
        json_array_append_new(rows, row_fields(diff->rows->pdata[i]));
    json_auto_t *all =
        json_pack("{so so ss sb si so so sI so}", "before", side_json(diff->flats[HOTLINE_BEFORE]),
                  "after", side_json(diff->flats[HOTLINE_AFTER]), "by",
                  hotline_grouping_name(diff->request->query.grouping), "exact",
                  diff->noise.is_exact, "confidence_percent", HOTLINE_DIFF_CONFIDENCE_PERCENT,
                  "total", numbers_of(&diff->total), "warnings", hotline_json_texts(diff->warnings),
                  "hidden_rows", (json_int_t)(diff->rows->len - diff->shown_count), "rows", rows);
    json_dumpf(all, stream, HOTLINE_JSON_FLAGS);
    fputc('\n', stream);
}

static void print_csv_line(const struct hotline_diff *diff, const struct hotline_diff_row *row,
                           bool titles, FILE *stream)
{
    const struct hotline_profile_event *event = diff->noise.events[HOTLINE_AFTER];
    json_auto_t *fields = row_fields(row);
    json_object_set_new(fields, "event", hotline_json_text(event->label));
    json_object_set_new(fields, "unit", json_string(hotline_unit_name(event->record.unit)));
    hotline_csv_print_line(fields, titles, stream);
}

void hotline_diff_print_csv(const struct hotline_diff *diff, FILE *stream)
{
    print_csv_line(diff, &diff->total, true, stream);
    for (size_t i = 0; i < diff->shown_count; i++)
        print_csv_line(diff, diff->rows->pdata[i], false, stream);
}
