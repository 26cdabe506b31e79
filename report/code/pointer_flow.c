/* DWARF tells where variables are, but optimized code mostly goes through temporaries: a pointer
 * loaded from a member, a base plus a scaled index, a cursor that replaced the index. So this is a
 * forward data-flow analysis over registers and the words of the frame. Variables seed it, and
 * correct it where the source has a cast. Where paths meet, only what holds on all of them stays.
 *
 * Blocks are swept in reverse postorder until nothing changes. Casts and symbols keep a block's
 * result from being monotonic, so later sweeps join it with the last one, which ends the search. */
#include "code/pointer_flow.h"

#include "symbol/elf_file.h"

#define WORD_BYTES 8
#define MOST_SLOTS 96
#define MOST_BLOCKS 30000
#define FREE_SWEEPS 5
#define MOST_SWEEPS 60
#define MOST_NEARBY 32 /* instructions */

/* The registers, and then the words of the frame. Zeros are unknown. */
struct flow_state {
    struct hotline_known_value values[HOTLINE_REGISTER_COUNT + MOST_SLOTS];
};

struct flow_block {
    struct hotline_known_value *end; /* the state that it leaves; NULL until it is visited */
    size_t end_count;
    GArray *sources; /* the blocks that lead here, in the order of the sweep */
    bool is_listed;
    bool is_stale;
    bool is_hidden; /* not reached from the function's entry */
};

struct pointer_flow {
    const struct hotline_function_facts *facts;
    const struct hotline_graph *graph;
    bool has_fixed_addresses;
    struct flow_block *blocks;
    GArray *order;
    uint64_t slot_offsets[MOST_SLOTS];
    size_t value_count;
    int64_t lowest_shared_offset; /* from here up, a callee may have a pointer into the frame */
    struct flow_state state;
    uint32_t instruction; /* the one at hand */
    GArray *accesses;     /* NULL until the last sweep */
};

static const struct hotline_known_value unknown = {0};

static struct hotline_known_value in_object(const struct pointer_flow *flow,
                                            struct hotline_known_value address)
{
    const struct hotline_function_facts *facts = flow->facts;
    if (address.base == HOTLINE_BASE_MODULE)
        return hotline_typed_module_global(facts->module, address);
    if (address.base == HOTLINE_BASE_FRAME)
        return hotline_function_facts_local(
            facts, flow->graph->body->instructions[flow->instruction].elf_vaddr, flow->state.values,
            address);
    return address;
}

static struct hotline_known_value join(const struct pointer_flow *flow,
                                       struct hotline_known_value first,
                                       struct hotline_known_value second)
{
    if (first.base == HOTLINE_BASE_MODULE && second.base == HOTLINE_BASE_OBJECT)
        first = in_object(flow, first);
    if (second.base == HOTLINE_BASE_MODULE && first.base == HOTLINE_BASE_OBJECT)
        second = in_object(flow, second);
    return hotline_known_value_join(first, second);
}

/* Gives an unknown number a symbol, which is the same in every sweep. */
static void set_register(struct pointer_flow *flow, size_t number, struct hotline_known_value value,
                         bool starts_block)
{
    if (!value.base || (value.base == HOTLINE_BASE_ZERO && value.stride == 1 && !value.symbol))
        value = (struct hotline_known_value){.base = HOTLINE_BASE_ZERO, .stride = 1};
    if (value.base == HOTLINE_BASE_ZERO && value.stride && !value.symbol)
        value.symbol =
            (2 * flow->instruction + starts_block) * HOTLINE_REGISTER_COUNT + (uint32_t)number + 1;
    flow->state.values[number] = value;
}

/* If `untyped` has a symbol, all of its copies become the pointer. */
static void retype_copies(struct pointer_flow *flow, struct hotline_known_value untyped,
                          struct hotline_known_value pointer)
{
    if (!untyped.symbol || untyped.stride != 1 || pointer.base != HOTLINE_BASE_OBJECT)
        return;
    for (size_t i = 0; i < flow->value_count; i++) {
        struct hotline_known_value *value = &flow->state.values[i];
        if (value->symbol != untyped.symbol || value->stride != 1)
            continue;
        const uint64_t offset = pointer.offset + value->offset - untyped.offset;
        *value = pointer;
        value->offset = offset;
    }
}

