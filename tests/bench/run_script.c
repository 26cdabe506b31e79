/* Usage: run_script SECONDS [SCRIPT]
 * Runs JavaScript in Duktape, once and then for that much CPU time, and prints the time that it
 * took in nanoseconds. */
#include <duktape.h>
#include <err.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

static const char script[] =
    "function fib(n) { return n < 2 ? n : fib(n - 1) + fib(n - 2); }"
    "var items = [];"
    "for (var i = 0; i < 500; i++) items.push({key: i * 7919 % 503, text: 'item ' + i});"
    "items.sort(function (a, b) { return a.key - b.key; });"
    "JSON.parse(JSON.stringify(items)).map(function (item) {"
    "    return item.text.replace(/[0-9]+/g, function (digits) { return fib(digits % 10); });"
    "}).join();";

static double cpu_ns(void)
{
    struct timespec now;
    clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &now);
    return (double)now.tv_sec * 1e9 + (double)now.tv_nsec;
}

int main(int argc, char **argv)
{
    if (argc != 2 && argc != 3)
        errx(2, "usage: run_script SECONDS [SCRIPT]");
    const double end_ns = strtod(argv[1], NULL) * 1e9;
    duk_context *context = duk_create_heap_default();
    do
        duk_eval_string_noresult(context, argc == 3 ? argv[2] : script);
    while (cpu_ns() < end_ns);
    duk_destroy_heap(context);
    printf("%.0f\n", cpu_ns());
    return EXIT_SUCCESS;
}
