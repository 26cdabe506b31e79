/* hotline doctor: what it prints. */
#include "base/array.h"
#include "base/clock.h"
#include "base/features.h"
#include "base/quantity.h"
#include "cli/commands.h"
#include "cli/diagnosis.h"
#include "cli/json.h"
#include "cli/self_test/methods.h"
#include "cmdline/say.h"
#include "cmdline/status.h"

#include <dlfcn.h>
#include <gnu/libc-version.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>

#define VERDICT_COLUMNS 9
#define TOPIC_COLUMNS 15
#define MARGIN (VERDICT_COLUMNS + TOPIC_COLUMNS)
#define LINE_COLUMNS 100
#define SELF_TEST_NS (58 * HOTLINE_NS_PER_SECOND)
/* Kept for each method that is still to come. */
#define RESERVED_NS (2 * HOTLINE_NS_PER_SECOND)

static const char *const verdicts[] = {
    [HOTLINE_VERDICT_OK] = "ok",
    [HOTLINE_VERDICT_LIMITED] = "limited",
    [HOTLINE_VERDICT_UNKNOWN] = "unknown",
};

struct check {
    struct hotline_finding finding;
    const char *file; /* NULL if it is about the machine */
};

struct examination {
    struct hotline_machine_facts machine;
    HOTLINE_ARRAY(struct check) checks;
};

static bool add(struct examination *examination, struct hotline_finding finding, const char *file,
                struct hotline_error *error)
{
    const struct check check = {finding, file};
    return HOTLINE_ARRAY_APPEND(&examination->checks, check) || hotline_fail_memory(error);
}

static bool examine(struct examination *examination, char *const files[],
                    struct hotline_error *error)
{
    if (!hotline_machine_examine(&examination->machine, error))
        return false;
    for (enum hotline_topic topic = 0; topic < HOTLINE_TOPIC_COUNT; topic++)
        if (!add(examination, hotline_diagnose(&examination->machine, topic), NULL, error))
            return false;
    static const bool is_missing[HOTLINE_LIBRARY_COUNT] = {
        [HOTLINE_LIBRARY_ZYDIS] = HOTLINE_LACKS_ZYDIS,
        [HOTLINE_LIBRARY_PROTOBUF_C] = HOTLINE_LACKS_PROTOBUF_C,
        [HOTLINE_LIBRARY_NCURSES] = HOTLINE_LACKS_NCURSES,
    };
    for (enum hotline_optional_library i = 0; i < HOTLINE_LIBRARY_COUNT; i++)
        if (is_missing[i] && !add(examination, hotline_diagnose_missing(i), NULL, error))
            return false;
    enum hotline_debug_check info;
    Dl_info library;
    /* The text of its version lies inside the C library. */
    if (dladdr(gnu_get_libc_version(), &library) &&
        hotline_debug_info_of(library.dli_fname, &info, NULL) &&
        !add(examination, hotline_diagnose_c_library(info), library.dli_fname, error))
        return false;
    for (; *files; files++)
        if (!hotline_debug_info_of(*files, &info, error) ||
            !add(examination, hotline_diagnose_program(info), *files, error))
            return false;
    return true;
}

/* A command in quotes counts as one word, so that it can be copied from one line. */
static size_t word_length(const char *text)
{
    const char *closing = text[0] == '\'' ? strchr(text + 1, '\'') : NULL;
    const size_t quoted = closing ? (size_t)(closing - text) : 0;
    return quoted + strcspn(text + quoted, " ");
}

/* The cursor is at the margin. */
static void print_wrapped(const char *text)
{
    for (size_t column = MARGIN; *text; text += strspn(text, " ")) {
        const size_t length = word_length(text);
        if (column > MARGIN && column + 1 + length > LINE_COLUMNS) {
            printf("\n%*s", MARGIN, "");
            column = MARGIN;
        }
        column += (size_t)printf("%s%.*s", column > MARGIN ? " " : "", (int)length, text);
        text += length;
    }
    putchar('\n');
}

static void print_text(const struct examination *examination)
{
    for (size_t i = 0; i < examination->checks.count; i++) {
        const struct check *check = &examination->checks.items[i];
        printf("%-*s%-*s", VERDICT_COLUMNS, verdicts[check->finding.verdict], TOPIC_COLUMNS,
               check->finding.topic);
        if (check->file) {
            char file[HOTLINE_MESSAGE_BYTES];
            printf("%s\n%*s", hotline_printable(check->file, file), MARGIN, "");
        }
        print_wrapped(check->finding.text);
        if (check->finding.remedy[0]) {
            printf("%*s", MARGIN, "remedy: ");
            print_wrapped(check->finding.remedy);
        }
    }
    printf("\n%s\n", hotline_diagnose_recording(&examination->machine));
}

/* JSON cannot hold a name that is not UTF-8, so its bytes past ASCII become question marks. */
static json_t *text_json(const char *path)
{
    json_t *exact = path ? json_string(path) : json_null();
    if (exact || !path)
        return exact;
    char ascii[PATH_MAX];
    snprintf(ascii, sizeof ascii, "%s", path);
    for (char *letter = ascii; *letter; letter++)
        if ((unsigned char)*letter > SCHAR_MAX)
            *letter = '?';
    return json_string(ascii);
}

