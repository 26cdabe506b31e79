/* hotline top. */
#include "base/clock.h"
#include "base/output.h"
#include "cli/message.h"
#include "cli/options.h"
#include "format/live.h"
#include "live/recorder.h"
#include "live/window.h"
#include "view/browser/browser.h"

#include <poll.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/wait.h>

/* The view rests this many times as long as it has worked, to leave the cores to the program. */
#define REST_FACTOR 9
#define LONGEST_REST_NS (10 * HOTLINE_NS_PER_SECOND)

struct top_session {
    const char *output;
    bool runs_command;
    struct hotline_live_recorder recorder;
    struct hotline_window window;
    uint64_t renewed_ns;
    uint64_t renewed_cpu_ns; /* this process's, at that time */
    uint64_t rest_ns;        /* UINT64_MAX until the renewal's cost is known */
};

static volatile sig_atomic_t was_interrupted;

static void note_interruption(int number)
{
    (void)number;
    was_interrupted = true;
}

/* The terminal sends these to the command too, and it is for that to say whether they end it. */
static void outlast_interruptions(void)
{
    static const int numbers[] = {SIGINT, SIGQUIT};
    for (size_t i = 0; i < G_N_ELEMENTS(numbers); i++)
        if (signal(numbers[i], note_interruption) == SIG_IGN)
            signal(numbers[i], SIG_IGN);
}

static struct hotline_profile *load(void *context, struct hotline_detail detail,
                                    struct hotline_error *error)
{
    return hotline_window_load(&((struct top_session *)context)->window, detail, error);
}

static void describe(struct top_session *top, GString *status)
{
    const GArray *parts = top->window.parts;
    const struct hotline_live_part *first = &g_array_index(parts, struct hotline_live_part, 0);
    const int end = top->recorder.wait_status;
    if (top->window.socket_fd >= 0 || !hotline_live_recorder_has_ended(&top->recorder))
        g_string_assign(status, "live");
    else if (WIFSIGNALED(end) || WEXITSTATUS(end))
        g_string_printf(status, "ended with status %d",
                        WIFSIGNALED(end) ? HOTLINE_EXIT_SIGNAL_BASE + WTERMSIG(end)
                                         : WEXITSTATUS(end));
    else
        g_string_assign(status, "ended");
    if (first->number > 1)
        g_string_append_printf(status, ", last %.0f s",
                               (double)(first[parts->len - 1].end_ns - first->start_ns) /
                                   HOTLINE_NS_PER_SECOND);
}

static bool refresh(void *context, GString *status)
{
    struct top_session *top = context;
    const uint64_t now_ns = hotline_now_ns(), cpu_ns = hotline_clock_ns(CLOCK_PROCESS_CPUTIME_ID);
    if (top->rest_ns == UINT64_MAX)
        top->rest_ns = MIN(REST_FACTOR * (cpu_ns - top->renewed_cpu_ns), LONGEST_REST_NS);
    const bool has_moved =
        now_ns - top->renewed_ns >= top->rest_ns && hotline_window_advance(&top->window);
    if (has_moved) {
        top->renewed_ns = now_ns;
        top->renewed_cpu_ns = cpu_ns;
        top->rest_ns = UINT64_MAX;
    }
    describe(top, status);
    return has_moved;
}

static char *save(void *context)
{
    const struct top_session *top = context;
    struct hotline_error error = {0};
    g_autofree char *path = hotline_window_save(&top->window, top->output, &error);
    return path ? g_strdup_printf("saved as %s", path) : g_strdup(error.detail);
}

/* A part is a second. The words are borrowed. */
static GPtrArray *recorder_words(const struct hotline_arguments *arguments)
{
    static const char *const passed[HOTLINE_OPTION_IDS] = {
        [HOTLINE_OPTION_PID] = "-p",      [HOTLINE_OPTION_STACKS] = "-g",
        [HOTLINE_OPTION_WALL] = "--wall", [HOTLINE_OPTION_CACHE] = "--cache",
        [HOTLINE_OPTION_EVENT] = "-e",    [HOTLINE_OPTION_FREQUENCY] = "-F"};
    GPtrArray *words = g_ptr_array_new();
    g_ptr_array_add(words, (char *)"--quiet");
    g_ptr_array_add(words, (char *)"--rotate-time=1s");
    for (size_t i = 0; i < arguments->given_count; i++) {
        const struct hotline_argument *given = &arguments->given[i];
        if (passed[given->id])
            g_ptr_array_add(words, (char *)passed[given->id]);
        if (passed[given->id] && given->text)
            g_ptr_array_add(words, (char *)given->text);
    }
    g_ptr_array_add(words, (char *)"--");
    for (char **word = arguments->operands; *word; word++)
        g_ptr_array_add(words, *word);
    g_ptr_array_add(words, NULL);
    return words;
}

