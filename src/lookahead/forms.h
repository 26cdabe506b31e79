/* What the commonest steps do, so that an untimed block can do the same without calling them. */
#ifndef HOTLINE_LOOKAHEAD_FORMS_H
#define HOTLINE_LOOKAHEAD_FORMS_H

#include "lookahead/state.h"

enum hotline_form {
    HOTLINE_FORM_OTHER,
    HOTLINE_FORM_MOVE,
    HOTLINE_FORM_LOAD,
    HOTLINE_FORM_STORE,
    HOTLINE_FORM_ZERO_EXTEND,
    HOTLINE_FORM_SIGN_EXTEND,
    HOTLINE_FORM_ADDRESS,
    HOTLINE_FORM_PUSH,
    HOTLINE_FORM_POP,
    HOTLINE_FORM_MOVE_IF,
    HOTLINE_FORM_SET_IF,
    HOTLINE_FORM_ADD,
    HOTLINE_FORM_SUBTRACT,
    HOTLINE_FORM_AND,
    HOTLINE_FORM_OR,
    HOTLINE_FORM_XOR,
    HOTLINE_FORM_COUNT,
    HOTLINE_FORM_SHIFT_LEFT,
    HOTLINE_FORM_SHIFT_RIGHT,
    HOTLINE_FORM_SHIFT_SIGNED,
    HOTLINE_FORM_MULTIPLY,
    HOTLINE_FORM_JUMP,
    HOTLINE_FORM_JUMP_IF,
    HOTLINE_FORM_CALL,
    HOTLINE_FORM_RETURN,
    HOTLINE_FORM_LOAD_VECTOR,
    HOTLINE_FORM_STORE_VECTOR,
    HOTLINE_FORM_MOVE_VECTOR,
    HOTLINE_FORM_EXTRACT,
};

struct hotline_step_form {
    hotline_step *step; /* NULL ends a table */
    enum hotline_form form;
};

/* clang-format off */
#define HOTLINE_STEP_FORM(step, form) {step, HOTLINE_FORM_##form}
#define HOTLINE_SIZED_STEP_FORM(step, form)                                \
    HOTLINE_STEP_FORM(step, form), HOTLINE_STEP_FORM(step##_8, form),      \
    HOTLINE_STEP_FORM(step##_4, form), HOTLINE_STEP_FORM(step##_2, form),  \
    HOTLINE_STEP_FORM(step##_1, form)
#define HOTLINE_FORMS(name, ...) \
    const struct hotline_step_form hotline_forms_##name[] = {__VA_ARGS__, {NULL, HOTLINE_FORM_OTHER}}
/* clang-format on */

extern const struct hotline_step_form hotline_forms_operands[], hotline_forms_arithmetic[],
    hotline_forms_branch[], hotline_forms_move[], hotline_forms_shift[], hotline_forms_multiply[],
    hotline_forms_vector[], hotline_forms_vector_move[];

#endif
