#include "trial.h"

#include "random.h"
#include "registers.h"

#include <cpuid.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <sys/mman.h>

#define DATA_BYTES 1024
#define FRAME_BYTES (64 * 1024)
#define BREAKPOINT 0xcc
#define TRAP_FLAG 0x100
#define STATUS_FLAGS 0x8d5
#define MXCSR_MASKED 0x1f80
#define MXCSR_MODES_AND_FLAGS 0xe07f
#define XSAVE_SOFTWARE_BYTES 464
#define XSAVE_VECTOR_COMPONENTS 0xe4

static ZydisDecoder decoder;
static uint8_t *code_page, *low_data;
static __thread uint8_t thread_data[DATA_BYTES] __attribute__((aligned(HOTLINE_LINE_BYTES)));
static struct {
    unsigned offset, size;
} components[8];

static struct {
    ZydisDecodedInstruction instruction;
    ZydisDecodedOperand operands[ZYDIS_MAX_OPERAND_COUNT];
    uint8_t *start, *code; /* the first is lower if an input is hidden */
    uint8_t *data;
    uint64_t registers[HOTLINE_ZERO];
    uint64_t address; /* of the last memory operand */
    bool has_vector_index;
    bool is_running;
    enum trial_outcome outcome;
    const char *difference;
    const struct hotline_interpreter *interpreter;
    struct registers claimed;
    uint8_t data_before[DATA_BYTES];
    gregset_t own_registers;
    uint8_t own_frame[FRAME_BYTES];
} trial;

static uint64_t *register_named(ZydisRegister name)
{
    const enum hotline_slot_id slot = hotline_slot_of(name);
    return slot < HOTLINE_ZERO ? &trial.registers[slot] : NULL;
}

static uint64_t address_of(const ZydisDecodedOperandMem *memory)
{
    const uint64_t *base = register_named(memory->base), *index = register_named(memory->index);
    uint64_t address =
        (uint64_t)memory->disp.value + (base ? *base : 0) + (index ? *index * memory->scale : 0);
    if (memory->base == ZYDIS_REGISTER_RIP || memory->base == ZYDIS_REGISTER_EIP)
        address += (uintptr_t)trial.code + trial.instruction.length;
    if (trial.instruction.address_width == 32)
        address = (uint32_t)address;
    const bool is_local = memory->segment == ZYDIS_REGISTER_FS;
    return address + (is_local ? pthread_self() : 0);
}

static void aim(ZydisDecodedOperandMem *memory, uint64_t target)
{
    uint64_t *base = register_named(memory->base), *index = register_named(memory->index);
    if (index && (!base || base == index))
        *index = random_below(16);
    const uint64_t distance = target - address_of(memory);
    if (base) {
        *base += base == index ? (uint64_t)((int64_t)distance / (memory->scale + 1)) : distance;
    } else if (trial.instruction.raw.disp.size >= 32) {
        const int64_t moved = (int64_t)((uint64_t)memory->disp.value + distance);
        memory->disp.value = trial.instruction.raw.disp.size == 32 ? (int32_t)moved : moved;
        memcpy(trial.code + trial.instruction.raw.disp.offset, &moved,
               trial.instruction.raw.disp.size / 8U);
    }
}

static bool is_access(const ZydisDecodedOperand *operand)
{
    return operand->type == ZYDIS_OPERAND_TYPE_MEMORY && operand->mem.type != ZYDIS_MEMOP_TYPE_AGEN;
}

