/* hotline html: writes a profile as one page for a browser. */
#ifndef HOTLINE_CLI_HTML_H
#define HOTLINE_CLI_HTML_H

int hotline_html_main(int argc, char **argv);

#endif
