/* What debug information says of an address. Strings last as long as the module stays open. */
#ifndef HOTLINE_SYMBOL_FRAME_H
#define HOTLINE_SYMBOL_FRAME_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* One level of inlining. Names are demangled. NULL or 0 means unknown. */
struct hotline_frame {
    const char *function;
    const char *file;
    uint32_t line;
    uint32_t column;
    uint32_t start_line; /* of the function */
};

/* What a function's signature says of it. */
enum hotline_result {
    HOTLINE_RESULT_UNKNOWN,
    HOTLINE_RESULT_OTHER,
    HOTLINE_RESULT_POINTER,
    HOTLINE_RESULT_BLOCK, /* like malloc, it takes a number and returns `void *` */
};

/* A frame as compilers identify it. */
struct hotline_origin {
    const char *linkage_name; /* NULL in C, and where the compiler left it out */
    const char *plain_name;   /* may be NULL too */
    uint32_t decl_line;       /* of the function; 0 if unknown */
    uint32_t line;
    uint32_t discriminator;
};

/* A statement that GCC says begins at an address, where the instruction is another statement's. */
struct hotline_marker {
    size_t frame; /* the likely owner, as an index into the address's origins */
    uint32_t line;
    uint32_t discriminator;
};

/* How the code at an address was compiled. */
struct hotline_compilation {
    const char *producer; /* NULL if unknown */
    bool has_discriminators;
    const char *folder; /* where the compiler ran; NULL if unknown */
};

#endif
