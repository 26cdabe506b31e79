/* MOVS and STOS, alone or repeated. */
#include "lookahead/translate.h"

/* A longer one would use up the burst's time and lines. */
#define LONGEST_STRING_BYTES 8192
#define STARTING_CYCLES 24
#define CHUNK_BYTES 32

/* Its sources are the destination, the data or their address, and the count. */
static hotline_time transfer(struct hotline_machine *machine, const struct hotline_op *op,
                             hotline_time time)
{
    const bool copies = op->sources[1] == HOTLINE_RSI;
    if (!hotline_is_known(machine->ready[HOTLINE_RDI] | machine->ready[op->sources[2]]) ||
        (copies && !hotline_is_known(time)))
        return hotline_stop(machine, HOTLINE_STOP_UNKNOWN_STORE);
    if (hotline_whole(machine, op, 2) > LONGEST_STRING_BYTES / op->size)
        return hotline_stop(machine, HOTLINE_STOP_LENGTH);
    const uint64_t to = hotline_whole(machine, op, 0), from = hotline_whole(machine, op, 1);
    const size_t bytes = hotline_whole(machine, op, 2) * op->size;
    /* A copy that runs into its own output repeats it. */
    const size_t stride = copies && to - from < CHUNK_BYTES ? op->size : CHUNK_BYTES;
    uint8_t chunk[CHUNK_BYTES];
    for (size_t i = 0; i < sizeof chunk; i++)
        chunk[i] = (uint8_t)(from >> 8 * (i % op->size));
    for (size_t done = 0; done < bytes; done += stride) {
        const size_t size = HOTLINE_MIN(stride, bytes - done);
        const hotline_time ready =
            copies ? hotline_memory_read(&machine->memory, from + done, chunk, size, time) : time;
        if (!ready || !hotline_memory_write(&machine->memory, to + done, chunk, size, ready))
            return hotline_accessed(machine, 0);
        hotline_timing_finish(&machine->timing, ready);
    }
    machine->values[HOTLINE_RDI] += bytes;
    machine->values[HOTLINE_RSI] += copies ? bytes : 0;
    if (op->sources[2] == HOTLINE_RCX) {
        machine->values[HOTLINE_RCX] = 0;
        machine->timing.issue += (STARTING_CYCLES + bytes / CHUNK_BYTES) * HOTLINE_CYCLE;
    }
    return time;
}

static void translate_string(struct hotline_translation *translation)
{
    const ZydisDecodedInstruction *instruction = &translation->instruction;
    translation->declined =
        instruction->address_width != 64 ||
        instruction->attributes &
            (ZYDIS_ATTRIB_HAS_REPNE | ZYDIS_ATTRIB_HAS_SEGMENT_FS | ZYDIS_ATTRIB_HAS_SEGMENT_GS);
    const bool repeats = instruction->attributes & ZYDIS_ATTRIB_HAS_REP;
    translation->immediate = 1;
    hotline_emit_rule(translation, HOTLINE_DISCARD, hotline_operand_size(translation, 0),
                      HOTLINE_SOURCES(HOTLINE_RDI, translation->rule->variant,
                                      repeats ? HOTLINE_RCX : HOTLINE_IMMEDIATE));
}

#define STRING_RULE(name, source) HOTLINE_RULE(name, translate_string, transfer, 1, source)

/* MOVSD takes the rule of MOVSB. */
static const struct hotline_rule rules[] = {
    STRING_RULE(MOVSB, HOTLINE_RSI), STRING_RULE(MOVSW, HOTLINE_RSI),
    STRING_RULE(MOVSQ, HOTLINE_RSI), STRING_RULE(STOSB, HOTLINE_RAX),
    STRING_RULE(STOSW, HOTLINE_RAX), STRING_RULE(STOSD, HOTLINE_RAX),
    STRING_RULE(STOSQ, HOTLINE_RAX),
};

HOTLINE_FAMILY(string, rules);
