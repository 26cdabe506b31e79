/* The optional libraries that configure looked for and did not find. */
#ifndef HOTLINE_BASE_FEATURES_H
#define HOTLINE_BASE_FEATURES_H

#ifndef HOTLINE_LACKS_ZYDIS
#define HOTLINE_LACKS_ZYDIS 0
#endif
#ifndef HOTLINE_LACKS_PROTOBUF_C
#define HOTLINE_LACKS_PROTOBUF_C 0
#endif
#ifndef HOTLINE_LACKS_NCURSES
#define HOTLINE_LACKS_NCURSES 0
#endif

#endif
