/* Who waits for whom, in words and as JSON. */
#ifndef HOTLINE_VIEW_BALANCE_TEXT_H
#define HOTLINE_VIEW_BALANCE_TEXT_H

#include "query/balance.h"
#include "view/remarks.h"

#include <jansson.h>

/* Both take NULL. With `lists_workers`, the work and wait of a few follow the verdict. */
void hotline_balance_describe(const struct hotline_balance *balance, bool lists_workers,
                              GArray *remarks);
json_t *hotline_balance_json(const struct hotline_balance *balance);

#endif
