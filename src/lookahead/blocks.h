/* The basic blocks that have been translated. Each keeps its machine code, and every burst compares
 * that with what is there before it runs the block, so code may be unmapped or rewritten freely. */
#ifndef HOTLINE_LOOKAHEAD_BLOCKS_H
#define HOTLINE_LOOKAHEAD_BLOCKS_H

#include "lookahead/translate.h"

#define HOTLINE_BLOCK_MAX_INSTRUCTIONS 32
#define HOTLINE_BLOCK_USUAL_BYTES 256
#define HOTLINE_BLOCK_BUCKETS 16384
#define HOTLINE_BLOCK_HOLDERS 32768
#define HOTLINE_BLOCK_ARENA_BYTES ((size_t)4 << 20)

/* After the operations come each instruction's offset, and the machine code. */
struct hotline_translated_block {
    uint64_t ip;
    struct hotline_translated_block
        *successors[2]; /* the last ones seen: straight on, and by a branch */
    uint32_t next_in_bucket;
    uint32_t checked_burst;
    uint16_t op_count;
    uint16_t usual_successor;
    uint8_t instructions;
    uint8_t code_bytes;
    uint8_t last_offset;
    enum hotline_ending ending;
    struct hotline_op ops[];
};

/* All zero is empty. */
struct hotline_blocks {
    uint32_t burst;
    uint32_t used_words;
    bool is_full;
    struct hotline_translation translation;
    uint32_t buckets[HOTLINE_BLOCK_BUCKETS];
    uint32_t holders[HOTLINE_BLOCK_HOLDERS]; /* by address, a block that may have the instruction */
    uint64_t arena[HOTLINE_BLOCK_ARENA_BYTES / sizeof(uint64_t)];
};

/* Blocks from before this may be gone. */
HOTLINE_SIGNAL_SAFE void hotline_blocks_begin(struct hotline_blocks *blocks);

/* NULL if the burst must stop. */
HOTLINE_SIGNAL_SAFE struct hotline_translated_block *
hotline_blocks_find(struct hotline_blocks *blocks, struct hotline_machine *machine, uint64_t ip);

/* The same, but tries the block at `link` first, and leaves the right one there. */
HOTLINE_SIGNAL_SAFE struct hotline_translated_block *
hotline_blocks_link(struct hotline_blocks *blocks, struct hotline_machine *machine,
                    struct hotline_translated_block **link, uint64_t ip);

/* Blocks have mostly left the cache since the last burst. NULL does no harm. */
static inline void hotline_block_prefetch(const void *block)
{
    for (uintptr_t at = 0; at < HOTLINE_BLOCK_USUAL_BYTES; at += HOTLINE_LINE_BYTES)
        __builtin_prefetch((const void *)((uintptr_t)block + at));
}

static inline const uint8_t *hotline_block_offsets(const struct hotline_translated_block *block)
{
    return (const uint8_t *)(block->ops + block->op_count);
}

#endif
