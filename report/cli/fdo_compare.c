#include "cli/fdo_compare.h"

#include "cli/message.h"

#include <jansson.h>

const char *const hotline_step_names[] = {"raw", "blocks", "bias", "flow"};

static struct hotline_counts *load_exact(struct hotline_recordings *exact, const char *path,
                                         const char *binary, struct hotline_error *error)
{
    if (!hotline_recordings_add(exact, path, 1, error))
        return NULL;
    struct hotline_fdo_module *module = hotline_fdo_module_create(exact, binary, error);
    hotline_say_each("warning", exact->warnings);
    struct hotline_counts *counts =
        module ? hotline_fdo_module_infer(module, HOTLINE_STEP_FLOW, error) : NULL;
    hotline_fdo_module_destroy(module);
    if (!counts || counts->evidence == HOTLINE_EVIDENCE_SIMULATION)
        return counts;
    hotline_counts_destroy(counts);
    hotline_fail(error, HOTLINE_ERROR_INVALID,
                 "--compare needs exact counts; make them with 'hotline record --cache=sim', as "
                 "%s holds samples",
                 path);
    return NULL;
}

static void print_text(const struct hotline_overlap *overlaps, size_t count)
{
    printf("Degree of overlap with the exact counts, from 0 to 1\n\n%-8s%14s%8s\n", "Step",
           "Per function", "Global");
    for (size_t i = 0; i < count; i++)
        printf("%-8s%14.3f%8.3f\n", hotline_step_names[i], overlaps[i].per_function,
               overlaps[i].global);
}

static void print_json(const struct hotline_overlap *overlaps, size_t count)
{
    json_t *steps = json_array();
    for (size_t i = 0; i < count; i++)
        json_array_append_new(steps,
                              json_pack("{sssfsf}", "step", hotline_step_names[i], "per_function",
                                        overlaps[i].per_function, "global", overlaps[i].global));
    json_t *root = json_pack("{so}", "steps", steps);
    json_dumpf(root, stdout, JSON_REAL_PRECISION(6));
    putchar('\n');
    json_decref(root);
}

bool hotline_fdo_compare(const struct hotline_fdo_module *module, const char *exact_path,
                         bool as_json)
{
    const struct hotline_counts *last = module->counts;
    struct hotline_error error = {0};
    struct hotline_recordings exact_recordings;
    hotline_recordings_init(&exact_recordings);
    struct hotline_counts *exact = load_exact(&exact_recordings, exact_path, module->path, &error);
    struct hotline_overlap overlaps[G_N_ELEMENTS(hotline_step_names)] = {0};
    bool compared = exact != NULL;
    for (enum hotline_inference_step step = 0; compared && step < last->step; step++) {
        struct hotline_counts *counts = hotline_fdo_module_infer(module, step, &error);
        compared = counts != NULL;
        if (counts)
            overlaps[step] = hotline_counts_overlap(counts, exact);
        hotline_counts_destroy(counts);
    }
    if (compared) {
        overlaps[last->step] = hotline_counts_overlap(last, exact);
        (as_json ? print_json : print_text)(overlaps, last->step + 1);
    } else {
        hotline_say("%s", error.detail);
    }
    hotline_counts_destroy(exact);
    hotline_recordings_fini(&exact_recordings);
    return compared;
}
