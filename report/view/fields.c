#include "view/fields.h"

#include "view/text.h"

#include <string.h>

json_t *hotline_json_text(const char *text)
{
    g_autofree char *valid = text ? g_utf8_make_valid(text, -1) : NULL;
    return valid ? json_string(valid) : json_null();
}

json_t *hotline_json_texts(const GPtrArray *texts)
{
    json_t *array = json_array();
    for (guint i = 0; i < texts->len; i++)
        json_array_append_new(array, hotline_json_text(texts->pdata[i]));
    return array;
}

/* A spreadsheet runs a cell that starts like a formula, quoted or not, unless ' comes first. */
static void print_csv_text(const char *text, FILE *stream)
{
    g_autofree char *printable = hotline_text_printable(text);
    const char first = printable[strspn(printable, " ")];
    const bool is_formula = first && strchr("=+-@", first);
    const bool quoted = is_formula || strpbrk(printable, ",;\" ");
    g_autoptr(GString) cell = g_string_new(printable);
    g_string_replace(cell, "\"", "\"\"", 0);
    fprintf(stream, quoted ? "\"%s%s\"" : "%s%s", is_formula ? "'" : "", cell->str);
}

void hotline_csv_print_line(json_t *fields, bool titles, FILE *stream)
{
    for (void *at = json_object_iter(fields); at;) {
        const json_t *value = json_object_iter_value(at);
        if (titles || json_is_string(value))
            print_csv_text(titles ? json_object_iter_key(at) : json_string_value(value), stream);
        else if (!json_is_null(value))
            json_dumpf(value, stream, HOTLINE_JSON_FLAGS);
        at = json_object_iter_next(fields, at);
        fputc(at ? ',' : '\n', stream);
    }
}
