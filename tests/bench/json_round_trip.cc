/* Parses and writes JSON for one second of CPU time: real C++, with deep inlining. */
#include <ctime>
#include <string>

#include <rapidjson/document.h>
#include <rapidjson/stringbuffer.h>
#include <rapidjson/writer.h>

static std::string make_records(int count)
{
    std::string text = "[";
    for (int i = 0; i < count; i++) {
        text += R"({"id": )" + std::to_string(i * 7919) + R"(, "name": "item \u00e9\n", )";
        text += R"("price": )" + std::to_string(i / 7.0) + R"(, "tags": ["a", true, null]},)";
    }
    text.back() = ']';
    return text;
}

int main()
{
    const std::string text = make_records(5000);
    while (std::clock() < CLOCKS_PER_SEC) {
        rapidjson::Document document;
        rapidjson::StringBuffer output;
        rapidjson::Writer<rapidjson::StringBuffer> writer(output);
        if (document.Parse(text.c_str()).HasParseError() || !document.Accept(writer))
            return EXIT_FAILURE;
    }
    return EXIT_SUCCESS;
}
