/* Runs an offline command on a profile. The header's ignored word chooses the command. */
#include "target.h"

#include "cli/annotate.h"
#include "cli/diff.h"
#include "cli/export.h"
#include "cli/fdo.h"
#include "cli/html.h"
#include "cli/merge.h"
#include "cli/report.h"
#include "format/layout.h"
#include "symbol/elf_file.h"

#include <getopt.h>
#include <glib.h>
#include <unistd.h>

#define MOST_WORDS 10

static const char binary[] = FIXTURES "/demo";
static const char plain[] = FIXTURES "/plain.data";
static const char stacks[] = FIXTURES "/stacks.data";

/* The profile's path follows the words. */
static const struct command {
    int (*run)(int argc, char **argv);
    const char *words[MOST_WORDS];
} commands[] = {
    {hotline_report_main, {"report"}},
    {hotline_report_main, {"report", "--by=line", "--source-dir", FIXTURES}},
    {hotline_report_main, {"report", "--by=line", "--own-code", "--format=csv"}},
    {hotline_report_main, {"report", "--by=address", "--skid=on", "--format=json"}},
    {hotline_report_main, {"report", "--by=thread", "--format=json"}},
    {hotline_report_main, {"report", "--by=process", stacks}},
    {hotline_report_main, {"report", "--by=module", "--thread=*"}},
    {hotline_report_main, {"report", "--by=data"}},
    {hotline_report_main, {"report", "--sort=inclusive"}},
    {hotline_report_main, {"report", "--tree"}},
    {hotline_report_main, {"report", "--callers=*", "--by=line", "--format=json"}},
    {hotline_report_main, {"report", "--callees=main", "--format=csv"}},
    {hotline_report_main, {"report", "--by=rank", plain}},
    {hotline_report_main, {"report", "--format=json", plain, stacks}},
    {hotline_report_main, {"report", "--tree", "--time=20ms-0.1s"}},
    {hotline_merge_main, {"merge", "-o-", stacks}},
    {hotline_annotate_main, {"annotate", "--source-dir", FIXTURES}},
    {hotline_annotate_main, {"annotate", "--asm", "--source-dir", FIXTURES}},
    {hotline_diff_main, {"diff", plain}},
    {hotline_diff_main, {"diff", "--by=line", "--format=json", stacks}},
    {hotline_export_main, {"export", "--format=folded"}},
    {hotline_export_main, {"export", "--format=pprof"}},
    {hotline_export_main, {"export", "--format=callgrind"}},
    {hotline_export_main, {"export", "--format=gmon"}},
    {hotline_export_main, {"export", "--format=speedscope"}},
    {hotline_html_main, {"html", "-o-", "--source-dir", FIXTURES}},
    {hotline_fdo_main, {"fdo", "-o-", "--format=llvm", "--binary", binary}},
    {hotline_fdo_main, {"fdo", "-o-", "--format=gcc", "--binary", binary}},
    {hotline_fdo_main, {"fdo", "-o-", "--format=bolt", "--binary", binary}},
    {hotline_fdo_main, {"fdo", "-o-", "--format=ranges", "--binary", binary}},
};

/* The linker sends the product's calls here, so that a profile opens no file of this machine and
 * a run goes alike everywhere. */
struct hotline_elf *__real_hotline_elf_create(const char *path, struct hotline_error *error);
struct hotline_elf *__wrap_hotline_elf_create(const char *path, struct hotline_error *error);

struct hotline_elf *__wrap_hotline_elf_create(const char *path, struct hotline_error *error)
{
    return __real_hotline_elf_create(g_str_has_suffix(path, "/demo") ? binary : "", error);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    const size_t chooser = offsetof(struct hotline_file_header, reserved);
    const struct command *command =
        &commands[size > chooser ? data[chooser] % G_N_ELEMENTS(commands) : 0];
    struct memory_file file = memory_file_make(data, size);
    char *argv[MOST_WORDS + 1] = {0};
    int argc = 0;
    for (; command->words[argc]; argc++)
        argv[argc] = (char *)command->words[argc];
    argv[argc++] = file.path;
    optind = 0; /* resets getopt */
    const int status = command->run(argc, argv);
    REQUIRE(status == EXIT_SUCCESS || status == EXIT_FAILURE);
    close(file.fd);
    return 0;
}