/* False unless every memory operand then lies in the data. */
static bool place_operands(void)
{
    ZydisDecodedOperand *const end = trial.operands + trial.instruction.operand_count;
    trial.data =
        trial.instruction.attributes & ZYDIS_ATTRIB_HAS_SEGMENT_FS ? thread_data : low_data;
    trial.has_vector_index = false;
    trial.address = (uintptr_t)trial.data;
    if (trial.instruction.meta.category == ZYDIS_CATEGORY_STRINGOP)
        trial.registers[HOTLINE_RCX] = random_below(48);
    for (ZydisDecodedOperand *operand = trial.operands; operand < end; operand++) {
        const size_t offset = DATA_BYTES / 4 + random_below(2 * HOTLINE_LINE_BYTES);
        if (is_access(operand))
            aim(&operand->mem, (uintptr_t)trial.data + (one_in(2) ? offset : offset & ~63U));
    }
    for (const ZydisDecodedOperand *operand = trial.operands; operand < end; operand++) {
        if (!is_access(operand))
            continue;
        trial.has_vector_index |= operand->mem.type == ZYDIS_MEMOP_TYPE_VSIB;
        trial.address = address_of(&operand->mem);
        if (trial.address - (uintptr_t)trial.data >= DATA_BYTES / 2)
            return false;
    }
    return true;
}

static void prepend(const uint8_t *bytes, size_t size)
{
    memcpy(trial.start -= size, bytes, size);
}
#define PREPEND(...) prepend((const uint8_t[]){__VA_ARGS__}, sizeof((const uint8_t[]){__VA_ARGS__}))

static void hide_memory(void)
{
    const bool is_local = trial.data == thread_data;
    const uint32_t offset =
        (uint32_t)(trial.address + random_below(12) - 7 - (is_local ? pthread_self() : 0));
    prepend((const uint8_t *)&offset, sizeof offset);
    PREPEND(is_local ? 0x64 : 0x3e, 0x0f, 0x7f, 0x04, 0x25); /* movq %mm0, offset */
}

static void hide_register(ZydisRegister name)
{
    const enum hotline_slot_id slot = hotline_slot_of(name);
    const uint8_t vector = (uint8_t)(slot - HOTLINE_VECTOR0);
    const uint8_t rex = vector < 8 ? 0x40 : 0x44, operands = (uint8_t)(0xc0 | vector << 3);
    if (slot < HOTLINE_ZERO) /* movq %mm0, %r */
        PREPEND(0x48 | slot >> 3, 0x0f, 0x7e, 0xc0 | (slot & 7));
    else if (slot == HOTLINE_DISCARD) /* sahf */
        PREPEND(0x9e);
    else if (slot < HOTLINE_VECTOR0) /* vpmovb2m %zmm0, %k */
        PREPEND(0x62, 0xf2, 0x7e, 0x48, 0x29, (uint8_t)(0xc0 | (slot - HOTLINE_K0) << 3));
    else if (vector < 16 && one_in(2)) /* movq2dq %mm0, %xmm */
        PREPEND(0xf3, rex, 0x0f, 0xd6, operands);
    else if (vector < 16) /* movups %xmm0, %xmm, which hides the upper part alone */
        PREPEND(rex, 0x0f, 0x10, operands);
}

static void hide_input(void)
{
    const ZydisDecodedOperand *operand =
        &trial.operands[random_below(HOTLINE_MAX(trial.instruction.operand_count, 1))];
    if (operand->type == ZYDIS_OPERAND_TYPE_REGISTER)
        hide_register(operand->reg.value);
    else if (operand->type == ZYDIS_OPERAND_TYPE_MEMORY && one_in(4))
        hide_register(one_in(2) ? operand->mem.base : operand->mem.index);
    else
        hide_memory();
}

static struct _fpx_sw_bytes frame_description(const ucontext_t *context)
{
    struct _fpx_sw_bytes description;
    memcpy(&description, (uint8_t *)context->uc_mcontext.fpregs + XSAVE_SOFTWARE_BYTES,
           sizeof description);
    if (description.magic1 == FP_XSTATE_MAGIC1)
        return description;
    return (struct _fpx_sw_bytes){.xstate_size = sizeof *context->uc_mcontext.fpregs};
}

