/* Reads the input as Clang's two sections: the descriptions, the word PROBES, and the probes. */
#include "target.h"

#include "fdo/pseudo_probes.h"

#include <string.h>

static const char divider[] = "PROBES";

static void check(const struct hotline_pseudo_probes *probes)
{
    for (guint i = 0; i < probes->bodies->len; i++) {
        const struct hotline_probed_body *body =
            &g_array_index(probes->bodies, struct hotline_probed_body, i);
        REQUIRE(body->name && (body->caller == HOTLINE_NO_CALLER || body->caller < i));
    }
    for (guint i = 0; i < probes->probes->len; i++) {
        const struct hotline_pseudo_probe *probe =
            &g_array_index(probes->probes, struct hotline_pseudo_probe, i);
        REQUIRE(probe->body < probes->bodies->len);
        REQUIRE(hotline_pseudo_probes_seek(probes, probe->elf_vaddr) <= i);
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    const uint8_t *found = memmem(data, size, divider, strlen(divider));
    if (!found)
        return -1;
    const size_t described = (size_t)(found - data), start = described + strlen(divider);
    struct hotline_section sections[] = {
        {.name = ""},
        {.name = ".pseudo_probe_desc", .header = {.sh_type = SHT_PROGBITS, .sh_size = described}},
        {.name = ".pseudo_probe",
         .header = {.sh_type = SHT_PROGBITS, .sh_offset = start, .sh_size = size - start}},
    };
    const struct hotline_elf binary = {.path = "[input]",
                                       .bytes = {data, size},
                                       .sections = sections,
                                       .section_count = G_N_ELEMENTS(sections)};
    struct hotline_pseudo_probes *probes = hotline_pseudo_probes_create(&binary, NULL);
    if (probes)
        check(probes);
    hotline_pseudo_probes_destroy(probes);
    return 0;
}
