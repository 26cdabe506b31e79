#ifndef HOTLINE_CLI_SYMBOLIZE_H
#define HOTLINE_CLI_SYMBOLIZE_H

/* `hotline symbolize`. argv[0] is the command's name. Returns the exit status. */
int hotline_symbolize_main(int argc, char **argv);

#endif
