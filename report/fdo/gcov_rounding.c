#include "fdo/gcov_rounding.h"

#include <math.h>

#define NO_ARC G_MAXUINT
#define LARGEST_FLOW 0x1p40

struct hotline_gcov_paths {
    const struct hotline_gcov_function *function;
    guint *way_in, *way_out; /* for each block, an arc */
};

/* Breadth first, from the entry along the arcs or from the exit against them. */
static guint *find_ways(const struct hotline_gcov_function *function, guint root)
{
    const bool forwards = root == HOTLINE_GCOV_ENTRY;
    const guint count = function->blocks->len;
    guint *ways = g_new(guint, count);
    guint *first = g_new(guint, count), *queue = g_new(guint, count);
    guint *next = g_new(guint, function->arcs->len);
    for (guint i = 0; i < count; i++)
        ways[i] = first[i] = NO_ARC;
    for (guint i = 0; i < function->arcs->len; i++) {
        const struct hotline_gcov_arc *arc = hotline_gcov_arc_at(function, i);
        guint *list = &first[forwards ? arc->from : arc->to];
        next[i] = *list;
        *list = i;
    }
    queue[0] = root;
    for (guint done = 0, queued = 1; done < queued; done++)
        for (guint i = first[queue[done]]; i != NO_ARC; i = next[i]) {
            const struct hotline_gcov_arc *arc = hotline_gcov_arc_at(function, i);
            const guint block = forwards ? arc->to : arc->from;
            if (ways[block] == NO_ARC) {
                ways[block] = i;
                queue[queued++] = block;
            }
        }
    g_free(first);
    g_free(queue);
    g_free(next);
    return ways;
}

struct hotline_gcov_paths *hotline_gcov_paths_create(const struct hotline_gcov_function *function)
{
    struct hotline_gcov_paths *paths = g_new(struct hotline_gcov_paths, 1);
    *paths = (struct hotline_gcov_paths){function, find_ways(function, HOTLINE_GCOV_ENTRY),
                                         find_ways(function, HOTLINE_GCOV_EXIT)};
    return paths;
}

void hotline_gcov_paths_destroy(struct hotline_gcov_paths *paths)
{
    if (!paths)
        return;
    g_free(paths->way_in);
    g_free(paths->way_out);
    g_free(paths);
}

bool hotline_gcov_paths_pass(const struct hotline_gcov_paths *paths, guint block)
{
    return (block == HOTLINE_GCOV_ENTRY || paths->way_in[block] != NO_ARC) &&
           (block == HOTLINE_GCOV_EXIT || paths->way_out[block] != NO_ARC);
}

/* Reaching the exit closes a cycle. */
static guint head_of(const struct hotline_gcov_function *function, guint arc)
{
    const guint to = hotline_gcov_arc_at(function, arc)->to;
    return to == HOTLINE_GCOV_EXIT ? HOTLINE_GCOV_ENTRY : to;
}

static guint fullest_arc(const struct hotline_gcov_function *function, guint index,
                         const uint64_t *left)
{
    const struct hotline_gcov_block *block = hotline_gcov_block_at(function, index);
    guint fullest = NO_ARC;
    for (guint i = block->first_arc; i < block->end_arc; i++)
        if (left[i] > (fullest == NO_ARC ? 0 : left[fullest]))
            fullest = i;
    return fullest;
}

/* Moves whole cycles from `left` to `counts`. What leads nowhere is an error of rounding. */
static void move_cycles(const struct hotline_gcov_function *function, uint64_t *left,
                        uint64_t *counts)
{
    guint *path = g_new(guint, function->blocks->len);       /* of arcs */
    guint *positions = g_new0(guint, function->blocks->len); /* in it, from 1 */
    for (guint start = 0; start < function->blocks->len; start++)
        for (guint block = start, length = 0;;) {
            guint kept = length - 1;
            if (positions[block]) {
                kept = positions[block] - 1;
                uint64_t least = UINT64_MAX;
                for (guint i = kept; i < length; i++)
                    least = MIN(least, left[path[i]]);
                for (guint i = kept; i < length; i++) {
                    left[path[i]] -= least;
                    counts[path[i]] += least;
                }
            } else if ((path[length] = fullest_arc(function, block, left)) != NO_ARC) {
                positions[block] = length + 1;
                block = head_of(function, path[length++]);
                continue;
            } else if (length) {
                left[path[kept]] = 0;
            } else {
                break;
            }
            while (length > kept) {
                block = hotline_gcov_arc_at(function, path[--length])->from;
                positions[block] = 0;
            }
        }
    g_free(path);
    g_free(positions);
}

static void mark_reached(const struct hotline_gcov_function *function, const uint64_t *counts,
                         guint start, bool *is_reached)
{
    g_autoptr(GArray) waiting = g_array_new(FALSE, FALSE, sizeof(guint));
    g_array_append_val(waiting, start);
    is_reached[start] = true;
    for (guint done = 0; done < waiting->len; done++) {
        const struct hotline_gcov_block *block =
            hotline_gcov_block_at(function, g_array_index(waiting, guint, done));
        for (guint i = block->first_arc; i < block->end_arc; i++) {
            const guint to = hotline_gcov_arc_at(function, i)->to;
            if (counts[i] && !is_reached[to]) {
                is_reached[to] = true;
                g_array_append_val(waiting, to);
            }
        }
    }
}

/* Samples can show a long loop and miss the one time that it was entered. */
static void enter_loops(const struct hotline_gcov_paths *paths, uint64_t *counts)
{
    const struct hotline_gcov_function *function = paths->function;
    bool *is_reached = g_new0(bool, function->blocks->len);
    mark_reached(function, counts, HOTLINE_GCOV_ENTRY, is_reached);
    for (guint i = 0; i < function->arcs->len; i++) {
        const guint block = hotline_gcov_arc_at(function, i)->from;
        if (!counts[i] || is_reached[block])
            continue;
        for (guint at = block; at != HOTLINE_GCOV_ENTRY;
             at = hotline_gcov_arc_at(function, paths->way_in[at])->from)
            counts[paths->way_in[at]]++;
        for (guint at = block; at != HOTLINE_GCOV_EXIT;
             at = hotline_gcov_arc_at(function, paths->way_out[at])->to)
            counts[paths->way_out[at]]++;
        mark_reached(function, counts, block, is_reached);
    }
    g_free(is_reached);
}

uint64_t *hotline_gcov_round(const struct hotline_gcov_paths *paths, const double *flows)
{
    const guint arc_count = paths->function->arcs->len;
    uint64_t *left = g_new(uint64_t, arc_count);
    for (guint i = 0; i < arc_count; i++)
        left[i] = flows[i] >= 1 ? (uint64_t)round(fmin(flows[i], LARGEST_FLOW)) : 0;
    uint64_t *counts = g_new0(uint64_t, arc_count);
    move_cycles(paths->function, left, counts);
    enter_loops(paths, counts);
    g_free(left);
    return counts;
}
