/* Turns a block's timed operations into untimed ones. It goes backwards, so as to know which flags
 * are overwritten unread and need not be worked out. */
#include "lookahead/untimed.h"
#include "lookahead/vector.h"

#define KIND(name) HOTLINE_UNTIMED_##name

static enum hotline_form form_of(const struct hotline_op *op)
{
    static const struct hotline_step_form *const tables[] = {
        hotline_forms_operands,    hotline_forms_branch,  hotline_forms_arithmetic,
        hotline_forms_move,        hotline_forms_shift,   hotline_forms_vector,
        hotline_forms_vector_move, hotline_forms_multiply};
    /* These may be unknown. So may a vector, but its steps look. */
    for (size_t i = 0; i <= HOTLINE_COUNT_OF(op->sources); i++) {
        const enum hotline_slot_id slot = i ? op->sources[i - 1] : op->result;
        if ((slot >= HOTLINE_K0 && slot < HOTLINE_VECTOR0) || slot == HOTLINE_MXCSR ||
            slot == HOTLINE_X87_CONTROL)
            return HOTLINE_FORM_OTHER;
    }
    for (size_t i = 0; i < HOTLINE_COUNT_OF(tables); i++)
        for (const struct hotline_step_form *entry = tables[i]; entry->step; entry++)
            if (entry->step == op->run)
                return entry->form;
    return HOTLINE_FORM_OTHER;
}

static struct hotline_untimed_op as_it_is(const struct hotline_op *op,
                                          enum hotline_untimed_kind kind)
{
    return (struct hotline_untimed_op){.constant = op->immediate,
                                       .kind = kind,
                                       .left = op->sources[0],
                                       .right = op->sources[1],
                                       .result = op->result,
                                       .variant = op->variant,
                                       .size = op->size};
}

/* With source `right` as the right operand. */
static struct hotline_untimed_op with_operand(const struct hotline_op *op,
                                              enum hotline_untimed_kind kind, unsigned right)
{
    struct hotline_untimed_op made = as_it_is(op, kind);
    const bool is_immediate = op->sources[right] == HOTLINE_IMMEDIATE;
    made.left = right ? op->sources[0] : HOTLINE_ZERO;
    made.right = is_immediate ? HOTLINE_ZERO : op->sources[right];
    made.constant = is_immediate ? op->immediate : 0;
    if (made.left == HOTLINE_IMMEDIATE)
        made.kind = KIND(timed);
    if (kind == KIND(address))
        made.variant = 0;
    return made;
}

static enum hotline_untimed_kind sized(enum hotline_untimed_kind smallest,
                                       const struct hotline_op *op)
{
    return (enum hotline_untimed_kind)(smallest + __builtin_ctz(op->size));
}

/* A result of under 4 bytes would have to keep the rest of its register. */
static enum hotline_untimed_kind if_whole(enum hotline_untimed_kind kind,
                                          const struct hotline_op *op)
{
    return op->size >= 4 ? kind : KIND(timed);
}

static struct hotline_untimed_op arithmetic(const struct hotline_op *op, bool *are_flags_read,
                                            enum hotline_untimed_kind flagless,
                                            enum hotline_untimed_kind smallest)
{
    const bool sets_flags = *are_flags_read || op->size < 4;
    *are_flags_read = false;
    return with_operand(op, sets_flags ? sized(smallest, op) : flagless, 1);
}

static struct hotline_untimed_op unless_flags_read(const struct hotline_op *op, bool are_flags_read,
                                                   enum hotline_untimed_kind kind)
{
    return with_operand(op, are_flags_read ? KIND(timed) : if_whole(kind, op), 1);
}

static struct hotline_untimed_op branch(const struct hotline_op *op,
                                        enum hotline_untimed_kind direct,
                                        enum hotline_untimed_kind indirect)
{
    return as_it_is(op, op->sources[0] == HOTLINE_IMMEDIATE ? direct : indirect);
}

static struct hotline_untimed_op conditional(const struct hotline_op *op,
                                             enum hotline_untimed_kind kind, bool *are_flags_read)
{
    struct hotline_untimed_op made = as_it_is(op, kind);
    made.truth_table = hotline_truth_table(op->variant);
    made.variant = hotline_tested_flags(op->variant);
    *are_flags_read = true;
    return made;
}

/* Only whole and half lanes are common. `half` is followed by the kind for a whole one. */
static struct hotline_untimed_op lane(const struct hotline_op *op, enum hotline_untimed_kind half,
                                      unsigned size)
{
    return as_it_is(op, size == HOTLINE_LANE_BYTES / 2 ? half
                        : size == HOTLINE_LANE_BYTES   ? (enum hotline_untimed_kind)(half + 1)
                                                       : KIND(timed));
}