static void apply_facts(struct pointer_flow *flow)
{
    const struct hotline_function_facts *facts = flow->facts;
    for (uint32_t i = facts->first_register[flow->instruction];
         i < facts->first_register[flow->instruction + 1]; i++) {
        const struct hotline_register_fact *fact =
            &g_array_index(facts->registers, struct hotline_register_fact, i);
        struct hotline_known_value *value = &flow->state.values[fact->number];
        if (fact->is_doubtful && hotline_known_values_conflict(value, &fact->value))
            continue;
        retype_copies(flow, *value, fact->value);
        *value = hotline_known_value_refine(
            value->base == HOTLINE_BASE_MODULE ? in_object(flow, *value) : *value, fact->value);
    }
}

static struct hotline_known_value *find_slot(struct pointer_flow *flow,
                                             const struct hotline_known_value *address, bool adds)
{
    if (address->base != HOTLINE_BASE_FRAME || address->stride)
        return NULL;
    size_t slot = 0;
    const size_t count = flow->value_count - HOTLINE_REGISTER_COUNT;
    while (slot < count && flow->slot_offsets[slot] != address->offset)
        slot++;
    if (slot == count) {
        if (!adds || count == MOST_SLOTS)
            return NULL;
        flow->slot_offsets[slot] = address->offset;
        flow->state.values[flow->value_count++] = unknown;
    }
    return &flow->state.values[HOTLINE_REGISTER_COUNT + slot];
}

static struct hotline_known_value load(struct pointer_flow *flow,
                                       const struct hotline_known_value *address)
{
    const struct hotline_known_value *slot = find_slot(flow, address, false);
    const struct hotline_known_value object = in_object(flow, *address);
    const struct hotline_known_value declared = hotline_known_value_load(&object);
    /* The word may have been set through a pointer since. */
    if (!slot || (declared.base && hotline_known_value_is_constant(slot)))
        return declared;
    return hotline_known_value_refine(*slot, declared);
}

static void store(struct pointer_flow *flow, const struct hotline_known_value *address,
                  struct hotline_known_value value)
{
    struct hotline_known_value *slot = find_slot(flow, address, true);
    if (slot)
        *slot = value;
    /* What malloc returned has the type of the pointer that it is kept in. A word of the frame is
     * said to be a variable only after the store. */
    if (value.symbol && value.stride == 1 && address->base != HOTLINE_BASE_FRAME) {
        const struct hotline_known_value object = in_object(flow, *address);
        retype_copies(flow, value, hotline_known_value_load(&object));
    }
}

static void forget_slots(struct pointer_flow *flow, uint64_t offset, uint64_t size_bytes)
{
    for (size_t i = HOTLINE_REGISTER_COUNT; i < flow->value_count; i++)
        if (flow->slot_offsets[i - HOTLINE_REGISTER_COUNT] + WORD_BYTES - 1 - offset <
            size_bytes + WORD_BYTES - 1)
            flow->state.values[i] = unknown;
}

/* A callee that sets a pointer of ours leaves its type as it is, but a number is lost. */
static void forget_shared_numbers(struct pointer_flow *flow)
{
    for (size_t i = HOTLINE_REGISTER_COUNT; i < flow->value_count; i++)
        if ((int64_t)flow->slot_offsets[i - HOTLINE_REGISTER_COUNT] >= flow->lowest_shared_offset &&
            flow->state.values[i].base != HOTLINE_BASE_OBJECT)
            flow->state.values[i] = unknown;
}

static struct hotline_known_value operand_value(const struct pointer_flow *flow, uint8_t operand,
                                                const struct hotline_known_value *loaded)
{
    if (operand < HOTLINE_REGISTER_COUNT)
        return flow->state.values[operand];
    if (operand == HOTLINE_OPERAND_NONE)
        return (struct hotline_known_value){.base = HOTLINE_BASE_ZERO};
    return operand == HOTLINE_OPERAND_MEMORY ? *loaded : unknown;
}

