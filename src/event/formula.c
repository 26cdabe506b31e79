#include "event/formula.h"

bool hotline_formula_parse(const char *text, struct hotline_formula *formula,
                           struct hotline_error *error)
{
    formula->count = 1;
    formula->terms[0].factor = 1;
    return hotline_event_parse(text, &formula->terms[0].event, error);
}
