/* Hardware samples and simulation say which instruction missed, but not what came before. So this
 * takes the shortest way round the instruction's loop, and runs it a few times on made-up registers
 * and memory. Only the arithmetic of addresses is really done; any other result is a hash of its
 * inputs, so that what does not change from turn to turn still does not. A step that is the same
 * for two sets of made-up values is a constant of the code. Each value also counts the loads that
 * it came through: if that count grows with every turn, the loop follows a chain. */
#include "code/loop_access.h"

#include "base/map.h"
#include "code/graph.h"

#include <Zydis/Zydis.h>

#define TURNS 4
#define REGISTERS 16
#define LONGEST_LOOP 512 /* instructions */
#define REMEMBERED_STORES 64
/* Made-up values are small, so that arithmetic in 32 bits does not wrap. */
#define MADE_UP_BITS 24
/* The registers that a call may change, by their numbers. */
#define CALLER_SAVED 0x0fc7

struct made_up_value {
    uint64_t bits;
    uint32_t loads;    /* in the longest chain that it came through */
    uint32_t halvings; /* likewise, since the last xor, which shift registers and hashes have */
    bool is_mixed;     /* by a load or by a hash function's arithmetic */
    bool is_opaque;    /* by a call, which may have done anything */
};

struct loop_step {
    ZydisDecodedInstruction instruction;
    ZydisDecodedOperand operands[ZYDIS_MAX_OPERAND_COUNT];
    uint32_t size_bytes; /* of its access; 0 if it has none */
    struct made_up_value addresses[TURNS];
};

struct loop_run {
    uint64_t seed;
    unsigned turn;
    struct made_up_value registers[REGISTERS];
    struct made_up_value flags; /* which cmov and setcc pass on */
    struct {
        uint64_t address;
        struct made_up_value value;
    } stores[REMEMBERED_STORES];
    size_t store_count;
};

/* For each block, the one after it on a shortest way to `goal`. The caller frees it. */
static uint32_t *ways_to(const struct hotline_graph *graph, uint32_t goal)
{
    uint32_t *next = g_new(uint32_t, graph->block_count);
    uint32_t *distance = g_new0(uint32_t, graph->block_count);
    memset(next, 0xff, graph->block_count * sizeof *next);
    bool has_grown = true;
    for (uint32_t far = 1; has_grown && !distance[goal] && far < LONGEST_LOOP; far++) {
        has_grown = false;
        for (const struct hotline_edge *edge = graph->edges;
             edge < graph->edges + graph->edge_count; edge++) {
            if (distance[edge->from] ||
                (far == 1 ? edge->to != goal : distance[edge->to] != far - 1))
                continue;
            distance[edge->from] = far;
            next[edge->from] = edge->to;
            has_grown = true;
        }
    }
    g_free(distance);
    return next;
}

static bool append_block(GArray *steps, const struct hotline_block *block, uint64_t elf_vaddr,
                         guint *wanted)
{
    ZydisDecoder decoder;
    ZydisDecoderInit(&decoder, ZYDIS_MACHINE_MODE_LONG_64, ZYDIS_STACK_WIDTH_64);
    for (uint32_t i = 0; i < block->instruction_count; i++) {
        const struct hotline_instruction *instruction = &block->instructions[i];
        struct loop_step step = {0};
        if (instruction->is_nop)
            continue;
        if (steps->len == LONGEST_LOOP ||
            ZYAN_FAILED(ZydisDecoderDecodeFull(&decoder, instruction->bytes.data,
                                               instruction->bytes.size, &step.instruction,
                                               step.operands)))
            return false;
        /* So that two globals have two addresses, and one has one. */
        for (size_t k = 0; k < step.instruction.operand_count; k++)
            if (step.operands[k].type == ZYDIS_OPERAND_TYPE_MEMORY &&
                step.operands[k].mem.base == ZYDIS_REGISTER_RIP)
                step.operands[k].mem.disp.value +=
                    (int64_t)(instruction->elf_vaddr + instruction->bytes.size);
        if (instruction->elf_vaddr == elf_vaddr)
            *wanted = steps->len;
        g_array_append_val(steps, step);
    }
    return true;
}

