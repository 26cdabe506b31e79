/* CSV and JSON, which share one list of a row's fields. */
#include "view/table/table.h"

#include "view/balance_text.h"
#include "view/event_text.h"
#include "view/fields.h"
#include "view/summary.h"

#include <inttypes.h>
#include <jansson.h>
#include <string.h>

static json_t *integer_if(bool known, uint64_t value)
{
    return known ? json_integer((json_int_t)MIN(value, (uint64_t)INT64_MAX)) : json_null();
}

static void set_integer(json_t *object, const char *name, uint64_t value)
{
    json_object_set_new(object, name, integer_if(true, value));
}

static void set_real_if(json_t *object, const char *name, bool known, double value)
{
    json_object_set_new(object, name, known ? json_real(value) : json_null());
}

static void set_text(json_t *object, const char *name, const char *text)
{
    json_object_set_new(object, name, hotline_json_text(text));
}

static json_t *set_tally(json_t *object, const struct hotline_flat *flat, size_t event,
                         struct hotline_tally tally)
{
    set_integer(object, "samples", tally.samples);
    set_integer(object, "value", tally.value);
    json_object_set_new(object, "percent",
                        json_real(hotline_flat_percent(flat, event, tally.value)));
    return object;
}

static void set_miss_rate(json_t *object, struct hotline_miss_rate rate)
{
    set_real_if(object, "miss_percent", rate.known, rate.percent);
    set_real_if(object, "miss_percent_error", rate.known, rate.error);
}

static json_t *set_row_event(json_t *object, const struct hotline_flat *flat, size_t event,
                             const struct hotline_row *row)
{
    set_tally(object, flat, event, row->tallies[event]);
    if (hotline_event_is_probed(flat->events[event].event))
        set_real_if(object, "error_percent", row->tallies[event].samples,
                    hotline_flat_error_percent(flat, event, row, false));
    if (flat->events[event].has_inclusive) {
        const struct hotline_tally tally = row->inclusive[event];
        set_integer(object, "inclusive_samples", tally.samples);
        set_integer(object, "inclusive_value", tally.value);
        set_real_if(object, "inclusive_percent", true,
                    hotline_flat_percent(flat, event, tally.value));
    }
    if (flat->events[event].accesses)
        set_miss_rate(object, hotline_flat_miss_rate(flat, event, row));
    return object;
}

static void set_data(json_t *fields, const struct hotline_row *row)
{
    const struct hotline_datum *datum = row->key.datum ? row->key.datum : row->main_datum;
    const uint64_t size_bytes = datum ? datum->size_bytes : 0;
    const bool has_latency = row->latency.samples > 0;
    set_text(fields, "data", datum ? datum->region->name : NULL);
    set_text(fields, "data_kind", datum ? hotline_data_kind_name(datum->kind) : NULL);
    json_object_set_new(fields, "data_bytes", integer_if(size_bytes, size_bytes));
    set_real_if(fields, "data_percent", row->main_datum, row->main_datum_percent);
    set_real_if(fields, "mean_latency_cycles", has_latency,
                has_latency ? row->latency.cycles / row->latency.samples : 0);
    set_text(fields, "level", hotline_main_level(row->levels));
}

static void set_field(json_t *fields, const struct hotline_row *row)
{
    const struct hotline_data_field *field = row->key.field;
    const struct hotline_data_field known = field ? *field : (struct hotline_data_field){0};
    const struct hotline_call_site *site = row->main_site;
    set_text(fields, "type", known.type);
    set_text(fields, "field", known.name);
    json_object_set_new(fields, "offset", integer_if(known.name, known.offset));
    json_object_set_new(fields, "field_bytes", integer_if(field, known.size_bytes));
    json_object_set_new(fields, "type_bytes", integer_if(field, known.type_bytes));
    set_text(fields, "expression", hotline_row_expression(row));
    set_text(fields, "main_file", site ? site->file : NULL);
    json_object_set_new(fields, "main_line", integer_if(site && site->line, site ? site->line : 0));
}

