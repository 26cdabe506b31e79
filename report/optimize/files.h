/* What `optimize` does with files. Whatever fails here has said why. */
#ifndef HOTLINE_OPTIMIZE_FILES_H
#define HOTLINE_OPTIMIZE_FILES_H

#include <glib.h>
#include <stdbool.h>

/* A time later than that of every file so far, and no later than that of any file to come. */
int64_t hotline_files_now_ns(void);

/* Whether it is a regular file that was last changed within these times. */
bool hotline_file_changed_between(const char *path, int64_t from_ns, int64_t until_ns);

/* Some of the regular files below the current folder that have changed since then. */
GPtrArray *hotline_files_changed_since(int64_t from_ns, guint most);

/* Removes all of those that have this suffix, in hidden folders too. */
void hotline_files_remove_changed(int64_t from_ns, const char *suffix);

/* Replaces `to` at once, even while it runs. An existing file's time is kept, so that Make does not
 * take it for new. */
bool hotline_file_copy(const char *from, const char *to);

/* Makes `to` with the files and links in `from`, and none of its subfolders. */
bool hotline_folder_copy(const char *from, const char *to);

bool hotline_file_write(const char *path, const char *text, int mode);
bool hotline_files_are_equal(const char *path, const char *other_path);

/* Removes a folder that we made, and what is in it. Follows no links. */
void hotline_folder_remove(const char *path);

/* An absolute path, as seen from the current folder. The caller frees it. */
char *hotline_path_from_here(const char *path);

/* Whether it stays one unchanged word through shells, Make and -Wl. */
bool hotline_is_plain_word(const char *text);

#endif
