#include "live/window.h"

#include "base/output.h"
#include "format/live.h"
#include "load/merge.h"

#include <inttypes.h>
#include <unistd.h>

static void close_part(void *part)
{
    close(((struct hotline_live_part *)part)->fd);
}

static const struct hotline_live_part *part_at(const struct hotline_window *window, guint index)
{
    return &g_array_index(window->parts, struct hotline_live_part, index);
}

void hotline_window_init(struct hotline_window *window, int socket_fd, uint64_t most_parts)
{
    *window = (struct hotline_window){socket_fd, most_parts,
                                      g_array_new(false, false, sizeof(struct hotline_live_part))};
    g_array_set_clear_func(window->parts, close_part);
}

void hotline_window_fini(struct hotline_window *window)
{
    if (window->socket_fd >= 0)
        close(window->socket_fd);
    g_array_unref(window->parts);
}

/* After a long pause some parts are missing, and the window starts afresh behind the gap. */
static void add_part(struct hotline_window *window, struct hotline_live_part part)
{
    while (window->parts->len >= window->most_parts ||
           (window->parts->len && part_at(window, 0)->number + window->parts->len != part.number))
        g_array_remove_index(window->parts, 0);
    g_array_append_val(window->parts, part);
}

bool hotline_window_advance(struct hotline_window *window)
{
    for (bool has_moved = false; true; has_moved = true) {
        struct hotline_live_part part;
        const enum hotline_live_result result =
            window->socket_fd < 0 ? HOTLINE_LIVE_NOT_NOW
                                  : hotline_live_receive(window->socket_fd, &part);
        if (result == HOTLINE_LIVE_CLOSED) {
            close(window->socket_fd);
            window->socket_fd = -1;
        }
        if (result != HOTLINE_LIVE_DONE)
            return has_moved;
        add_part(window, part);
    }
}

static GPtrArray *paths_of(const struct hotline_window *window)
{
    GPtrArray *paths = g_ptr_array_new_with_free_func(g_free);
    for (guint i = 0; i < window->parts->len; i++)
        g_ptr_array_add(paths, g_strdup_printf("/proc/self/fd/%d", part_at(window, i)->fd));
    return paths;
}

struct hotline_profile *hotline_window_load(const struct hotline_window *window,
                                            struct hotline_detail detail,
                                            struct hotline_error *error)
{
    g_autoptr(GPtrArray) paths = paths_of(window);
    return hotline_profile_load((const char *const *)paths->pdata, paths->len, detail, error);
}

static bool write_parts(const struct hotline_window *window, const struct hotline_output *output,
                        struct hotline_error *error)
{
    g_autoptr(GPtrArray) paths = paths_of(window);
    g_autoptr(GPtrArray) warnings = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free);
    for (guint i = 0; i < paths->len; i++)
        g_ptr_array_add(names, g_strdup_printf("part %" PRIu64, part_at(window, i)->number));
    struct hotline_writer *writer = hotline_writer_create(output->fd, output->path, error);
    const bool written = writer && hotline_merge_as((const char *const *)paths->pdata,
                                                    (const char *const *)names->pdata, paths->len,
                                                    writer, warnings, error);
    hotline_writer_destroy(writer);
    return written;
}

char *hotline_window_save(const struct hotline_window *window, const char *path,
                          struct hotline_error *error)
{
    struct hotline_output output;
    bool saved = hotline_output_init(&output, path, HOTLINE_OUTPUT_RECORDING, NULL, error) &&
                 write_parts(window, &output, error);
    /* A key is pressed too easily to cost an earlier profile its name. */
    output.is_contested = true;
    saved = saved && hotline_output_commit_or_number(&output, error);
    return hotline_output_fini(&output, saved ? error : NULL) && saved ? g_strdup(output.path)
                                                                       : NULL;
}
