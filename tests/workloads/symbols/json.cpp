// Instantiates RapidJSON's parser and writers: deep inlining, templates and a lambda.
#include <rapidjson/document.h>
#include <rapidjson/prettywriter.h>
#include <rapidjson/stringbuffer.h>

#include <cstdio>

int main(int argc, char **argv)
{
    rapidjson::Document document;
    document.Parse(argv[argc - 1]);
    auto print = [&](rapidjson::StringBuffer & text) __attribute__((noinline))
    {
        rapidjson::PrettyWriter<rapidjson::StringBuffer> writer(text);
        document.Accept(writer);
        std::puts(text.GetString());
    };
    rapidjson::StringBuffer text;
    print(text);
}