static json_t *stack_json(const struct hotline_allocation *allocation)
{
    json_t *stack = json_array();
    for (size_t i = 0; allocation && i < allocation->depth; i++) {
        const struct hotline_allocation_site *site = allocation->stack[i];
        json_t *frame = json_object();
        set_text(frame, "function", site->function);
        set_text(frame, "file", site->file);
        json_object_set_new(frame, "line", integer_if(site->line, site->line));
        set_text(frame, "module", site->module->path);
        json_array_append_new(stack, frame);
    }
    return stack;
}

static void set_allocation(json_t *fields, const struct hotline_flat *flat,
                           const struct hotline_row *row)
{
    const struct hotline_allocation *made =
        row->main_datum ? row->main_datum->allocation : row->key.allocation;
    if (flat->query->grouping != HOTLINE_BY_ALLOCATION &&
        !(flat->data_event && hotline_query_wants_main_data(flat->query)))
        return;
    set_text(fields, "allocation", made ? made->name : NULL);
    set_text(fields, "allocator", made ? made->allocator : NULL);
    json_object_set_new(fields, "largest_block_bytes",
                        integer_if(made, made ? made->largest_bytes : 0));
}

static void set_rank(json_t *object, const char *name, const struct hotline_rank *rank)
{
    json_object_set_new(object, name,
                        integer_if(rank && rank->has_number, rank ? rank->number : 0));
}

static json_t *set_imbalance(json_t *object, const struct hotline_row_ranks *ranks)
{
    const struct hotline_imbalance imbalance =
        ranks ? ranks->imbalance : (struct hotline_imbalance){0};
    const struct hotline_rank *slowest = imbalance.slowest;
    set_integer(object, "rank_min", imbalance.min);
    set_real_if(object, "rank_mean", true, imbalance.mean);
    set_integer(object, "rank_max", imbalance.max);
    set_real_if(object, "imbalance", slowest, slowest ? hotline_imbalance_ratio(&imbalance) : 0);
    json_object_set_new(object, "imbalance_is_noise",
                        slowest ? json_boolean(imbalance.is_noise) : json_null());
    set_rank(object, "slowest_rank", slowest);
    set_text(object, "slowest_path", slowest ? slowest->first_run->path : NULL);
    return object;
}

static void set_ranks(json_t *fields, const struct hotline_flat *flat,
                      const struct hotline_row *row)
{
    const struct hotline_rank *rank = row->key.rank;
    if (hotline_flat_rows_compare_ranks(flat))
        set_imbalance(fields, row->ranks);
    if (flat->query->grouping != HOTLINE_BY_RANK &&
        !(hotline_query_groups_tasks(flat->query) && flat->profile->ranks->len > 1))
        return;
    set_rank(fields, "rank", rank);
    set_text(fields, "host", rank ? rank->first_run->host : NULL);
    set_text(fields, "path", rank ? rank->first_run->path : NULL);
}

static void set_states(json_t *object, const struct hotline_profile_event *event,
                       const uint64_t values[HOTLINE_STATES])
{
    const enum hotline_state last =
        hotline_event_is_wall_time(event) ? HOTLINE_STATE_BLOCKED : HOTLINE_STATE_KERNEL;
    for (enum hotline_state state = HOTLINE_STATE_USER; state <= last; state++) {
        g_autofree char *name = g_strconcat(hotline_state_name(state), "_value", NULL);
        set_integer(object, name, values[state]);
    }
}

