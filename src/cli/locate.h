/* Finds the other parts of Hotline: beside this program first, so that a build folder and a moved
 * installation both work, and else where they were configured to be. */
#ifndef HOTLINE_CLI_LOCATE_H
#define HOTLINE_CLI_LOCATE_H

#include <limits.h>

/* All return `path`. */
const char *hotline_locate_agent(char path[PATH_MAX]);
const char *hotline_locate_lookahead(char path[PATH_MAX]);
const char *hotline_locate_measuring_tool(char path[PATH_MAX]);
const char *hotline_locate_report_tool(char path[PATH_MAX]);

#endif