static bool check_usage(const struct hotline_arguments *arguments, struct hotline_error *error)
{
    if (!arguments->operands[0] == !arguments->of[HOTLINE_OPTION_PID].is_given)
        return hotline_fail(error, HOTLINE_ERROR_INVALID,
                            "give either a command or -p, as in 'hotline top -- ./program'");
    return !hotline_output_is_stream(arguments->of[HOTLINE_OPTION_OUTPUT].text) ||
           hotline_fail(error, HOTLINE_ERROR_INVALID, "-o takes the name of a file");
}

/* False if the recorder fails first, which it explains itself. */
static bool await_first_part(struct hotline_window *window)
{
    while (!hotline_window_advance(window) && window->socket_fd >= 0 && !was_interrupted)
        poll(&(struct pollfd){window->socket_fd, POLLIN, 0}, 1, -1);
    return window->parts->len && !was_interrupted;
}

static bool show(struct top_session *top, const struct hotline_options *options)
{
    const struct hotline_browser_input input = {load, refresh, save, top, .is_live = true};
    /* To the recorder an event is more than its name. */
    struct hotline_query query = options->query;
    query.event_names = NULL;
    struct hotline_error error = {0};
    const bool shown = !await_first_part(&top->window) ||
                       hotline_browser_run(&input, &query, &options->search, &error);
    hotline_held_output_release(&top->recorder.output);
    if (!shown)
        hotline_say("%s", error.detail);
    else if (top->runs_command && top->window.socket_fd >= 0 && !was_interrupted &&
             !hotline_live_recorder_has_ended(&top->recorder))
        hotline_say("%s runs on without sampling; Ctrl-C interrupts it",
                    options->arguments->operands[0]);
    return shown;
}

/* A shell stops its script only if we too end by the signal. */
static int end_like(int wait_status)
{
    if (!WIFSIGNALED(wait_status))
        return WEXITSTATUS(wait_status);
    const int number = WTERMSIG(wait_status);
    if (was_interrupted && (number == SIGINT || number == SIGQUIT)) {
        prctl(PR_SET_DUMPABLE, 0);
        signal(number, SIG_DFL);
        raise(number);
    }
    return HOTLINE_EXIT_SIGNAL_BASE + number;
}

int hotline_top_main(struct hotline_options *options)
{
    const struct hotline_arguments *arguments = options->arguments;
    struct top_session top = {.output = options->output,
                              .runs_command = arguments->operands[0] != NULL};
    struct hotline_error error = {0};
    g_autoptr(GPtrArray) words = recorder_words(arguments);
    int socket_fd = -1;
    hotline_live_recorder_init(&top.recorder);
    if (check_usage(arguments, &error) && hotline_browser_check_terminal(&error))
        socket_fd =
            hotline_live_recorder_start(&top.recorder, (const char *const *)words->pdata, &error);
    if (socket_fd < 0) {
        hotline_say("%s", error.detail);
        return HOTLINE_EXIT_FAILED;
    }
    outlast_interruptions();
    signal(SIGXFSZ, SIG_IGN);
    hotline_window_init(&top.window, socket_fd,
                        arguments->of[HOTLINE_OPTION_KEEP].number / HOTLINE_NS_PER_SECOND);
    const bool shown = show(&top, options);
    hotline_window_fini(&top.window);
    if (!top.runs_command && top.recorder.pid)
        kill(top.recorder.pid, SIGTERM); /* sooner than its next part would tell it */
    hotline_live_recorder_finish(&top.recorder, top.runs_command);
    return shown ? end_like(top.recorder.wait_status) : HOTLINE_EXIT_FAILED;
}
