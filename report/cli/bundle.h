/* hotline bundle: packs a profile with its binaries and debug files. */
#ifndef HOTLINE_CLI_BUNDLE_H
#define HOTLINE_CLI_BUNDLE_H

int hotline_bundle_main(int argc, char **argv);

#endif
