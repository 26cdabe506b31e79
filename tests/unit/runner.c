#include "runner.h"

#include <stdlib.h>

/* Only a hang should reach this, even under a sanitizer on a busy machine. */
#define TIMEOUT_SECONDS 120

void suite_add_tests(Suite *suite, const TTest *const *tests)
{
    TCase *tcase = tcase_create(tests[0]->name);
    tcase_set_timeout(tcase, TIMEOUT_SECONDS);
    for (; *tests; tests++)
        tcase_add_test(tcase, *tests);
    suite_add_tcase(suite, tcase);
}

Suite *suite_of(const char *name, const TTest *const *tests)
{
    Suite *suite = suite_create(name);
    suite_add_tests(suite, tests);
    return suite;
}

int main(void)
{
    SRunner *runner = srunner_create(test_suite());
    srunner_run_all(runner, CK_ENV);
    int failed = srunner_ntests_failed(runner);
    srunner_free(runner);
    return failed ? EXIT_FAILURE : EXIT_SUCCESS;
}
