/* libxml2 parses and validates documents, answers XPath queries, and writes the documents out. */
#include <libxml/parser.h>
#include <libxml/xpath.h>

#include "driver.h"

struct style {
    unsigned depth, children, words, entity_percent;
    const char *queries[4];
};

static const struct style styles[] = {
    [SHAPE_TRAINING] = {2,
                        9,
                        6,
                        10,
                        {"count(//item[@kind='name'])", "sum(//group/item[1]/@price)",
                         "count(//item[contains(., 'owner')])", "count(/group/group[item])"}},
    [SHAPE_TIMED] = {5,
                     5,
                     14,
                     3,
                     {"count(//group[count(item) > 1])", "sum(//item[@price < 300]/@price)",
                      "count(//item[starts-with(@kind, 'p')]/..)", "string-length(/group)"}},
};

static void write_element(FILE *xml, const struct style *style, unsigned depth)
{
    if (depth < style->depth && chance(60)) {
        fputs("<group>\n", xml);
        for (unsigned left = random_below(style->children); left--;)
            write_element(xml, style, depth + 1);
        fputs(chance(4) ? "</group><!-- checked -->\n" : "</group>\n", xml);
        return;
    }
    const char *kind = random_word();
    fprintf(xml, "  <item kind=\"%s\" price=\"%u\">", kind, random_below(1000));
    for (unsigned left = random_below(style->words); left--;) {
        fputs(random_word(), xml);
        fputs(chance(style->entity_percent) ? " &amp; " : " ", xml);
    }
    fputs("</item>\n", xml);
}

static void process(const char *text, size_t size, const struct style *style)
{
    xmlDoc *document = xmlReadMemory(text, (int)size, NULL, NULL, XML_PARSE_DTDVALID);
    if (!document)
        errx(1, "the document is malformed");
    xmlXPathContext *context = xmlXPathNewContext(document);
    xmlXPathOrderDocElems(document);
    for (size_t i = 0; i < COUNT_OF(style->queries); i++) {
        xmlXPathObject *answer = xmlXPathEval(BAD_CAST style->queries[i], context);
        checksum_add((uint64_t)xmlXPathCastToNumber(answer));
        xmlXPathFreeObject(answer);
    }
    xmlXPathFreeContext(context);

    xmlChar *written;
    int written_size;
    xmlDocDumpMemory(document, &written, &written_size);
    checksum_add_bytes(written, (size_t)written_size);
    xmlFree(written);
    xmlFreeDoc(document);
}

static void run_round(enum shape shape)
{
    char *text;
    size_t size;
    FILE *xml = open_memstream(&text, &size);
    fputs("<!DOCTYPE group [<!ELEMENT group (group|item)*> <!ELEMENT item (#PCDATA)>\n"
          "<!ATTLIST item kind NMTOKEN #REQUIRED price CDATA #IMPLIED>]>\n<group>",
          xml);
    while (ftell(xml) < 60000)
        write_element(xml, &styles[shape], 0);
    fputs("</group>", xml);
    fclose(xml);
    for (int pass = 0; pass < 4; pass++)
        process(text, size, &styles[shape]);
    free(text);
}

int main(int argc, char **argv)
{
    return drive(argc, argv, run_round, 11);
}
