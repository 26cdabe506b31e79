/* LLVM's MCPseudoProbe.h describes both sections. They refer to a function by a hash of its name,
 * which static functions of several files can share. Only order tells those apart: probes and
 * descriptions both come in about the order of the code. */
#include "fdo/pseudo_probes.h"

#include "base/array.h"
#include "elf/cursor.h"

#include <stdio.h>

#define DESCRIPTIONS ".pseudo_probe_desc"
#define DEEPEST_INLINING 1000
/* A profile has 16 bits for it. */
#define HIGHEST_NUMBER 0xffff

/* The byte after a probe's number. */
enum {
    KIND_MASK = 0x0f,   /* 0 for a block */
    IS_SENTINEL = 0x20, /* it names the symbol that the following ones count from */
    HAS_DISCRIMINATOR = 0x40,
    IS_RELATIVE = 0x80,
};

struct probe_description {
    guint position; /* among all of them, from 1 */
    uint64_t checksum;
};

/* What is known under one GUID, which is the start of the MD5 sum of a name. */
struct named {
    uint64_t guid;
    const char *name; /* NULL if no description has it */
    GArray *descriptions;
    GArray *symbols; /* their addresses */
    guint symbols_used;
};

struct probe_decoder {
    struct hotline_cursor cursor;
    GHashTable *named;
    struct hotline_pseudo_probes *result;
    GPtrArray *functions; /* the `struct named` of each body */
    struct named *base;   /* the symbol that the next probe counts from, if it is the first */
    uint64_t last_vaddr;
    bool is_placed;     /* false in a function that the linker dropped */
    bool has_addresses; /* before release 16, a run of probes began with one */
};

static struct named *entry_of(struct probe_decoder *decoder, uint64_t guid)
{
    struct named *entry = g_hash_table_lookup(decoder->named, &guid);
    if (!entry) {
        entry = g_memdup2(&(struct named){.guid = guid}, sizeof *entry);
        entry->descriptions = g_array_new(false, false, sizeof(struct probe_description));
        entry->symbols = g_array_new(false, false, sizeof(uint64_t));
        g_hash_table_add(decoder->named, entry);
    }
    return entry;
}

static void free_entry(void *element)
{
    struct named *entry = element;
    g_array_unref(entry->descriptions);
    g_array_unref(entry->symbols);
    g_free(entry);
}

static uint64_t guid_of(const char *name)
{
    g_autoptr(GChecksum) sum = g_checksum_new(G_CHECKSUM_MD5);
    uint8_t digest[16];
    g_checksum_update(sum, (const guchar *)name, -1);
    g_checksum_get_digest(sum, digest, &(gsize){sizeof digest});
    return hotline_cursor_unsigned(&(struct hotline_cursor){digest, sizeof digest, false}, 8);
}

static void read_symbols(struct probe_decoder *decoder, const struct hotline_elf *binary)
{
    const struct hotline_section *table = hotline_elf_section(binary, ".symtab");
    Elf_Data *data = table ? elf_getdata(table->handle, NULL) : NULL;
    GElf_Sym symbol;
    for (int i = 0; data && gelf_getsym(data, i, &symbol); i++) {
        const char *name = elf_strptr(binary->handle, table->header.sh_link, symbol.st_name);
        if (name && GELF_ST_TYPE(symbol.st_info) == STT_FUNC && symbol.st_shndx != SHN_UNDEF)
            g_array_append_val(entry_of(decoder, guid_of(name))->symbols, symbol.st_value);
    }
}

static struct hotline_cursor open_section(const struct hotline_elf *binary, const char *name)
{
    const struct hotline_section *section = hotline_elf_section(binary, name);
    if (!section)
        return (struct hotline_cursor){.failed = true};
    struct hotline_cursor file = hotline_cursor_at(binary->bytes, section->header.sh_offset);
    return hotline_cursor_take(&file, section->header.sh_size);
}

