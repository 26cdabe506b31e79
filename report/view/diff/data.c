/* CSV and JSON, which share one list of a row's fields. */
#include "view/diff/print.h"

#include "query/event_account.h"
#include "view/fields.h"
#include "view/summary.h"

#include <math.h>

static json_t *null_for_zero(uint64_t number)
{
    return number ? json_integer((json_int_t)number) : json_null();
}

json_t *hotline_diff_numbers_json(const struct hotline_diff_row *row)
{
    const struct hotline_tally *sums = row->evidence.sums;
    return json_pack("{sI sI sI sI sI so sf ss sb}", "before",
                     (json_int_t)row->values[HOTLINE_BEFORE], "after",
                     (json_int_t)row->values[HOTLINE_AFTER], "before_samples",
                     (json_int_t)sums[HOTLINE_BEFORE].samples, "after_samples",
                     (json_int_t)sums[HOTLINE_AFTER].samples, "change", (json_int_t)row->change,
                     "change_percent", isinf(row->percent) ? json_null() : json_real(row->percent),
                     "margin", row->margin, "verdict", hotline_verdict_name(row->verdict),
                     "significant", hotline_diff_row_is_significant(row));
}

static json_t *row_fields(const struct hotline_diff *diff, const struct hotline_diff_row *row)
{
    json_t *fields = json_pack("{so so so so so}", "function", hotline_json_text(row->function),
                               "file", hotline_json_text(row->file), "before_line",
                               null_for_zero(row->lines[HOTLINE_BEFORE]), "after_line",
                               null_for_zero(row->lines[HOTLINE_AFTER]), "module",
                               hotline_json_text(row->module));
    if (diff->request->query.grouping == HOTLINE_BY_REGION)
        json_object_set_new(fields, "region", hotline_json_text(row->region));
    json_object_update_new(fields, hotline_diff_numbers_json(row));
    json_object_set_new(fields, "state",
                        hotline_json_text(row->state ? hotline_state_name(row->state) : NULL));
    return fields;
}

/* The highest of any file, or null if one is incomplete. */
static json_t *exit_status_json(const struct hotline_diff_side *side)
{
    uint32_t status = 0;
    for (guint i = 0; i < side->endings->len; i++) {
        const struct hotline_ending *ending =
            &g_array_index(side->endings, struct hotline_ending, i);
        if (ending->cut_path)
            return json_null();
        status = MAX(status, ending->exit_status);
    }
    return json_integer(status);
}

static json_t *side_json(const struct hotline_diff *diff, enum hotline_side which)
{
    const struct hotline_diff_side *side = &diff->sides[which];
    g_autoptr(GArray) remarks = hotline_summary_remarks(diff->flats[which]);
    const struct hotline_profile_run *run = side->profile->runs->pdata[0];
    const struct hotline_profile_event *event = side->event;
    return json_pack(
        "{so so so ss ss ss sf sf so sI so so}", "path", hotline_json_text(run->path), "command",
        hotline_json_text(run->command), "event", hotline_json_text(event->record.name), "unit",
        hotline_unit_name(event->record.unit), "method", hotline_event_method_name(event), "scope",
        hotline_scope_name(event->record.scope), "lost_percent", hotline_event_lost_percent(event),
        "unplaced_percent",
        hotline_percent(hotline_event_unplaced_value(event), event->total.value), "exit_status",
        exit_status_json(side), "run_count", (json_int_t)side->runs->len, "notes",
        hotline_json_texts(side->profile->notes), "remarks", hotline_remarks_json(remarks));
}

static json_t *gate_json(const struct hotline_gate *gate)
{
    if (!gate)
        return json_null();
    return json_pack("{sf ss so so so}", "threshold_percent", gate->most_percent, "result",
                     hotline_gate_result_name(gate->result), "reason",
                     hotline_json_text(gate->reason), "needed_value",
                     null_for_zero(gate->needed_value), "needed_runs",
                     null_for_zero(gate->needed_runs));
}

json_t *hotline_diff_json(const struct hotline_diff *diff, const struct hotline_gate *gate)
{
    json_t *rows = json_array();
    for (size_t i = 0; i < diff->shown_count; i++)
        json_array_append_new(rows, row_fields(diff, diff->rows->pdata[i]));
    return json_pack("{so so ss sb si so so so sI so}", "before", side_json(diff, HOTLINE_BEFORE),
                     "after", side_json(diff, HOTLINE_AFTER), "by",
                     hotline_grouping_name(diff->request->query.grouping), "exact",
                     diff->noise.is_exact, "confidence_percent", HOTLINE_DIFF_CONFIDENCE_PERCENT,
                     "total", hotline_diff_numbers_json(&diff->total), "gate", gate_json(gate),
                     "warnings", hotline_json_texts(diff->warnings), "hidden_rows",
                     (json_int_t)(diff->rows->len - diff->shown_count), "rows", rows);
}

void hotline_diff_print_json(const struct hotline_diff *diff, const struct hotline_gate *gate,
                             FILE *stream)
{
    json_auto_t *all = hotline_diff_json(diff, gate);
    json_dumpf(all, stream, HOTLINE_JSON_FLAGS);
    fputc('\n', stream);
}

static void print_csv_line(const struct hotline_diff *diff, const struct hotline_diff_row *row,
                           bool titles, FILE *stream)
{
    const struct hotline_profile_event *event = diff->noise.events[HOTLINE_AFTER];
    json_auto_t *fields = row_fields(diff, row);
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
