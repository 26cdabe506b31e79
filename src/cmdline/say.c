#include "cmdline/say.h"

#include "cmdline/status_line.h"

#include <stdarg.h>
#include <stdio.h>

static bool says_on_stdout;

/* Controls, and the invisible characters that break or reverse the text around them. */
static bool is_control(unsigned code)
{
    return code < ' ' || (code >= 0x7f && code <= 0x9f) || code == 0xad || code == 0x61c ||
           (code >= 0x200b && code <= 0x200f) || (code >= 0x2028 && code <= 0x202e) ||
           (code >= 0x2060 && code <= 0x206f) || code == 0xfeff ||
           (code >= 0xe0000 && code <= 0xe007f);
}

/* Returns the character's length, or 0 if it is not UTF-8. mbrtowc would go by the locale. */
static int decode(const unsigned char *text, unsigned *code)
{
    static const unsigned least[] = {0, 0, 0x80, 0x800, 0x10000};
    const int length = *text >= 0xf0 ? 4 : *text >= 0xe0 ? 3 : *text >= 0xc0 ? 2 : *text < 0x80;
    *code = length > 1 ? *text & (0xffU >> length) : *text;
    for (int i = 1; i < length; i++) {
        if ((text[i] & 0xc0) != 0x80)
            return 0;
        *code = *code << 6 | (text[i] & 0x3fU);
    }
    const bool is_surrogate = *code >= 0xd800 && *code <= 0xdfff;
    return *code >= least[length] && *code <= 0x10ffff && !is_surrogate ? length : 0;
}

const char *hotline_printable(const char *text, char printable[HOTLINE_MESSAGE_BYTES])
{
    const size_t room = sizeof "\\ue007f";
    char *out = printable;
    *out = '\0';
    while (*text && out + room <= printable + HOTLINE_MESSAGE_BYTES) {
        unsigned code;
        const int length = decode((const unsigned char *)text, &code);
        if (length && !is_control(code))
            out += snprintf(out, room, "%.*s", length, text);
        else if (length > 1)
            out += snprintf(out, room, "\\u%04x", code);
        else
            out += snprintf(out, room, "\\x%02x", (unsigned char)*text);
        text += length ? length : 1;
    }
    return printable;
}

void hotline_say_on_stdout(bool is_on_stdout)
{
    says_on_stdout = is_on_stdout;
}

void hotline_say(const char *format, ...)
{
    char text[HOTLINE_MESSAGE_BYTES], printable[HOTLINE_MESSAGE_BYTES];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    flockfile(stderr);
    hotline_status_line_clear();
    fprintf(says_on_stdout ? stdout : stderr, "hotline: %s\n", hotline_printable(text, printable));
    funlockfile(stderr);
}
