#include "agent/imports.h"

#include "agent/agent.h"
#include "agent/fork_gate.h"
#include "agent/libc.h"
#include "base/array.h"

#include <link.h>
#include <string.h>
#include <sys/mman.h>

#if defined(__x86_64__)
#define CALL_RELOCATION R_X86_64_JUMP_SLOT
#define ADDRESS_RELOCATION R_X86_64_GLOB_DAT
#define DATA_RELOCATION R_X86_64_64
#else
#define CALL_RELOCATION R_AARCH64_JUMP_SLOT
#define ADDRESS_RELOCATION R_AARCH64_GLOB_DAT
#define DATA_RELOCATION R_AARCH64_ABS64
#endif

struct library {
    const struct dl_phdr_info *module;
    uintptr_t tags[DT_NUM]; /* of its dynamic section */
    uintptr_t gnu_hash;
    size_t relative_count; /* of the relocations that come first, and name no symbol */
};

struct gnu_hash {
    uint32_t bucket_count;
    uint32_t first_symbol;
    uint32_t filter_words;
    uint32_t filter_shift;
    ElfW(Addr) filter[]; /* then the buckets, and a hash for each symbol from the first */
};

struct definition_search {
    const char *name;
    struct hotline_bound_function found;
};

struct redirections {
    const struct hotline_redirection *items;
    size_t count;
    bool has_failed;
};

/* NOLINTBEGIN(performance-no-int-to-ptr): the loader gives addresses as integers. */
static const ElfW(Phdr) *
    segment_at(const struct dl_phdr_info *module, ElfW(Word) type, uintptr_t address)
{
    for (size_t i = 0; i < module->dlpi_phnum; i++) {
        const ElfW(Phdr) *segment = &module->dlpi_phdr[i];
        if (segment->p_type == type &&
            address - module->dlpi_addr - segment->p_vaddr < segment->p_memsz)
            return segment;
    }
    return NULL;
}

static struct library library_of(const struct dl_phdr_info *module)
{
    struct library library = {.module = module};
    for (size_t i = 0; i < module->dlpi_phnum; i++) {
        if (module->dlpi_phdr[i].p_type != PT_DYNAMIC)
            continue;
        for (const ElfW(Dyn) *entry =
                 (const void *)(module->dlpi_addr + module->dlpi_phdr[i].p_vaddr);
             entry->d_tag != DT_NULL; entry++) {
            if (entry->d_tag > 0 && entry->d_tag < DT_NUM)
                library.tags[entry->d_tag] = entry->d_un.d_val;
            if (entry->d_tag == DT_GNU_HASH)
                library.gnu_hash = entry->d_un.d_val;
            if (entry->d_tag == DT_RELACOUNT)
                library.relative_count = entry->d_un.d_val;
        }
    }
    return library;
}

/* The loader turns these into run-time addresses only if the section is writable. */
static void *at_address(const struct library *library, uintptr_t value)
{
    return (void *)(segment_at(library->module, PT_LOAD, value)
                        ? value
                        : value + library->module->dlpi_addr);
}

static void *table(const struct library *library, size_t tag)
{
    return at_address(library, library->tags[tag]);
}

static bool store(const struct dl_phdr_info *module, uintptr_t *slot, uintptr_t value)
{
    const uintptr_t page_bytes = (uintptr_t)getpagesize(), page = (uintptr_t)slot & -page_bytes;
    const ElfW(Phdr) *segment = segment_at(module, PT_LOAD, (uintptr_t)slot);
    if (!segment)
        return false;
    /* The loader protects only the pages whose end is in that segment. */
    const bool is_protected =
        !(segment->p_flags & PF_W) || segment_at(module, PT_GNU_RELRO, page + page_bytes - 1);
    const int protection = PROT_READ | (segment->p_flags & PF_X ? PROT_EXEC : 0);
    if (is_protected && mprotect((void *)page, page_bytes, protection | PROT_WRITE))
        return false;
    *slot = value;
    if (is_protected)
        mprotect((void *)page, page_bytes, protection);
    return true;
}

