/* What is left of the x86-64 decoder in a build without Zydis. */
#include "code/effect.h"
#include "code/loop_access.h"

#include <glib.h>

const struct hotline_isa hotline_isa_x86_64 = {0};
const struct hotline_effect_rules hotline_effects_x86_64 = {0};

struct hotline_loop_access
hotline_loop_access_read(struct hotline_code_reader *reader G_GNUC_UNUSED,
                         uint64_t elf_vaddr G_GNUC_UNUSED)
{
    return (struct hotline_loop_access){0};
}
