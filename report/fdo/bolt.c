#include "fdo/formats.h"

#include "base/array.h"
#include "symbol/elf_file.h"
#include "symbol/intern.h"

#include <inttypes.h>
#include <string.h>

struct symbol {
    const char *name;
    uint64_t elf_vaddr;
    bool is_local;
    int index;
};

struct bolt_writer {
    struct hotline_symbolizer *symbolizer;
    GHashTable *names; /* BOLT's, by the function's address */
    FILE *stream;
};

static int compare_symbols(const void *left, const void *right)
{
    const struct symbol *a = left, *b = right;
    if (a->elf_vaddr != b->elf_vaddr)
        return HOTLINE_COMPARE(a->elf_vaddr, b->elf_vaddr);
    return a->index - b->index;
}

static GArray *read_symbols(const struct hotline_elf *elf)
{
    GArray *symbols = g_array_new(FALSE, FALSE, sizeof(struct symbol));
    const struct hotline_section *table = hotline_elf_section(elf, ".symtab");
    Elf_Data *data = table ? elf_getdata(table->handle, NULL) : NULL;
    GElf_Sym entry;
    for (int i = 0; data && gelf_getsym(data, i, &entry); i++) {
        const struct symbol symbol = {elf_strptr(elf->handle, table->header.sh_link, entry.st_name),
                                      entry.st_value, GELF_ST_BIND(entry.st_info) == STB_LOCAL, i};
        if (symbol.name && *symbol.name && entry.st_shndx != SHN_UNDEF &&
            GELF_ST_TYPE(entry.st_info) != STT_FILE)
            g_array_append_val(symbols, symbol);
    }
    g_array_sort(symbols, compare_symbols);
    return symbols;
}

/* BOLT numbers the local symbols of one name in the order of their addresses, and knows a function
 * by any of its symbols. */
static GHashTable *name_functions(struct hotline_symbolizer *symbolizer)
{
    GHashTable *names = g_hash_table_new_full(g_int64_hash, g_int64_equal, g_free, g_free);
    g_autoptr(GArray) symbols = read_symbols(hotline_symbolizer_binary(symbolizer));
    g_autoptr(GHashTable) uses = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; i < symbols->len; i++) {
        const struct symbol *symbol = &g_array_index(symbols, struct symbol, i);
        GString *name = g_string_new(symbol->name);
        g_string_replace(name, "\\", "\\\\", 0);
        g_string_replace(name, " ", "\\ ", 0);
        if (symbol->is_local) {
            const guint number = GPOINTER_TO_UINT(g_hash_table_lookup(uses, symbol->name)) + 1;
            g_hash_table_insert(uses, (char *)symbol->name, GUINT_TO_POINTER(number));
            g_string_append_printf(name, "/%u", number);
        }
        const char *chosen = hotline_symbolizer_link_name(symbolizer, symbol->elf_vaddr);
        if (g_strcmp0(chosen, symbol->name) == 0 && !strchr(chosen, '\n'))
            g_hash_table_insert(names, g_memdup2(&symbol->elf_vaddr, sizeof(uint64_t)),
                                g_strdup(name->str));
        g_string_free(name, TRUE);
    }
    return names;
}

static void write_address(const struct bolt_writer *writer, uint64_t elf_vaddr)
{
    struct hotline_function function;
    const char *name = hotline_symbolizer_function(writer->symbolizer, elf_vaddr, &function)
                           ? g_hash_table_lookup(writer->names, &function.elf_vaddr)
                           : NULL;
    if (name)
        fprintf(writer->stream, "1 %s %" PRIx64 " ", name, elf_vaddr - function.elf_vaddr);
    else
        fputs("0 [unknown] 0 ", writer->stream);
}

static void write_branch(const struct bolt_writer *writer, uint64_t from, uint64_t to,
                         uint64_t count)
{
    write_address(writer, from);
    write_address(writer, to);
    fprintf(writer->stream, "0 %" PRIu64 "\n", count); /* mispredictions are not recorded */
}

