/* One problem shows at several instructions: a loop is unrolled, or reads two members of a node. So
 * those of one kind that are close together and touch the same data make one finding, which is
 * worded after the costliest. */
#include "explain/patterns.h"

#include "explain/advice.h"

/* So many instructions may share a problem. */
#define MOST_INSTRUCTIONS 32
#define NEARBY_LINES 4
/* Without a type, a longer step is taken for a matrix's row and a shorter for a struct. */
#define LARGEST_STRUCT_BYTES 512
/* A loop that is unrolled steps over several structs. */
#define MOST_UNROLLING 8
#define MOST_SPARSE_BYTES (HOTLINE_PATTERN_LINE_BYTES / 2)

struct access_group {
    enum hotline_finding_kind kind;
    const struct hotline_costly_access *costliest;
    double value;
    GPtrArray *fields;
    uint64_t field_bytes; /* of those together */
};

static bool is_sequential(const struct hotline_pattern *pattern)
{
    return pattern->kind == HOTLINE_PATTERN_STRIDED && pattern->used_bytes > MOST_SPARSE_BYTES;
}

static bool steps_over_structs(const struct hotline_costly_access *access)
{
    const uint32_t stride = access->pattern.stride_bytes;
    if (!stride)
        return false;
    if (access->field && access->type_bytes)
        return stride <= MOST_UNROLLING * access->type_bytes;
    return access->is_plain_element ? stride < HOTLINE_PATTERN_LINE_BYTES
                                    : stride <= LARGEST_STRUCT_BYTES;
}

/* False if it is none. */
static bool find_kind(const struct hotline_costly_access *access, enum hotline_finding_kind *kind)
{
    const struct hotline_pattern *pattern = &access->pattern;
    *kind = pattern->kind == HOTLINE_PATTERN_DEPENDENT   ? HOTLINE_FINDING_POINTER_CHASE
            : pattern->kind == HOTLINE_PATTERN_SCATTERED ? HOTLINE_FINDING_RANDOM_ACCESS
            : steps_over_structs(access)                 ? HOTLINE_FINDING_SPARSE_USE
                                                         : HOTLINE_FINDING_STRIDE;
    return pattern->kind && !access->is_thin && pattern->kind != HOTLINE_PATTERN_NEARBY &&
           !is_sequential(pattern) &&
           (pattern->kind != HOTLINE_PATTERN_STRIDED || pattern->used_bytes);
}

/* UINT32_MAX if they are not in one function. Without lines, all of a function is one place. */
static uint32_t lines_apart(const struct hotline_call_site *left,
                            const struct hotline_call_site *right)
{
    const struct hotline_call_site *a = hotline_finding_line(left);
    const struct hotline_call_site *b = hotline_finding_line(right);
    if (a->file != b->file || (a->function != b->function && (!a->line || a->line != b->line)) ||
        (!a->line && !a->function->name && left != right))
        return UINT32_MAX;
    return MAX(a->line, b->line) - MIN(a->line, b->line);
}

static bool belong_together(const struct hotline_costly_access *a,
                            const struct hotline_costly_access *b)
{
    const struct hotline_call_site *first = hotline_costly_access_place(a);
    const struct hotline_call_site *second = hotline_costly_access_place(b);
    if (!a->caller != !b->caller)
        return !lines_apart(first, second) && a->datum == b->datum;
    /* One call may lead to all of a large library, and so to several problems. */
    if (a->caller && lines_apart(first, second))
        return false;
    if (a->caller && a->site->function == b->site->function && a->datum == b->datum)
        return true;
    const uint32_t apart = lines_apart(a->site, b->site);
    if (!apart || apart == UINT32_MAX)
        return !apart;
    if (a->field && b->field)
        return strcmp(a->type, b->type) == 0;
    return apart <= NEARBY_LINES && a->datum == b->datum;
}

static struct access_group *group_for(GArray *groups, enum hotline_finding_kind kind,
                                      const struct hotline_costly_access *access)
{
    for (guint i = 0; i < groups->len; i++) {
        struct access_group *group = &g_array_index(groups, struct access_group, i);
        if (group->kind == kind && belong_together(group->costliest, access))
            return group;
    }
    const struct access_group group = {kind, access, 0, g_ptr_array_new(), 0};
    g_array_append_val(groups, group);
    return &g_array_index(groups, struct access_group, groups->len - 1);
}

static void join(struct access_group *group, const struct hotline_costly_access *access)
{
    group->value += access->value;
    if (access->field && g_strcmp0(access->type, group->costliest->type) == 0 &&
        !g_ptr_array_find_with_equal_func(group->fields, access->field, g_str_equal, NULL)) {
        g_ptr_array_add(group->fields, (void *)access->field);
        group->field_bytes += access->field_bytes;
    }
}

/* Only the first member that a loop touches in a line misses, and so has its name here. */
static bool uses_other_fields(const struct access_group *group)
{
    const struct hotline_costly_access *access = group->costliest;
    return group->fields->len &&
           group->field_bytes * HOTLINE_PATTERN_LINE_BYTES * 3 / 2 <=
               access->pattern.used_bytes * MIN(access->type_bytes, HOTLINE_PATTERN_LINE_BYTES);
}

static bool is_explained(const GArray *findings, const struct hotline_costly_access *access)
{
    for (guint i = 0; i < findings->len; i++) {
        const struct hotline_call_site *site =
            g_array_index(findings, struct hotline_memory_finding, i).site;
        if (!lines_apart(site, access->site) ||
            (access->caller && !lines_apart(site, access->caller)))
            return true;
    }
    return false;
}

double hotline_explain_patterns(const struct hotline_calls *calls,
                                const struct hotline_profile_event *cost, double least_value,
                                GArray *findings)
{
    g_autoptr(GArray) accesses =
        hotline_costly_accesses(calls, cost, least_value / MOST_INSTRUCTIONS);
    g_autoptr(GArray) groups = g_array_new(false, false, sizeof(struct access_group));
    double sequential_value = 0;
    for (guint i = 0; i < accesses->len; i++) {
        const struct hotline_costly_access *access =
            &g_array_index(accesses, struct hotline_costly_access, i);
        enum hotline_finding_kind kind;
        if (is_sequential(&access->pattern))
            sequential_value += access->value;
        else if (find_kind(access, &kind) && !is_explained(findings, access))
            join(group_for(groups, kind, access), access);
    }
    for (guint i = 0; i < groups->len; i++) {
        const struct access_group *group = &g_array_index(groups, struct access_group, i);
        if (uses_other_fields(group))
            g_ptr_array_add(group->fields, (void *)"the other members that this loop uses");
        struct hotline_memory_finding finding =
            hotline_advise(group->kind, group->costliest, group->fields);
        finding.value = group->value;
        g_array_append_val(findings, finding);
        g_ptr_array_unref(group->fields);
    }
    return sequential_value;
}
