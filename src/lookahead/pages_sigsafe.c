#include "lookahead/pages.h"

#include <errno.h>
#include <stdbool.h>
#include <string.h>
#include <sys/uio.h>

#define GROUP_PAGES 64
#define GROUP_BYTES (GROUP_PAGES * HOTLINE_PAGE_BYTES)
#define NOT_ANSWERED 0xff

void hotline_pages_begin(struct hotline_pages *pages, uint64_t era)
{
    pages->burst++;
    pages->era = era;
    pages->tid = gettid();
}

/* mincore answers a mapping at a time, and fails at the first page that has none. */
static void learn_residence(struct hotline_page_group *group, unsigned first)
{
    uint8_t answers[GROUP_PAGES];
    const int saved_errno = errno;
    memset(answers, NOT_ANSWERED, sizeof answers);
    syscall(SYS_mincore, group->number * GROUP_BYTES + first * HOTLINE_PAGE_BYTES,
            (size_t)(GROUP_PAGES - first) * HOTLINE_PAGE_BYTES, answers + first);
    errno = saved_errno;
    for (unsigned page = first; page < GROUP_PAGES && answers[page] != NOT_ANSWERED; page++) {
        group->mapped |= UINT64_C(1) << page;
        group->resident |= (uint64_t)(answers[page] & 1) << page;
    }
}

/* mincore calls every page of a file resident if we may not write to that file, which could be a
 * device. The kernel refuses to read a device's memory for us. */
static bool is_ordinary(pid_t tid, uint64_t address)
{
    uint8_t byte;
    const struct iovec to = {&byte, 1}, from = {(void *)(address ^ HOTLINE_PAGE_BYTES / 2), 1};
    const int saved_errno = errno;
    const bool was_read = syscall(SYS_process_vm_readv, tid, &to, 1, &from, 1, 0) == 1;
    errno = saved_errno;
    return was_read;
}

static struct hotline_page_group *find_group(struct hotline_pages *pages, uint64_t number)
{
    struct hotline_page_group *group = &pages->groups[number % HOTLINE_PAGE_GROUPS];
    if (group->number != number || group->era != pages->era)
        *group = (struct hotline_page_group){.number = number, .era = pages->era};
    if (group->burst != pages->burst) {
        group->burst = pages->burst;
        group->mapped = group->resident = 0;
        learn_residence(group, 0);
    }
    return group;
}

enum hotline_page_state hotline_pages_check(struct hotline_pages *pages, uint64_t address)
{
    struct hotline_page_group *group = find_group(pages, address / GROUP_BYTES);
    const unsigned page = address / HOTLINE_PAGE_BYTES % GROUP_PAGES;
    const uint64_t bit = UINT64_C(1) << page;
    if (!(group->mapped & bit))
        learn_residence(group, page);
    if (!(group->resident & bit)) {
        group->ordinary &= ~bit;
        return group->mapped & bit ? HOTLINE_PAGE_ABSENT : HOTLINE_PAGE_FORBIDDEN;
    }
    if (!(group->ordinary & bit) && !is_ordinary(pages->tid, address))
        return HOTLINE_PAGE_FORBIDDEN;
    group->ordinary |= bit;
    return HOTLINE_PAGE_READABLE;
}
