/* Usage: start_child WAY PROGRAM
 * Starts a program in one of the C library's many ways, waits for it, and then works itself. */
#include "../../../src/compat/libc.h"
#include "workload.h"

#include <fcntl.h>
#include <spawn.h>

HOT_FUNCTION(hot_parent)

static void run_with_popen(const char *program)
{
    char line[16];
    FILE *output = popen(program, "r"); // NOLINT(cert-env33-c): the call under test
    CHECK(output && fgets(line, sizeof line, output) && pclose(output) == 0);
    fputs(line, stdout);
}

static pid_t spawn_with_nothing_inherited(char *const command[])
{
    pid_t child;
    posix_spawn_file_actions_t actions;
    char *const empty[] = {NULL};
    CHECK(posix_spawn_file_actions_init(&actions) == 0);
#if __GLIBC_PREREQ(2, 34)
    CHECK(posix_spawn_file_actions_addclosefrom_np(&actions, 3) == 0);
#endif
    CHECK(posix_spawn(&child, command[0], &actions, NULL, command, empty) == 0);
    posix_spawn_file_actions_destroy(&actions);
    return child;
}

static pid_t spawn_from_its_folder(char *const command[])
{
    pid_t child;
    posix_spawn_file_actions_t actions;
    CHECK(posix_spawn_file_actions_init(&actions) == 0);
#if __GLIBC_PREREQ(2, 29)
    CHECK(posix_spawn_file_actions_addchdir_np(&actions, command[0]) == 0);
#endif
    CHECK(posix_spawn(&child, command[1], &actions, NULL, command + 1, environ) == 0);
    posix_spawn_file_actions_destroy(&actions);
    return child;
}

static pid_t start_with_vfork(char *const command[])
{
    pid_t child = vfork(); // NOLINT(clang-analyzer-security.insecureAPI.vfork): under test
    if (child == 0) {
        /* As Python's subprocess does, although the child still shares its parent's memory. */
        closefrom(3); // NOLINT(clang-analyzer-unix.Vfork)
        execv(command[0], command);
        _exit(EXIT_FAILURE);
    }
    return child;
}

static pid_t start(const char *way, char *const command[])
{
    pid_t child;
    if (same(way, "posix_spawn"))
        return spawn_with_nothing_inherited(command);
    if (same(way, "posix_spawn_in_folder"))
        return spawn_from_its_folder(command);
    if (same(way, "posix_spawnp"))
        return posix_spawnp(&child, command[0], NULL, NULL, command, environ) == 0 ? child : -1;
    if (same(way, "vfork"))
        return start_with_vfork(command);
    if ((child = fork()) != 0)
        return child;
    if (same(way, "execvp") && clearenv() == 0)
        execvp(command[0], command);
    if (same(way, "fexecve"))
        fexecve(open(command[0], O_RDONLY), command, environ);
    _exit(EXIT_FAILURE);
}

int main(int argc, char **argv)
{
    CHECK(argc >= 3);
    if (same(argv[1], "system"))
        CHECK(system(argv[2]) == 0); // NOLINT(cert-env33-c): the call under test
    else if (same(argv[1], "popen"))
        run_with_popen(argv[2]);
    else
        await_success(start(argv[1], argv + 2));
    hot_parent(60 * MS);
    return EXIT_SUCCESS;
}
