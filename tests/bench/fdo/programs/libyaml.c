/* LibYAML loads documents, and writes them out again. */
#include <yaml.h>

#include "driver.h"

struct style {
    unsigned depth, members, words, flow_percent, quoted_percent;
};

static const struct style styles[] = {
    [SHAPE_TRAINING] = {2, 9, 3, 20, 15},
    [SHAPE_TIMED] = {5, 4, 8, 8, 35},
};

static void write_scalar(FILE *yaml, const struct style *style)
{
    if (chance(25)) {
        fprintf(yaml, "%u", random_below(100000));
        return;
    }
    const char *quote = !chance(style->quoted_percent) ? "" : chance(70) ? "\"" : "'";
    fputs(quote, yaml);
    for (unsigned left = random_below(style->words); left--; fputc(' ', yaml))
        fputs(random_word(), yaml);
    fputs(random_word(), yaml);
    fputs(quote, yaml);
}

static void write_collection(FILE *yaml, const struct style *style, unsigned depth)
{
    const int is_mapping = depth == 0 || chance(70);
    for (unsigned left = 1 + random_below(style->members); left--;) {
        fprintf(yaml, "%*s%s ", (int)depth * 2, "", is_mapping ? random_word() : "-");
        fputs(is_mapping ? ": " : "", yaml);
        if (depth < style->depth && chance(40)) {
            fputs(chance(10) ? "# checked\n" : "\n", yaml);
            write_collection(yaml, style, depth + 1);
        } else if (chance(style->flow_percent)) {
            fputc('[', yaml);
            for (unsigned items = random_below(style->members); items--; fputs(", ", yaml))
                write_scalar(yaml, style);
            fputs("]\n", yaml);
        } else {
            write_scalar(yaml, style);
            fputc('\n', yaml);
        }
    }
}

static int add_to_checksum(void *unused, unsigned char *bytes, size_t size)
{
    (void)unused;
    checksum_add_bytes(bytes, size);
    return 1;
}

static void load_and_dump(const char *text, size_t size)
{
    yaml_parser_t parser;
    yaml_emitter_t emitter;
    yaml_document_t document;
    yaml_parser_initialize(&parser);
    yaml_parser_set_input_string(&parser, (const unsigned char *)text, size);
    if (!yaml_parser_load(&parser, &document))
        errx(1, "cannot load the document: %s", parser.problem);
    yaml_emitter_initialize(&emitter);
    yaml_emitter_set_output(&emitter, add_to_checksum, NULL);
    if (!yaml_emitter_dump(&emitter, &document) || !yaml_emitter_close(&emitter))
        errx(1, "cannot write the document: %s", emitter.problem);
    yaml_emitter_delete(&emitter);
    yaml_parser_delete(&parser);
}

static void run_round(enum shape shape)
{
    char *text;
    size_t size;
    FILE *yaml = open_memstream(&text, &size);
    while (ftell(yaml) < 40000)
        write_collection(yaml, &styles[shape], 0);
    fclose(yaml);
    for (int pass = 0; pass < 4; pass++)
        load_and_dump(text, size);
    free(text);
}

int main(int argc, char **argv)
{
    return drive(argc, argv, run_round, 40);
}