static void rebind(const struct library *library, const ElfW(Rela) * relocation)
{
    const struct hotline_libc *libc = hotline_libc();
    const struct {
        const char *name;
        uintptr_t original;
        uintptr_t global; /* ours, unless the program or a sanitizer has replaced it too */
    } functions[] = {
#define FUNCTION(name) {#name, (uintptr_t)libc->name, (uintptr_t)(name)}
        FUNCTION(pthread_create), FUNCTION(thrd_create), FUNCTION(timer_create),
        FUNCTION(sigaction),      FUNCTION(signal),      FUNCTION(sigaltstack),
#undef FUNCTION
    };
    const ElfW(Sym) *symbol =
        (const ElfW(Sym) *)table(library, DT_SYMTAB) + ELF64_R_SYM(relocation->r_info);
    const char *name = (const char *)table(library, DT_STRTAB) + symbol->st_name;
    uintptr_t *slot = (uintptr_t *)(library->module->dlpi_addr + relocation->r_offset);
    for (size_t i = 0; symbol->st_shndx == SHN_UNDEF && i < HOTLINE_COUNT_OF(functions); i++) {
        if (strcmp(name, functions[i].name) != 0)
            continue;
        const uintptr_t global = functions[i].global;
        /* Until its first use, a lazy import points into the library itself. */
        if (hotline_agent_has_code(global) &&
            (*slot == functions[i].original || segment_at(library->module, PT_LOAD, *slot)))
            store(library->module, slot, global);
    }
}

static void rebind_table(const struct library *library, size_t tag, size_t size_tag)
{
    const ElfW(Rela) *relocations = table(library, tag);
    for (size_t i = 0; i < library->tags[size_tag] / sizeof *relocations; i++)
        if (ELF64_R_TYPE(relocations[i].r_info) == CALL_RELOCATION ||
            ELF64_R_TYPE(relocations[i].r_info) == ADDRESS_RELOCATION)
            rebind(library, &relocations[i]);
}

static int visit_module(struct dl_phdr_info *module, size_t size, void *address)
{
    (void)size;
    if (!segment_at(module, PT_LOAD, (uintptr_t)address))
        return 0;
    const struct library library = library_of(module);
    /* The program itself always finds the agent first. */
    if (module->dlpi_name[0]) {
        rebind_table(&library, DT_RELA, DT_RELASZ);
        rebind_table(&library, DT_JMPREL, DT_PLTRELSZ);
    }
    return 1;
}

void hotline_imports_rebind(uintptr_t address)
{
    hotline_fork_gate_enter();
    dl_iterate_phdr(visit_module, (void *)address);
    hotline_fork_gate_leave();
}

static const uint32_t *buckets_of(const struct gnu_hash *hash)
{
    return (const uint32_t *)(hash->filter + hash->filter_words);
}

/* One past the last symbol of a bucket, whose hash is odd. */
static size_t chain_end(const struct gnu_hash *hash, size_t symbol)
{
    if (symbol < hash->first_symbol || !symbol)
        return 0;
    while (!(buckets_of(hash)[hash->bucket_count + symbol - hash->first_symbol] & 1))
        symbol++;
    return symbol + 1;
}

static size_t symbol_count(const struct library *library)
{
    if (!library->gnu_hash)
        return library->tags[DT_HASH] ? ((const uint32_t *)table(library, DT_HASH))[1] : 0;
    const struct gnu_hash *hash = at_address(library, library->gnu_hash);
    size_t last = 0;
    for (size_t i = 0; i < hash->bucket_count; i++)
        last = HOTLINE_MAX(last, buckets_of(hash)[i]);
    return chain_end(hash, last);
}

static bool is_function(const ElfW(Sym) * symbol)
{
    return symbol->st_shndx != SHN_UNDEF && ELF64_ST_TYPE(symbol->st_info) == STT_FUNC;
}