static bool read_descriptions(struct probe_decoder *decoder, struct hotline_cursor cursor)
{
    for (guint position = 1; cursor.left; position++) {
        struct named *entry = entry_of(decoder, hotline_cursor_unsigned(&cursor, 8));
        const struct probe_description description = {position,
                                                      hotline_cursor_unsigned(&cursor, 8)};
        g_array_append_val(entry->descriptions, description);
        const struct hotline_cursor name =
            hotline_cursor_take(&cursor, hotline_cursor_uleb(&cursor));
        entry->name = name.left
                          ? g_string_chunk_insert_len(decoder->result->names,
                                                      (const char *)name.next, (gssize)name.left)
                          : NULL;
    }
    return !cursor.failed;
}

static int by_value(const void *left, const void *right)
{
    return HOTLINE_COMPARE(*(const uint64_t *)left, *(const uint64_t *)right);
}

static void start_at_symbol(struct probe_decoder *decoder, struct named *entry)
{
    GArray *symbols = entry->symbols;
    if (!entry->symbols_used)
        g_array_sort(symbols, by_value);
    entry->symbols_used = MIN(entry->symbols_used + 1, symbols->len);
    decoder->last_vaddr =
        symbols->len ? g_array_index(symbols, uint64_t, entry->symbols_used - 1) : 0;
    decoder->is_placed = decoder->last_vaddr != 0;
}

static void read_probe(struct probe_decoder *decoder, uint32_t body)
{
    struct hotline_cursor *cursor = &decoder->cursor;
    const uint64_t number = hotline_cursor_uleb(cursor);
    const uint8_t flags = hotline_cursor_byte(cursor);
    struct named *base = g_steal_pointer(&decoder->base);
    if (flags & IS_RELATIVE) {
        if (base)
            start_at_symbol(decoder, base);
        decoder->last_vaddr += hotline_cursor_sleb(cursor);
    } else if (flags & IS_SENTINEL) {
        start_at_symbol(decoder, entry_of(decoder, hotline_cursor_unsigned(cursor, 8)));
    } else {
        decoder->last_vaddr = hotline_cursor_unsigned(cursor, 8);
        decoder->is_placed = decoder->has_addresses = true;
    }
    if (flags & HAS_DISCRIMINATOR)
        hotline_cursor_uleb(cursor);
    const struct hotline_pseudo_probe probe = {decoder->last_vaddr, body, (uint32_t)number,
                                               (flags & KIND_MASK) != 0};
    if (decoder->is_placed && !(flags & IS_SENTINEL) && number <= HIGHEST_NUMBER)
        g_array_append_val(decoder->result->probes, probe);
}

/* NOLINTNEXTLINE(misc-no-recursion): `depth` bounds it */
static void read_body(struct probe_decoder *decoder, uint32_t caller, unsigned depth)
{
    struct hotline_cursor *cursor = &decoder->cursor;
    const uint64_t call_probe = caller == HOTLINE_NO_CALLER ? 0 : hotline_cursor_uleb(cursor);
    struct named *function = entry_of(decoder, hotline_cursor_unsigned(cursor, 8));
    if (!function->name || depth > DEEPEST_INLINING)
        hotline_cursor_fail(cursor);
    if (caller == HOTLINE_NO_CALLER && !decoder->has_addresses)
        decoder->base = function;
    const uint32_t index = decoder->result->bodies->len;
    const struct hotline_probed_body body = {function->name, 0, caller,
                                             call_probe & HIGHEST_NUMBER};
    g_array_append_val(decoder->result->bodies, body);
    g_ptr_array_add(decoder->functions, function);
    uint64_t probes = hotline_cursor_uleb(cursor), inlined = hotline_cursor_uleb(cursor);
    for (; probes && !cursor->failed; probes--)
        read_probe(decoder, index);
    for (; inlined && !cursor->failed; inlined--)
        read_body(decoder, index, depth + 1);
}

static int by_address(const void *left, const void *right)
{
    const struct hotline_pseudo_probe *a = left, *b = right;
    return HOTLINE_COMPARE(a->elf_vaddr, b->elf_vaddr);
}

