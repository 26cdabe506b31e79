#include "view/balance_text.h"

#include "query/event_account.h"
#include "view/fields.h"

#define MOST_WORKERS_LISTED 4
/* Less waiting than this is not worth a word, unless the work is uneven. */
#define NOTABLE_WAIT_PERCENT 2
#define NOTABLE_UNPLACED_PERCENT 10

static const char *noun_of(const struct hotline_balance *balance)
{
    return balance->runtime == HOTLINE_RUNTIME_MPI ? "rank" : "thread";
}

static uint32_t number_of(const struct hotline_worker *worker)
{
    return worker->thread ? worker->thread->tid : worker->rank->number;
}

static void append_verdict(GString *text, const struct hotline_balance *balance)
{
    const struct hotline_worker *first = hotline_balance_worker(balance, 0);
    const char *noun = noun_of(balance);
    const size_t awaited = balance->awaited_count, others = balance->workers->len - awaited;
    if (!awaited)
        g_string_append_printf(text, "%zu %ss wait for one another, none much more than the rest",
                               others, noun);
    else
        g_string_append_printf(text, "%zu %s%s for %s %u", others, noun,
                               balance->is_guess
                                   ? (others == 1 ? " seems to wait" : "s seem to wait")
                                   : (others == 1 ? " waits" : "s wait"),
                               noun, number_of(first));
    if (awaited > 1)
        g_string_append_printf(text, " and %zu more like it", awaited - 1);
    if (first->thread && first->rank->has_number)
        g_string_append_printf(text, " in rank %u", first->rank->number);
}

static void append_call(GString *text, const struct hotline_balance *balance)
{
    const struct hotline_runtime_call *call = &balance->call;
    const char *runtime = balance->runtime == HOTLINE_RUNTIME_MPI ? "MPI" : "OpenMP";
    if (call->has_stack && !call->name && !call->caller) {
        g_string_append(text, ", mostly at the end of a parallel region or for the next one");
    } else if (call->has_stack) {
        g_string_append_printf(text, ", %s %s", balance->call_has_most ? "mostly in" : "longest in",
                               call->name ? call->name : runtime);
        g_autofree char *file = call->file ? g_path_get_basename(call->file) : NULL;
        if (file)
            g_string_append_printf(text, " at %s:%u", file, call->line);
        if (call->caller)
            g_string_append_printf(text, " (%s)", call->caller);
    } else {
        for (guint i = 0; i < call->likely->len; i++)
            g_string_append_printf(text, "%s%s", i ? " or " : ", probably in ",
                                   (const char *)call->likely->pdata[i]);
        if (balance->runtime == HOTLINE_RUNTIME_OPENMP && call->likely->len)
            g_string_append(text, " or at the end of a parallel region");
        if (!call->likely->len)
            g_string_append_printf(text, ", in %s", call->name ? call->name : runtime);
        g_string_append(text, "; record with -g for the call and its line");
    }
}

static void describe_worker(const struct hotline_balance *balance, size_t index, GArray *remarks)
{
    const struct hotline_worker *worker = hotline_balance_worker(balance, index);
    char work[HOTLINE_QUANTITY_TEXT_BYTES], wait[HOTLINE_QUANTITY_TEXT_BYTES];
    g_autofree char *text =
        g_strdup_printf("%s %u: work %s, wait %s", noun_of(balance), number_of(worker),
                        hotline_value_text(balance->event, worker->effort.work, work),
                        hotline_value_text(balance->event, worker->effort.wait, wait));
    /* Yielding to other threads is time in the kernel, which a user may not sample. */
    g_autofree char *whole =
        hotline_percent(worker->unplaced, worker->effort.work + worker->effort.wait) <
                NOTABLE_UNPLACED_PERCENT
            ? g_strdup(text)
            : g_strdup_printf("%s, %s that may be either", text,
                              hotline_value_text(balance->event, worker->unplaced, work));
    hotline_remarks_add(remarks, HOTLINE_REMARK_DETAIL, "", "%s", whole);
}

static void describe_workers(const struct hotline_balance *balance, GArray *remarks)
{
    const guint count = balance->workers->len;
    for (guint i = 0; i < MIN(count, MOST_WORKERS_LISTED) - 1; i++)
        describe_worker(balance, i, remarks);
    describe_worker(balance, count - 1, remarks);
    g_autofree char *rest = g_strdup_printf("--by %s shows all %u", noun_of(balance), count);
    if (count > MOST_WORKERS_LISTED)
        hotline_remarks_add(remarks, HOTLINE_REMARK_DETAIL, "", "%s", rest);
}

void hotline_balance_describe(const struct hotline_balance *balance, bool lists_workers,
                              GArray *remarks)
{
    if (!balance ||
        (!balance->awaited_count &&
         hotline_percent(balance->effort.wait, balance->effort.work + balance->effort.wait) <
             NOTABLE_WAIT_PERCENT))
        return;
    g_autoptr(GString) text = g_string_new("");
    append_verdict(text, balance);
    append_call(text, balance);
    hotline_remarks_add(remarks, HOTLINE_REMARK_KEY, "Waiting", "%s", text->str);
    if (lists_workers)
        describe_workers(balance, remarks);
    if (balance->runtime == HOTLINE_RUNTIME_OPENMP && !hotline_event_is_wall_time(balance->event))
        hotline_remarks_add(
            remarks, HOTLINE_REMARK_CAVEAT, "",
            "a wait counts only while it spins; 'record --wall' adds the time asleep");
}

static json_t *number_if(bool known, uint64_t number)
{
    return known ? json_integer((json_int_t)number) : json_null();
}

json_t *hotline_balance_json(const struct hotline_balance *balance)
{
    if (!balance)
        return json_null();
    json_t *members = json_array();
    for (guint i = 0; i < balance->workers->len; i++) {
        const struct hotline_worker *worker = hotline_balance_worker(balance, i);
        json_array_append_new(members,
                              json_pack("{so so sI sI sb}", "rank",
                                        number_if(worker->rank->has_number, worker->rank->number),
                                        "tid", number_if(worker->thread, number_of(worker)),
                                        "work_value", (json_int_t)worker->effort.work, "wait_value",
                                        (json_int_t)worker->effort.wait, "awaited",
                                        i < balance->awaited_count));
    }
    const struct hotline_runtime_call *call = &balance->call;
    return json_pack(
        "{so so so so so so so so}", "awaited",
        number_if(balance->awaited_count, number_of(hotline_balance_worker(balance, 0))), "call",
        hotline_json_text(call->name), "function", hotline_json_text(call->caller), "file",
        hotline_json_text(call->file), "line", number_if(call->line, call->line), "call_value",
        number_if(call->has_stack, balance->call_value), "likely_calls",
        call->likely ? hotline_json_texts(call->likely) : json_array(), "members", members);
}