static void set_vectors(ucontext_t *context)
{
    struct _libc_fpstate *state = context->uc_mcontext.fpregs;
    random_operands(state->_xmm, sizeof state->_xmm);
    if (trial.has_vector_index)
        memset(state->_xmm, 0, sizeof state->_xmm);
    state->mxcsr = MXCSR_MASKED | (one_in(2) ? 0 : random_bits() & MXCSR_MODES_AND_FLAGS);
    const uint64_t enabled = frame_description(context).xstate_bv;
    if (!enabled)
        return;
    /* A component that is left out is all zero, whatever its bytes are. */
    const uint64_t used = trial.has_vector_index ? 0 : one_in(8) ? random_bits() : UINT64_MAX;
    uint64_t *present = (uint64_t *)(state + 1);
    *present = (*present & ~(uint64_t)XSAVE_VECTOR_COMPONENTS) | 2 |
               (enabled & used & XSAVE_VECTOR_COMPONENTS);
    /* Fresh values take too long for so many registers. */
    static uint64_t pool[1024];
    random_operands(&pool[random_below(HOTLINE_COUNT_OF(pool) - 32)], 32 * sizeof *pool);
    for (unsigned i = 0; i < HOTLINE_COUNT_OF(components); i++)
        if ((enabled & XSAVE_VECTOR_COMPONENTS) >> i & 1)
            memcpy((uint8_t *)state + components[i].offset,
                   &pool[random_below(HOTLINE_COUNT_OF(pool) - components[i].size / sizeof *pool)],
                   components[i].size);
}

static bool branches(void)
{
    return trial.instruction.meta.branch_type != ZYDIS_BRANCH_TYPE_NONE;
}

/* False if the interpreter claims nothing, and so the instruction may be any at all. */
static bool begin(ucontext_t *context)
{
    static const uint8_t order[] = {REG_RAX, REG_RCX, REG_RDX, REG_RBX, REG_RSP, REG_RBP,
                                    REG_RSI, REG_RDI, REG_R8,  REG_R9,  REG_R10, REG_R11,
                                    REG_R12, REG_R13, REG_R14, REG_R15};
    greg_t *registers = context->uc_mcontext.gregs;
    for (size_t i = 0; i < sizeof order; i++)
        registers[order[i]] = (greg_t)trial.registers[i];
    registers[REG_RIP] = (greg_t)trial.start;
    registers[REG_EFL] = (greg_t)(random_bits() & STATUS_FLAGS) | (branches() ? TRAP_FLAG : 0);
    set_vectors(context);
    struct hotline_interpreter *interpreter = hotline_lookahead.claim();
    const struct hotline_burst_request request = {.most_instructions = 1,
                                                  .timed_instructions = one_in(2)};
    const struct hotline_burst *burst = hotline_lookahead.run(interpreter, context, &request);
    registers_of_machine(&interpreter->machine, &trial.claimed);
    hotline_lookahead.release(interpreter);
    trial.interpreter = interpreter;
    return burst->instructions == (trial.start == trial.code ? 1 : 2);
}

static const char *memory_difference(void)
{
    const struct hotline_memory *memory = &trial.interpreter->machine.memory;
    uint8_t *claimed = trial.data_before;
    for (size_t i = 1; i < memory->line_count; i++) {
        const struct hotline_line *line = &memory->lines[i];
        const uint64_t at = line->address - (uintptr_t)trial.data;
        for (size_t byte = 0; at < DATA_BYTES && byte < HOTLINE_LINE_BYTES; byte++)
            claimed[at + byte] =
                line->unknown >> byte & 1 ? trial.data[at + byte] : line->bytes[byte];
    }
    return memcmp(claimed, trial.data, DATA_BYTES) != 0 ? "memory differs" : NULL;
}

static enum trial_outcome judge(int number, const ucontext_t *context)
{
    if (number != SIGTRAP)
        return number == SIGILL ? TRIAL_ILLEGAL : TRIAL_FAULTED;
    if ((uint64_t)context->uc_mcontext.gregs[REG_RIP] - !branches() != trial.interpreter->ip)
        trial.difference = "it went elsewhere";
    else if (!(trial.difference = registers_difference(&trial.claimed, context)))
        trial.difference = memory_difference();
    return trial.difference ? TRIAL_DIFFERED : TRIAL_AGREED;
}

