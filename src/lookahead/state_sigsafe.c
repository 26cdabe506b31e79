/* Reads the registers out of a signal frame. */
#include "lookahead/state.h"

#include <cpuid.h>
#include <pthread.h>
#include <signal.h>
#include <xmmintrin.h>

#define USER_CODE_SEGMENT_64 0x33
#define DIRECTION_FLAG (1 << 10)
#define MXCSR_EXCEPTION_MASKS 0x1f80
#define X87_INITIAL_CONTROL 0x37f
#define CPUID_XSAVE 0xd
/* Within the legacy area, the kernel's description of what follows it. */
#define SOFTWARE_BYTES_OFFSET 464

/* The parts of an XSAVE area. */
enum component {
    X87,
    SSE,
    YMM_UPPER,
    OPMASK = 5,
    ZMM_UPPER,
    ZMM_HIGH,
    COMPONENTS,
};

static uint32_t offsets[COMPONENTS];

void hotline_machine_learn_layout(void)
{
    offsets[SSE] = offsetof(struct _libc_fpstate, _xmm);
    for (unsigned component = YMM_UPPER; component < COMPONENTS; component++) {
        unsigned size, unused;
        __get_cpuid_count(CPUID_XSAVE, component, &size, &offsets[component], &unused, &unused);
    }
}

/* A component that is left out is in its initial state, which is all zero. */
static uint64_t saved_components(const uint8_t *area)
{
    struct _fpx_sw_bytes description;
    memcpy(&description, area + SOFTWARE_BYTES_OFFSET, sizeof description);
    if (description.magic1 != FP_XSTATE_MAGIC1)
        return 1 << X87 | 1 << SSE;
    uint64_t saved;
    memcpy(&saved, area + sizeof(struct _libc_fpstate), sizeof saved);
    return saved & description.xstate_bv;
}

static void load_vectors(struct hotline_machine *machine, const struct _libc_fpstate *state)
{
    static const struct {
        enum component component;
        uint8_t first_register, first_byte, bytes;
    } parts[] = {
        {SSE, 0, 0, 16}, {YMM_UPPER, 0, 16, 16}, {ZMM_UPPER, 0, 32, 32}, {ZMM_HIGH, 16, 0, 64}};
    const uint8_t *area = (const uint8_t *)state;
    const uint64_t saved = saved_components(area);
    memset(machine->vectors, 0, sizeof machine->vectors);
    memset(machine->upper_unknown, 0, sizeof machine->upper_unknown);
    for (size_t part = 0; part < HOTLINE_COUNT_OF(parts); part++)
        for (size_t i = 0; saved >> parts[part].component & 1 && i < 16; i++)
            memcpy(machine->vectors[parts[part].first_register + i].bytes + parts[part].first_byte,
                   area + offsets[parts[part].component] + i * parts[part].bytes,
                   parts[part].bytes);
    if (saved >> OPMASK & 1)
        memcpy(&machine->values[HOTLINE_K0], area + offsets[OPMASK], 8 * sizeof(uint64_t));
    machine->values[HOTLINE_X87_CONTROL] = saved >> X87 & 1 ? state->cwd : X87_INITIAL_CONTROL;
}

static unsigned flags_of(uint64_t eflags)
{
    static const uint8_t positions[] = {0, 6, 7, 11, 2}; /* in the order of enum hotline_flag */
    unsigned flags = 0;
    for (unsigned i = 0; i < sizeof positions; i++)
        flags |= (unsigned)(eflags >> positions[i] & 1) << i;
    return flags;
}

bool hotline_machine_load(struct hotline_machine *machine, const ucontext_t *context)
{
    static const uint8_t order[] = {REG_RAX, REG_RCX, REG_RDX, REG_RBX, REG_RSP, REG_RBP,
                                    REG_RSI, REG_RDI, REG_R8,  REG_R9,  REG_R10, REG_R11,
                                    REG_R12, REG_R13, REG_R14, REG_R15};
    const greg_t *registers = context->uc_mcontext.gregs;
    const struct _libc_fpstate *state = context->uc_mcontext.fpregs;
    if ((uint16_t)registers[REG_CSGSFS] != USER_CODE_SEGMENT_64 ||
        registers[REG_EFL] & DIRECTION_FLAG || !state)
        return false;
    memset(machine->values, 0, sizeof machine->values);
    for (size_t i = 0; i < sizeof order; i++)
        machine->values[i] = (uint64_t)registers[order[i]];
    machine->values[HOTLINE_FLAGS] = flags_of((uint64_t)registers[REG_EFL]);
    /* On x86-64, glibc names a thread by its thread pointer. */
    machine->values[HOTLINE_FS_BASE] = pthread_self();
    load_vectors(machine, state);
    for (size_t slot = 0; slot < HOTLINE_SLOTS; slot++)
        machine->ready[slot] = 1;
    /* Returning from the handler restores the program's own. */
    _mm_setcsr(state->mxcsr | MXCSR_EXCEPTION_MASKS);
    if (~state->mxcsr & MXCSR_EXCEPTION_MASKS)
        machine->ready[HOTLINE_MXCSR] = HOTLINE_NEVER;
    return true;
}
