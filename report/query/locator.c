#include "query/locator.h"

#include "base/clock.h"
#include "symbol/source_claims.h"

#include <sys/stat.h>
#include <unistd.h>

/* A module with less of every event than this is not worth a line of advice. */
#define ADVICE_MIN_PERCENT 1.0
#define MOST_WARNINGS 1000

void hotline_locator_init(struct hotline_locator *locator,
                          const struct hotline_profile_module *module, enum hotline_depth depth)
{
    *locator = (struct hotline_locator){.module = module, .depth = depth};
    if (depth == HOTLINE_DEPTH_MODULE || module->is_agent ||
        (module->kind != HOTLINE_MODULE_FILE && module->kind != HOTLINE_MODULE_VDSO))
        return;
    for (guint i = 0; i < module->copies->len && !locator->symbolizer; i++)
        locator->symbolizer = hotline_symbolizer_create_for_module(
            &g_array_index(module->copies, struct hotline_module_record, i),
            i ? NULL : &locator->failure);
    if (locator->symbolizer)
        locator->failure.status = HOTLINE_OK;
}

void hotline_locator_fini(struct hotline_locator *locator)
{
    g_clear_pointer(&locator->skid, hotline_skid_destroy);
    hotline_symbolizer_destroy(locator->symbolizer);
    locator->symbolizer = NULL;
}

static bool must_decompress(const struct hotline_locator *locator)
{
    return locator->depth == HOTLINE_DEPTH_LINE && locator->symbolizer &&
           hotline_symbolizer_has_compressed_lines(locator->symbolizer);
}

static void visit_batch(const struct hotline_profile_module *const *modules, size_t count,
                        enum hotline_depth depth, hotline_locator_visitor *visit, void *context)
{
    g_autofree struct hotline_locator *locators = g_new(struct hotline_locator, count);
    g_autoptr(GPtrArray) compressed = g_ptr_array_new();
    g_autoptr(GPtrArray) order = g_ptr_array_new();
    for (size_t i = 0; i < count; i++) {
        hotline_locator_init(&locators[i], modules[i], depth);
        g_ptr_array_add(must_decompress(&locators[i]) ? compressed : order, &locators[i]);
    }
    const size_t first_compressed = order->len;
    g_ptr_array_extend(order, compressed, NULL, NULL);
    for (size_t i = 0, ahead = first_compressed; i < count; i++) {
        for (; ahead < count && ahead <= MAX(i + 1, first_compressed); ahead++)
            hotline_symbolizer_prefetch_lines(
                ((struct hotline_locator *)order->pdata[ahead])->symbolizer);
        visit(order->pdata[i], context);
        hotline_locator_fini(order->pdata[i]);
    }
}

void hotline_locator_visit_modules(const GPtrArray *modules, enum hotline_depth depth,
                                   hotline_locator_visitor *visit, void *context)
{
    /* A binary that is open but unread costs only its mappings, of which a process has few. */
    enum {
        MOST_OPEN = 64
    };
    for (size_t done = 0; done < modules->len; done += MOST_OPEN)
        visit_batch((const struct hotline_profile_module *const *)modules->pdata + done,
                    MIN(modules->len - done, MOST_OPEN), depth, visit, context);
}

static void warn(const char *text, GStringChunk *strings, GPtrArray *warnings)
{
    const char *last = "more modules have no names than are listed";
    char *warning =
        g_string_chunk_insert_const(strings, warnings->len < MOST_WARNINGS ? text : last);
    if (!g_ptr_array_find(warnings, warning, NULL))
        g_ptr_array_add(warnings, warning);
}

void hotline_locator_comment(const struct hotline_locator *locator, double percent,
                             GStringChunk *strings, GPtrArray *warnings, GPtrArray *advice)
{
    const char *damage =
        locator->symbolizer ? hotline_symbolizer_damage(locator->symbolizer) : NULL;
    if (damage || locator->failure.status)
        warn(damage ? damage : locator->failure.detail, strings, warnings);
    const char *text = percent >= ADVICE_MIN_PERCENT && locator->symbolizer && !damage
                           ? hotline_symbolizer_advice(locator->symbolizer)
                           : NULL;
    if (text)
        g_ptr_array_add(advice, g_string_chunk_insert_const(strings, text));
}

