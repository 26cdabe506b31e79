/* How to get from one instruction's frame to its caller's. libunwind takes microseconds to work
 * that out, and a rule nanoseconds to apply. */
#ifndef HOTLINE_UNWIND_RULE_H
#define HOTLINE_UNWIND_RULE_H

#include "unwind/remote.h"

enum hotline_rule_kind {
    HOTLINE_RULE_UNKNOWN, /* no entry covers the instruction, or libunwind cannot read it */
    HOTLINE_RULE_OUTERMOST,
    HOTLINE_RULE_OFFSETS,
    HOTLINE_RULE_EXPRESSION, /* needs a full step each time */
    HOTLINE_RULE_GO, /* by the frame pointer, once the frame of `offset` bytes has been set up */
};

/* The caller's register is at an offset from its stack pointer, or in another register. */
struct hotline_restore {
    int32_t offset;
    uint8_t number;
    uint8_t source;
    bool is_in_memory;
};

struct hotline_unwind_rule {
    enum hotline_rule_kind kind;
    struct hotline_unwind_site site; /* where the rule starts to hold; its entry may be NULL */
    uint64_t bucket;                 /* of that place in the module */
    bool is_signal_frame;
    bool is_init_code; /* in a 64-bit module's .init, for which the start files have no entry */
    /* For OFFSETS: the caller's stack pointer is this register plus the offset. */
    uint8_t base;
    uint8_t restore_count;
    int32_t offset;
    struct hotline_restore restores[];
};

/* For the caller to free. NULL when memory runs out. */
struct hotline_unwind_rule *hotline_rule_create(struct hotline_remote *remote,
                                                struct hotline_unwind_site site);

/* As hotline_remote_step. */
enum hotline_step hotline_rule_apply(const struct hotline_unwind_rule *rule,
                                     struct hotline_remote *remote,
                                     struct hotline_stack_reader *stack,
                                     struct hotline_registers *registers);

/* False where a function has no frame yet or any more, and so cannot be making a call. */
bool hotline_rule_may_call(const struct hotline_unwind_rule *rule);

/* Whether the frame pointer leads to the caller. Code without a rule is taken to keep one. */
bool hotline_rule_keeps_frame_pointer(const struct hotline_unwind_rule *rule);

/* Whether the function may end by jumping to an exception's landing pad, as _Unwind_Resume does. */
bool hotline_rule_may_throw(const struct hotline_unwind_rule *rule);

#endif
