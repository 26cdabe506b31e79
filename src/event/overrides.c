#include "event/overrides.h"

#include "event/suggest.h"
#include "event/sum.h"
#include "event/text.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define VARIABLE "HOTLINE_PRESETS"

static bool take_entry(char *entry, const struct hotline_preset *wanted, char *definition,
                       struct hotline_error *error)
{
    const char *name = hotline_event_trim(strsep(&entry, "="));
    if (!entry)
        return hotline_fail(error, HOTLINE_ERROR_INVALID,
                            VARIABLE ": '%s' is not of the form PRESET=EVENT", name);
    const struct hotline_preset *preset = hotline_preset_named(name);
    if (!preset) {
        char near[HOTLINE_EVENT_NAME_BYTES];
        hotline_preset_suggest(name, near, sizeof near);
        return hotline_fail(error, HOTLINE_ERROR_INVALID, VARIABLE ": unknown preset '%s'%s%s%s",
                            name, *near ? "; did you mean " : "", near, *near ? "?" : "");
    }
    if (hotline_preset_named(hotline_event_trim(entry)))
        return hotline_fail(error, HOTLINE_ERROR_INVALID,
                            VARIABLE ": %s must be defined by native events, not by a preset",
                            preset->name);
    struct hotline_formula formula;
    struct hotline_error cause;
    if (!hotline_sum_parse(entry, "", "", &formula, &cause))
        return hotline_fail(error, HOTLINE_ERROR_INVALID, VARIABLE ": in %s, %s", preset->name,
                            cause.detail);
    if (preset == wanted)
        snprintf(definition, HOTLINE_DEFINITION_BYTES, "%s", entry);
    return true;
}

bool hotline_override_find(const struct hotline_preset *preset,
                           char definition[HOTLINE_DEFINITION_BYTES], struct hotline_error *error)
{
    const char *text = secure_getenv(VARIABLE);
    definition[0] = '\0';
    while (text && *(text += strspn(text, ",;" HOTLINE_BLANKS))) {
        const size_t length = hotline_event_span(text, ",;\n");
        char entry[HOTLINE_DEFINITION_BYTES];
        if (snprintf(entry, sizeof entry, "%.*s", (int)length, text) >= (int)sizeof entry)
            return hotline_fail(error, HOTLINE_ERROR_INVALID,
                                VARIABLE ": '%.40s...' is over the limit of %zu bytes", text,
                                sizeof entry - 1);
        if (!take_entry(entry, preset, definition, error))
            return false;
        text += length;
    }
    return true;
}

bool hotline_presets_check(struct hotline_error *error)
{
    char unused[HOTLINE_DEFINITION_BYTES];
    return hotline_override_find(NULL, unused, error);
}