/* Fills `steps` with one turn of the loop, of which the instruction is number `wanted`. */
static bool find_loop(const struct hotline_graph *graph, uint64_t elf_vaddr, GArray *steps,
                      guint *wanted)
{
    const uint32_t first = hotline_graph_block_at(graph, elf_vaddr);
    if (first == HOTLINE_NO_BLOCK)
        return false;
    uint32_t *next = ways_to(graph, first);
    uint32_t block = first;
    bool is_whole = next[first] != HOTLINE_NO_BLOCK;
    while (is_whole && (is_whole = append_block(steps, &graph->blocks[block], elf_vaddr, wanted)) &&
           next[block] != first)
        block = next[block];
    g_free(next);
    return is_whole && *wanted < steps->len;
}

static uint64_t make_up(const struct loop_run *run, uint64_t from)
{
    return hotline_hash(hotline_hash(from) + run->seed) >> (64 - MADE_UP_BITS);
}

static struct made_up_value combine(struct made_up_value a, struct made_up_value b, uint64_t bits)
{
    return (struct made_up_value){bits, MAX(a.loads, b.loads), MAX(a.halvings, b.halvings),
                                  a.is_mixed || b.is_mixed, a.is_opaque || b.is_opaque};
}

/* NULL unless it is a general register, or the flags. */
static struct made_up_value *register_of(struct loop_run *run, ZydisRegister part)
{
    const ZydisRegister whole = ZydisRegisterGetLargestEnclosing(ZYDIS_MACHINE_MODE_LONG_64, part);
    if (ZydisRegisterGetClass(part) == ZYDIS_REGCLASS_FLAGS)
        return &run->flags;
    return whole >= ZYDIS_REGISTER_RAX && whole <= ZYDIS_REGISTER_R15
               ? &run->registers[whole - ZYDIS_REGISTER_RAX]
               : NULL;
}

static struct made_up_value read_register(struct loop_run *run, ZydisRegister part)
{
    const struct made_up_value *value = register_of(run, part);
    return value ? *value : (struct made_up_value){.is_opaque = part && part != ZYDIS_REGISTER_RIP};
}

static struct made_up_value address_of(struct loop_run *run, const ZydisDecodedOperandMem *memory)
{
    const struct made_up_value base = read_register(run, memory->base);
    const struct made_up_value index = read_register(run, memory->index);
    return combine(base, index,
                   base.bits + index.bits * memory->scale + (uint64_t)memory->disp.value);
}

static struct made_up_value read_operand(struct loop_run *run, const ZydisDecodedOperand *operand)
{
    if (operand->type == ZYDIS_OPERAND_TYPE_IMMEDIATE)
        return (struct made_up_value){.bits = operand->imm.value.u};
    if (operand->type != ZYDIS_OPERAND_TYPE_MEMORY)
        return read_register(run, operand->reg.value);
    const struct made_up_value address = address_of(run, &operand->mem);
    if (operand->mem.type == ZYDIS_MEMOP_TYPE_AGEN)
        return address;
    for (size_t age = 1; age <= MIN(run->store_count, REMEMBERED_STORES); age++)
        if (run->stores[(run->store_count - age) % REMEMBERED_STORES].address == address.bits)
            return run->stores[(run->store_count - age) % REMEMBERED_STORES].value;
    return (struct made_up_value){make_up(run, address.bits), address.loads + 1, address.halvings,
                                  true, address.is_opaque};
}

static void write_operand(struct loop_run *run, const ZydisDecodedOperand *operand,
                          struct made_up_value value)
{
    if (operand->type == ZYDIS_OPERAND_TYPE_MEMORY) {
        const size_t place = run->store_count++ % REMEMBERED_STORES;
        run->stores[place].address = address_of(run, &operand->mem).bits;
        run->stores[place].value = value;
    } else if (operand->type == ZYDIS_OPERAND_TYPE_REGISTER &&
               register_of(run, operand->reg.value)) {
        *register_of(run, operand->reg.value) = value;
    }
}

