/* Named values as JSON or CSV, in which foreign text stays text. */
#ifndef HOTLINE_VIEW_FIELDS_H
#define HOTLINE_VIEW_FIELDS_H

#include <glib.h>
#include <jansson.h>
#include <stdbool.h>
#include <stdio.h>

/* ASCII keeps the controls above 0x7f away from a terminal too. */
#define HOTLINE_JSON_FLAGS (JSON_ENSURE_ASCII | JSON_ENCODE_ANY | JSON_REAL_PRECISION(8))

/* These take any bytes, and return a new reference. NULL gives null. */
json_t *hotline_json_text(const char *text);
json_t *hotline_json_texts(const GPtrArray *texts);

/* One line with the names or the values of an object that holds only scalars. */
void hotline_csv_print_line(json_t *fields, bool titles, FILE *stream);

#endif
