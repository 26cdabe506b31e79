/* toml++ parses configuration files. */
#include <string>

#define TOML_ENABLE_FORMATTERS 0
#include <toml++/toml.h>

#include "driver.h"

struct Style {
    unsigned keys, text_percent, array_percent, comment_percent;
};

static void append_value(std::string &text, const Style &style)
{
    if (chance(style.array_percent)) {
        text += '[';
        for (unsigned left = random_below(5); left--; text += ", ")
            append_value(text, style);
        text += ']';
    } else if (chance(style.text_percent)) {
        text += '"';
        for (unsigned left = 1 + random_below(6); left--;)
            text.append(random_word()).append(chance(5) ? "\\t" : " ");
        text += '"';
    } else if (chance(25)) {
        text += chance(70) ? "true" : "1999-05-27T07:32:00Z";
    } else {
        text += std::to_string(random_below(100000));
    }
}

static void append_table(std::string &text, const Style &style)
{
    text.append("\n[[").append(random_word()).append(".entry]]\n");
    for (unsigned left = 1 + random_below(style.keys); left--;) {
        text += random_word() + std::to_string(left) + " = ";
        append_value(text, style);
        text += chance(style.comment_percent) ? "  # as the manual recommends\n" : "\n";
    }
}

static void check(const toml::node &node)
{
    if (const toml::table *table = node.as_table()) {
        for (const auto &entry : *table)
            check(entry.second);
    } else if (const toml::array *array = node.as_array()) {
        for (const toml::node &element : *array)
            check(element);
    } else if (const auto *string = node.as_string()) {
        checksum_add_bytes(string->get().data(), string->get().size());
    } else if (const auto *integer = node.as_integer()) {
        checksum_add(integer->get());
    }
}

static void run_round(enum shape shape)
{
    const Style style = shape == SHAPE_TIMED ? Style{8, 65, 10, 30} : Style{20, 40, 22, 10};
    std::string text;
    while (text.size() < 40000)
        append_table(text, style);
    for (int pass = 0; pass < 3; pass++)
        check(toml::parse(text));
}

int main(int argc, char **argv)
{
    return drive(argc, argv, run_round, 40);
}
