/* The command line that the offline commands share. Whatever fails here has said why. */
#ifndef HOTLINE_CLI_OPTIONS_H
#define HOTLINE_CLI_OPTIONS_H

#include "cmdline/parse.h"
#include "query/query.h"
#include "view/style.h"

enum hotline_format {
    HOTLINE_FORMAT_TEXT,
    HOTLINE_FORMAT_CSV,
    HOTLINE_FORMAT_JSON,
    HOTLINE_FORMAT_HTML,
};

/* What the options that several commands share come to. */
struct hotline_options {
    const struct hotline_arguments *arguments;
    GPtrArray *paths; /* perhaps none; folders are replaced by their profiles */
    GString *events;  /* behind the query's event names */
    struct hotline_query query;
    enum hotline_format format;
    const char *output;
    struct hotline_source_search search;
    struct hotline_text_style style;
};

/* Each returns its exit status. */
#define HOTLINE_DECLARE_MAIN(name, kind, summary) \
    int hotline_##name##_main(struct hotline_options *options);

HOTLINE_OFFLINE_COMMANDS(HOTLINE_DECLARE_MAIN)

/* Runs the command that argv[1] names, and returns its exit status. */
int hotline_offline_run(int argc, char **argv);

/* Loads the files, or the default one, and chooses the events, which the caller frees too. */
struct hotline_profile *hotline_options_load(const struct hotline_options *options,
                                             struct hotline_detail detail, GPtrArray **events);

/* Its parts, for a command that must not print at once. The first says nothing. */
struct hotline_profile *hotline_options_read(const struct hotline_options *options,
                                             struct hotline_detail detail,
                                             struct hotline_error *error);
void hotline_options_say_failure(const struct hotline_options *options,
                                 const struct hotline_error *error);

#endif