/* The first after a position, or else the nearest to it. */
static const struct probe_description *describe(const struct named *function, guint position,
                                                bool takes_nearest)
{
    const struct probe_description *all = (const void *)function->descriptions->data;
    guint low = 0;
    for (guint high = function->descriptions->len - 1; low < high;) {
        const guint middle = (low + high) / 2;
        if (all[middle].position <= position)
            low = middle + 1;
        else
            high = middle;
    }
    if (takes_nearest && low && all[low - 1].position + all[low].position > 2 * position)
        low--;
    return &all[low];
}

/* A function is described after the one below it, and what it inlines is described close by. */
static void find_checksums(const struct probe_decoder *decoder)
{
    const GArray *probes = decoder->result->probes;
    struct hotline_probed_body *bodies = (void *)decoder->result->bodies->data;
    guint *positions = g_new0(guint, decoder->functions->len);
    for (guint i = 0, below = 0; i < probes->len; i++) {
        uint32_t at = g_array_index(probes, struct hotline_pseudo_probe, i).body;
        while (bodies[at].caller != HOTLINE_NO_CALLER)
            at = bodies[at].caller;
        if (positions[at])
            continue;
        const struct probe_description *own = describe(decoder->functions->pdata[at], below, false);
        bodies[at].checksum = own->checksum;
        below = positions[at] = own->position;
    }
    for (guint i = 0; i < decoder->functions->len; i++) {
        if (positions[i])
            continue;
        positions[i] = bodies[i].caller == HOTLINE_NO_CALLER ? 0 : positions[bodies[i].caller];
        bodies[i].checksum = describe(decoder->functions->pdata[i], positions[i], true)->checksum;
    }
    g_free(positions);
}

bool hotline_has_pseudo_probes(const struct hotline_elf *binary)
{
    return hotline_elf_section(binary, DESCRIPTIONS) != NULL;
}

struct hotline_pseudo_probes *hotline_pseudo_probes_create(const struct hotline_elf *binary,
                                                           struct hotline_error *error)
{
    struct hotline_pseudo_probes *result = g_new(struct hotline_pseudo_probes, 1);
    result->names = g_string_chunk_new(BUFSIZ);
    result->bodies = g_array_new(false, false, sizeof(struct hotline_probed_body));
    result->probes = g_array_new(false, false, sizeof(struct hotline_pseudo_probe));
    g_autoptr(GHashTable) named =
        g_hash_table_new_full(g_int64_hash, g_int64_equal, free_entry, NULL);
    g_autoptr(GPtrArray) functions = g_ptr_array_new();
    struct probe_decoder decoder = {open_section(binary, ".pseudo_probe"), named, .result = result,
                                    .functions = functions};
    read_symbols(&decoder, binary);
    if (!read_descriptions(&decoder, open_section(binary, DESCRIPTIONS)))
        hotline_cursor_fail(&decoder.cursor);
    while (decoder.cursor.left)
        read_body(&decoder, HOTLINE_NO_CALLER, 0);
    g_array_sort(result->probes, by_address);
    if (!decoder.cursor.failed && result->probes->len) {
        find_checksums(&decoder);
        return result;
    }
    hotline_pseudo_probes_destroy(result);
    hotline_fail(error, HOTLINE_ERROR_INVALID,
                 "the pseudo-probes of %s %s; give --binary the file as it was linked",
                 binary->path,
                 decoder.cursor.failed ? "are damaged or incomplete" : "need its symbols");
    return NULL;
}

void hotline_pseudo_probes_destroy(struct hotline_pseudo_probes *probes)
{
    if (!probes)
        return;
    g_string_chunk_free(probes->names);
    g_array_unref(probes->bodies);
    g_array_unref(probes->probes);
    g_free(probes);
}

guint hotline_pseudo_probes_seek(const struct hotline_pseudo_probes *probes, uint64_t elf_vaddr)
{
    guint low = 0, high = probes->probes->len;
    while (low < high) {
        const guint middle = low + (high - low) / 2;
        if (g_array_index(probes->probes, struct hotline_pseudo_probe, middle).elf_vaddr <
            elf_vaddr)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}
