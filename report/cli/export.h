/* hotline export */
#ifndef HOTLINE_CLI_EXPORT_H
#define HOTLINE_CLI_EXPORT_H

int hotline_export_main(int argc, char **argv);

#endif