static void set_activity(json_t *fields, const struct hotline_flat *flat,
                         const struct hotline_row *row)
{
    const enum hotline_grouping by = flat->query->grouping;
    if (by == HOTLINE_BY_COMMAND)
        set_text(fields, "command", row->key.command);
    if (by == HOTLINE_BY_REGION) {
        set_text(fields, "region", row->key.region);
        set_integer(fields, "value_with_nested",
                    MAX(row->inclusive[0].value, row->tallies[0].value));
    }
    if (by == HOTLINE_BY_STATE || by == HOTLINE_BY_WAIT)
        set_text(fields, "state", row->key.state ? hotline_state_name(row->key.state) : NULL);
    if (!hotline_flat_has_states(flat))
        return;
    set_states(fields, flat->events[0].event, row->states);
    if (hotline_event_is_wall_time(flat->events[0].event)) {
        const struct hotline_profile_wait *wait = by == HOTLINE_BY_STATE ? NULL : row->main_wait;
        set_text(fields, "system_call", wait ? wait->system_call : NULL);
        set_text(fields, "wait_object", wait ? wait->object : NULL);
    }
    if (hotline_flat_has_effort(flat)) {
        set_integer(fields, "work_value", row->effort.work);
        set_integer(fields, "wait_value", row->effort.wait);
    }
}

static json_t *row_fields(const struct hotline_flat *flat, const struct hotline_row *row)
{
    const struct hotline_row_key *key = &row->key;
    const bool has_process = key->process && key->process->name;
    const bool has_thread = key->thread && key->thread->name;
    /* A string, because many JSON readers round integers past 2^53. */
    g_autofree char *address = g_strdup_printf("0x%" PRIx64, key->address);
    json_t *fields = json_object();
    set_text(fields, "function", key->function);
    set_text(fields, "file", key->file);
    json_object_set_new(fields, "line", integer_if(key->line, key->line));
    set_text(fields, "module", key->module ? key->module->path : NULL);
    set_text(fields, "address", key->has_address ? address : NULL);
    set_text(fields, "process", has_process ? key->process->name : NULL);
    json_object_set_new(fields, "pid",
                        integer_if(has_process, has_process ? key->process->pid : 0));
    set_text(fields, "thread", has_thread ? key->thread->name : NULL);
    json_object_set_new(fields, "tid", integer_if(has_thread, has_thread ? key->thread->tid : 0));
    set_row_event(fields, flat, 0, row);
    json_object_set_new(fields, "cumulative_percent",
                        json_real(hotline_flat_percent(flat, 0, row->running_value)));
    json_object_set_new(fields, "other_functions",
                        integer_if(flat->query->grouping == HOTLINE_BY_LINE, row->other_functions));
    set_data(fields, row);
    if (flat->query->grouping == HOTLINE_BY_FIELD)
        set_field(fields, row);
    set_allocation(fields, flat, row);
    set_ranks(fields, flat, row);
    set_activity(fields, flat, row);
    if (flat->query->shape != HOTLINE_SHAPE_FLAT) {
        json_object_set_new(fields, "cumulative_percent", json_null());
        set_integer(fields, "depth", row->depth);
        json_object_set_new(fields, "inlined", json_boolean(key->is_inlined));
        json_object_set_new(fields, "recursive", json_boolean(row->is_recursive));
    }
    return fields;
}

static void set_quality(json_t *object, const struct hotline_flat_event *shown)
{
    const struct hotline_profile_event *event = shown->event;
    const struct hotline_account account = hotline_event_account(event);
    set_text(object, "precision", hotline_account_precision_name(&account));
    set_text(object, "skid_correction", hotline_culprit_name(shown->culprit));
    set_real_if(object, "skid_corrected_percent", shown->culprit,
                hotline_percent(shown->corrected_value, shown->matched.value));
    json_object_set_new(object, "running_percent", json_real(event->least_running_percent));
    json_object_set_new(object, "has_data", json_boolean(event->has_data));
    json_object_set_new(object, "has_stacks", json_boolean(event->has_stacks));
    set_real_if(object, "cut_percent", shown->has_inclusive, shown->cut_percent);
    set_text(object, "accesses", event->accesses ? event->accesses->label : NULL);
    set_miss_rate(object, event->accesses
                              ? hotline_miss_rate(event, hotline_event_sampled(event),
                                                  hotline_event_sampled(event->accesses))
                              : (struct hotline_miss_rate){0});
}

