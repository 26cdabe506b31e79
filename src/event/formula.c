#include "event/formula.h"

#include "event/native.h"
#include "event/overrides.h"
#include "event/sum.h"
#include "event/table.h"
#include "event/text.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static bool parse_preset(const struct hotline_preset *preset, const char *modifiers,
                         struct hotline_formula *formula, struct hotline_error *error)
{
    char definition[HOTLINE_DEFINITION_BYTES];
    if (!hotline_override_find(preset, definition, error))
        return false;
    if (definition[0])
        return hotline_sum_parse(definition, "", modifiers, formula, error);
    return hotline_processor_formula(hotline_processor_here(), preset, modifiers, formula, error);
}

bool hotline_formula_parse(const char *text, struct hotline_formula *formula,
                           struct hotline_error *error)
{
    char name[HOTLINE_EVENT_NAME_BYTES];
    const size_t length = strcspn(text, ":/");
    snprintf(name, sizeof name, "%.*s", (int)length, text);
    const struct hotline_preset *preset =
        length < sizeof name ? hotline_preset_named(hotline_event_trim(name)) : NULL;
    if (preset)
        return parse_preset(preset, text + length, formula, error);
    formula->count = 1;
    formula->terms[0].factor = 1;
    return hotline_native_parse(text, &formula->terms[0].event, error);
}

const char *hotline_formula_text(const struct hotline_formula *formula, char *text,
                                 size_t size_bytes)
{
    text[0] = '\0';
    for (uint32_t i = 0; i < formula->count; i++) {
        const struct hotline_term *term = &formula->terms[i];
        if (i || term->factor < 0)
            hotline_event_append(text, size_bytes, i ? " %c " : "%c", term->factor < 0 ? '-' : '+');
        if (abs(term->factor) != 1)
            hotline_event_append(text, size_bytes, "%d*", abs(term->factor));
        hotline_event_append(text, size_bytes, "%s", term->event.name);
    }
    return text;
}
