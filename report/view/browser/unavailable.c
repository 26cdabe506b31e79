/* What is left of the browser in a build without ncurses. */
#include "view/browser/browser.h"

bool hotline_browser_check_terminal(struct hotline_error *error)
{
    return hotline_fail(error, HOTLINE_ERROR_INVALID,
                        "this Hotline was built without ncurses: install libncurses-dev and build "
                        "it again, or use 'hotline report'");
}

bool hotline_browser_run(const struct hotline_browser_input *input G_GNUC_UNUSED,
                         const struct hotline_query *query G_GNUC_UNUSED,
                         const struct hotline_source_search *search G_GNUC_UNUSED,
                         struct hotline_error *error)
{
    return hotline_browser_check_terminal(error);
}

void hotline_browser_abandon(void)
{
}