static struct hotline_known_value sum_of(const struct pointer_flow *flow, struct hotline_sum sum,
                                         const struct hotline_known_value *loaded)
{
    struct hotline_known_value value = operand_value(flow, sum.base, loaded);
    if (sum.index != HOTLINE_OPERAND_NONE)
        value = hotline_known_value_add(value, operand_value(flow, sum.index, loaded), sum.scale);
    if (!sum.displacement)
        return value;
    const bool is_address =
        sum.is_relative ||
        (flow->has_fixed_addresses && value.base <= HOTLINE_BASE_ZERO &&
         hotline_symbolizer_variable(flow->facts->module->symbolizer, sum.displacement));
    const struct hotline_known_value constant = {
        .base = is_address ? HOTLINE_BASE_MODULE : HOTLINE_BASE_ZERO, .offset = sum.displacement};
    return hotline_known_value_add(value, constant, 1);
}

static struct hotline_known_value product_of(const struct pointer_flow *flow,
                                             const struct hotline_effect *effect,
                                             const struct hotline_known_value *loaded)
{
    const struct hotline_known_value base = operand_value(flow, effect->value.base, loaded);
    const struct hotline_known_value a = operand_value(flow, effect->value.index, loaded);
    const struct hotline_known_value b = operand_value(flow, effect->factor, loaded);
    if (hotline_known_value_is_constant(&a))
        return hotline_known_value_add(base, b, a.offset);
    return hotline_known_value_is_constant(&b) ? hotline_known_value_add(base, a, b.offset)
                                               : hotline_known_value_add(base, unknown, 1);
}

static struct hotline_known_value result_of(struct pointer_flow *flow,
                                            const struct hotline_effect *effect,
                                            const struct hotline_known_value *address)
{
    const struct hotline_sum sum = effect->value;
    const bool loads = effect->access_bytes == WORD_BYTES &&
                       (sum.base == HOTLINE_OPERAND_MEMORY || sum.index == HOTLINE_OPERAND_MEMORY);
    const struct hotline_known_value loaded = loads ? load(flow, address) : unknown;
    const struct hotline_known_value base = operand_value(flow, sum.base, &loaded);
    const struct hotline_known_value result =
        effect->kind == HOTLINE_EFFECT_SUM       ? sum_of(flow, sum, &loaded)
        : effect->kind == HOTLINE_EFFECT_PRODUCT ? product_of(flow, effect, &loaded)
        : effect->kind == HOTLINE_EFFECT_MASK
            ? hotline_known_value_mask(base, sum.displacement)
            : join(flow, base, operand_value(flow, sum.index, &loaded));
    return effect->is_narrow && result.base > HOTLINE_BASE_MODULE ? unknown : result;
}

/* The registers that point at a constant distance from an address. */
struct address_copies {
    uint32_t registers;
    uint64_t distances[HOTLINE_REGISTER_COUNT]; /* up to the address */
};

static bool is_register_plus_constant(struct hotline_sum sum)
{
    return sum.base < HOTLINE_REGISTER_COUNT && sum.index == HOTLINE_OPERAND_NONE &&
           !sum.is_relative;
}

static void follow_copies(struct address_copies *copies, const struct hotline_effect *effect)
{
    const bool is_copy = effect->kind == HOTLINE_EFFECT_SUM && !effect->is_narrow &&
                         effect->target < HOTLINE_REGISTER_COUNT &&
                         is_register_plus_constant(effect->value) &&
                         copies->registers >> effect->value.base & 1;
    copies->registers &= ~effect->changes;
    if (!is_copy)
        return;
    copies->registers |= UINT32_C(1) << effect->target;
    copies->distances[effect->target] =
        copies->distances[effect->value.base] - effect->value.displacement;
}

