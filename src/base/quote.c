#include "base/quote.h"

#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

#define PLAIN "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+=.,:/@%"
#define QUOTED_QUOTE "'\\''"

char *hotline_quote_words(const char *const words[])
{
    size_t size = 1;
    for (const char *const *word = words; *word; word++)
        size += strlen(*word) * strlen(QUOTED_QUOTE) + strlen(" ''");
    char *text = malloc(size);
    if (!text)
        return NULL;
    char *out = text;
    *out = '\0';
    for (const char *const *word = words; *word; word++) {
        const bool plain = **word && !(*word)[strspn(*word, PLAIN)];
        out = stpcpy(stpcpy(out, word == words ? "" : " "), plain ? "" : "'");
        for (const char *in = *word; *in; in++)
            out = *in == '\'' ? stpcpy(out, QUOTED_QUOTE) : mempcpy(out, in, 1);
        out = stpcpy(out, plain ? "" : "'");
    }
    return text;
}
