/* Keeps the untimed blocks. Like the timed ones, each is compared with the code in every burst. */
#include "lookahead/interpreter.h"

void hotline_untimed_begin(struct hotline_interpreter *interpreter)
{
    struct hotline_untimed_blocks *blocks = &interpreter->untimed;
    for (size_t i = 0; i < HOTLINE_UNTIMED_RETURNS; i++)
        blocks->returns[i] = &blocks->no_link;
    blocks->no_link = NULL;
    if (interpreter->blocks.burst != 1 || !blocks->used_words)
        return;
    memset(blocks->buckets, 0, sizeof blocks->buckets);
    blocks->used_words = 0;
}

static uint8_t *code_of(struct hotline_untimed_block *block)
{
    return (uint8_t *)(block->ops + block->op_count);
}

static bool is_current(struct hotline_interpreter *interpreter, struct hotline_untimed_block *block)
{
    if (block->checked_burst == interpreter->blocks.burst)
        return true;
    __builtin_prefetch(code_of(block));
    __builtin_prefetch(code_of(block) + block->code_bytes);
    hotline_block_prefetch(block->successors[0]);
    hotline_block_prefetch(block->successors[1]);
    if (!hotline_memory_holds_code(&interpreter->machine.memory, block->ip, code_of(block),
                                   block->code_bytes))
        return false;
    block->checked_burst = interpreter->blocks.burst;
    block->stretch = &interpreter->untimed.no_stretch;
    return true;
}

static struct hotline_untimed_block *create(struct hotline_interpreter *interpreter, uint64_t ip)
{
    struct hotline_untimed_blocks *blocks = &interpreter->untimed;
    const struct hotline_translated_block *timed =
        hotline_blocks_find(&interpreter->blocks, &interpreter->machine, ip);
    if (!timed)
        return NULL;
    struct hotline_untimed_block *block = (void *)&blocks->arena[blocks->used_words];
    const size_t most_bytes =
        sizeof *block + (timed->op_count + 1U) * sizeof *block->ops + timed->code_bytes;
    if (blocks->used_words * sizeof *blocks->arena + most_bytes > sizeof blocks->arena) {
        interpreter->blocks.is_full = true;
        interpreter->machine.stop = HOTLINE_STOP_LENGTH;
        return NULL;
    }
    *block = (struct hotline_untimed_block){.ip = ip,
                                            .timed = timed,
                                            .stretch = &blocks->no_stretch,
                                            .checked_burst = interpreter->blocks.burst,
                                            .instructions = timed->instructions,
                                            .code_bytes = timed->code_bytes,
                                            .last_offset = timed->last_offset};
    hotline_untimed_translate(block);
    const uint8_t *end = mempcpy(code_of(block), hotline_block_offsets(timed) + timed->instructions,
                                 timed->code_bytes);
    const size_t lines = ((size_t)(end - (uint8_t *)block) - 1) / HOTLINE_LINE_BYTES + 1;
    blocks->used_words += lines * HOTLINE_LINE_BYTES / sizeof *blocks->arena;
    return block;
}

/* The block ends up first in its bucket, which is where an indirect branch looks. */
static struct hotline_untimed_block *find(struct hotline_interpreter *interpreter, uint64_t ip)
{
    struct hotline_untimed_block **bucket = hotline_untimed_bucket(&interpreter->untimed, ip);
    struct hotline_untimed_block **link = bucket;
    while (*link && (*link)->ip != ip)
        link = &(*link)->next_in_bucket;
    struct hotline_untimed_block *block = *link;
    if (block)
        *link = block->next_in_bucket;
    if ((!block || !is_current(interpreter, block)) && !(block = create(interpreter, ip)))
        return NULL;
    block->next_in_bucket = *bucket;
    return *bucket = block;
}

struct hotline_untimed_block *hotline_untimed_link(struct hotline_interpreter *interpreter,
                                                   struct hotline_untimed_block **link, uint64_t ip)
{
    if (*link && (*link)->ip == ip && is_current(interpreter, *link))
        return *link;
    struct hotline_untimed_block *block = find(interpreter, ip);
    if (block)
        *link = block;
    return block;
}
