/* Which files 'hotline fdo' writes for some modules: one for each compiler, or for each module if
 * the format holds addresses. */
#ifndef HOTLINE_CLI_FDO_FILES_H
#define HOTLINE_CLI_FDO_FILES_H

#include "cli/fdo_write.h"

struct hotline_fdo_file {
    enum hotline_fdo_format format;
    char *default_name;
    /* The hottest first. They are shallow copies, whose toolchain is the one that this file is for.
     */
    GPtrArray *modules;
};

/* Of hotline_fdo_file, the hottest first; the modules must outlive it. `format` is NULL to go by
 * the compilers. Unless the user named the modules, those that the format is not for are left out.
 * Warns of the hot ones that it leaves out. */
GPtrArray *hotline_fdo_files_choose(const GPtrArray *modules, const enum hotline_fdo_format *format,
                                    bool are_named);

/* Writes each, and says how good it is and how to use it. If `asked` has a path, that is for the
 * first, and the others are left out with a warning. Says why if it fails. */
bool hotline_fdo_files_write(const GPtrArray *files, const struct hotline_fdo_target *asked,
                             const struct hotline_recordings *recordings, bool advises_length);

#endif