/* A register keeps one type, but may serve two variables, as for a header and the object behind it.
 * An access may also be moved above the place where a cast pointer becomes a variable. So this
 * looks through the block for a variable that points to a struct with a member at just that
 * address. */
static struct hotline_known_value from_nearby_variable(const struct pointer_flow *flow)
{
    const struct hotline_function_facts *facts = flow->facts;
    const struct hotline_effect *access = &facts->effects[flow->instruction];
    if (!is_register_plus_constant(access->address))
        return unknown;
    struct address_copies copies = {.registers = UINT32_C(1) << access->address.base};
    copies.distances[access->address.base] = access->address.displacement;
    const uint32_t *block_of = flow->graph->block_of, block = block_of[flow->instruction];
    const size_t end = MIN(flow->graph->body->count, flow->instruction + MOST_NEARBY);
    size_t at = flow->instruction;
    while (at && flow->instruction - at < MOST_NEARBY && block_of[at - 1] == block &&
           !(facts->effects[at - 1].changes & copies.registers))
        at--;
    for (; at < end && block_of[at] == block; follow_copies(&copies, &facts->effects[at++])) {
        for (uint32_t i = facts->first_register[at]; i < facts->first_register[at + 1]; i++) {
            const struct hotline_register_fact *fact =
                &g_array_index(facts->registers, struct hotline_register_fact, i);
            struct hotline_known_value value = fact->value;
            struct hotline_member_path path;
            value.offset += copies.distances[fact->number];
            if (copies.registers >> fact->number & 1 && !fact->is_doubtful &&
                value.type->kind == HOTLINE_TYPE_STRUCT && value.offset < value.type->size_bytes &&
                hotline_known_value_member(&value, access->access_bytes, &path) && path.is_exact)
                return value;
        }
    }
    return unknown;
}

static void note_access(struct pointer_flow *flow, const struct hotline_instruction *instruction,
                        uint64_t size_bytes, struct hotline_known_value address)
{
    struct hotline_typed_access access = {instruction->elf_vaddr, size_bytes,
                                          in_object(flow, address)};
    struct hotline_member_path path;
    if (address.base != HOTLINE_BASE_FRAME &&
        !hotline_known_value_member(&access.address, size_bytes, &path)) {
        const struct hotline_known_value nearby = from_nearby_variable(flow);
        access.address = nearby.base ? nearby : access.address;
    }
    if (access.address.base == HOTLINE_BASE_OBJECT)
        g_array_append_val(flow->accesses, access);
}

static void write_memory(struct pointer_flow *flow, const struct hotline_effect *effect,
                         struct hotline_known_value address, struct hotline_known_value result)
{
    const bool is_pair = effect->second != HOTLINE_OPERAND_NONE;
    if (address.base == HOTLINE_BASE_FRAME && !address.stride)
        forget_slots(flow, address.offset, effect->access_bytes << is_pair);
    if (effect->access_bytes != WORD_BYTES || !effect->kind ||
        effect->target != HOTLINE_OPERAND_MEMORY)
        return;
    store(flow, &address, result);
    address.offset += WORD_BYTES;
    if (is_pair)
        store(flow, &address, flow->state.values[effect->second]);
}

