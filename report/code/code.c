#include "code/code.h"

#include "base/array.h"
#include "base/features.h"
#include "symbol/elf_file.h"

#include <glib.h>
#include <stdlib.h>

const struct hotline_isa *hotline_code_isa(const struct hotline_symbolizer *symbolizer)
{
    switch (hotline_symbolizer_binary(symbolizer)->header.e_machine) {
    case EM_X86_64:
        return HOTLINE_LACKS_ZYDIS ? NULL : &hotline_isa_x86_64;
    case EM_AARCH64:
        return &hotline_isa_arm64;
    default:
        return NULL;
    }
}

struct hotline_code *hotline_code_create(const struct hotline_isa *isa, hotline_decoder *decode,
                                         uint64_t elf_vaddr, struct hotline_bytes bytes)
{
    struct hotline_instruction instruction;
    GArray *instructions = g_array_new(false, false, sizeof instruction);
    for (size_t done = 0; done < bytes.size; done += instruction.bytes.size) {
        const struct hotline_bytes rest = {bytes.data + done, bytes.size - done};
        if (!decode(rest, elf_vaddr + done, &instruction))
            break;
        g_array_append_val(instructions, instruction);
    }
    struct hotline_code *code = g_new(struct hotline_code, 1);
    *code = (struct hotline_code){isa, elf_vaddr, bytes, NULL, instructions->len};
    code->instructions = (void *)g_array_free(instructions, false);
    return code;
}

static struct hotline_code *decode_function(struct hotline_symbolizer *symbolizer,
                                            uint64_t elf_vaddr, bool only_flow)
{
    const struct hotline_isa *isa = hotline_code_isa(symbolizer);
    struct hotline_function function;
    if (!isa || !hotline_symbolizer_function(symbolizer, elf_vaddr, &function))
        return NULL;
    struct hotline_bytes bytes =
        hotline_elf_loaded_bytes(hotline_symbolizer_binary(symbolizer), function.elf_vaddr);
    bytes.size = MIN(bytes.size, function.size_bytes);
    return bytes.size ? hotline_code_create(isa, only_flow ? isa->decode_flow : isa->decode,
                                            function.elf_vaddr, bytes)
                      : NULL;
}

struct hotline_code *hotline_code_create_for_function(struct hotline_symbolizer *symbolizer,
                                                      uint64_t elf_vaddr)
{
    return decode_function(symbolizer, elf_vaddr, false);
}

struct hotline_code *hotline_code_create_flow(struct hotline_symbolizer *symbolizer,
                                              uint64_t elf_vaddr)
{
    return decode_function(symbolizer, elf_vaddr, true);
}

void hotline_code_destroy(struct hotline_code *code)
{
    if (!code)
        return;
    g_free(code->instructions);
    g_free(code);
}

static int compare_address(const void *key, const void *item)
{
    const uint64_t wanted = *(const uint64_t *)key;
    const struct hotline_instruction *instruction = item;
    return HOTLINE_COMPARE(wanted, instruction->elf_vaddr);
}

const struct hotline_instruction *hotline_code_find(const struct hotline_code *code,
                                                    uint64_t elf_vaddr)
{
    return code->count ? bsearch(&elf_vaddr, code->instructions, code->count,
                                 sizeof *code->instructions, compare_address)
                       : NULL;
}
