/* Runs a recursive, allocating script on the Duktape interpreter. */
#include "workload.h"

#include <duktape.h>

static const char script[] =
    "function tree(n) { return n ? [0, 1].map(function () { return tree(n - 1); }) : 'leaf'; }"
    "JSON.parse(JSON.stringify(tree(7))).join().replace(/e(a)f/g, '$1').split(',').sort().length";

int main(void)
{
    duk_context *context = duk_create_heap_default();
    for (struct budget budget = budget_of(600 * MS); !is_spent(&budget); duk_pop(context))
        CHECK(duk_peval_string(context, script) == 0 && duk_get_int(context, -1) == 128);
    duk_destroy_heap(context);
    return say_ok();
}
