/* RapidXML parses documents, and searches their trees. */
#include <string>

#include <rapidxml/rapidxml.hpp>

#include "driver.h"

struct Style {
    unsigned depth, children, attributes, words, entity_percent;
};

static void append_element(std::string &xml, const Style &style, unsigned depth)
{
    const char *name = random_word();
    xml.append("<").append(name);
    for (unsigned left = random_below(style.attributes); left--;)
        xml.append(" ").append(random_word()).append("=\"").append(random_word()).append("\"");
    xml += '>';
    if (depth < style.depth && chance(60)) {
        for (unsigned left = random_below(style.children); left--; xml += "\n  ")
            append_element(xml, style, depth + 1);
    } else {
        for (unsigned left = random_below(style.words); left--;)
            xml.append(random_word()).append(chance(style.entity_percent) ? " &amp; " : " ");
    }
    xml.append("</").append(name).append(chance(4) ? "><!-- checked -->" : ">");
}

static void search(const rapidxml::xml_node<> &parent)
{
    for (const auto *node = parent.first_node(); node; node = node->next_sibling()) {
        checksum_add(node->value_size());
        if (const auto *owner = node->first_attribute("owner"))
            checksum_add_bytes(owner->value(), owner->value_size());
        search(*node);
    }
}

static void run_round(enum shape shape)
{
    const Style style = shape == SHAPE_TIMED ? Style{6, 4, 3, 12, 3} : Style{2, 9, 5, 6, 10};
    std::string xml;
    while (xml.size() < 100000)
        append_element(xml, style, 0);

    for (int pass = 0; pass < 16; pass++) {
        std::string parsed_in_place = xml;
        rapidxml::xml_document<> document;
        document.parse<rapidxml::parse_full | rapidxml::parse_normalize_whitespace>(
            parsed_in_place.data());
        search(document);
    }
}

int main(int argc, char **argv)
{
    return drive(argc, argv, run_round, 40);
}
