/* Walks a copy of a stack by each instruction's unwind rule. Unwind tables alone leave many stacks
 * cut or wrong: stubs and generated code have none, a sample can fall in the middle of a throw, and
 * its registers can be from a little later than its address. Each has a step of its own here. A
 * step must move up the stack and land in known code, or the stack counts as cut. */
#include "unwind/walk.h"

#include "base/array.h"

#include <string.h>
#include <unistd.h>

/* On i386 half of a word will do, and libunwind may leave anything in the upper half of an address.
 * It also rounds addresses down to its own words. */
static bool read_stack(struct hotline_stack_reader *reader, uint64_t address, uint64_t *word)
{
    struct hotline_walk *walk = (struct hotline_walk *)reader;
    const struct hotline_stack_copy *copy = walk->copy;
    if (copy->is_32_bit)
        address &= UINT32_MAX;
    const uint64_t into = address - walk->copy_start;
    if (into < copy->size_bytes && copy->size_bytes - into >= sizeof *word) {
        memcpy(word, copy->bytes + into, sizeof *word);
        return true;
    }
    uint32_t half;
    const bool is_upper_half = into == -sizeof half;
    if (copy->is_32_bit && copy->size_bytes >= sizeof half &&
        (is_upper_half || into == copy->size_bytes - sizeof half)) {
        memcpy(&half, copy->bytes + (is_upper_half ? 0 : into), sizeof half);
        *word = is_upper_half ? (uint64_t)half << 32 : half;
        return true;
    }
    if (address < walk->copy_start)
        return false;
    walk->passed_the_copy = true;
    return walk->outer && walk->outer->read(walk->outer, address, word);
}

bool hotline_walk_read(struct hotline_walk *walk, uint64_t address, uint64_t *word)
{
    if (!read_stack(&walk->reader, address, word))
        return false;
    if (walk->copy->is_32_bit)
        *word &= UINT32_MAX;
    return true;
}

static struct hotline_tables *tables_of(const struct hotline_walk *walk, void *module)
{
    struct hotline_tables *tables = hotline_map_get(&walk->walker->tables, (uintptr_t)module);
    if (tables)
        return tables;
    struct hotline_bytes image = {0};
    const char *path = "";
    const int fd = walk->finder->open(walk->finder, module, &path, &image);
    tables = hotline_tables_create(fd, path, image);
    if (fd >= 0)
        close(fd);
    if (tables && hotline_map_put(&walk->walker->tables, (uintptr_t)module, tables))
        return tables;
    hotline_tables_destroy(tables);
    return NULL;
}

bool hotline_walk_find_code(const struct hotline_walk *walk, uint64_t ip,
                            struct hotline_walk_frame *code)
{
    struct hotline_walker *walker = walk->walker;
    if (!walk->finder->find(walk->finder, ip, &code->site))
        return false;
    if (code->site.module != walker->last_module) {
        struct hotline_tables *tables = tables_of(walk, code->site.module);
        if (!tables)
            return false;
        walker->last_module = code->site.module;
        walker->last_tables = tables;
    }
    code->rule = hotline_tables_rule(walker->last_tables, walker->remote, code->site.offset);
    return true;
}

/* For a stub or other code that keeps no frame, if what would be its return address is one. */
static bool step_from_stub(struct hotline_walk *walk)
{
    uint64_t *values = walk->registers.values, address = 0;
#if defined(__x86_64__)
    hotline_walk_read(walk, values[HOTLINE_SP], &address);
#else
    address = values[HOTLINE_LINK] & HOTLINE_CODE_ADDRESS_MASK;
#endif
    struct hotline_walk_frame caller;
    if (!address || !hotline_walk_find_code(walk, address - 1, &caller) ||
        !hotline_rule_may_call(caller.rule))
        return false;
    values[HOTLINE_IP] = address;
    values[HOTLINE_SP] += HOTLINE_CALL_BYTES ? walk->word_bytes : 0;
    return true;
}

/* Generated code and Go keep frame pointers. A null one ends their
 * chain, though in code that is not known to be on a chain it means nothing. */
static enum hotline_step step_by_frame_pointer(struct hotline_walk *walk)
{
    uint64_t *values = walk->registers.values;
    const uint64_t frame = values[HOTLINE_FP];
    if (!frame && walk->came_by_frame_pointer)
        return HOTLINE_STEP_OUTERMOST;
    /* Go's runtime works on a stack of its own, which may lie below the goroutine's. */
    walk->passed_the_copy = walk->came_by_frame_pointer && frame < walk->copy_start;
    uint64_t next_frame, ip;
    if (frame < values[HOTLINE_SP] || frame % walk->word_bytes ||
        !hotline_walk_read(walk, frame, &next_frame) ||
        !hotline_walk_read(walk, frame + walk->word_bytes, &ip))
        return HOTLINE_STEP_FAILED;
    values[HOTLINE_FP] = next_frame;
    values[HOTLINE_IP] = ip;
    values[HOTLINE_SP] = frame + 2 * walk->word_bytes;
    return HOTLINE_STEP_TAKEN;
}

