/* JsonCpp builds documents, writes them, parses them again and searches them. */
#include <memory>
#include <string>

#include <json/json.h>

#include "driver.h"

struct Style {
    unsigned depth, members, words, number_percent;
};

static Json::Value make_value(const Style &style, unsigned depth)
{
    Json::Value value;
    if (depth < style.depth && chance(55)) {
        const bool is_object = chance(65);
        for (unsigned left = random_below(style.members); left--;) {
            Json::Value member = make_value(style, depth + 1);
            (is_object ? value[random_word()] : value[value.size()]) = std::move(member);
        }
        return value;
    }
    if (chance(style.number_percent))
        return chance(80) ? Json::Value(random_below(1000000)) : Json::Value(chance(50) != 0);
    std::string text;
    for (unsigned left = random_below(style.words); left--;)
        text.append(random_word()).append(chance(5) ? "\n" : " ");
    return text;
}

static void search(const Json::Value &value)
{
    if (value.isObject() && value.isMember("owner"))
        checksum_add(value["owner"].size());
    if (value.isUInt())
        checksum_add(value.asUInt());
    for (const Json::Value &member : value)
        search(member);
}

static void run_round(enum shape shape)
{
    const Style style = shape == SHAPE_TIMED ? Style{5, 6, 9, 35} : Style{2, 14, 4, 60};
    Json::Value document;
    for (int left = 200; left--;)
        document.append(make_value(style, 0));

    const std::unique_ptr<Json::CharReader> reader(Json::CharReaderBuilder().newCharReader());
    for (const char *indentation : {"", "  "}) {
        Json::StreamWriterBuilder writer;
        writer["indentation"] = indentation;
        const std::string text = Json::writeString(writer, document);
        checksum_add_bytes(text.data(), text.size());
        Json::Value parsed;
        if (!reader->parse(text.data(), text.data() + text.size(), &parsed, nullptr))
            errx(1, "the document is malformed");
        search(parsed);
    }
}

int main(int argc, char **argv)
{
    return drive(argc, argv, run_round, 40);
}
