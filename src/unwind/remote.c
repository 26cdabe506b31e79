/* libunwind sees every module at one made-up address, so what it works out holds for every process
 * and wherever the module is loaded. Its own cache goes by address, and is therefore off. */
#include "unwind/remote.h"

#include "base/array.h"

#include <libunwind.h>
#include <stdlib.h>
#include <string.h>

#define MODULE_BASE (UINT64_C(7) << 60)
#define SEARCH_TABLE (MODULE_BASE - sizeof(unw_word_t))
/* One row: any code from 2 GiB below the base address has its entry at the base address. */
#define SEARCH_TABLE_ROW ((uint32_t)INT32_MIN)

/* Exported for remote unwinders, but in no header. */
int UNW_OBJ(dwarf_search_unwind_table)(unw_addr_space_t space, unw_word_t ip, unw_dyn_info_t *table,
                                       unw_proc_info_t *info, int wants_rules, void *argument);

struct hotline_remote {
    unw_addr_space_t space;
};

struct view {
    const struct hotline_unwind_site *site;
    struct hotline_stack_reader *stack;
    struct hotline_registers registers;
};

static int find_procedure(unw_addr_space_t space, unw_word_t ip, unw_proc_info_t *info,
                          int wants_rules, void *argument)
{
    const struct hotline_unwind_site *site = ((const struct view *)argument)->site;
    if (ip != MODULE_BASE + site->elf_vaddr)
        return -UNW_EINVAL;
    unw_dyn_info_t table = {
        .start_ip = ip,
        .end_ip = ip + 1,
        .format = UNW_INFO_FORMAT_REMOTE_TABLE,
        .u.rti = {.segbase = MODULE_BASE + site->table->elf_vaddr + site->entry->offset,
                  .table_len = 1,
                  .table_data = SEARCH_TABLE}};
    /* After UNW_ENOINFO libunwind would guess. */
    return UNW_OBJ(dwarf_search_unwind_table)(space, ip, &table, info, wants_rules, argument)
               ? -UNW_EINVAL
               : 0;
}

static void release_procedure(unw_addr_space_t space, unw_proc_info_t *info, void *argument)
{
    (void)space, (void)info, (void)argument;
}

/* NOLINTNEXTLINE(readability-non-const-parameter): libunwind sets the type. */
static int find_no_list(unw_addr_space_t space, unw_word_t *address, void *argument)
{
    (void)space, (void)address, (void)argument;
    return -UNW_ENOINFO;
}

/* The rest of the module reads as zeros: libunwind follows the pointers to personality routines. */
static unw_word_t read_module(const struct hotline_eh_frame *table, uint64_t elf_vaddr)
{
    uint8_t bytes[sizeof(unw_word_t)] = {0};
    for (size_t i = 0; i < sizeof bytes; i++)
        if (elf_vaddr + i - table->elf_vaddr < table->bytes.size)
            bytes[i] = table->bytes.data[elf_vaddr + i - table->elf_vaddr];
    unw_word_t word;
    memcpy(&word, bytes, sizeof word);
    return word;
}

static int access_memory(unw_addr_space_t space, unw_word_t address, unw_word_t *word, int writes,
                         void *argument)
{
    (void)space;
    const struct view *view = argument;
    if (writes)
        return -UNW_EINVAL;
    if (address == SEARCH_TABLE)
        *word = SEARCH_TABLE_ROW;
    else if (address >= MODULE_BASE)
        *word = read_module(view->site->table, address - MODULE_BASE);
    else if (!view->stack->read(view->stack, address, word))
        return -UNW_EINVAL;
    return 0;
}

static int access_register(unw_addr_space_t space, unw_regnum_t number, unw_word_t *value,
                           int writes, void *argument)
{
    (void)space;
    if (writes || number < 0 || number >= HOTLINE_REGISTER_COUNT)
        return -UNW_EBADREG;
    *value = ((const struct view *)argument)->registers.values[number];
    return 0;
}

struct hotline_remote *hotline_remote_create(void)
{
    unw_accessors_t accessors = {.find_proc_info = find_procedure,
                                 .put_unwind_info = release_procedure,
                                 .get_dyn_info_list_addr = find_no_list,
                                 .access_mem = access_memory,
                                 .access_reg = access_register};
    struct hotline_remote *remote = malloc(sizeof *remote);
    if (!remote || !(remote->space = unw_create_addr_space(&accessors, 0))) {
        free(remote);
        return NULL;
    }
    unw_set_caching_policy(remote->space, UNW_CACHE_NONE);
    return remote;
}

void hotline_remote_destroy(struct hotline_remote *remote)
{
    if (remote)
        unw_destroy_addr_space(remote->space);
    free(remote);
}

enum hotline_step hotline_remote_step(struct hotline_remote *remote,
                                      const struct hotline_unwind_site *site,
                                      struct hotline_stack_reader *stack,
                                      struct hotline_registers *registers)
{
    struct view view = {site, stack, *registers};
    view.registers.values[HOTLINE_IP] = MODULE_BASE + site->elf_vaddr;
    unw_cursor_t cursor;
    if (unw_init_remote(&cursor, remote->space, &view))
        return HOTLINE_STEP_FAILED;
    const int result = unw_step(&cursor);
    if (result <= 0)
        return result ? HOTLINE_STEP_FAILED : HOTLINE_STEP_OUTERMOST;
    for (int i = 0; i < HOTLINE_REGISTER_COUNT; i++) {
        unw_word_t value;
        if (unw_get_reg(&cursor, i == HOTLINE_IP ? UNW_REG_IP : i, &value) == 0)
            registers->values[i] = value;
    }
    return HOTLINE_STEP_TAKEN;
}