/* On x86-64, Python's trampoline and a module's _init have one word below their return address.
 * That is the frame pointer only in builds of Python that keep one. */
static bool step_from_padded_frame(struct hotline_walk *walk, const struct hotline_walk_frame *code)
{
    uint64_t *values = walk->registers.values;
    if (!HOTLINE_CALL_BYTES || !(code->site.is_trampoline || code->rule->is_init_code) ||
        values[HOTLINE_FP] == values[HOTLINE_SP] ||
        !hotline_walk_read(walk, values[HOTLINE_SP] + walk->word_bytes, &values[HOTLINE_IP]))
        return false;
    values[HOTLINE_SP] += 2 * walk->word_bytes;
    return true;
}

/* A small leaf of Go's has no frame, nor has any function at its start and end, and the frame
 * pointer is then its caller's. Go's tables are used for no more than that, as they do not follow
 * the runtime from one stack to another. On i386 it has no frame pointers. */
static bool step_from_go_leaf(struct hotline_walk *walk, const struct hotline_unwind_rule *rule)
{
    uint64_t *values = walk->registers.values, address = 0;
    const uint64_t end = values[HOTLINE_SP] + (uint64_t)(int64_t)rule->offset;
#if defined(__x86_64__)
    if (walk->copy->is_32_bit || values[HOTLINE_FP] != end - 2 * walk->word_bytes)
        hotline_walk_read(walk, end - walk->word_bytes, &address);
#else
    address = rule->offset ? 0 : values[HOTLINE_LINK];
#endif
    struct hotline_walk_frame caller;
    if (!address || !hotline_walk_find_code(walk, address - 1, &caller))
        return false;
    values[HOTLINE_IP] = address;
    values[HOTLINE_SP] = end;
    return true;
}

/* Newer kernels describe an i386 signal frame with registers that libunwind lacks. But it has only
 * two layouts, and the segment registers show where the context is. */
static bool step_from_i386_signal(struct hotline_walk *walk)
{
    static const uint8_t starts[] = {4, 160};
    static const struct {
        uint8_t number, offset;
    } saved[] = {{5, 16}, {4, 20}, {HOTLINE_FP, 24}, {HOTLINE_SP, 28}, {3, 32},
                 {1, 36}, {2, 40}, {0, 44},          {HOTLINE_IP, 56}};
    enum {
        CS_OFFSET = 60,
        SS_OFFSET = 72,
        USER_CS = 0x23,
        USER_SS = 0x2b
    };
    for (size_t i = 0; i < HOTLINE_COUNT_OF(starts); i++) {
        const uint64_t context = walk->registers.values[HOTLINE_SP] + starts[i];
        uint64_t code, stack;
        if (!hotline_walk_read(walk, context + CS_OFFSET, &code) || (uint16_t)code != USER_CS ||
            !hotline_walk_read(walk, context + SS_OFFSET, &stack) || (uint16_t)stack != USER_SS)
            continue;
        for (size_t j = 0; j < HOTLINE_COUNT_OF(saved); j++)
            hotline_walk_read(walk, context + saved[j].offset,
                              &walk->registers.values[saved[j].number]);
        return true;
    }
    return false;
}

/* Generated code has no entries, and may be spread over several modules. */
bool hotline_frames_share_function(const struct hotline_walk_frame *code,
                                   const struct hotline_walk_frame *other)
{
    return code->site.module == other->site.module
               ? code->rule->site.entry == other->rule->site.entry
               : code->site.is_generated && other->site.is_generated;
}

static bool in_one_function(const struct hotline_walk *walk, uint64_t ip, uint64_t other_ip)
{
    struct hotline_walk_frame code, other;
    return hotline_walk_find_code(walk, ip, &code) &&
           hotline_walk_find_code(walk, other_ip, &other) &&
           hotline_frames_share_function(&code, &other);
}

/* To deliver an exception, libgcc overwrites its own saved registers and return address with those
 * of the frame that it lands in, but not the stack pointer. Its frame, which begins at `start` and
 * has just been stepped over, holds a context for its real caller and one for that frame. In each,
 * a stack pointer is followed by a code address. */
static void skip_frames_thrown_through(struct hotline_walk *walk, uint64_t start)
{
    uint64_t *values = walk->registers.values;
    const uint64_t end = values[HOTLINE_SP], caller_ip = values[HOTLINE_IP];
    uint64_t landing_sp = 0, sp, ip;
    bool had_other_caller = false;
    for (uint64_t at = start; at + walk->word_bytes < end && hotline_walk_read(walk, at, &sp) &&
                              hotline_walk_read(walk, at + walk->word_bytes, &ip);
         at += walk->word_bytes) {
        if (sp == end && ip == caller_ip)
            return;
        had_other_caller |= sp == end;
        if (sp > end && sp - walk->copy_start < walk->copy->size_bytes && ip != caller_ip &&
            in_one_function(walk, ip, caller_ip - 1))
            landing_sp = sp;
    }
    if (had_other_caller && landing_sp)
        values[HOTLINE_SP] = landing_sp;
}

