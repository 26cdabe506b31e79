/* hotline explain. */
#include "cli/message.h"
#include "cli/options.h"
#include "view/fields.h"
#include "view/findings.h"

#include <stdlib.h>

static void print_json(const struct hotline_explanation *explanation,
                       struct hotline_sources *sources)
{
    json_t *object = hotline_findings_json(explanation, sources);
    json_dumpf(object, stdout, HOTLINE_JSON_FLAGS | JSON_INDENT(2));
    putchar('\n');
    json_decref(object);
    fflush(stdout); /* keeps the order when both streams go to one file */
    hotline_say_each("warning", explanation->calls->profile->warnings);
    hotline_say_each("warning", explanation->calls->warnings);
    hotline_say_each("warning", hotline_sources_warnings(sources));
    if (explanation->findings->len)
        hotline_say_advice(explanation->calls->advice, explanation->calls, false);
}

static void print(const struct hotline_explanation *explanation,
                  const struct hotline_options *options)
{
    struct hotline_sources *sources = hotline_sources_create(&options->search);
    if (options->format == HOTLINE_FORMAT_JSON)
        print_json(explanation, sources);
    else
        hotline_findings_print_text(explanation, sources, &options->style, stdout);
    hotline_sources_destroy(sources);
}

int hotline_explain_main(struct hotline_options *options)
{
    g_autoptr(GPtrArray) events = NULL;
    const struct hotline_detail detail =
        hotline_explain_detail(hotline_calls_detail(&options->query));
    struct hotline_profile *profile = hotline_options_load(options, detail, &events);
    if (!profile)
        return EXIT_FAILURE;
    struct hotline_explanation *explanation = hotline_explanation_create(profile, &options->query);
    const int status = explanation ? EXIT_SUCCESS : EXIT_FAILURE;
    if (explanation)
        print(explanation, options);
    else
        hotline_say("the profile has no cache misses to explain; record them with "
                    "'hotline record --cache -- COMMAND'");
    hotline_explanation_destroy(explanation);
    hotline_profile_destroy(profile);
    return status;
}
