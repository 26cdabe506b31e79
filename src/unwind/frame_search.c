/* /proc shows a blocked thread's stack pointer and no other register. If no callee has saved the
 * frame pointer, as when unoptimised code calls read, the frame's end has to be found on the stack.
 * The first return address there will not do: variables that are not set yet still hold those of
 * earlier calls. So the function's prologue is read for the size of its frame, and the search
 * begins there. Where the size varies, only the return from a direct call to this very function
 * counts. */
#include "unwind/frame_search.h"

#include "base/array.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define PROLOGUE_BYTES 96
#define EXAMINED_BYTES 8192
/* Arguments and alignment can add this much to a frame. */
#define SLACK_BYTES 128
#define LARGEST_VARYING_BYTES (256 << 10)
#define PROBED_PAGE_BYTES 4096
#define LONGEST_CALL_BYTES 7
#define DIRECT_CALL_BYTES 5

/* What the code up to an address says. */
struct code_facts {
    uint64_t frame_bytes; /* at least, below the frame pointer */
    bool has_fixed_frame;
    bool is_after_call;
    int32_t call_distance; /* 0 unless the call is direct */
};

struct byte_cursor {
    const uint8_t *at;
    const uint8_t *end;
};

void hotline_frame_search_fini(struct hotline_walker *walker)
{
    size_t position = 0;
    for (struct code_facts *facts; (facts = hotline_map_next(&walker->code_facts, &position));)
        free(facts);
    hotline_map_fini(&walker->code_facts);
}

/* Moves past an opcode and its operand of 1 or 4 bytes, if they are next. */
static bool take(struct byte_cursor *code, const char *opcode, size_t operand_bytes,
                 int32_t *operand)
{
    const size_t length = strlen(opcode);
    if ((size_t)(code->end - code->at) < length + operand_bytes ||
        memcmp(code->at, opcode, length) != 0)
        return false;
    if (operand_bytes == sizeof *operand)
        memcpy(operand, code->at + length, sizeof *operand);
    else
        *operand = code->at[length] - (code->at[length] & 0x80 ? 0x100 : 0);
    code->at += length + operand_bytes;
    return true;
}

/* What the first `sub $N, %rsp` takes. Compilers that guard against stack clashes take whole pages
 * before that, one by one or in a loop up to `lea -N(%rsp), %r11`. */
static uint64_t reserved_bytes(struct byte_cursor code)
{
    uint64_t bytes = 0;
    bool is_in_loop = false;
    for (int32_t operand; code.at < code.end;) {
        if (take(&code, "\x4c\x8d\x9c\x24", 4, &operand) && operand < 0) {
            bytes += (uint64_t) - (int64_t)operand;
            is_in_loop = true;
        } else if (take(&code, "\x81\xec", 4, &operand) || take(&code, "\x83\xec", 1, &operand)) {
            if (operand != PROBED_PAGE_BYTES)
                return bytes + (uint64_t)HOTLINE_MAX(operand, 0);
            bytes += is_in_loop ? 0 : PROBED_PAGE_BYTES;
            is_in_loop = false;
        } else if (take(&code, "\x83\xc4", 1, &operand)) {
            return bytes + (uint64_t)HOTLINE_MAX(-operand, 0);
        } else {
            code.at += code.at < code.end;
        }
    }
    return bytes;
}

/* Whether it has a `sub %REGISTER, %rsp`, as alloca does. */
static bool varies_frame(struct byte_cursor code, bool is_32_bit)
{
    for (; code.end - code.at >= 3; code.at++)
        if ((is_32_bit || (code.at[0] & 0xfb) == 0x48) && code.at[1] == 0x29 &&
            (code.at[2] & 0xc7) == 0xc4)
            return true;
    return false;
}

static void read_call(const uint8_t before[LONGEST_CALL_BYTES], struct code_facts *facts)
{
    const uint8_t *end = before + LONGEST_CALL_BYTES;
    if (end[-DIRECT_CALL_BYTES] == 0xe8) {
        memcpy(&facts->call_distance, end - sizeof facts->call_distance,
               sizeof facts->call_distance);
        facts->is_after_call = true;
    }
    for (const uint8_t *at = before; at + 1 < end; at++)
        facts->is_after_call |= at[0] == 0xff && (at[1] & 0x38) == 0x10;
}

static uint64_t distance_into_function(const struct hotline_walk_frame *code)
{
    const struct hotline_unwind_rule *rule = code->rule;
    return code->site.offset - rule->bucket + rule->site.elf_vaddr - rule->site.entry->start;
}