static json_t *event_json(const struct hotline_flat *flat, size_t column)
{
    const struct hotline_flat_event *shown = &flat->events[column];
    const struct hotline_profile_event *event = shown->event;
    const struct hotline_event_record *record = &event->record;
    double unsampled;
    const bool counted = hotline_event_unsampled_percent(event, &unsampled);
    json_t *object = json_object();
    set_text(object, "name", record->name);
    set_text(object, "label", event->label);
    set_text(object, "title", *record->title ? record->title : NULL);
    set_text(object, "unit", hotline_unit_name(record->unit));
    set_text(object, "method", hotline_event_method_name(event));
    set_text(object, "scope", hotline_event_scope_name(event));
    json_object_set_new(object, "period", integer_if(record->period, record->period));
    json_object_set_new(object, "frequency_hz",
                        integer_if(record->frequency_hz, record->frequency_hz));
    const struct hotline_account account = hotline_event_account(event);
    const double hz = hotline_account_achieved_hz(&account);
    set_real_if(object, "achieved_hz", hz > 0, hz);
    set_integer(object, "samples", event->total.samples);
    set_integer(object, "value", event->total.value);
    set_integer(object, "sampled_value", hotline_event_sampled(event).value);
    set_integer(object, "whole_samples", event->whole.samples);
    set_integer(object, "whole_value", event->whole.value);
    set_integer(object, "lost", event->lost_samples);
    json_object_set_new(object, "lost_percent", json_real(hotline_event_lost_percent(event)));
    set_integer(object, "throttles", event->throttles);
    json_object_set_new(object, "counted", integer_if(counted, event->counted_value));
    json_object_set_new(object, "unsampled", integer_if(counted, event->unsampled_value));
    json_object_set_new(object, "unsampled_percent", counted ? json_real(unsampled) : json_null());
    set_integer(object, "unattributed", shown->unattributed.value);
    json_object_set_new(object, "unattributed_percent",
                        json_real(hotline_flat_percent(flat, column, shown->unattributed.value)));
    set_quality(object, shown);
    if (hotline_event_measures_time(event))
        set_states(object, event, event->states);
    json_object_set_new(object, "matched", set_tally(json_object(), flat, column, shown->matched));
    return object;
}

static json_t *run_json(const struct hotline_profile_run *run)
{
    json_t *object = json_object();
    set_text(object, "path", run->path);
    set_text(object, "command", run->command);
    set_text(object, "source", run->source);
    set_text(object, "host", run->host);
    set_rank(object, "rank", run->rank);
    json_object_set_new(object, "duration_ns", integer_if(run->ended, run->end.duration_ns));
    json_object_set_new(object, "exit_status", integer_if(run->ended, run->end.exit_status));
    return object;
}

static json_t *ranks_json(const struct hotline_flat *flat)
{
    if (!flat->comparison)
        return json_null();
    json_t *object = json_object();
    set_integer(object, "count", flat->comparison->rank_count);
    set_text(object, "rows_compare", flat->query->sorts_by_inclusive ? "inclusive" : "self");
    return set_imbalance(object, &flat->ranks);
}

static json_t *time_json(const struct hotline_profile *profile)
{
    if (!hotline_time_range_is_set(profile->time))
        return json_null();
    const struct hotline_time_cover *cover = &profile->cover;
    json_t *object = json_object();
    set_integer(object, "from_ns", profile->time.from_ns);
    json_object_set_new(object, "to_ns", integer_if(profile->time.to_ns, profile->time.to_ns));
    json_object_set_new(object, "covered_from_ns", integer_if(cover->has_slices, cover->from_ns));
    json_object_set_new(object, "covered_to_ns", integer_if(cover->has_slices, cover->to_ns));
    return object;
}