/* In the last instructions of a throw the frame is gone, and what seems to be the return address
 * is the landing pad, which no call precedes. */
static bool is_about_to_land(const struct hotline_unwind_rule *rule)
{
    return hotline_rule_may_throw(rule) &&
           (!hotline_rule_may_call(rule) || (rule->base != HOTLINE_FP && rule->base != HOTLINE_SP));
}

static enum hotline_step step(struct hotline_walk *walk, const struct hotline_walk_frame *code,
                              bool was_interrupted)
{
    const uint64_t stack_pointer = walk->registers.values[HOTLINE_SP];
    enum hotline_step result = HOTLINE_STEP_TAKEN;
    bool by_frame_pointer = code->rule->kind == HOTLINE_RULE_GO;
    walk->passed_the_copy = false;
    uint64_t *frame_pointer = &walk->registers.values[HOTLINE_FP];
    if (walk->find_frame_pointer &&
        (*frame_pointer || (*frame_pointer = walk->find_frame_pointer(walk, code))))
        walk->find_frame_pointer = NULL;
    if (by_frame_pointer) {
        if (!(was_interrupted || walk->copy->is_32_bit) || !step_from_go_leaf(walk, code->rule))
            result = walk->copy->is_32_bit ? HOTLINE_STEP_FAILED : step_by_frame_pointer(walk);
    } else if (code->rule->kind != HOTLINE_RULE_UNKNOWN) {
        result =
            hotline_rule_apply(code->rule, walk->walker->remote, &walk->reader, &walk->registers);
    } else if ((by_frame_pointer = was_interrupted ? !step_from_stub(walk)
                                                   : !step_from_padded_frame(walk, code))) {
        result = step_by_frame_pointer(walk);
    }
    walk->came_by_frame_pointer = by_frame_pointer;
    for (size_t i = 0; walk->copy->is_32_bit && i < HOTLINE_REGISTER_COUNT; i++)
        walk->registers.values[i] &= UINT32_MAX;
    if (result == HOTLINE_STEP_TAKEN && hotline_rule_may_throw(code->rule) &&
        !is_about_to_land(code->rule))
        skip_frames_thrown_through(walk, stack_pointer);
    /* Only a signal moves to another stack, and only an interrupted function can have no frame. */
    if (result == HOTLINE_STEP_TAKEN && !code->rule->is_signal_frame &&
        walk->registers.values[HOTLINE_SP] < stack_pointer + !was_interrupted)
        return HOTLINE_STEP_FAILED;
    return result;
}

/* A coroutine's first function "returns" to the very start of another, which no call precedes. So
 * does a signal handler on i386. */
static bool is_planted(const struct hotline_walk *walk, uint64_t return_address,
                       struct hotline_walk_frame *code)
{
    struct hotline_walk_frame start;
    if (hotline_rule_may_call(code->rule) ||
        !hotline_walk_find_code(walk, return_address, &start) || !start.rule->site.entry ||
        start.rule->site.entry == code->rule->site.entry ||
        start.rule->site.entry->start != start.rule->site.elf_vaddr)
        return false;
    *code = start;
    return true;
}

bool hotline_walk_on(struct hotline_walk *walk)
{
    while (walk->count < HOTLINE_MOST_FRAMES) {
        struct hotline_walk_frame *code = &walk->frames[walk->count];
        const uint64_t ip = walk->registers.values[HOTLINE_IP] & HOTLINE_CODE_ADDRESS_MASK;
        if (!hotline_walk_find_code(walk, walk->was_interrupted ? ip : ip - 1, code))
            break;
        walk->count++;
        if (!walk->was_interrupted && is_planted(walk, ip, code) && !code->rule->is_signal_frame)
            return true;
        if (walk->copy->is_32_bit && code->rule->kind == HOTLINE_RULE_UNKNOWN &&
            step_from_i386_signal(walk)) {
            walk->was_interrupted = true;
            continue;
        }
        const enum hotline_step result = step(walk, code, walk->was_interrupted);
        if (result != HOTLINE_STEP_TAKEN) {
            walk->is_stuck_at_copy_end = result == HOTLINE_STEP_FAILED && walk->passed_the_copy;
            return result == HOTLINE_STEP_OUTERMOST;
        }
        walk->was_interrupted = code->rule->is_signal_frame || is_about_to_land(code->rule);
    }
    walk->is_stuck_at_copy_end = false;
    return false;
}

void hotline_walk_init(struct hotline_walk *walk, struct hotline_walker *walker,
                       struct hotline_code_finder *finder, const struct hotline_stack_copy *copy)
{
    *walk =
        (struct hotline_walk){.reader = {read_stack},
                              .walker = walker,
                              .finder = finder,
                              .copy = copy,
                              .word_bytes = copy->is_32_bit ? sizeof(uint32_t) : sizeof(uint64_t),
                              .frames = walker->frames,
                              .was_interrupted = true};
    if (copy->registers && (HOTLINE_UNWINDS_32_BIT || !copy->is_32_bit))
        walk->registers = hotline_registers_of_sample(copy->registers);
    walk->copy_start = walk->registers.values[HOTLINE_SP];
}
