/* What the command line tells every text view. */
#ifndef HOTLINE_VIEW_STYLE_H
#define HOTLINE_VIEW_STYLE_H

#include "view/source/search.h"

#include <glib.h>

struct hotline_text_style {
    const struct hotline_source_search *search;
    bool is_verbose;
    /* Words of the command line, which a next step repeats so that it reads the same samples. */
    GPtrArray *files;
    GPtrArray *input_options; /* those that every view takes */
    GPtrArray *filters;       /* of events, tasks, states and regions: an option, then its value */
};

#endif
