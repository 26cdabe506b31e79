#ifndef HOTLINE_CLI_DIFF_H
#define HOTLINE_CLI_DIFF_H

/* Returns the exit status. */
int hotline_diff_main(int argc, char **argv);

#endif
