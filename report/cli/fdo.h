/* hotline fdo */
#ifndef HOTLINE_CLI_FDO_H
#define HOTLINE_CLI_FDO_H

int hotline_fdo_main(int argc, char **argv);

#endif