static void write_branches(const struct bolt_writer *writer, const struct hotline_counts *counts)
{
    g_autoptr(GHashTable) calls = g_hash_table_new_full(g_int64_hash, g_int64_equal, NULL, g_free);
    for (guint i = 0; i < counts->functions->len; i++) {
        struct hotline_counted_function *function = counts->functions->pdata[i];
        g_hash_table_insert(calls, &function->entry, g_new0(uint64_t, 1));
    }
    for (guint i = 0; i < counts->functions->len; i++) {
        const GArray *edges =
            ((struct hotline_counted_function *)counts->functions->pdata[i])->edges;
        for (guint k = 0; k < edges->len; k++) {
            const struct hotline_counted_edge *edge =
                &g_array_index(edges, struct hotline_counted_edge, k);
            write_branch(writer, edge->from, edge->to, edge->count);
            uint64_t *known = g_hash_table_lookup(calls, &edge->to);
            if (known && edge->transfer == HOTLINE_TRANSFER_CALL)
                *known += edge->count;
        }
    }
    /* BOLT adds up the calls to get a function's count, so the rest come from an unknown caller. */
    for (guint i = 0; i < counts->functions->len; i++) {
        const struct hotline_counted_function *function = counts->functions->pdata[i];
        const uint64_t *known = g_hash_table_lookup(calls, &function->entry);
        if (function->entry_count > *known)
            write_branch(writer, UINT64_MAX, function->entry, function->entry_count - *known);
    }
}

/* BOLT divides a block's samples by its instructions. */
static void write_samples(const struct bolt_writer *writer, const struct hotline_counts *counts)
{
    fputs("no_lbr instructions:\n", writer->stream);
    for (guint i = 0; i < counts->functions->len; i++) {
        const GArray *blocks =
            ((struct hotline_counted_function *)counts->functions->pdata[i])->blocks;
        for (guint k = 0; k < blocks->len; k++) {
            const struct hotline_counted_block *block =
                &g_array_index(blocks, struct hotline_counted_block, k);
            if (!block->count)
                continue;
            write_address(writer, block->instructions[0]);
            fprintf(writer->stream, "%" PRIu64 "\n", block->count * block->instruction_count);
        }
    }
}

void hotline_bolt_write(const struct hotline_counts *counts, struct hotline_symbolizer *symbolizer,
                        FILE *stream)
{
    g_autoptr(GHashTable) names = name_functions(symbolizer);
    const struct bolt_writer writer = {symbolizer, names, stream};
    if (counts->step == HOTLINE_STEP_FLOW)
        write_branches(&writer, counts);
    else
        write_samples(&writer, counts);
}

/* Each function is taken out of `names`, so that it is listed once. */
static void list_relocated_labels(struct hotline_symbolizer *symbolizer, Elf_Data *relocations,
                                  GHashTable *names, GString *list)
{
    GElf_Rela entry;
    for (int i = 0; gelf_getrela(relocations, i, &entry); i++) {
        const uint64_t target = (uint64_t)entry.r_addend;
        struct hotline_function function;
        if (GELF_R_SYM(entry.r_info) != 0 ||
            !hotline_symbolizer_function(symbolizer, target, &function) ||
            function.elf_vaddr == target)
            continue;
        char *name = g_hash_table_lookup(names, &function.elf_vaddr);
        if (name)
            g_string_append_printf(
                list, "%s%s", list->len ? "," : "",
                g_strcanon(name, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "_/", '.'));
        g_hash_table_remove(names, &function.elf_vaddr);
    }
}

const char *hotline_bolt_unmovable_functions(struct hotline_symbolizer *symbolizer)
{
    const struct hotline_section *section =
        hotline_elf_section(hotline_symbolizer_binary(symbolizer), ".rela.dyn");
    if (!section)
        return NULL;
    g_autoptr(GHashTable) names = name_functions(symbolizer);
    g_autoptr(GString) list = g_string_new("");
    list_relocated_labels(symbolizer, elf_getdata(section->handle, NULL), names, list);
    return list->len ? hotline_intern(list->str) : NULL;
}

bool hotline_bolt_has_relocations(const struct hotline_elf *binary)
{
    return hotline_elf_section(binary, ".rela.text") != NULL;
}

bool hotline_bolt_can_bind_now(const struct hotline_elf *binary)
{
    const struct hotline_section *section = hotline_elf_section(binary, ".dynamic");
    Elf_Data *data = section ? elf_getdata(section->handle, NULL) : NULL;
    GElf_Dyn entry;
    for (int i = 0; data && gelf_getdyn(data, i, &entry); i++)
        if (entry.d_tag == DT_FLAGS_1 && entry.d_un.d_val & (DF_1_NOW | DF_1_PIE))
            return binary->header.e_machine == EM_X86_64;
    return false;
}
