/* tinyobjloader reads Wavefront meshes, and cuts their faces into triangles. */
#include <sstream>
#include <string>

#define TINYOBJLOADER_IMPLEMENTATION
#include <tiny_obj_loader.h>

#include "driver.h"

struct Style {
    unsigned vertices, faces, most_corners, textured_percent, exponent_percent;
};

static void append_point(std::string &obj, const Style &style, const char *kind, int dimensions)
{
    obj += kind;
    while (dimensions--) {
        obj += ' ' + std::to_string(int(random_below(200)) - 100);
        obj += '.' + std::to_string(random_below(100000));
        obj += chance(style.exponent_percent) ? "e-2" : "";
    }
    obj += '\n';
}

static void append_group(std::string &obj, const Style &style)
{
    obj.append("# a part\ng ").append(random_word()).append("\ns 1\n");
    for (unsigned i = 0; i < style.vertices; i++) {
        append_point(obj, style, "v", 3);
        append_point(obj, style, "vn", 3);
        append_point(obj, style, "vt", 2);
    }
    for (unsigned i = 0; i < style.faces; i++) {
        const bool is_textured = chance(style.textured_percent);
        obj += 'f';
        for (unsigned left = 3 + random_below(style.most_corners - 2); left--;) {
            const std::string index = std::to_string(1 + random_below(style.vertices));
            // NOLINTNEXTLINE(performance-inefficient-string-concatenation): as programs do.
            obj += ' ' + index + '/' + (is_textured ? index : "") + '/' + index;
        }
        obj += '\n';
    }
}

static void run_round(enum shape shape)
{
    const Style style = shape == SHAPE_TIMED ? Style{40, 90, 5, 40, 2} : Style{90, 110, 6, 75, 10};
    std::string obj;
    while (obj.size() < 60000)
        append_group(obj, style);

    for (int pass = 0; pass < 6; pass++) {
        std::istringstream input(obj);
        tinyobj::attrib_t points;
        std::vector<tinyobj::shape_t> parts;
        std::vector<tinyobj::material_t> materials;
        std::string warning, error;
        if (!tinyobj::LoadObj(&points, &parts, &materials, &warning, &error, &input))
            errx(1, "%s", error.c_str());
        checksum_add_bytes(points.vertices.data(), points.vertices.size() * sizeof(float));
        for (const tinyobj::shape_t &part : parts)
            for (const tinyobj::index_t &corner : part.mesh.indices)
                checksum_add(corner.vertex_index);
    }
}

int main(int argc, char **argv)
{
    return drive(argc, argv, run_round, 40);
}