static const ElfW(Sym) * find_symbol(const struct library *library, const char *name)
{
    size_t index = 0, end = library->gnu_hash ? 0 : symbol_count(library);
    const struct gnu_hash *hash = at_address(library, library->gnu_hash);
    if (library->gnu_hash && hash->bucket_count) {
        uint32_t key = 5381;
        for (const char *letter = name; *letter; letter++)
            key = key * 33 + (uint8_t)*letter;
        index = buckets_of(hash)[key % hash->bucket_count];
        end = chain_end(hash, index);
    }
    const ElfW(Sym) *symbols = table(library, DT_SYMTAB);
    const char *names = table(library, DT_STRTAB);
    for (; index < end; index++)
        if (symbols[index].st_shndx != SHN_UNDEF && !strcmp(names + symbols[index].st_name, name))
            return &symbols[index];
    return NULL;
}

static int search_module(struct dl_phdr_info *module, size_t size, void *context)
{
    (void)size;
    struct definition_search *search = context;
    const struct library library = library_of(module);
    const ElfW(Sym) *symbol = find_symbol(&library, search->name);
    if (!symbol)
        return 0;
    const uintptr_t address = module->dlpi_addr + symbol->st_value;
    const ElfW(Phdr) *code = segment_at(module, PT_LOAD, address);
    if (code && is_function(symbol))
        search->found = (struct hotline_bound_function){address, module->dlpi_addr + code->p_vaddr,
                                                        code->p_memsz, !module->dlpi_name[0]};
    return 1;
}

struct hotline_bound_function hotline_imports_find(const char *name)
{
    struct definition_search search = {.name = name};
    dl_iterate_phdr(search_module, &search);
    return search.found;
}

/* The slot holds an address less `bias`. */
static void redirect_slot(struct redirections *all, const struct dl_phdr_info *module,
                          uintptr_t *slot, uintptr_t bias)
{
    for (size_t i = 0; i < all->count; i++)
        if (*slot + bias == all->items[i].from)
            all->has_failed |= !store(module, slot, all->items[i].to - bias);
}

static void redirect_table(struct redirections *all, const struct library *library, size_t tag,
                           size_t size_tag, size_t first)
{
    const ElfW(Rela) *relocations = table(library, tag);
    for (size_t i = first; i < library->tags[size_tag] / sizeof *relocations; i++) {
        const uint64_t type = ELF64_R_TYPE(relocations[i].r_info);
        const uintptr_t slot = library->module->dlpi_addr + relocations[i].r_offset;
        if ((type == CALL_RELOCATION || type == ADDRESS_RELOCATION || type == DATA_RELOCATION) &&
            slot % sizeof slot == 0)
            redirect_slot(all, library->module, (uintptr_t *)slot, 0);
    }
}

static int redirect_module(struct dl_phdr_info *module, size_t size, void *context)
{
    (void)size;
    struct redirections *all = context;
    if (hotline_agent_has_code((uintptr_t)module->dlpi_phdr))
        return 0;
    const struct library library = library_of(module);
    bool defines_any = false;
    for (size_t i = 0; i < all->count; i++)
        defines_any |= segment_at(module, PT_LOAD, all->items[i].from) != NULL;
    ElfW(Sym) *symbols = table(&library, DT_SYMTAB);
    for (size_t i = 0, count = defines_any ? symbol_count(&library) : 0; i < count; i++)
        if (is_function(&symbols[i]))
            redirect_slot(all, module, &symbols[i].st_value, module->dlpi_addr);
    redirect_table(all, &library, DT_RELA, DT_RELASZ, library.relative_count);
    redirect_table(all, &library, DT_JMPREL, DT_PLTRELSZ, 0);
    return 0;
}

bool hotline_imports_redirect(const struct hotline_redirection *items, size_t count)
{
    struct redirections all = {items, count, false};
    dl_iterate_phdr(redirect_module, &all);
    return !all.has_failed;
}
/* NOLINTEND(performance-no-int-to-ptr) */