/* `inputs` are the values of the operands that it reads, and `all` is their hash. */
static struct made_up_value compute(const struct loop_step *step,
                                    const struct made_up_value inputs[], struct made_up_value all)
{
    const uint64_t a = inputs[0].bits, b = inputs[1].bits;
    switch (step->instruction.mnemonic) {
    case ZYDIS_MNEMONIC_MOV:
    case ZYDIS_MNEMONIC_MOVZX:
    case ZYDIS_MNEMONIC_MOVSX:
    case ZYDIS_MNEMONIC_MOVSXD:
    case ZYDIS_MNEMONIC_CDQE:
    case ZYDIS_MNEMONIC_LEA:
        return inputs[1];
    case ZYDIS_MNEMONIC_ADD:
        return combine(all, all, a + b);
    case ZYDIS_MNEMONIC_SUB:
        return combine(all, all, a - b);
    case ZYDIS_MNEMONIC_INC:
        return combine(all, all, a + 1);
    case ZYDIS_MNEMONIC_DEC:
        return combine(all, all, a - 1);
    case ZYDIS_MNEMONIC_SHL:
        return combine(all, all, a << b % 64);
    case ZYDIS_MNEMONIC_SAR:
    case ZYDIS_MNEMONIC_SHR:
        all.halvings += b == 1;
        return all;
    case ZYDIS_MNEMONIC_IMUL:
        if (step->instruction.operand_count_visible == 1)
            return all;
        all.is_mixed = true;
        return combine(all, all,
                       b * (step->instruction.operand_count_visible == 3 ? inputs[2].bits : a));
    case ZYDIS_MNEMONIC_XOR:
        all.is_mixed = true;
        all.halvings = 0;
        return a == b ? (struct made_up_value){0} : all;
    default:
        return all;
    }
}

static void run_step(struct loop_run *run, struct loop_step *step)
{
    struct made_up_value inputs[ZYDIS_MAX_OPERAND_COUNT] = {0};
    struct made_up_value all = {.bits = step->instruction.mnemonic};
    if (step->instruction.mnemonic == ZYDIS_MNEMONIC_CALL) {
        for (unsigned i = 0; i < REGISTERS; i++)
            if (CALLER_SAVED >> i & 1)
                run->registers[i] = (struct made_up_value){.is_opaque = true};
        return;
    }
    for (size_t i = 0; i < step->instruction.operand_count; i++) {
        const ZydisDecodedOperand *operand = &step->operands[i];
        const bool is_memory = operand->type == ZYDIS_OPERAND_TYPE_MEMORY;
        if (is_memory && operand->mem.type == ZYDIS_MEMOP_TYPE_MEM) {
            step->addresses[run->turn] = address_of(run, &operand->mem);
            step->size_bytes = operand->size / 8;
        }
        if (operand->actions == ZYDIS_OPERAND_ACTION_WRITE)
            continue;
        inputs[i] = read_operand(run, operand);
        all = combine(all, inputs[i], make_up(run, all.bits << MADE_UP_BITS ^ inputs[i].bits));
    }
    const struct made_up_value result = compute(step, inputs, all);
    for (size_t i = 0; i < step->instruction.operand_count; i++)
        if (step->operands[i].actions & ZYDIS_OPERAND_ACTION_MASK_WRITE)
            write_operand(run, &step->operands[i], result);
}

static void run_loop(GArray *steps, uint64_t seed)
{
    struct loop_run run = {.seed = seed};
    for (unsigned i = 0; i < REGISTERS; i++)
        run.registers[i].bits = make_up(&run, i);
    for (; run.turn < TURNS; run.turn++)
        for (guint i = 0; i < steps->len; i++)
            run_step(&run, &g_array_index(steps, struct loop_step, i));
}

static uint64_t distance(uint64_t a, uint64_t b)
{
    return MIN(a - b, b - a);
}