static void execute(struct pointer_flow *flow, const struct hotline_instruction *instruction)
{
    const struct hotline_effect *effect = &flow->facts->effects[flow->instruction];
    const struct hotline_effect_rules *rules = flow->facts->module->rules;
    struct hotline_known_value address = sum_of(flow, effect->address, &unknown);
    if (flow->accesses && effect->access_bytes)
        note_access(flow, instruction, effect->access_bytes, address);
    const struct hotline_known_value result =
        effect->kind ? result_of(flow, effect, &address) : unknown;
    struct hotline_known_value stepped = operand_value(flow, effect->stepped, &unknown);
    stepped.offset += effect->step;
    if (effect->stores)
        write_memory(flow, effect, address, result);
    address.offset += WORD_BYTES;
    const bool loads_second = effect->second != HOTLINE_OPERAND_NONE && !effect->stores &&
                              effect->access_bytes == WORD_BYTES;
    const struct hotline_known_value second = loads_second ? load(flow, &address) : unknown;
    for (uint32_t rest = effect->changes; rest; rest &= rest - 1) {
        const uint8_t number = (uint8_t)__builtin_ctz(rest);
        set_register(flow, number,
                     effect->kind && number == effect->target ? result
                     : number == effect->stepped              ? stepped
                     : number == effect->second               ? second
                                                              : unknown,
                     false);
    }
    /* The frame pointer is a plain copy of the stack pointer, and is above all variables. */
    if (result.base == HOTLINE_BASE_FRAME && effect->target != rules->stack_pointer)
        flow->lowest_shared_offset = MIN(flow->lowest_shared_offset, (int64_t)result.offset);
    if (instruction->flow == HOTLINE_FLOW_CALL) {
        forget_shared_numbers(flow);
        set_register(flow, rules->result, hotline_function_facts_result(flow->facts, instruction),
                     false);
    }
}

static void join_state(struct pointer_flow *flow, const struct flow_block *other)
{
    struct hotline_known_value *values = flow->state.values;
    for (size_t i = 0; i < flow->value_count; i++)
        if (i >= other->end_count)
            values[i] = unknown;
        else if (values[i].base && !hotline_known_values_equal(&values[i], &other->end[i]))
            values[i] = join(flow, values[i], other->end[i]);
}

static void enter_block(struct pointer_flow *flow, uint32_t index)
{
    const struct flow_block *block = &flow->blocks[index];
    const struct hotline_effect_rules *rules = flow->facts->module->rules;
    bool is_first = index != flow->graph->entry;
    memset(flow->state.values, 0, flow->value_count * sizeof *flow->state.values);
    if (!is_first)
        flow->state.values[rules->stack_pointer] = (struct hotline_known_value){
            .base = HOTLINE_BASE_FRAME, .offset = -(uint64_t)rules->return_address_bytes};
    for (guint i = 0; i < block->sources->len; i++) {
        const struct flow_block *source = &flow->blocks[g_array_index(block->sources, uint32_t, i)];
        if (!source->end)
            continue;
        if (is_first)
            memcpy(flow->state.values, source->end, source->end_count * sizeof *source->end);
        else
            join_state(flow, source);
        is_first = false;
    }
}

static void run_block(struct pointer_flow *flow, uint32_t index)
{
    const struct hotline_block *block = &flow->graph->blocks[index];
    enter_block(flow, index);
    for (uint32_t i = 0; i < block->instruction_count; i++) {
        flow->instruction = (uint32_t)(block->instructions - flow->graph->body->instructions) + i;
        for (size_t number = 0; i == 0 && number < HOTLINE_REGISTER_COUNT; number++)
            if (flow->state.values[number].base <= HOTLINE_BASE_ZERO &&
                !flow->state.values[number].symbol)
                set_register(flow, number, flow->state.values[number], true);
        apply_facts(flow);
        execute(flow, &block->instructions[i]);
    }
}

/* Whether the state is another than the block left the last time. */
static bool leave_block(struct pointer_flow *flow, struct flow_block *block, bool only_loses)
{
    if (block->end && only_loses) {
        struct hotline_known_value *values = flow->state.values;
        for (size_t i = 0; i < flow->value_count; i++)
            values[i] = i < block->end_count ? join(flow, block->end[i], values[i]) : unknown;
    }
    bool differs = !block->end;
    for (size_t i = 0; i < flow->value_count && !differs; i++)
        differs = !hotline_known_values_equal(&flow->state.values[i],
                                              i < block->end_count ? &block->end[i] : &unknown);
    if (differs) {
        g_free(block->end);
        block->end = g_memdup2(flow->state.values, flow->value_count * sizeof *block->end);
        block->end_count = flow->value_count;
    }
    return differs;
}

