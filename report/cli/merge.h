#ifndef HOTLINE_CLI_MERGE_H
#define HOTLINE_CLI_MERGE_H

/* Returns the exit status. */
int hotline_merge_main(int argc, char **argv);

#endif