/* Any profile can name any path, but only one that was recorded here knows the file's ctime. */
static void claim_script(const struct hotline_jit_symbol *symbol)
{
    struct stat status;
    const char *path = symbol->frame.file;
    const struct hotline_source_claim *claim = hotline_source_claim_of(path);
    if (claim && claim->builder != HOTLINE_NO_BUILDER)
        return;
    const bool is_same = symbol->file_changed_unix_ns && stat(path, &status) == 0 &&
                         hotline_timespec_ns(status.st_ctim) == symbol->file_changed_unix_ns;
    hotline_claim_source(path, is_same ? geteuid() : HOTLINE_NO_BUILDER, NULL);
}

static struct hotline_location find_generated(const struct hotline_locator *locator, uint64_t ip)
{
    const struct hotline_jit_symbol *symbol =
        hotline_jit_symbols_find(locator->module->jit_symbols, ip);
    struct hotline_location location = {true, ip,
                                        .function.name = symbol ? symbol->frame.function : NULL};
    if (symbol && symbol->frame.file && locator->depth == HOTLINE_DEPTH_LINE) {
        claim_script(symbol);
        location.frames = &symbol->frame;
        location.frame_count = 1;
    }
    return location;
}

struct hotline_location hotline_locator_find(struct hotline_locator *locator, uint64_t bucket_index)
{
    const struct hotline_profile_module *module = locator->module;
    struct hotline_symbolizer *symbolizer = locator->symbolizer;
    struct hotline_location location = {0};
    if (module->is_unplaced) {
        location.function.name = module->path;
    } else if (module->is_agent) {
        location.function.name = "[hotline]";
    } else if (module->kind == HOTLINE_MODULE_KERNEL_CODE) {
        const struct hotline_jit_symbol *symbol =
            hotline_jit_symbols_find(module->jit_symbols, bucket_index);
        location.function.name = symbol ? symbol->frame.function : NULL;
    } else if (module->state_names) {
        location.function.name = module->state_names->pdata[bucket_index];
    } else if (module->kind == HOTLINE_MODULE_ANONYMOUS || module->kind == HOTLINE_MODULE_UNKNOWN) {
        location = find_generated(locator, bucket_index);
    } else if (symbolizer &&
               hotline_symbolizer_elf_vaddr(symbolizer, bucket_index, &location.address)) {
        location.has_address = true;
        if (!hotline_symbolizer_function(symbolizer, location.address, &location.function))
            location.function = (struct hotline_function){0};
        if (locator->depth == HOTLINE_DEPTH_LINE)
            location.frame_count =
                hotline_symbolizer_frames(symbolizer, location.address, &location.frames);
    }
    return location;
}

static const struct hotline_skid *skid_at(struct hotline_locator *locator, uint64_t elf_vaddr)
{
    struct hotline_function function;
    if (!hotline_symbolizer_function(locator->symbolizer, elf_vaddr, &function))
        return NULL;
    if (locator->skid && locator->skid_elf_vaddr == function.elf_vaddr)
        return locator->skid;
    g_clear_pointer(&locator->skid, hotline_skid_destroy);
    struct hotline_code *code = hotline_code_create_flow(locator->symbolizer, elf_vaddr);
    locator->skid_elf_vaddr = function.elf_vaddr;
    return locator->skid = code ? hotline_skid_create(code) : NULL;
}

bool hotline_locator_correct_skid(struct hotline_locator *locator, enum hotline_culprit culprit,
                                  uint64_t *bucket_index)
{
    uint64_t elf_vaddr;
    if (!locator->symbolizer ||
        !hotline_symbolizer_elf_vaddr(locator->symbolizer, *bucket_index, &elf_vaddr))
        return false;
    const struct hotline_skid *skid = skid_at(locator, elf_vaddr);
    const struct hotline_instruction *found =
        skid ? hotline_skid_find_culprit(skid, elf_vaddr, culprit) : NULL;
    if (found)
        *bucket_index += found->elf_vaddr - elf_vaddr;
    return found != NULL;
}