/* The first signal swaps the trial's registers in, and the next swaps them out. */
static void handle(int number, siginfo_t *info, void *interrupted)
{
    (void)info;
    ucontext_t *context = interrupted;
    greg_t *registers = context->uc_mcontext.gregs;
    const size_t frame_bytes = frame_description(context).xstate_size;
    if (!trial.is_running) {
        memcpy(trial.own_registers, registers, sizeof trial.own_registers);
        memcpy(trial.own_frame, context->uc_mcontext.fpregs, frame_bytes);
        if ((trial.is_running = begin(context)))
            return;
    } else if (number == SIGTRAP && branches() && registers[REG_RIP] == (greg_t)trial.code &&
               trial.start != trial.code) {
        trial.start = trial.code;
        return;
    } else {
        trial.outcome = judge(number, context);
    }
    trial.is_running = false;
    memcpy(registers, trial.own_registers, sizeof trial.own_registers);
    memcpy(context->uc_mcontext.fpregs, trial.own_frame, frame_bytes);
}

bool trial_init(void)
{
    static const int signals[] = {SIGTRAP, SIGILL, SIGSEGV, SIGBUS, SIGFPE};
    static uint8_t stack[4 * FRAME_BYTES];
    struct sigaction action = {.sa_sigaction = handle, .sa_flags = SA_SIGINFO | SA_ONSTACK};
    sigfillset(&action.sa_mask);
    for (size_t i = 0; i < HOTLINE_COUNT_OF(signals); i++)
        sigaction(signals[i], &action, NULL);
    for (unsigned i = 2, unused; i < HOTLINE_COUNT_OF(components); i++)
        __get_cpuid_count(0xd, i, &components[i].size, &components[i].offset, &unused, &unused);
    ZydisDecoderInit(&decoder, ZYDIS_MACHINE_MODE_LONG_64, ZYDIS_STACK_WIDTH_64);
    /* Low, so that absolute and relative addresses reach the data. */
    code_page = mmap(NULL, 2 * HOTLINE_PAGE_BYTES, PROT_READ | PROT_WRITE | PROT_EXEC,
                     MAP_PRIVATE | MAP_ANONYMOUS | MAP_32BIT | MAP_POPULATE, -1, 0);
    low_data = code_page + HOTLINE_PAGE_BYTES;
    return code_page != MAP_FAILED &&
           sigaltstack(&(stack_t){.ss_sp = stack, .ss_size = sizeof stack}, NULL) == 0 &&
           hotline_lookahead.start(&typical_processor);
}

static void print_difference(void)
{
    ZydisDisassembledInstruction disassembled;
    ZydisDisassembleIntel(ZYDIS_MACHINE_MODE_LONG_64, (uintptr_t)trial.code, trial.code,
                          trial.instruction.length, &disassembled);
    fprintf(stderr, "%s: %s; bytes", disassembled.text, trial.difference);
    for (const uint8_t *byte = trial.start; byte < trial.code + trial.instruction.length; byte++)
        fprintf(stderr, "%s %02x", byte == trial.code ? " |" : "", *byte);
    fputc('\n', stderr);
}

enum trial_outcome trial_run(const uint8_t *code, size_t size, bool hides_input)
{
    trial.start = trial.code = code_page + HOTLINE_LINE_BYTES + random_below(HOTLINE_LINE_BYTES);
    if (ZYAN_FAILED(
            ZydisDecoderDecodeFull(&decoder, code, size, &trial.instruction, trial.operands)))
        return TRIAL_NO_CLAIM;
    *(uint8_t *)mempcpy(trial.code, code, trial.instruction.length) = BREAKPOINT;
    random_operands(trial.registers, sizeof trial.registers);
    if (!place_operands())
        return TRIAL_NO_CLAIM;
    if (hides_input)
        hide_input();
    if (trial.address != (uintptr_t)trial.data)
        random_operands((void *)(trial.address - 8), HOTLINE_VECTOR_BYTES + 8);
    memcpy(trial.data_before, trial.data, DATA_BYTES);
    trial.outcome = TRIAL_NO_CLAIM;
    __asm__ volatile("int3" : : : "memory");
    if (trial.outcome == TRIAL_DIFFERED)
        print_difference();
    return trial.outcome;
}