static json_t *examination_json(const struct examination *examination)
{
    json_t *checks = json_array();
    for (size_t i = 0; i < examination->checks.count; i++) {
        const struct hotline_finding *finding = &examination->checks.items[i].finding;
        json_t *check = json_pack("{ss so ss ss ss?}", "topic", finding->topic, "file",
                                  text_json(examination->checks.items[i].file), "verdict",
                                  verdicts[finding->verdict], "finding", finding->text, "remedy",
                                  finding->remedy[0] ? finding->remedy : NULL);
        if (json_array_append_new(checks, check) != 0) {
            json_decref(checks);
            return NULL;
        }
    }
    return json_pack("{so ss}", "checks", checks, "summary",
                     hotline_diagnose_recording(&examination->machine));
}

static const char *const self_test_verdicts[] = {
    [HOTLINE_SELF_TEST_OK] = "ok",
    [HOTLINE_SELF_TEST_FAILED] = "failed",
    [HOTLINE_SELF_TEST_ABSENT] = "absent",
};

static json_t *result_json(const struct hotline_self_test_result *result)
{
    json_t *figures = json_array();
    for (size_t i = 0; i < result->figure_count; i++) {
        const struct hotline_compared_figure *figure = &result->figures[i];
        json_array_append_new(figures, json_pack("{ss ss sI sI sI sI}", "what", figure->what,
                                                 "unit", hotline_unit_name(figure->unit),
                                                 "measured", (json_int_t)figure->measured,
                                                 "expected", (json_int_t)figure->expected, "least",
                                                 (json_int_t)figure->least, "most",
                                                 (json_int_t)figure->most));
    }
    return json_pack("{ss ss so so}", "method", result->method, "verdict",
                     self_test_verdicts[result->verdict], "finding", text_json(result->text),
                     "figures", figures);
}

/* `choice` is 0 for all methods, or else the number of one, from 1. Text is printed as it comes. */
static bool test_methods(size_t choice, bool as_json, bool *has_failure,
                         struct hotline_error *error)
{
    const uint64_t end_ns = hotline_now_ns() + SELF_TEST_NS;
    struct hotline_machine_facts machine;
    if (!hotline_machine_examine(&machine, error))
        return false;
    size_t end = choice, counts[HOTLINE_COUNT_OF(self_test_verdicts)] = {0};
    while (!choice && hotline_self_test_method(end))
        end++;
    json_t *methods = as_json ? json_array() : NULL;
    for (size_t i = choice ? choice - 1 : 0; i < end; i++) {
        struct hotline_self_test_result result;
        hotline_self_test(i, &machine, end_ns - (end - 1 - i) * RESERVED_NS, &result);
        counts[result.verdict]++;
        if (as_json) {
            json_array_append_new(methods, result_json(&result));
            continue;
        }
        printf("%-*s%-*s", VERDICT_COLUMNS, self_test_verdicts[result.verdict], TOPIC_COLUMNS,
               result.method);
        print_wrapped(result.text);
        fflush(stdout);
    }
    *has_failure = counts[HOTLINE_SELF_TEST_FAILED] > 0;
    char summary[HOTLINE_FINDING_BYTES];
    snprintf(summary, sizeof summary, "%zu gave the known answer, %zu failed and %zu absent.%s",
             counts[HOTLINE_SELF_TEST_OK], counts[HOTLINE_SELF_TEST_FAILED],
             counts[HOTLINE_SELF_TEST_ABSENT],
             *has_failure                       ? " Do not trust a method that fails here."
             : counts[HOTLINE_SELF_TEST_ABSENT] ? " 'hotline doctor' has the remedies."
                                                : "");
    if (as_json)
        return hotline_print_json(json_pack("{so ss}", "methods", methods, "summary", summary),
                                  stdout, error);
    printf("\n%s\n", summary);
    return true;
}

static int run_self_test(const struct hotline_arguments *arguments)
{
    if (arguments->operands[0]) {
        hotline_say("--self-test takes no BINARY; for one method, write --self-test=METHOD");
        return HOTLINE_EXIT_USAGE;
    }
    struct hotline_error error;
    bool has_failure = false;
    const bool done =
        test_methods(arguments->of[HOTLINE_OPTION_SELF_TEST].number,
                     hotline_arguments_format_is(arguments, "json"), &has_failure, &error);
    if (!done)
        hotline_say("%s", error.detail);
    return done && !has_failure ? EXIT_SUCCESS : EXIT_FAILURE;
}

int hotline_doctor_main(const struct hotline_arguments *arguments)
{
    if (arguments->of[HOTLINE_OPTION_SELF_TEST].is_given)
        return run_self_test(arguments);
    struct hotline_error error;
    struct examination examination = {0};
    bool done = examine(&examination, arguments->operands, &error);
    if (done && hotline_arguments_format_is(arguments, "json"))
        done = hotline_print_json(examination_json(&examination), stdout, &error);
    else if (done)
        print_text(&examination);
    free(examination.checks.items);
    if (!done)
        hotline_say("%s", error.detail);
    return done ? EXIT_SUCCESS : EXIT_FAILURE;
}