static struct hotline_untimed_op translate_op(const struct hotline_op *op, bool *are_flags_read)
{
    struct hotline_untimed_op made;
    switch (form_of(op)) {
    case HOTLINE_FORM_MOVE:
        return with_operand(op, op->size >= 4 ? KIND(address) : KIND(merge), 0);
    case HOTLINE_FORM_LOAD:
        return as_it_is(op, sized(KIND(load_1), op));
    case HOTLINE_FORM_STORE:
        made = as_it_is(op, sized(KIND(store_1), op));
        made.result = op->sources[2];
        return made;
    case HOTLINE_FORM_ZERO_EXTEND:
        made = with_operand(op, if_whole(KIND(address), op), 0);
        made.size = op->variant;
        return made;
    case HOTLINE_FORM_SIGN_EXTEND:
        return with_operand(op, if_whole(KIND(sign_extend), op), 0);
    case HOTLINE_FORM_ADDRESS:
        return as_it_is(op, if_whole(KIND(address), op));
    case HOTLINE_FORM_PUSH:
        return with_operand(op, KIND(push), 0);
    case HOTLINE_FORM_POP:
        return as_it_is(op, KIND(pop));
    case HOTLINE_FORM_ADD:
        return arithmetic(op, are_flags_read, KIND(address), KIND(add_1));
    case HOTLINE_FORM_SUBTRACT:
        return arithmetic(op, are_flags_read, KIND(subtract), KIND(subtract_1));
    case HOTLINE_FORM_AND:
        return arithmetic(op, are_flags_read, KIND(both), KIND(both_1));
    case HOTLINE_FORM_OR:
        return arithmetic(op, are_flags_read, KIND(either), KIND(either_1));
    case HOTLINE_FORM_XOR:
        return arithmetic(op, are_flags_read, KIND(differ), KIND(differ_1));
    case HOTLINE_FORM_COUNT:
        made = unless_flags_read(op, *are_flags_read, KIND(address));
        made.right = HOTLINE_ZERO;
        made.constant = op->immediate;
        return made;
    case HOTLINE_FORM_SHIFT_LEFT:
        return unless_flags_read(op, *are_flags_read, KIND(shift_left));
    case HOTLINE_FORM_SHIFT_RIGHT:
        return unless_flags_read(op, *are_flags_read, KIND(shift_right));
    case HOTLINE_FORM_SHIFT_SIGNED:
        return unless_flags_read(op, *are_flags_read, KIND(shift_signed));
    case HOTLINE_FORM_MULTIPLY:
        return unless_flags_read(op, *are_flags_read, KIND(multiply));
    case HOTLINE_FORM_JUMP:
        return branch(op, KIND(jump), KIND(jump_indirectly));
    case HOTLINE_FORM_CALL:
        return branch(op, KIND(call), KIND(call_indirectly));
    case HOTLINE_FORM_RETURN:
        return as_it_is(op, KIND(go_back));
    case HOTLINE_FORM_JUMP_IF:
        return conditional(op, KIND(jump_if), are_flags_read);
    case HOTLINE_FORM_LOAD_VECTOR:
        return lane(op, KIND(load_vector_8), op->size);
    case HOTLINE_FORM_STORE_VECTOR:
        made = lane(op, KIND(store_vector_8), op->size);
        made.result = op->sources[2];
        return made;
    case HOTLINE_FORM_MOVE_VECTOR:
        return lane(op, KIND(move_vector_8), HOTLINE_MAX(op->size, HOTLINE_LANE_BYTES));
    case HOTLINE_FORM_EXTRACT:
        return lane(op, KIND(move_vector_8), op->immediate ? 0 : hotline_vector_variant(op));
    case HOTLINE_FORM_MOVE_IF:
        return conditional(op, if_whole(KIND(move_if), op), are_flags_read);
    case HOTLINE_FORM_SET_IF:
        return conditional(op, KIND(set_if), are_flags_read);
    case HOTLINE_FORM_OTHER:
        break;
    }
    *are_flags_read = true;
    return as_it_is(op, KIND(timed));
}

/* Lets `next` do the work of the operation before it too, if it can. */
static bool absorb(struct hotline_untimed_op *next, const struct hotline_untimed_op *op)
{
    if (op->kind == KIND(timed) && next->kind == KIND(timed))
        return true;
    /* A stored immediate passes through a temporary, which nothing else reads. */
    if (next->kind < KIND(store_1) || next->kind > KIND(store_8) || op->kind != KIND(address) ||
        op->left != HOTLINE_ZERO || op->right != HOTLINE_ZERO || op->size != 8 ||
        op->result != next->result || op->result < HOTLINE_TEMPORARY ||
        (next->size == 8 && op->constant != (uint64_t)(int32_t)op->constant))
        return false;
    next->result = HOTLINE_ZERO;
    next->stored = (int32_t)op->constant;
    return true;
}

static enum hotline_untimed_kind paired(enum hotline_untimed_kind kind,
                                        enum hotline_untimed_kind next)
{
#define PAIR(first, second) {KIND(first), KIND(second), KIND(first##_##second)},
    static const struct {
        enum hotline_untimed_kind first, second, both;
    } pairs[] = {HOTLINE_UNTIMED_PAIRS(PAIR)};
    for (size_t i = 0; i < HOTLINE_COUNT_OF(pairs); i++)
        if (pairs[i].first == kind && pairs[i].second == next)
            return pairs[i].both;
    return kind;
}

void hotline_untimed_translate(struct hotline_untimed_block *block)
{
    const struct hotline_translated_block *timed = block->timed;
    struct hotline_untimed_op *const last = &block->ops[timed->op_count], *next = last;
    *last = (struct hotline_untimed_op){.kind = timed->ending == HOTLINE_GOES_ON ? KIND(go_on)
                                                                                 : KIND(end),
                                        .first_timed = timed->op_count};
    bool are_flags_read = true;
    for (uint16_t i = timed->op_count; i--;) {
        const struct hotline_untimed_op op = translate_op(&timed->ops[i], &are_flags_read);
        if (!absorb(next, &op))
            *--next = op;
        next->first_timed = i;
    }
    block->op_count = (uint16_t)(last + 1 - next);
    for (size_t i = 0; i < block->op_count; i++)
        block->ops[i] = next[i];
    for (size_t i = block->op_count - 1U; i--;)
        block->ops[i].kind = paired(block->ops[i].kind, block->ops[i + 1].kind);
}
