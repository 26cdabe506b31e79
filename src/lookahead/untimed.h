/* Follows a burst's path without the model of the core, which costs more than the path itself.
 *
 * It runs only while every general register and the flags are known, so its operations keep no
 * times. Each covers only the usual case of one or two of a block's timed operations. For any other
 * case, and for the rarer instructions, those run in its place, so they alone stop a burst or make
 * a value unknown. */
#ifndef HOTLINE_LOOKAHEAD_UNTIMED_H
#define HOTLINE_LOOKAHEAD_UNTIMED_H

#include "lookahead/blocks.h"
#include "lookahead/tally.h"

#define HOTLINE_UNTIMED_BUCKETS 8192
#define HOTLINE_UNTIMED_RETURNS 32

/* clang-format off */
#define HOTLINE_EACH_SIZE(X, name) X(name##_1) X(name##_2) X(name##_4) X(name##_8)
/* Of the arithmetic, only those with a size set the flags. */
#define HOTLINE_UNTIMED_STEPS(X)                                                          \
    X(address) X(merge) X(sign_extend) X(move_if) X(set_if) X(push) X(pop)                \
    X(subtract) X(both) X(either) X(differ) X(multiply)                                   \
    X(shift_left) X(shift_right) X(shift_signed)                                          \
    X(load_vector_8) X(load_vector_16) X(store_vector_8) X(store_vector_16)               \
    X(move_vector_8) X(move_vector_16)                                                    \
    HOTLINE_EACH_SIZE(X, load) HOTLINE_EACH_SIZE(X, store) HOTLINE_EACH_SIZE(X, add)      \
    HOTLINE_EACH_SIZE(X, subtract) HOTLINE_EACH_SIZE(X, both) HOTLINE_EACH_SIZE(X, either) \
    HOTLINE_EACH_SIZE(X, differ)
#define HOTLINE_UNTIMED_CONTROLS(X) \
    X(timed) X(jump_if) X(jump) X(call) X(jump_indirectly) X(call_indirectly) X(go_back) X(go_on) \
    X(end)
/* The first of a pair goes straight to the second, which saves a jump that is hard to predict. */
#define HOTLINE_UNTIMED_PAIRS(X)                                                       \
    X(subtract_1, jump_if) X(subtract_2, jump_if) X(subtract_4, jump_if)               \
    X(subtract_8, jump_if) X(both_1, jump_if) X(both_4, jump_if) X(both_8, jump_if)    \
    X(load_1, subtract_1_jump_if) X(load_4, subtract_4_jump_if)                        \
    X(load_8, subtract_8_jump_if) X(load_1, both_1_jump_if) X(load_8, both_8_jump_if)  \
    X(push, push) X(push, push_push) X(push, push_push_push)                           \
    X(pop, pop) X(pop, go_back) X(pop, pop_go_back) X(pop, pop_pop_go_back)            \
    X(pop, pop_pop_pop_go_back) X(address, address) X(address, address_address)        \
    X(address, call) X(address, address_call) X(address, load_8) X(load_8, address)    \
    X(load_8, jump_indirectly) X(load_4, address) X(address, load_4)                   \
    X(load_1, address) X(address, load_1) X(address, subtract_8_jump_if)               \
    X(address, subtract_4_jump_if) X(address, jump) X(address, pop_pop_go_back)        \
    X(load_8, load_8) X(store_8, store_8) X(address, store_8) X(store_8, address)    \
    X(load_vector_8, move_vector_8) X(load_vector_16, move_vector_16)                  \
    X(move_vector_8, store_vector_8) X(move_vector_16, store_vector_16)
/* clang-format on */

#define HOTLINE_UNTIMED_KIND(name) HOTLINE_UNTIMED_##name,
#define HOTLINE_UNTIMED_PAIR_KIND(first, second) HOTLINE_UNTIMED_##first##_##second,
enum __attribute__((packed)) hotline_untimed_kind {
    /* clang-format off */
    HOTLINE_UNTIMED_CONTROLS(HOTLINE_UNTIMED_KIND)
    HOTLINE_UNTIMED_STEPS(HOTLINE_UNTIMED_KIND)
    HOTLINE_UNTIMED_PAIRS(HOTLINE_UNTIMED_PAIR_KIND)
    /* clang-format on */
};