static void read_facts(struct hotline_walk *walk, const struct hotline_walk_frame *code,
                       struct code_facts *facts)
{
    struct hotline_bytes image;
    const char *path;
    const int fd = walk->finder->open(walk->finder, code->site.module, &path, &image);
    if (fd < 0)
        return;
    uint8_t bytes[EXAMINED_BYTES];
    const uint64_t end = code->site.offset + 1;
    if (pread(fd, bytes, LONGEST_CALL_BYTES, (off_t)(end - LONGEST_CALL_BYTES)) ==
        LONGEST_CALL_BYTES)
        read_call(bytes, facts);
    const struct hotline_eh_entry *entry = code->rule->site.entry;
    const uint64_t passed = entry ? distance_into_function(code) + 1 : 0;
    /* All of it, as a compiler may put the code that varies the frame behind the return. */
    const uint64_t length = entry ? entry->end - entry->start : 0;
    const ssize_t size = pread(fd, bytes, HOTLINE_MIN(length, sizeof bytes), (off_t)(end - passed));
    close(fd);
    if (size <= 0)
        return;
    const uint64_t run_bytes = HOTLINE_MIN((uint64_t)size, passed);
    facts->frame_bytes =
        reserved_bytes((struct byte_cursor){bytes, bytes + HOTLINE_MIN(run_bytes, PROLOGUE_BYTES)});
    facts->has_fixed_frame =
        !varies_frame((struct byte_cursor){bytes, bytes + size}, walk->copy->is_32_bit);
}

static struct code_facts facts_of(struct hotline_walk *walk, const struct hotline_walk_frame *code)
{
    struct hotline_map *known = &walk->walker->code_facts;
    const uint64_t key = hotline_hash((uintptr_t)code->site.module) ^ code->site.offset;
    struct code_facts *kept = hotline_map_get(known, key), facts = {0};
    if (kept)
        return *kept;
    read_facts(walk, code, &facts);
    if ((kept = malloc(sizeof *kept)) && hotline_map_put(known, key, kept))
        *kept = facts;
    else
        free(kept);
    return facts;
}

/* The lowest frame pointer in the range that lies below a return address. Unless `function` is 0,
 * that must follow a direct call to it. */
static uint64_t find_frame(struct hotline_walk *walk, uint64_t from, uint64_t to, uint64_t function)
{
    const uint64_t word = walk->word_bytes;
    for (uint64_t at = from, ip; at <= to && hotline_walk_read(walk, at + word, &ip); at += word) {
        struct hotline_walk_frame caller;
        if ((function && ip - function + INT32_MAX > UINT32_MAX) ||
            !hotline_walk_find_code(walk, ip - 1, &caller) || !hotline_rule_may_call(caller.rule))
            continue;
        const struct code_facts facts = facts_of(walk, &caller);
        if (function ? ip + (uint64_t)(int64_t)facts.call_distance == function
                     : facts.is_after_call || caller.site.is_generated)
            return at;
    }
    return 0;
}

/* The registers that it pushed after the frame pointer. */
static uint64_t pushed_bytes(const struct hotline_walk *walk,
                             const struct hotline_unwind_rule *rule)
{
    int64_t lowest = -2 * (int64_t)walk->word_bytes;
    for (size_t i = 0; rule->kind == HOTLINE_RULE_OFFSETS && i < rule->restore_count; i++)
        if (rule->restores[i].is_in_memory)
            lowest = HOTLINE_MIN(lowest, rule->restores[i].offset);
    return (uint64_t)-lowest - 2 * walk->word_bytes;
}

uint64_t hotline_frame_search(struct hotline_walk *walk, const struct hotline_walk_frame *code)
{
    const struct hotline_unwind_rule *rule = code->rule;
    const uint64_t *values = walk->registers.values, sp = values[HOTLINE_SP];
    /* Only x86's instructions are known here, and only there does a call touch the stack. */
    if (!HOTLINE_CALL_BYTES || rule->kind == HOTLINE_RULE_UNKNOWN ||
        !hotline_rule_keeps_frame_pointer(rule))
        return 0;
    if (rule->kind == HOTLINE_RULE_GO)
        return walk->was_interrupted ? 0
                                     : sp + (uint64_t)(int64_t)rule->offset - 2 * walk->word_bytes;
    const struct code_facts facts = facts_of(walk, code);
    const uint64_t ip = values[HOTLINE_IP] - !walk->was_interrupted;
    const uint64_t function = ip - distance_into_function(code);
    const uint64_t least = sp + pushed_bytes(walk, rule) + facts.frame_bytes;
    const uint64_t frame =
        facts.has_fixed_frame ? find_frame(walk, least, least + SLACK_BYTES, 0) : 0;
    return frame ?: find_frame(walk, least, least + LARGEST_VARYING_BYTES, function);
}
