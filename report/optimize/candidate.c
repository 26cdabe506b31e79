#include "optimize/candidate.h"

#include "cmdline/say.h"
#include "optimize/files.h"
#include "optimize/process.h"

static void destroy_rewrite(void *pointer)
{
    struct hotline_rewrite *rewrite = pointer;
    g_free(rewrite->profile);
    g_strfreev(rewrite->options);
    g_free(rewrite);
}

struct hotline_candidate *hotline_candidate_create(const struct hotline_optimize_job *job,
                                                   const char *name)
{
    struct hotline_candidate *candidate = g_new(struct hotline_candidate, 1);
    *candidate = (struct hotline_candidate){
        .name = g_strdup(name),
        .compiled = candidate,
        .rewrites = g_ptr_array_new_with_free_func(destroy_rewrite),
        .copies = g_build_filename(job->scratch, name, NULL),
        .log_ratios = {g_array_new(FALSE, FALSE, sizeof(double)),
                       g_array_new(FALSE, FALSE, sizeof(double))},
    };
    g_mkdir_with_parents(candidate->copies, 0700);
    return candidate;
}

void hotline_candidate_destroy(struct hotline_candidate *candidate)
{
    if (!candidate)
        return;
    g_array_unref(candidate->log_ratios[HOTLINE_TIMED_WALL]);
    g_array_unref(candidate->log_ratios[HOTLINE_TIMED_CPU]);
    g_ptr_array_unref(candidate->rewrites);
    g_strfreev(candidate->flags);
    g_free(candidate->name);
    g_free(candidate->profile);
    g_free(candidate->copies);
    g_free(candidate->rejection);
    g_free(candidate);
}

char *hotline_candidate_copy_path(const struct hotline_candidate *candidate, guint index)
{
    return g_strdup_printf("%s/%u", candidate->copies, index);
}

bool hotline_candidate_save(struct hotline_optimize_job *job, struct hotline_candidate *candidate)
{
    for (guint i = 0; i < job->programs->len; i++) {
        g_autofree char *copy = hotline_candidate_copy_path(candidate, i);
        if (!hotline_file_copy(job->programs->pdata[i], copy))
            return false;
    }
    return true;
}

/* Also if it is there already: each copy lies elsewhere in memory, which moves its speed a little,
 * and no build may keep a lucky place. */
bool hotline_candidate_place(struct hotline_optimize_job *job,
                             const struct hotline_candidate *candidate)
{
    job->placed = NULL;
    for (guint i = 0; i < job->programs->len; i++) {
        g_autofree char *copy = hotline_candidate_copy_path(candidate, i);
        if (!hotline_file_copy(copy, job->programs->pdata[i]))
            return false;
    }
    job->placed = candidate;
    return true;
}

bool hotline_candidates_are_equal(const struct hotline_optimize_job *job,
                                  const struct hotline_candidate *one,
                                  const struct hotline_candidate *other)
{
    for (guint i = 0; i < job->programs->len; i++) {
        g_autofree char *path = hotline_candidate_copy_path(one, i);
        g_autofree char *other_path = hotline_candidate_copy_path(other, i);
        if (!hotline_files_are_equal(path, other_path))
            return false;
    }
    return true;
}

void hotline_candidate_reject(struct hotline_candidate *candidate, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_free(candidate->rejection);
    candidate->rejection = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    candidate->is_contender = false;
    if (!hotline_process_stop_signal())
        hotline_say("'%s' is left out: %s", candidate->name, candidate->rejection);
}
