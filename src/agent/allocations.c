/* Starts and ends the tracking.
 *
 * Preloading a malloc would put every recording through it, would have to come before the user's
 * own allocator, and could not find a `new` that only a plugin has. Redirecting what the loader has
 * bound has none of these troubles, and takes no call of the allocator while that starts up. */
#include "agent/allocations.h"

#include "agent/allocation_labels.h"
#include "agent/allocation_stacks.h"
#include "agent/imports.h"
#include "agent/wrap_allocation.h"
#include "base/clock.h"
#include "base/quantity.h"

#include <errno.h>
#include <link.h>
#include <pthread.h>
#include <sys/auxv.h>
#include <sys/mman.h>

#define MOST_WRAPPERS 32
/* The kernel keeps other mappings at least this far from the first stack's top. */
#define FIRST_STACK_GAP_BYTES ((size_t)128 << 20)
/* glibc's descriptor of a thread lies at the top of its stack, and is smaller than this. */
#define DESCRIPTOR_BYTES ((size_t)8 << 10)
#define LONGEST_WAIT_NS HOTLINE_NS_PER_SECOND

/* NOLINTBEGIN(performance-no-int-to-ptr): the loader gives addresses as integers. */
static hotline_allocator_function *function_at(uintptr_t address)
{
    return (hotline_allocator_function *)address;
}
/* NOLINTEND(performance-no-int-to-ptr) */

/* A program's calls of its own malloc pass no import. Memory that they reuse would keep the label
 * of a library's call. */
static bool redirect(void)
{
    const struct hotline_bound_function malloc_at = hotline_imports_find("malloc");
    const struct hotline_bound_function usable = hotline_imports_find("malloc_usable_size");
    if (!malloc_at.address || malloc_at.is_in_program ||
        hotline_imports_find("__sanitizer_get_allocated_size").code_start == malloc_at.code_start)
        return false;
    bool is_one_allocator = usable.code_start == malloc_at.code_start;
    struct hotline_redirection redirections[MOST_WRAPPERS];
    size_t count = 0;
    for (const struct hotline_allocator_wrapper *at = hotline_allocator_wrappers;
         at->name && count < MOST_WRAPPERS; at++) {
        const struct hotline_bound_function found = hotline_imports_find(at->name);
        const bool is_beside_malloc = found.code_start == malloc_at.code_start;
        if (!found.address || found.is_in_program ||
            (at->kind == HOTLINE_MAY_CALL_MALLOC && !is_beside_malloc))
            continue;
        is_one_allocator &= is_beside_malloc || at->kind == HOTLINE_MAPS_MEMORY;
        *at->original = function_at(found.address);
        redirections[count++] = (struct hotline_redirection){found.address, (uintptr_t)at->wrapper};
    }
    hotline_allocator =
        (struct hotline_allocator){malloc_at.code_start, malloc_at.code_bytes,
                                   is_one_allocator ? function_at(usable.address) : NULL};
    return hotline_imports_redirect(redirections, count);
}

static int add_code(struct dl_phdr_info *module, size_t size, void *unused)
{
    (void)size;
    (void)unused;
    const ElfW(Phdr) *segments = module->dlpi_phdr;
    uintptr_t header = 0;
    for (size_t i = 0; i < module->dlpi_phnum; i++)
        if (segments[i].p_type == PT_GNU_EH_FRAME)
            header = module->dlpi_addr + segments[i].p_vaddr;
    for (size_t i = 0; i < module->dlpi_phnum; i++)
        if (segments[i].p_type == PT_LOAD && segments[i].p_flags & PF_X)
            hotline_allocation_stacks_add_code(module->dlpi_addr + segments[i].p_vaddr,
                                               segments[i].p_memsz, header);
    return 0;
}

void hotline_allocations_start(void)
{
    if (!hotline_agent.allocations.is_on || !hotline_this_thread)
        return;
    struct {
        struct hotline_allocation_map map;
        struct hotline_allocation_cache caches[HOTLINE_ALLOCATION_CACHES];
    } *memory = mmap(NULL, sizeof *memory, PROT_READ | PROT_WRITE,
                     MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (memory == MAP_FAILED || !redirect()) {
        if (memory != MAP_FAILED)
            munmap(memory, sizeof *memory);
        hotline_agent_fall_short(HOTLINE_SHORTFALL_NO_ALLOCATIONS);
        return;
    }
    struct hotline_allocation_map *map = &memory->map;
    dl_iterate_phdr(add_code, NULL);
    hotline_allocation_caches = memory->caches;
    /* The kernel puts these bytes above the first stack. */
    hotline_stack_bounds = (struct hotline_stack_bounds){
        getauxval(AT_RANDOM), FIRST_STACK_GAP_BYTES - FIRST_STACK_GAP_BYTES / 4};
    map->born_ns = hotline_agent.image_ns;
    map->magic = HOTLINE_ALLOCATION_MAP_MAGIC;
    hotline_own_map = map;
    const struct hotline_allocation_message message = {
        .header = {sizeof message, HOTLINE_MESSAGE_ALLOCATION},
        .time_ns = hotline_now_ns(),
        .map_address = (uintptr_t)map};
    if (hotline_agent.allocations.is_read_later)
        hotline_channel_send(&hotline_agent.channel, hotline_this_thread->slot, &message.header);
}

void hotline_allocations_begin_thread(size_t stack_bytes)
{
    struct hotline_allocation_map *map = hotline_own_map;
    if (!map || stack_bytes <= DESCRIPTOR_BYTES)
        return;
    const struct hotline_stack_bounds bounds = {(uintptr_t)pthread_self(),
                                                stack_bytes - DESCRIPTOR_BYTES};
    hotline_stack_bounds = bounds;
    /* The stack may lie where a large block was. */
    hotline_labels_set(map, bounds.top - bounds.size_bytes, bounds.size_bytes, HOTLINE_FROM_HEAP,
                       0);
}

void hotline_allocations_wait_for_recorder(void)
{
    if (!hotline_own_map || !hotline_agent.allocations.is_read_later ||
        !hotline_agent_owns_process() ||
        hotline_clock_ns(CLOCK_PROCESS_CPUTIME_ID) < hotline_agent.allocations.least_awaited_cpu_ns)
        return;
    const int saved_errno = errno;
    const uint64_t ended_ns = hotline_now_ns();
    const struct timespec nap = hotline_ns_timespec(HOTLINE_NS_PER_MS);
    while (hotline_agent_is_recording() && hotline_agent.channel.header->placed_ns < ended_ns &&
           hotline_now_ns() - ended_ns < LONGEST_WAIT_NS)
        syscall(SYS_nanosleep, &nap, NULL);
    errno = saved_errno;
}
