#include "code/skid.h"

#include <glib.h>

struct way_in {
    size_t count;
    const struct hotline_instruction *from; /* NULL if it is in another function */
};

struct hotline_skid {
    struct hotline_code *code;
    struct way_in *ways_in; /* for each instruction */
};

static struct way_in *way_into(const struct hotline_skid *skid,
                               const struct hotline_instruction *instruction)
{
    return &skid->ways_in[instruction - skid->code->instructions];
}

static void add_way(struct way_in *way, const struct hotline_instruction *from)
{
    *way = (struct way_in){way->count + 1, from};
}

static void add_jumps(struct hotline_skid *skid)
{
    const struct hotline_code *code = skid->code;
    for (size_t i = 0; i < code->count; i++) {
        const struct hotline_instruction *from = &code->instructions[i];
        const struct hotline_instruction *to =
            from->has_target ? hotline_code_find(code, from->target) : NULL;
        if (to)
            add_way(way_into(skid, to), from);
    }
}

static void add_fall_throughs(struct hotline_skid *skid)
{
    for (size_t i = 0; i + 1 < skid->code->count; i++) {
        const struct hotline_instruction *from = &skid->code->instructions[i];
        const bool is_padding = from->is_nop && !skid->ways_in[i].count;
        if (from->flow == HOTLINE_FLOW_CALL)
            add_way(&skid->ways_in[i + 1], NULL);
        else if (!is_padding &&
                 (from->flow == HOTLINE_FLOW_NEXT || from->flow == HOTLINE_FLOW_CONDITIONAL))
            add_way(&skid->ways_in[i + 1], from);
    }
}

struct hotline_skid *hotline_skid_create(struct hotline_code *code)
{
    struct hotline_skid *skid = g_new(struct hotline_skid, 1);
    *skid = (struct hotline_skid){code, g_new0(struct way_in, code->count + 1)};
    add_way(&skid->ways_in[0], NULL);
    add_jumps(skid);
    add_fall_throughs(skid);
    return skid;
}

void hotline_skid_destroy(struct hotline_skid *skid)
{
    if (!skid)
        return;
    hotline_code_destroy(skid->code);
    g_free(skid->ways_in);
    g_free(skid);
}

static bool is_suspect(const struct hotline_instruction *instruction, enum hotline_culprit culprit)
{
    switch (culprit) {
    case HOTLINE_CULPRIT_PREVIOUS:
        return true;
    case HOTLINE_CULPRIT_LOAD:
        return instruction->loads;
    case HOTLINE_CULPRIT_MEMORY:
        return instruction->loads || instruction->stores;
    case HOTLINE_CULPRIT_BRANCH:
        return instruction->flow != HOTLINE_FLOW_NEXT;
    default:
        return false;
    }
}

const struct hotline_instruction *hotline_skid_find_culprit(const struct hotline_skid *skid,
                                                            uint64_t sampled_elf_vaddr,
                                                            enum hotline_culprit culprit)
{
    const struct hotline_instruction *at = hotline_code_find(skid->code, sampled_elf_vaddr);
    if (at && at->repeats && is_suspect(at, culprit))
        return at;
    for (int step = 0; at && step < HOTLINE_SKID_WINDOW; step++) {
        const struct way_in *way = way_into(skid, at);
        at = way->count == 1 ? way->from : NULL;
        if (at && is_suspect(at, culprit))
            return at;
    }
    return NULL;
}
