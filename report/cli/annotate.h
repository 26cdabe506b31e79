#ifndef HOTLINE_CLI_ANNOTATE_H
#define HOTLINE_CLI_ANNOTATE_H

/* Returns the exit status. */
int hotline_annotate_main(int argc, char **argv);

#endif
