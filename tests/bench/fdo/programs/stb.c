/* stb's C lexer splits source text into tokens, and its sprintf lists them. */
#include "driver.h"

#define STB_C_LEXER_IMPLEMENTATION
#include <stb/stb_c_lexer.h>
#define STB_SPRINTF_IMPLEMENTATION
#include <stb/stb_sprintf.h>

enum {
    SOURCE_BYTES = 40000,
    LINE_BYTES = 256
};

/* Each takes two words and a number. */
static const char *const statements[][4] = {
    [SHAPE_TRAINING] = {"    %s = %s * %u + 1;\n", "    if (%s->%s >= %u) {\n",
                        "    log(\"%s\\n\", %s, %u.5); // trace\n", "    } %s[%s++] |= 0x%x;\n"},
    [SHAPE_TIMED] = {"\twhile (%s && %s != %u)\n", "/* Frees the %s. */\nvoid %s(int a[%u]);\n",
                     "\treturn %s(&%s, \"no. %u\");\n", "\t%s.%s -= (%u << 2) / scale;\n"},
};

static int describe(const stb_lexer *lexer, char line[LINE_BYTES])
{
    switch (lexer->token) {
    case CLEX_id:
    case CLEX_dqstring:
        return stbsp_snprintf(line, LINE_BYTES, "text %-12s\n", lexer->string);
    case CLEX_intlit:
        return stbsp_snprintf(line, LINE_BYTES, "integer %ld\n", lexer->int_number);
    case CLEX_floatlit:
        return stbsp_snprintf(line, LINE_BYTES, "real %g\n", lexer->real_number);
    case CLEX_parse_error:
        errx(1, "bad token at %.20s", lexer->where_firstchar);
    default:
        return stbsp_snprintf(line, LINE_BYTES, "sign %#lx\n", lexer->token);
    }
}

static void run_round(enum shape shape)
{
    static char source[SOURCE_BYTES + LINE_BYTES];
    char *end = source;
    while (end < source + SOURCE_BYTES) {
        /* Compilers evaluate arguments in different orders. */
        const char *format = statements[shape][random_below(COUNT_OF(statements[shape]))];
        const char *first = random_word(), *second = random_word();
        end += stbsp_snprintf(end, LINE_BYTES, format, first, second, 1 + random_below(5000));
    }

    for (int pass = 0; pass < 8; pass++) {
        char text[LINE_BYTES], line[LINE_BYTES];
        stb_lexer lexer;
        stb_c_lexer_init(&lexer, source, end, text, sizeof text);
        while (stb_c_lexer_get_token(&lexer))
            checksum_add_bytes(line, describe(&lexer, line));
    }
}

int main(int argc, char **argv)
{
    return drive(argc, argv, run_round, 40);
}
