/* The forms of a function's name, so that the page shortens and finds names as the reports do. */
#include "symbol/function_name.h"
#include "view/html/data.h"
#include "view/short_names.h"

#include <string.h>

/* In columns: the usual form, and then those for ever narrower cells and boxes. */
static const size_t widths[] = {48, 36, 27, 18};

static void add_bare(json_t *function, const char *name)
{
    json_t *list = hotline_html_add_array(function, "bare");
    g_auto(GStrv) folded = hotline_function_name_split(name);
    for (char **one = folded; *one; one++) {
        g_autofree char *bare = hotline_function_name_bare(*one);
        json_array_append_new(list, hotline_html_text(bare));
    }
}

void hotline_html_add_name_forms(json_t *functions)
{
    const size_t count = json_array_size(functions);
    g_autofree const char **names = g_new0(const char *, count + 1);
    for (size_t i = 0; i < count; i++) {
        json_t *function = json_array_get(functions, i);
        names[i] = json_string_value(json_object_get(function, "name"));
        add_bare(function, names[i]);
        hotline_html_add_array(function, "shorter");
    }
    g_auto(GStrv) wider = NULL;
    for (size_t form = 0; form < G_N_ELEMENTS(widths); form++) {
        g_auto(GStrv) shortened = hotline_short_names(names, count, widths[form], "…");
        for (size_t i = 0; i < count; i++) {
            json_t *function = json_array_get(functions, i);
            if (!form)
                json_object_set_new(function, "short", hotline_html_text(shortened[i]));
            else if (strcmp(shortened[i], wider[i]) != 0)
                json_array_append_new(json_object_get(function, "shorter"),
                                      hotline_html_text(shortened[i]));
        }
        g_strfreev(wider);
        wider = g_steal_pointer(&shortened);
    }
}
