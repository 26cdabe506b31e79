#include "view/terminal.h"

#include "base/quantity.h"
#include "cmdline/pager.h"
#include "view/text.h"

#include <glib.h>
#include <sys/ioctl.h>
#include <unistd.h>

#define USUAL_WIDTH 80
#define LEAST_WIDTH 40
#define MOST_WIDTH 10000

static size_t width_of(int fd)
{
    struct winsize size;
    if (ioctl(fd, TIOCGWINSZ, &size) == 0 && size.ws_col)
        return MAX(size.ws_col, LEAST_WIDTH);
    const char *columns = g_getenv("COLUMNS");
    uint64_t width;
    if (columns && hotline_parse_count(columns, NULL, &width) && width)
        return CLAMP(width, LEAST_WIDTH, MOST_WIDTH);
    return isatty(fd) ? USUAL_WIDTH : 0;
}

struct hotline_terminal hotline_terminal_of(FILE *stream)
{
    const int fd = stream == stdout ? hotline_pager_screen_fd() : fileno(stream);
    const bool is_tty = isatty(fd);
    const bool unicode = g_get_charset(NULL);
    const char *no_colour = g_getenv("NO_COLOR");
    return (struct hotline_terminal){
        .stream = stream,
        .width = width_of(fd),
        .colour = is_tty && !(no_colour && *no_colour) && g_strcmp0(g_getenv("TERM"), "dumb") != 0,
        .bars = is_tty,
        .unicode = unicode,
        .ellipsis = unicode ? "…" : "..",
    };
}

const char *hotline_ink_code(enum hotline_ink ink)
{
    static const char *const codes[] = {
        [HOTLINE_INK_PLAIN] = "0", [HOTLINE_INK_BOLD] = "1",  [HOTLINE_INK_FAINT] = "2",
        [HOTLINE_INK_HOT] = "31",  [HOTLINE_INK_WARM] = "33", [HOTLINE_INK_PLACE] = "36",
    };
    return codes[ink];
}

void hotline_terminal_put(const struct hotline_terminal *terminal, enum hotline_ink ink,
                          const char *text)
{
    if (terminal->colour && ink != HOTLINE_INK_PLAIN && *text)
        fprintf(terminal->stream, "\033[%sm%s\033[0m", hotline_ink_code(ink), text);
    else
        fputs(text, terminal->stream);
}

void hotline_terminal_item(const struct hotline_terminal *terminal, enum hotline_ink ink,
                           const char *label, const char *text)
{
    g_autofree char *printable = hotline_text_printable(text);
    g_auto(GStrv) words = g_strsplit(printable, " ", -1);
    hotline_terminal_put(terminal, ink, label);
    size_t column = HOTLINE_ITEM_MARGIN - 1;
    fprintf(terminal->stream, "%*s", (int)(column - hotline_text_width(label)), "");
    for (char **word = words; *word; word++) {
        const size_t width = 1 + hotline_text_width(*word);
        if (terminal->width && word != words && column + width > terminal->width) {
            column = HOTLINE_ITEM_MARGIN - 1;
            fprintf(terminal->stream, "\n%*s", (int)column, "");
        }
        fprintf(terminal->stream, " %s", *word);
        column += width;
    }
    fputc('\n', terminal->stream);
}
