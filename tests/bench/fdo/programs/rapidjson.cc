/* RapidJSON parses, copies and writes documents. Clang 19 needs -fdelayed-template-parsing. */
#include <string>

#include <rapidjson/document.h>
#include <rapidjson/prettywriter.h>
#include <rapidjson/stringbuffer.h>

#include "driver.h"

struct Style {
    unsigned depth, width, text_percent, real_percent, escape_percent;
    const char *separator;
};

static void append_value(std::string &json, const Style &style, unsigned depth)
{
    if (depth < style.depth && chance(depth ? 40 : 100)) {
        const bool is_object = chance(65);
        json += is_object ? '{' : '[';
        for (unsigned left = 1 + random_below(style.width); left--;) {
            if (is_object)
                json.append("\"").append(random_word()).append("\": ");
            append_value(json, style, depth + 1);
            json += left ? style.separator : "";
        }
        json += is_object ? '}' : ']';
    } else if (chance(style.text_percent)) {
        json += '"';
        for (unsigned left = 1 + random_below(4); left--;)
            json.append(random_word()).append(chance(style.escape_percent) ? "\\u00e9\\n" : " ");
        json += '"';
    } else if (chance(15)) {
        json += chance(60) ? "true" : "null";
    } else {
        json += std::to_string(int(random_below(200000)) - 20000);
        if (chance(style.real_percent))
            json += '.' + std::to_string(random_below(1000));
    }
}

template <typename Writer> static void write(const rapidjson::Document &document)
{
    rapidjson::StringBuffer output;
    Writer writer(output);
    document.Accept(writer);
    checksum_add_bytes(output.GetString(), output.GetSize());
}

static void run_round(enum shape shape)
{
    const Style style =
        shape == SHAPE_TIMED ? Style{5, 6, 55, 20, 3, ",\n  "} : Style{2, 14, 40, 35, 8, ", "};
    std::string json = "[";
    while (json.size() < 60000) {
        append_value(json, style, 0);
        json += ',';
    }
    json.back() = ']';

    for (int pass = 0; pass < 6; pass++) {
        rapidjson::Document document, copy;
        if (document.Parse<rapidjson::kParseValidateEncodingFlag>(json.c_str()).HasParseError())
            errx(1, "bad JSON at byte %zu", document.GetErrorOffset());
        copy.CopyFrom(document, copy.GetAllocator());
        if (pass % 2)
            write<rapidjson::Writer<rapidjson::StringBuffer>>(copy);
        else
            write<rapidjson::PrettyWriter<rapidjson::StringBuffer>>(copy);
    }
}

int main(int argc, char **argv)
{
    return drive(argc, argv, run_round, 40);
}
