#include "fdo/formats.h"

#include <inttypes.h>

static void write_location(uint32_t location, int depth, FILE *stream)
{
    fprintf(stream, "%*s%" PRIu32, depth, "", location >> HOTLINE_LOCATION_BITS);
    if (location & HOTLINE_LOCATION_MASK)
        fprintf(stream, ".%" PRIu32, location & HOTLINE_LOCATION_MASK);
    fputs(": ", stream);
}

static void write_count(const struct hotline_source_profile *profile, const char *name,
                        double count, FILE *stream)
{
    fprintf(stream, "%s:%" PRIu64, name, hotline_source_profile_count(profile, count));
}

/* NOLINTNEXTLINE(misc-no-recursion): as deep as the inlining, which the DWARF reader bounds */
static void write_body(const struct hotline_source_profile *profile,
                       const struct hotline_source_body *body, int depth, FILE *stream)
{
    HOTLINE_TREE_EACH (node, body->lines) {
        const struct hotline_counted_line *line = g_tree_node_value(node);
        write_location(line->location, depth, stream);
        fprintf(stream, "%" PRIu64, hotline_source_profile_count(profile, line->count));
        HOTLINE_TREE_EACH (call, line->targets) {
            const struct hotline_call_target *target = g_tree_node_value(call);
            fputc(' ', stream);
            write_count(profile, target->name, target->count, stream);
        }
        fputc('\n', stream);
    }
    HOTLINE_TREE_EACH (node, body->inlined) {
        const struct hotline_source_body *inlined = g_tree_node_value(node);
        write_location(inlined->location, depth, stream);
        write_count(profile, inlined->name, inlined->bytes_run, stream);
        fputc('\n', stream);
        write_body(profile, inlined, depth + 1, stream);
    }
    if (body->checksum)
        fprintf(stream, "%*s!CFGChecksum: %" PRIu64 "\n", depth, "", body->checksum);
}

void hotline_llvm_write(const struct hotline_source_profile *profile, FILE *stream)
{
    HOTLINE_TREE_EACH (node, profile->root->inlined) {
        const struct hotline_source_body *function = g_tree_node_value(node);
        write_count(profile, function->name, function->bytes_run, stream);
        fprintf(stream, ":%" PRIu64 "\n",
                hotline_source_profile_count(profile, function->entry_count));
        write_body(profile, function, 1, stream);
    }
}