static json_t *head_json(const struct hotline_flat *flat)
{
    json_t *head = json_object(), *events = json_array(), *runs = json_array();
    for (size_t i = 0; i < flat->event_count; i++)
        json_array_append_new(events, event_json(flat, i));
    for (guint i = 0; i < flat->profile->runs->len; i++)
        json_array_append_new(runs, run_json(flat->profile->runs->pdata[i]));
    g_autofree char *filter = hotline_filter_describe(&flat->query->filter);
    json_object_set(head, "event", json_array_get(events, 0));
    json_object_set_new(head, "events", events);
    json_object_set_new(head, "runs", runs);
    json_object_set_new(head, "ranks", ranks_json(flat));
    json_object_set_new(head, "rank_balance", hotline_balance_json(flat->rank_balance));
    json_object_set_new(head, "thread_balance", hotline_balance_json(flat->thread_balance));
    json_object_set_new(head, "time", time_json(flat->profile));
    set_text(head, "by", hotline_grouping_name(flat->query->grouping));
    set_text(head, "shape", hotline_shape_name(flat->query->shape));
    set_text(head, "focus", flat->query->focus);
    json_object_set_new(head, "own_code", json_boolean(flat->query->own_code));
    set_text(head, "data_event", flat->data_event ? flat->data_event->event->label : NULL);
    set_text(head, "filter", filter);
    g_autoptr(GArray) remarks = hotline_summary_remarks(flat);
    json_object_set_new(head, "remarks", hotline_remarks_json(remarks));
    json_object_set_new(head, "notes", hotline_json_texts(flat->profile->notes));
    json_object_set_new(head, "warnings", hotline_json_texts(flat->warnings));
    json_object_set_new(head, "advice", hotline_json_texts(flat->advice));
    set_integer(head, "hidden_rows", flat->hidden_count);
    return head;
}

/* Rows are written one by one, so that they are never all in memory as JSON. */
void hotline_flat_print_json(const struct hotline_flat *flat, FILE *stream)
{
    json_auto_t *head = head_json(flat);
    fputc('{', stream);
    json_dumpf(head, stream, HOTLINE_JSON_FLAGS | JSON_EMBED);
    fputs(", \"rows\": [", stream);
    for (size_t i = 0; i < flat->shown_count; i++) {
        const struct hotline_row *row = flat->rows->pdata[i];
        json_auto_t *fields = row_fields(flat, row);
        json_t *events = json_object();
        for (size_t event = 0; event < flat->event_count; event++) {
            g_autofree char *label = g_utf8_make_valid(flat->events[event].event->label, -1);
            json_object_set_new(events, label, set_row_event(json_object(), flat, event, row));
        }
        json_object_set_new(fields, "events", events);
        if (flat->query->grouping == HOTLINE_BY_ALLOCATION)
            json_object_set_new(fields, "stack", stack_json(row->key.allocation));
        fputs(i ? ",\n" : "\n", stream);
        json_dumpf(fields, stream, HOTLINE_JSON_FLAGS);
    }
    fputs("\n]}\n", stream);
}

static json_t *csv_fields(const struct hotline_flat *flat, const struct hotline_row *row)
{
    json_t *fields = row_fields(flat, row);
    set_text(fields, "event", flat->events[0].event->label);
    set_text(fields, "unit", hotline_unit_name(flat->events[0].event->record.unit));
    for (size_t event = 1; event < flat->event_count; event++) {
        json_auto_t *tally = set_row_event(json_object(), flat, event, row);
        g_autofree char *label = g_utf8_make_valid(flat->events[event].event->label, -1);
        for (void *at = json_object_iter(tally); at; at = json_object_iter_next(tally, at)) {
            g_autofree char *name = g_strconcat(label, " ", json_object_iter_key(at), NULL);
            json_object_set(fields, name, json_object_iter_value(at));
        }
    }
    return fields;
}

static void print_csv_line(const struct hotline_flat *flat, const struct hotline_row *row,
                           bool titles, FILE *stream)
{
    json_auto_t *fields = csv_fields(flat, row);
    hotline_csv_print_line(fields, titles, stream);
}

void hotline_flat_print_csv(const struct hotline_flat *flat, FILE *stream)
{
    struct hotline_row *blank = hotline_row_create((struct hotline_row_key){0}, flat->event_count);
    print_csv_line(flat, blank, true, stream);
    hotline_row_destroy(blank);
    for (size_t i = 0; i < flat->shown_count; i++)
        print_csv_line(flat, flat->rows->pdata[i], false, stream);
}