static bool sweep(struct pointer_flow *flow, bool only_loses)
{
    bool has_changed = false;
    for (guint i = 0; i < flow->order->len; i++) {
        const uint32_t index = g_array_index(flow->order, uint32_t, i);
        if (!flow->blocks[index].is_stale)
            continue;
        flow->blocks[index].is_stale = false;
        run_block(flow, index);
        if (!leave_block(flow, &flow->blocks[index], only_loses))
            continue;
        has_changed = true;
        const struct hotline_block *block = &flow->graph->blocks[index];
        for (uint32_t edge = 0; edge < block->edge_count; edge++)
            flow->blocks[flow->graph->edges[block->first_edge + edge].to].is_stale = true;
    }
    return has_changed;
}

/* Appends the blocks that are first reached from `root`, in reverse postorder. */
static void list_blocks(struct pointer_flow *flow, uint32_t root)
{
    struct flow_visit {
        uint32_t block, edges_done;
    };
    const guint first = flow->order->len;
    g_autoptr(GArray) stack = g_array_new(false, false, sizeof(struct flow_visit));
    g_array_append_vals(stack, &(struct flow_visit){root, 0}, 1);
    flow->blocks[root].is_listed = true;
    while (stack->len) {
        struct flow_visit *top = &g_array_index(stack, struct flow_visit, stack->len - 1);
        const struct hotline_block *block = &flow->graph->blocks[top->block];
        if (top->edges_done == block->edge_count) {
            flow->blocks[top->block].is_hidden = root != flow->graph->entry;
            g_array_insert_val(flow->order, first, top->block);
            g_array_set_size(stack, stack->len - 1);
            continue;
        }
        const uint32_t next = flow->graph->edges[block->first_edge + top->edges_done++].to;
        if (!flow->blocks[next].is_listed)
            g_array_append_vals(stack, &(struct flow_visit){next, 0}, 1);
        flow->blocks[next].is_listed = true;
    }
}

/* Nothing is known at a landing pad, which must not spoil the code that a handler returns to. */
static void link_blocks(struct pointer_flow *flow)
{
    const struct hotline_graph *graph = flow->graph;
    list_blocks(flow, graph->entry);
    for (uint32_t i = 0; i < graph->block_count; i++) {
        flow->blocks[i].sources = g_array_new(false, false, sizeof(uint32_t));
        flow->blocks[i].is_stale = true;
        if (!flow->blocks[i].is_listed && graph->blocks[i].has_hidden_entry)
            list_blocks(flow, i);
    }
    for (guint i = 0; i < flow->order->len; i++) {
        const uint32_t from = g_array_index(flow->order, uint32_t, i);
        for (uint32_t edge = 0; edge < graph->blocks[from].edge_count; edge++) {
            struct flow_block *to =
                &flow->blocks[graph->edges[graph->blocks[from].first_edge + edge].to];
            if (to->is_hidden || !flow->blocks[from].is_hidden)
                g_array_append_val(to->sources, from);
        }
    }
}

void hotline_pointer_flow_find(const struct hotline_function_facts *facts, GArray *accesses)
{
    const struct hotline_graph *graph = facts->graph;
    if (graph->block_count > MOST_BLOCKS || graph->entry == HOTLINE_NO_BLOCK)
        return;
    struct pointer_flow flow = {
        facts,
        graph,
        hotline_symbolizer_binary(facts->module->symbolizer)->header.e_type == ET_EXEC,
        g_new0(struct flow_block, graph->block_count),
        g_array_new(false, false, sizeof(uint32_t)),
        .value_count = HOTLINE_REGISTER_COUNT,
    };
    link_blocks(&flow);
    unsigned sweeps = 0;
    while (sweeps < MOST_SWEEPS && sweep(&flow, sweeps >= FREE_SWEEPS))
        sweeps++;
    flow.accesses = accesses;
    for (guint i = 0; sweeps < MOST_SWEEPS && i < flow.order->len; i++)
        run_block(&flow, g_array_index(flow.order, uint32_t, i));
    for (uint32_t i = 0; i < graph->block_count; i++) {
        g_free(flow.blocks[i].end);
        g_array_unref(flow.blocks[i].sources);
    }
    g_free(flow.blocks);
    g_array_unref(flow.order);
}
