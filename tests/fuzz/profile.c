/* Runs an offline command on a profile. The header's ignored word chooses the command. */
#include "target.h"

#include "cli/options.h"
#include "format/layout.h"
#include "symbol/elf_file.h"

#include <glib.h>
#include <unistd.h>

#define MOST_WORDS 10

static const char binary[] = FIXTURES "/demo";
static const char plain[] = FIXTURES "/plain.data";
static const char stacks[] = FIXTURES "/stacks.data";

/* The profile's path follows the words. */
static const char *const commands[][MOST_WORDS] = {
    {"report"},
    {"report", "--by=line", "--source-dir", FIXTURES},
    {"report", "--by=line", "--own-code", "--format=csv"},
    {"report", "--by=address", "--skid=on", "--format=json"},
    {"report", "--by=thread", "--format=json"},
    {"report", "--by=process", stacks},
    {"report", "--by=module", "--thread=*"},
    {"report", "--by=data"},
    {"report", "--sort=inclusive"},
    {"report", "--tree"},
    {"report", "--callers=*", "--by=line", "--format=json"},
    {"report", "--callees=main", "--format=csv"},
    {"report", "--by=rank", plain},
    {"report", "--format=json", plain, stacks},
    {"report", "--tree", "--time=20ms-0.1s"},
    {"merge", "-o-", stacks},
    {"annotate", "--source-dir", FIXTURES},
    {"annotate", "--asm", "--source-dir", FIXTURES},
    {"diff", plain},
    {"diff", "--by=line", "--format=json", stacks},
    {"export", "--format=folded"},
    {"export", "--format=pprof"},
    {"export", "--format=callgrind"},
    {"export", "--format=gmon"},
    {"export", "--format=speedscope"},
    {"export", "--format=firefox"},
    {"html", "-o-", "--source-dir", FIXTURES},
    {"fdo", "-o-", "--format=llvm", "--binary", binary},
    {"fdo", "-o-", "--format=gcc", "--binary", binary},
    {"fdo", "-o-", "--format=bolt", "--binary", binary},
    {"fdo", "-o-", "--format=ranges", "--binary", binary},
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
    const char *const *words =
        commands[size > chooser ? data[chooser] % G_N_ELEMENTS(commands) : 0];
    struct memory_file file = memory_file_make(data, size);
    char *argv[MOST_WORDS + 2] = {(char *)"hotline"};
    int argc = 1;
    while (*words)
        argv[argc++] = (char *)*words++;
    argv[argc++] = file.path;
    const int status = hotline_offline_run(argc, argv);
    REQUIRE(status == EXIT_SUCCESS || status == EXIT_FAILURE);
    close(file.fd);
    return 0;
}