/* An address is left + (right << variant) + constant. Arithmetic takes left, and right + constant.
 * A store's value is that of `result`, plus `stored`. */
struct hotline_untimed_op {
    uint64_t constant;
    enum hotline_untimed_kind kind;
    enum hotline_slot_id left, right, result;
    uint8_t variant;
    uint8_t size;
    uint16_t first_timed; /* it stands for those up to the next one's */
    union {
        int32_t stored;
        uint32_t truth_table; /* of a condition, whose flags are in `variant` */
    };
} __attribute__((packed, aligned(4)));

/* After the operations comes the machine code. */
struct hotline_untimed_block {
    uint64_t ip;
    struct hotline_untimed_block
        *successors[2]; /* the last seen: straight on or after a call, and by a branch */
    struct hotline_untimed_block *next_in_bucket;
    const struct hotline_translated_block *timed;
    struct hotline_burst_stretch *stretch; /* the last that it ended in this burst */
    uint32_t checked_burst;
    uint16_t op_count;
    uint8_t instructions;
    uint8_t code_bytes;
    uint8_t last_offset;
    struct hotline_untimed_op ops[];
};

/* All zero is empty. */
struct hotline_untimed_blocks {
    size_t used_words;
    struct hotline_burst_stretch no_stretch;
    /* A ring of the links that returns will probably take. */
    uint32_t call_depth;
    struct hotline_untimed_block *no_link; /* for one whose call was not seen */
    struct hotline_untimed_block **returns[HOTLINE_UNTIMED_RETURNS];
    struct hotline_untimed_block *buckets[HOTLINE_UNTIMED_BUCKETS];
    _Alignas(HOTLINE_LINE_BYTES) uint64_t arena[HOTLINE_BLOCK_ARENA_BYTES / sizeof(uint64_t)];
};

/* How far a burst has got. */
struct hotline_position {
    uint64_t ip;
    uint64_t first, last; /* of the present stretch; the second is 0 while that is empty */
    uint32_t instructions;
};

/* Moves it from the start of `block` past so many instructions, but not all. */
static inline void hotline_position_enter(struct hotline_position *position,
                                          const struct hotline_translated_block *block,
                                          uint32_t instructions)
{
    const uint8_t *offsets = hotline_block_offsets(block);
    if (instructions)
        position->last = block->ip + offsets[instructions - 1];
    position->ip = block->ip + offsets[instructions];
    position->instructions += instructions;
}

struct hotline_interpreter;

/* After hotline_blocks_begin, which may have dropped the blocks that these were made from. */
HOTLINE_SIGNAL_SAFE void hotline_untimed_begin(struct hotline_interpreter *interpreter);

/* Tries the block at `link` first, and leaves the right one there. NULL if the burst must stop. */
HOTLINE_SIGNAL_SAFE struct hotline_untimed_block *
hotline_untimed_link(struct hotline_interpreter *interpreter, struct hotline_untimed_block **link,
                     uint64_t ip);

/* Fills in the operations, for which there must be room: one more than `timed` has. */
HOTLINE_SIGNAL_SAFE void hotline_untimed_translate(struct hotline_untimed_block *block);

/* Runs at least one block, and passes `most_instructions` by less than one. It comes back sooner
 * after slow work, or when the tally is nearly full. False if the burst must stop. */
HOTLINE_SIGNAL_SAFE bool hotline_untimed_run(struct hotline_interpreter *interpreter,
                                             struct hotline_position *position,
                                             uint32_t most_instructions);

static inline struct hotline_untimed_block **
hotline_untimed_bucket(struct hotline_untimed_blocks *blocks, uint64_t ip)
{
    return &blocks
                ->buckets[(uint32_t)ip * 0x9e3779b1U / (UINT32_MAX / HOTLINE_UNTIMED_BUCKETS + 1)];
}

#endif
