/* hotline browse. */
#include "cli/message.h"
#include "cli/options.h"
#include "view/browser/browser.h"

#include <stdlib.h>

static struct hotline_profile *load(void *context, struct hotline_detail detail,
                                    struct hotline_error *error)
{
    return hotline_options_read(context, detail, error);
}

static bool refresh(void *context G_GNUC_UNUSED, GString *status G_GNUC_UNUSED)
{
    return true;
}

int hotline_browse_main(struct hotline_options *options)
{
    const struct hotline_browser_input input = {load, refresh, .context = options};
    struct hotline_error error = {0};
    if (hotline_browser_run(&input, &options->query, &options->search, &error))
        return EXIT_SUCCESS;
    hotline_options_say_failure(options, &error);
    return EXIT_FAILURE;
}
