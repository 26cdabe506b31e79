#include "explain/advice.h"

#include "base/quantity.h"

#include <inttypes.h>

#define KIB 1024

static void add_use(GString *evidence, const struct hotline_pattern *pattern)
{
    if (pattern->used_bytes && pattern->used_bytes <= HOTLINE_PATTERN_LINE_BYTES / 2)
        g_string_append_printf(evidence, " The program uses %u of each %u bytes fetched.",
                               pattern->used_bytes, HOTLINE_PATTERN_LINE_BYTES);
}

static char *advise_on_search(const struct hotline_costly_access *access, const char *subject,
                              GString *evidence)
{
    g_string_printf(evidence,
                    "The loop over %s halves a range or an index at each step, as a binary search "
                    "does, and each step waits for the comparison before it.",
                    subject);
    add_use(evidence, &access->pattern);
    return g_strdup(
        "Touch fewer cache lines on the way: keep the keys that are compared side by "
        "side, as in a B-tree's node, or else prefetch both places that may come next.");
}

static char *advise_on_chase(const struct hotline_costly_access *access, const char *subject,
                             GString *evidence)
{
    if (access->is_search)
        return advise_on_search(access, subject, evidence);
    const unsigned chain = access->pattern.chain;
    g_string_printf(evidence,
                    "The address of %s comes from the load before it, so the processor waits for "
                    "one miss at a time",
                    subject);
    if (chain == HOTLINE_MOST_CHAINED_MISSES)
        g_string_append_printf(evidence, ", at least %u in a row", chain);
    g_string_append_c(evidence, '.');
    add_use(evidence, &access->pattern);
    if (chain && chain < HOTLINE_MOST_CHAINED_MISSES)
        return g_strdup("Prefetch it for several items at once, as soon as their addresses are "
                        "known, or else store it where the pointer to it now is.");
    if (access->is_plain_element)
        return g_strdup("Follow several independent chains in one loop, so that their misses "
                        "overlap.");
    if (chain)
        return g_strdup("Keep the nodes in an array, in the order in which they are visited.");
    return g_strdup("Follow fewer pointers: use an array for a list, a B-tree for a search tree, "
                    "and open addressing for a hash table.");
}

static char *list_fields(const GPtrArray *fields)
{
    GString *list = g_string_new("");
    for (guint i = 0; i < fields->len; i++)
        g_string_append_printf(list, "%s%s",
                               !i                     ? ""
                               : i + 1 == fields->len ? " and "
                                                      : ", ",
                               (const char *)fields->pdata[i]);
    return g_string_free(list, false);
}

static char *advise_on_sparse_use(const struct hotline_costly_access *access, const char *subject,
                                  const GPtrArray *fields, GString *evidence)
{
    g_string_printf(evidence, "The loop over %s uses %u of each %u bytes fetched.", subject,
                    access->pattern.used_bytes, HOTLINE_PATTERN_LINE_BYTES);
    if (access->field && access->type_bytes)
        g_string_append_printf(evidence, " Each %s takes %" PRIu64 " bytes.", access->type,
                               access->type_bytes);
    else
        g_string_append_printf(evidence, " It steps by %u bytes.", access->pattern.stride_bytes);
    if (!fields->len)
        return g_strdup("Move the values that this loop uses to an array of their own.");
    g_autofree char *names = list_fields(fields);
    return g_strdup_printf("Move %s to an array of %s own.", names,
                           fields->len == 1 ? "its" : "their");
}

static char *advise_on_stride(const struct hotline_costly_access *access, const char *subject,
                              GString *evidence)
{
    const uint32_t stride = access->pattern.stride_bytes;
    const bool is_round = stride % KIB == 0;
    char number[HOTLINE_QUANTITY_TEXT_BYTES];
    g_string_printf(evidence, "The loop over %s steps by ", subject);
    if (stride)
        g_string_append_printf(evidence, "%s %s",
                               hotline_count_text(is_round ? stride / KIB : stride, number),
                               is_round ? "KiB" : "bytes");
    else
        g_string_append(evidence, "a distance that is set at run time");
    g_string_append(evidence, ", so each step fetches another cache line.");
    add_use(evidence, &access->pattern);
    return g_strdup("Make the inner loop walk adjacent elements: swap the loops or transpose the "
                    "array, or else work in tiles that fit the cache.");
}

static char *advise_on_random_access(const struct hotline_costly_access *access,
                                     const char *subject, GString *evidence)
{
    g_string_printf(evidence,
                    "The addresses of %s follow no order, so the processor cannot fetch them "
                    "ahead, but they do not wait for an earlier miss.",
                    subject);
    add_use(evidence, &access->pattern);
    return g_strdup("Work out the address some 16 accesses early and prefetch it "
                    "(__builtin_prefetch), or else sort the accesses by address.");
}

static char *name_data(const struct hotline_costly_access *access)
{
    if (access->expression)
        return g_strdup(access->expression);
    if (access->type && access->field)
        return g_strdup_printf("%s.%s", access->type, access->field);
    return access->datum ? g_strdup(access->datum->region->name) : NULL;
}

/* Neither a kind of memory, such as [heap], nor a long type in place of a name does. */
static bool fits_a_sentence(const char *data)
{
    return data && *data != '[' && !strpbrk(data, "< ");
}

/* The user cannot change a library's loop, only what it is given. */
static void adapt_to_library(const struct hotline_costly_access *access,
                             struct hotline_memory_finding *finding)
{
    const bool follows_pointers = finding->kind == HOTLINE_FINDING_POINTER_CHASE ||
                                  finding->kind == HOTLINE_FINDING_RANDOM_ACCESS;
    g_autofree char *general = finding->advice;
    const char *advice = general;
    if (access->task == HOTLINE_TASK_ALLOCATE)
        advice = "These misses are the allocator's own: allocate and free fewer small blocks, by "
                 "reusing them or taking them from a pool.";
    else if (access->task == HOTLINE_TASK_SORT && follows_pointers)
        advice = "Keep each key, or its first bytes, in the array that is sorted, so that a "
                 "comparison need not look elsewhere.";
    const char *hint = " To find your line that calls this library, record with --cache -g.";
    finding->advice = g_strconcat(advice, access->lacks_caller ? hint : "", NULL);
}

struct hotline_memory_finding hotline_advise(enum hotline_finding_kind kind,
                                             const struct hotline_costly_access *access,
                                             const GPtrArray *fields)
{
    struct hotline_memory_finding finding = {.kind = kind,
                                             .site = hotline_costly_access_place(access),
                                             .inside = access->caller ? access->site : NULL,
                                             .type = g_strdup(access->type),
                                             .field = g_strdup(access->field),
                                             .data = name_data(access),
                                             .allocation =
                                                 hotline_finding_allocation(access->datum)};
    const char *subject = fits_a_sentence(finding.data) ? finding.data : "this data";
    GString *evidence = g_string_new("");
    finding.advice =
        kind == HOTLINE_FINDING_POINTER_CHASE ? advise_on_chase(access, subject, evidence)
        : kind == HOTLINE_FINDING_SPARSE_USE
            ? advise_on_sparse_use(access, subject, fields, evidence)
        : kind == HOTLINE_FINDING_STRIDE ? advise_on_stride(access, subject, evidence)
                                         : advise_on_random_access(access, subject, evidence);
    adapt_to_library(access, &finding);
    if (access->is_from_code)
        g_string_append(evidence, " This is read from the loop's instructions.");
    finding.evidence = g_string_free(evidence, false);
    return finding;
}
