/* Going from one view to another. What cannot be done is told in the browser's message. */
#ifndef HOTLINE_VIEW_BROWSER_NAVIGATION_H
#define HOTLINE_VIEW_BROWSER_NAVIGATION_H

#include "view/browser/session.h"

void hotline_browser_go_back(struct hotline_browser *browser);
/* The browser owns the result. */
struct hotline_view *hotline_browser_open_view(struct hotline_browser *browser,
                                               enum hotline_view_kind kind,
                                               enum hotline_grouping by);
void hotline_browser_choose_or_undo(struct hotline_browser *browser, enum hotline_filter_kind kind,
                                    enum hotline_grouping by);
void hotline_browser_choose_module(struct hotline_browser *browser);
void hotline_browser_step_event(struct hotline_browser *browser, int direction);
void hotline_browser_open_listing(struct hotline_browser *browser, enum hotline_view_kind kind);
void hotline_browser_open_tree(struct hotline_browser *browser, enum hotline_shape shape);
void hotline_browser_open_row(struct hotline_browser *browser);
void hotline_browser_toggle_sort(struct hotline_browser *browser);

#endif
