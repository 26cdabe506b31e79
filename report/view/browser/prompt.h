/* Typing a pattern, to search with / or to keep the matching rows with &. */
#ifndef HOTLINE_VIEW_BROWSER_PROMPT_H
#define HOTLINE_VIEW_BROWSER_PROMPT_H

#include "view/browser/session.h"

void hotline_browser_search_again(struct hotline_browser *browser, int direction);
void hotline_browser_start_prompt(struct hotline_browser *browser, char prompt);
void hotline_browser_edit_prompt(struct hotline_browser *browser, int key);

#endif
