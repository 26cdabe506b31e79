/* hotline html. */
#include "cli/message.h"
#include "cli/options.h"
#include "cli/output.h"
#include "view/html/page.h"

#include <stdlib.h>
#include <string.h>

struct page_job {
    struct hotline_profile *profile;
    const struct hotline_query *query;
    struct hotline_calls *calls;
    struct hotline_explanation *explanation;
    struct hotline_sources *sources;
};

static bool write_page(FILE *stream, void *context)
{
    const struct page_job *page = context;
    hotline_html_write(page->profile, page->query, page->calls, page->explanation, page->sources,
                       stream);
    hotline_say_each("warning", page->calls->profile->warnings);
    hotline_say_each("warning", page->calls->warnings);
    if (page->sources)
        hotline_say_each("warning", hotline_sources_warnings(page->sources));
    hotline_say_advice(page->calls->advice, page->calls, false);
    return true;
}

int hotline_html_main(struct hotline_options *options)
{
    const bool omits_source = options->arguments->of[HOTLINE_OPTION_NO_SOURCE].is_given;
    struct hotline_detail detail = hotline_explain_detail(hotline_calls_detail(&options->query));
    detail.threads = detail.slices = true;
    detail.kernel = hotline_query_kernel_in_stacks(&options->query);
    g_autoptr(GPtrArray) events = NULL;
    struct hotline_profile *profile = hotline_options_load(options, detail, &events);
    if (!profile)
        return EXIT_FAILURE;
    struct page_job page = {
        profile,
        &options->query,
        hotline_calls_create(profile, &options->query, events, HOTLINE_DEPTH_LINE),
        hotline_explanation_create(profile, &options->query),
        omits_source ? NULL : hotline_sources_create(&options->search),
    };
    const bool written = hotline_output_write(options->output, write_page, &page);
    if (written && strcmp(options->output, "-") != 0)
        hotline_say("wrote %s; open it in a browser", options->output);
    hotline_sources_destroy(page.sources);
    hotline_explanation_destroy(page.explanation);
    hotline_calls_destroy(page.calls);
    hotline_profile_destroy(profile);
    return written ? EXIT_SUCCESS : EXIT_FAILURE;
}
