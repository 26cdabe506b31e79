#include "fdo/gcc_release.h"

#include <glib.h>
#include <string.h>

/* For each version of the file, from 1. */
static const unsigned first_releases[] = {5, 12, 16};

static unsigned number_in(const char *text, const char *pattern)
{
    g_autoptr(GRegex) regex = g_regex_new(pattern, G_REGEX_RAW, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    if (!text || !g_regex_match(regex, text, 0, &match))
        return 0;
    g_autofree char *digits = g_match_info_fetch(match, 1);
    return (unsigned)g_ascii_strtoull(digits, NULL, 10);
}

unsigned hotline_gcc_release_parse(const char *text)
{
    const unsigned version = number_in(text, "^\\s*([1-3])\\s*$");
    if (version)
        return first_releases[version - 1];
    const unsigned release = number_in(text, "^\\s*(\\d\\d?)(\\.\\d+)*\\s*$");
    return release >= first_releases[0] ? release : 0;
}

unsigned hotline_gcc_release_of_producer(const char *producer)
{
    return number_in(producer, "^GNU (?!AS)\\S+ (\\d\\d?)\\.");
}

unsigned hotline_gcc_release_of_program(const char *command, struct hotline_error *error)
{
    g_autofree char *program = g_file_test(command, G_FILE_TEST_IS_REGULAR) && strchr(command, '/')
                                   ? g_shell_quote(command)
                                   : g_strdup(command);
    /* Unlike -dumpversion, the macros tell GCC from Clang, which calls itself GCC 4. */
    g_autofree char *line = g_strconcat(program, " -E -dM -x c /dev/null", NULL);
    g_autofree char *macros = NULL;
    g_autofree char *complaints = NULL;
    g_autoptr(GError) failure = NULL;
    if (!g_spawn_command_line_sync(line, &macros, &complaints, NULL, &failure)) {
        hotline_fail(error, HOTLINE_ERROR_NOT_FOUND,
                     "cannot run '%s': %s; name the release with --gcc-version instead", command,
                     failure->message);
        return 0;
    }
    const unsigned release = number_in(macros, "#define __GNUC__ (\\d\\d?)\\n");
    if (release >= first_releases[0])
        return release;
    hotline_fail(error, HOTLINE_ERROR_INVALID,
                 "'%s' is not GCC %u or later; for Clang, use --format llvm", command,
                 first_releases[0]);
    return 0;
}

unsigned hotline_gcc_file_version(unsigned release)
{
    unsigned version = G_N_ELEMENTS(first_releases);
    while (version > 1 && release < first_releases[version - 1])
        version--;
    return version;
}

bool hotline_gcc_reads_discriminators(unsigned release)
{
    return release >= 13;
}

bool hotline_gcc_matches_calls(unsigned release)
{
    return release >= 16;
}
