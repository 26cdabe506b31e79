/* FreeType opens a font, then hints, measures and renders its glyphs at several sizes. */
#include <ft2build.h>
#include FT_FREETYPE_H

#include "driver.h"

#define FONTS "/usr/share/fonts/truetype/dejavu/"

struct style {
    const char *font;
    unsigned least_pixels, pixel_range, foreign_percent, autohint_percent;
};

static const struct style styles[] = {
    [SHAPE_TRAINING] = {FONTS "DejaVuSans.ttf", 9, 16, 10, 30},
    [SHAPE_TIMED] = {FONTS "DejaVuSerif-Bold.ttf", 12, 28, 30, 45},
};

/* ASCII, or else accented Latin or Cyrillic. */
static FT_ULong random_character(const struct style *style)
{
    if (!chance(style->foreign_percent))
        return '!' + random_below(94);
    return chance(50) ? 0xc0 + random_below(192) : 0x410 + random_below(64);
}

static void render_line(FT_Face face, const struct style *style)
{
    FT_Int32 flags = FT_LOAD_RENDER;
    if (chance(style->autohint_percent))
        flags |= FT_LOAD_FORCE_AUTOHINT;
    if (chance(15))
        flags |= FT_LOAD_TARGET_MONO;
    FT_Set_Pixel_Sizes(face, 0, style->least_pixels + random_below(style->pixel_range));
    FT_UInt previous = 0;
    for (int left = 80; left--;) {
        const FT_UInt glyph = FT_Get_Char_Index(face, random_character(style));
        FT_Vector kerning;
        if (FT_Get_Kerning(face, previous, glyph, FT_KERNING_DEFAULT, &kerning) ||
            FT_Load_Glyph(face, glyph, flags))
            errx(1, "cannot render glyph %u", glyph);
        const FT_Bitmap *bitmap = &face->glyph->bitmap;
        checksum_add((uint64_t)(kerning.x + face->glyph->advance.x));
        checksum_add_bytes(bitmap->buffer, (size_t)bitmap->pitch * bitmap->rows);
        previous = glyph;
    }
}

static void run_round(enum shape shape)
{
    const struct style *style = &styles[shape];
    FT_Library library;
    FT_Face face;
    if (FT_Init_FreeType(&library) || FT_New_Face(library, style->font, 0, &face))
        errx(1, "cannot open %s", style->font);
    for (int left = 25; left--;)
        render_line(face, style);
    FT_Done_FreeType(library);
}

int main(int argc, char **argv)
{
    return drive(argc, argv, run_round, 15);
}