/* 0 unless it is the same in each turn but the first, which may start from stale registers. */
static uint64_t stride_of(const struct loop_step *step)
{
    const struct made_up_value *at = step->addresses;
    return at[3].bits - at[2].bits == at[2].bits - at[1].bits ? distance(at[3].bits, at[2].bits)
                                                              : 0;
}

/* Adds up what one turn touches of the same array, as a share of the lines that this lies in. */
static struct hotline_pattern strided_pattern(const GArray *steps, const struct loop_step *wanted)
{
    const uint64_t stride = stride_of(wanted);
    g_autoptr(GHashTable) bytes = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) lines = g_hash_table_new(NULL, NULL);
    uint64_t lowest = wanted->addresses[1].bits;
    for (unsigned pass = 0; pass < 2; pass++) {
        for (guint i = 0; i < steps->len; i++) {
            const struct loop_step *step = &g_array_index(steps, struct loop_step, i);
            const uint64_t address = step->addresses[1].bits;
            if (stride_of(step) != stride || distance(address, wanted->addresses[1].bits) >= stride)
                continue;
            lowest = MIN(lowest, address);
            for (uint64_t k = 0; pass && k < step->size_bytes; k++) {
                const uint64_t offset = (address - lowest + k) % stride;
                g_hash_table_add(bytes, GSIZE_TO_POINTER(offset));
                g_hash_table_add(lines, GSIZE_TO_POINTER(offset / HOTLINE_PATTERN_LINE_BYTES));
            }
        }
    }
    const uint64_t fetched =
        MIN(stride, (uint64_t)g_hash_table_size(lines) * HOTLINE_PATTERN_LINE_BYTES);
    const uint64_t used = (uint64_t)g_hash_table_size(bytes) * HOTLINE_PATTERN_LINE_BYTES;
    return (struct hotline_pattern){HOTLINE_PATTERN_STRIDED,
                                    .used_bytes = (uint8_t)(used / MAX(fetched, 1)),
                                    .stride_bytes = (uint32_t)MIN(stride, UINT32_MAX)};
}

static struct hotline_pattern judge(GArray *steps, const struct loop_step *wanted)
{
    run_loop(steps, 1);
    const uint64_t stride = stride_of(wanted);
    run_loop(steps, 2);
    const struct made_up_value *at = wanted->addresses;
    if (!wanted->size_bytes || at[3].is_opaque || at[3].bits == at[2].bits)
        return (struct hotline_pattern){0};
    if (at[3].loads > at[2].loads && at[2].loads > at[1].loads)
        return (struct hotline_pattern){.kind = HOTLINE_PATTERN_DEPENDENT};
    if (stride && stride == stride_of(wanted))
        return strided_pattern(steps, wanted);
    if (stride)
        return (struct hotline_pattern){HOTLINE_PATTERN_STRIDED,
                                        .used_bytes = (uint8_t)MIN(wanted->size_bytes, 64)};
    return (struct hotline_pattern){.kind = at[3].is_mixed ? HOTLINE_PATTERN_SCATTERED
                                                           : HOTLINE_PATTERN_UNKNOWN};
}

static bool is_halving(const struct loop_step *step)
{
    const struct made_up_value *at = step->addresses;
    return at[3].halvings > at[2].halvings && at[2].halvings > at[1].halvings;
}

struct hotline_loop_access hotline_loop_access_read(struct hotline_code_reader *reader,
                                                    uint64_t elf_vaddr)
{
    struct hotline_body *body = hotline_body_create(reader, elf_vaddr);
    if (!body)
        return (struct hotline_loop_access){0};
    struct hotline_graph *graph = hotline_graph_create(reader, body, NULL);
    g_autoptr(GArray) steps = g_array_new(false, false, sizeof(struct loop_step));
    guint wanted = G_MAXUINT;
    struct hotline_loop_access access = {0};
    if (body->isa == &hotline_isa_x86_64 && find_loop(graph, elf_vaddr, steps, &wanted)) {
        const struct loop_step *step = &g_array_index(steps, struct loop_step, wanted);
        access.pattern = judge(steps, step);
        access.is_search = is_halving(step);
    }
    hotline_graph_destroy(graph);
    return access;
}
