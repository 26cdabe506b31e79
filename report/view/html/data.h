/* The page's data, whose fields page/profile.js describes. `sources` may be NULL. */
#ifndef HOTLINE_VIEW_HTML_DATA_H
#define HOTLINE_VIEW_HTML_DATA_H

#include "explain/explain.h"
#include "query/diff/gate.h"
#include "view/source/source.h"
#include "view/text.h"

#include <jansson.h>

/* The columns that a function's name may take in a table. */
#define HOTLINE_HTML_NAME_WIDTH 48

void hotline_html_add_calls(json_t *data, const struct hotline_calls *calls,
                            struct hotline_sources *sources);

/* Gives each of the functions, which has a "name", the other forms of that name. */
void hotline_html_add_name_forms(json_t *functions);

/* The member "nodes". As JSON values, millions of them would take ten times the tree's memory. */
void hotline_html_write_nodes(const struct hotline_calls *calls, FILE *stream);

/* `explanation` may be NULL. */
void hotline_html_add_findings(json_t *data, const struct hotline_calls *calls,
                               const struct hotline_explanation *explanation,
                               struct hotline_sources *sources);

/* Folds the profile's idle threads as the report does, so it comes after all that reads samples. */
void hotline_html_add_tables(json_t *data, struct hotline_profile *profile,
                             const struct hotline_query *asked, const struct hotline_calls *calls,
                             struct hotline_sources *sources);

/* What it takes to write the event's values. */
json_t *hotline_html_event(const struct hotline_profile_event *event);

/* All the data of a diff's page. `gate` may be NULL. */
json_t *hotline_html_diff_data(const struct hotline_diff *diff, const struct hotline_gate *gate);

/* Comes last, so that it has the warnings about the sources. */
void hotline_html_add_summary(json_t *data, const struct hotline_calls *calls,
                              const struct hotline_sources *sources);

/* Lists the source files as "files", each with the text around its sites. Returns each site's
 * index in that list, or -1 if it has no line. */
json_t *hotline_html_add_files(json_t *data, const struct hotline_calls *calls,
                               struct hotline_sources *sources);

/* Lists the time slices as "slices", joining those that overlap. Returns each entry's index in that
 * list. */
json_t *hotline_html_add_slices(json_t *data, const struct hotline_calls *calls);

/* A string for any bytes. */
static inline json_t *hotline_html_text(const char *text)
{
    g_autofree char *printable = hotline_text_printable(text ? text : "[unknown]");
    return json_string(printable);
}

/* A new array, which the object owns. */
static inline json_t *hotline_html_add_array(json_t *object, const char *name)
{
    json_t *array = json_array();
    json_object_set_new(object, name, array);
    return array;
}

#endif
