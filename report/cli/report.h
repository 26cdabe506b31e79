#ifndef HOTLINE_CLI_REPORT_H
#define HOTLINE_CLI_REPORT_H

/* `hotline report`, with the command's name in argv[0]. Returns the exit status. */
int hotline_report_main(int argc, char **argv);

#endif
