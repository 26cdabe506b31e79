#include "symbol/debuginfod.h"

#include "base/cache_folder.h"
#include "cmdline/status_line.h"

#include <dlfcn.h>
#include <errno.h>
#include <glib.h>
#include <string.h>
#include <unistd.h>

/* The library brings curl and a TLS stack, which take longer to load than a small report takes to
 * run. It is optional, so a build does not need its header either. */
#define LIBRARY "libdebuginfod.so.1"

struct debuginfod_client;
typedef struct debuginfod_client *begin_function(void);
typedef int find_function(struct debuginfod_client *client, const unsigned char *build_id,
                          int build_id_bytes, char **path);

G_LOCK_DEFINE_STATIC(servers);
static struct {
    struct debuginfod_client *client;
    find_function *find[HOTLINE_DEBUGINFOD_DEBUG_FILE + 1];
    GHashTable *problems; /* by build ID in hex; NULL until the first request */
    const char *lasting_problem;
} servers;

static bool has_servers(void)
{
    const char *urls = g_getenv("DEBUGINFOD_URLS");
    return urls && urls[strspn(urls, " \t\n")];
}

void hotline_debuginfod_choose_cache(void)
{
    char path[PATH_MAX];
    if (has_servers() && !hotline_cache_is_own() && hotline_cache_path("debuginfod", "", path)) {
        hotline_cache_make_folders(path);
        g_setenv("DEBUGINFOD_CACHE_PATH", path, FALSE);
    }
}

static void load_library(void)
{
    servers.problems = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    void *library = dlopen(LIBRARY, RTLD_LAZY);
    begin_function *begin = library ? (begin_function *)dlsym(library, "debuginfod_begin") : NULL;
    if (begin) {
        servers.find[HOTLINE_DEBUGINFOD_BINARY] =
            (find_function *)dlsym(library, "debuginfod_find_executable");
        servers.find[HOTLINE_DEBUGINFOD_DEBUG_FILE] =
            (find_function *)dlsym(library, "debuginfod_find_debuginfo");
        servers.client = begin();
    }
    if (!servers.client)
        servers.lasting_problem = LIBRARY " is not installed";
}

/* Sets `path`, or returns the problem unless the servers just lack the file. */
static const char *ask(enum hotline_debuginfod_kind kind, const struct hotline_build_id *id,
                       char **path)
{
    if (servers.lasting_problem)
        return servers.lasting_problem;
    char *found = NULL;
    const int result = servers.find[kind](servers.client, id->bytes, id->size, &found);
    if (result >= 0) {
        close(result);
        *path = g_strdup(found);
        free(found);
    }
    /* Or each further module would wait as long. */
    if (result == -ETIME)
        return servers.lasting_problem = "no answer within DEBUGINFOD_TIMEOUT";
    return result >= 0 || result == -ENOENT ? NULL : g_strerror(-result);
}

char *hotline_debuginfod_fetch(enum hotline_debuginfod_kind kind, const struct hotline_build_id *id)
{
    if (!id->size || !has_servers())
        return NULL;
    char text[HOTLINE_BUILD_ID_TEXT_BYTES], *path = NULL;
    G_LOCK(servers);
    if (!servers.problems)
        load_library();
    hotline_step_set(NULL, NULL); /* the library shows the download */
    const char *problem = ask(kind, id, &path);
    hotline_step_set("reading", "debug information");
    if (problem)
        g_hash_table_insert(servers.problems, g_strdup(hotline_build_id_text(id, text)),
                            (char *)problem);
    G_UNLOCK(servers);
    return path;
}

const char *hotline_debuginfod_problem(const struct hotline_build_id *id)
{
    char text[HOTLINE_BUILD_ID_TEXT_BYTES];
    G_LOCK(servers);
    const char *problem =
        servers.problems ? g_hash_table_lookup(servers.problems, hotline_build_id_text(id, text))
                         : NULL;
    G_UNLOCK(servers);
    return problem;
}
