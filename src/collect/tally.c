#include "collect/tally.h"

struct hotline_sample_row hotline_tally_row(struct hotline_frames *frames,
                                            struct hotline_writer *writer,
                                            const struct hotline_placed_sample *sample)
{
    struct hotline_sample_row row = {
        .offset = hotline_bucket_index(sample->code.offset, HOTLINE_SCALE_BYTE),
        .module = sample->code.module,
        .is_modelled = sample->is_modelled,
        .is_steady = sample->is_steady,
        .is_cut = sample->is_cut,
        .has_stack = sample->has_stack,
        .state = sample->state,
        .region = sample->region,
        .has_data = sample->has_data,
        .data_kind = sample->data.kind,
        .data_module = sample->data.module,
        .data_elf_vaddr = sample->data.elf_vaddr,
        .pattern = sample->pattern,
        .allocation = sample->data.allocation,
        .allocation_bytes = sample->data.allocation_bytes,
        .samples = sample->samples,
        .value = sample->weight,
        .latency_cycles = sample->has_data ? sample->latency_cycles : 0,
        .latency_samples = sample->has_data && sample->latency_cycles};
    for (size_t i = 0; i < sample->caller_count; i++) {
        const struct hotline_frame_record caller = {.caller = row.caller,
                                                    .module = sample->callers[i].module,
                                                    .offset = sample->callers[i].offset,
                                                    .is_cut = row.is_cut};
        row.caller = hotline_frames_write(frames, i, caller, writer);
        row.is_cut = false;
    }
    for (size_t i = 0; i < sample->kernel_function_count; i++) {
        const struct hotline_frame_record function = {.caller = (uint32_t)row.kernel_frame,
                                                      .module = sample->kernel_functions[i].module,
                                                      .offset = sample->kernel_functions[i].offset};
        row.kernel_frame = hotline_frames_write(frames, sample->caller_count + i, function, writer);
    }
    return row;
}

bool hotline_tally_sample(struct hotline_slices *slices, struct hotline_frames *frames,
                          struct hotline_writer *writer, const struct hotline_placed_sample *sample)
{
    const struct hotline_sample_row row = hotline_tally_row(frames, writer, sample);
    return hotline_slices_add(slices, (struct hotline_sliced_row){sample->thread, sample->event,
                                                                  sample->elapsed_ns, row});
}
