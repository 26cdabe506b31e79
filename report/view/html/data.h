/* The page's data, whose fields page/profile.js describes. `sources` may be NULL. */
#ifndef HOTLINE_VIEW_HTML_DATA_H
#define HOTLINE_VIEW_HTML_DATA_H

#include "explain/explain.h"
#include "view/source/source.h"
#include "view/text.h"

#include <jansson.h>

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
