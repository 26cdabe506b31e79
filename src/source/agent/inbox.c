#include "source/agent/inbox.h"

#include "base/array.h"
#include "base/clock.h"
#include "source/agent/bursts.h"
#include "source/agent/sharing.h"
#include "source/procfs.h"

#include <errno.h>
#include <string.h>

#define SILENCE_BEFORE_CHECK_NS (250 * HOTLINE_NS_PER_MS)
#define NAME_LIFETIME_NS HOTLINE_NS_PER_SECOND

union message {
    struct hotline_message header;
    struct hotline_sample_message sample;
    struct hotline_stack_message stack;
    struct hotline_burst_message burst;
    struct hotline_allocation_message allocation;
    struct hotline_sharing_message sharing;
    struct hotline_task_message task;
    struct hotline_mapping_message mapping;
};

static size_t slots_in_use(const struct hotline_inbox *inbox)
{
    const size_t claimed = inbox->channel.header->slots_in_use;
    return HOTLINE_MIN(claimed, HOTLINE_CHANNEL_SLOTS);
}

/* An exec ends every thread without a word from any. */
static void finish_earlier_image(struct hotline_inbox *inbox, uint32_t pid, uint64_t image_ns)
{
    for (size_t i = 0, count = slots_in_use(inbox); i < count; i++) {
        struct hotline_slot *slot = &inbox->channel.header->slots[i];
        const uint64_t began_ns = slot->image_ns;
        if (slot->pid == pid && began_ns && began_ns < image_ns) {
            slot->superseded = true;
            slot->finished = true;
        }
    }
}

static bool translate_task(struct hotline_inbox *inbox, const struct hotline_task_message *message,
                           struct hotline_change *change)
{
    if (message->header.size_bytes != sizeof *message)
        return false;
    memcpy(change->name.text, message->name, sizeof change->name.text);
    if (message->header.kind == HOTLINE_MESSAGE_NAME) {
        change->kind = HOTLINE_CHANGE_NAME;
        return true;
    }
    change->kind =
        message->header.kind == HOTLINE_MESSAGE_EXEC ? HOTLINE_CHANGE_EXEC : HOTLINE_CHANGE_FORK;
    change->tid = change->pid;
    change->parent_pid = message->parent_pid;
    inbox->heard_from_agent = true;
    finish_earlier_image(inbox, change->pid, message->time_ns);
    return true;
}

static bool translate_mapping(const struct hotline_mapping_message *message,
                              struct hotline_change *change)
{
    const size_t size = message->header.size_bytes;
    if (size <= offsetof(struct hotline_mapping_message, path) ||
        ((const char *)message)[size - 1] || message->build_id.size > HOTLINE_BUILD_ID_MAX_BYTES ||
        message->start > message->end)
        return false;
    change->kind =
        message->header.kind == HOTLINE_MESSAGE_MAP ? HOTLINE_CHANGE_MAP : HOTLINE_CHANGE_UNMAP;
    change->mapping = (struct hotline_mapping){.start = message->start,
                                               .end = message->end,
                                               .file_offset = message->file_offset,
                                               .path = message->path,
                                               .build_id = message->build_id};
    return true;
}

static bool accept_stack(const struct hotline_stack_message *message, struct hotline_sample *sample)
{
    const size_t filled_bytes =
        message->sample.header.size_bytes - offsetof(struct hotline_stack_message, bytes);
    const size_t count = message->chain_count;
    if (count && (count > filled_bytes / sizeof(uint64_t) || filled_bytes % sizeof(uint64_t)))
        return false;
    const size_t copy_bytes = filled_bytes - count * sizeof(uint64_t);
    sample->stack = (struct hotline_stack_copy){
        .registers = message->registers, .bytes = message->bytes, .size_bytes = copy_bytes};
    if (count)
        sample->chains.user = (struct hotline_call_chain){
            (const void *)(message->bytes + copy_bytes), count, count == HOTLINE_LONGEST_CHAIN};
    return true;
}

static bool accept_sample(const struct hotline_inbox *inbox,
                          const struct hotline_stack_message *whole,
                          const struct hotline_change *sender, struct hotline_collector *collector)
{
    const struct hotline_sample_message *message = &whole->sample;
    const size_t size = message->header.size_bytes;
    if (size < offsetof(struct hotline_sample_message, access) ||
        message->event >= inbox->event_count || message->weight > HOTLINE_HEAVIEST_MESSAGE)
        return false;
    struct hotline_sample sample = {.time_ns = sender->time_ns,
                                    .ip = message->ip,
                                    .weight = message->weight,
                                    .pid = sender->pid,
                                    .tid = sender->tid,
                                    .event = message->event,
                                    .in_kernel = message->in_kernel != 0,
                                    .is_modelled = inbox->modelled_events >> message->event & 1};
    if (size >= sizeof *message)
        sample.access = message->access;
    if (size >= offsetof(struct hotline_stack_message, bytes) && !accept_stack(whole, &sample))
        return false;
    hotline_collector_add_sample(collector, &sample);
    return true;
}

static bool accept_allocation(const struct hotline_allocation_message *message,
                              struct hotline_change change, struct hotline_collector *collector)
{
    if (message->header.size_bytes != sizeof *message ||
        message->stack.depth > HOTLINE_DEEPEST_ALLOCATION)
        return false;
    change.kind = HOTLINE_CHANGE_ALLOCATION;
    change.mapping.start = message->map_address;
    change.allocation = message->stack.id ? &message->stack : NULL;
    hotline_collector_add_change(collector, &change);
    return true;
}

/* `change` comes with the sender and the time filled in. */
static bool accept_message(struct hotline_inbox *inbox, const union message *message,
                           struct hotline_change change, struct hotline_collector *collector)
{
    bool valid = false;
    switch (message->header.kind) {
    case HOTLINE_MESSAGE_SAMPLE:
        return accept_sample(inbox, &message->stack, &change, collector);
    case HOTLINE_MESSAGE_BURST:
        return hotline_burst_accept(inbox->bursts, &inbox->probe, &message->burst, &change,
                                    collector);
    case HOTLINE_MESSAGE_ALLOCATION:
        return accept_allocation(&message->allocation, change, collector);
    case HOTLINE_MESSAGE_SHARING:
        return hotline_sharing_accept(inbox->bursts, &message->sharing, &change, collector);
    case HOTLINE_MESSAGE_EXEC:
    case HOTLINE_MESSAGE_FORK:
    case HOTLINE_MESSAGE_NAME:
        valid = translate_task(inbox, &message->task, &change);
        break;
    case HOTLINE_MESSAGE_MAP:
    case HOTLINE_MESSAGE_UNMAP:
        valid = translate_mapping(&message->mapping, &change);
        break;
    default:
        break;
    }
    if (valid && !inbox->ignores_changes)
        hotline_collector_add_change(collector, &change);
    return valid;
}

/* Returns whether there was any message, and leaves the time of the last in `sender`. */
static bool read_messages(struct hotline_inbox *inbox, struct hotline_slot *slot,
                          struct hotline_change *sender, struct hotline_collector *collector)
{
    const struct hotline_ring ring = hotline_channel_ring(&inbox->channel, slot);
    /* Only what is there now: all of it is from the past, and there is an end to it. */
    const uint64_t used_bytes = hotline_ring_used_bytes(&ring);
    const uint64_t waiting_bytes = HOTLINE_MIN(used_bytes, ring.capacity_bytes);
    if (!waiting_bytes)
        return false;
    const uint64_t now_ns = hotline_now_ns();
    union message message;
    for (uint64_t taken = 0; taken < waiting_bytes; taken += message.header.size_bytes) {
        if (hotline_ring_pop(&ring, &message.header, sizeof message) != HOTLINE_POP_MESSAGE) {
            inbox->saw_corruption = true;
            break;
        }
        /* Set by now, unlike at the claim. Every kind of message has its time in this place. */
        sender->tid = slot->tid;
        sender->time_ns = HOTLINE_MIN(message.sample.time_ns, now_ns);
        inbox->saw_corruption |= !accept_message(inbox, &message, *sender, collector);
    }
    return true;
}

static bool has_died(const struct hotline_slot *slot)
{
    const pid_t pid = (pid_t)slot->pid, tid = (pid_t)slot->tid;
    return pid <= 0 || ((tid ? tgkill(pid, tid, 0) : kill(pid, 0)) && errno == ESRCH);
}

static void add_change(const struct hotline_inbox *inbox, struct hotline_collector *collector,
                       struct hotline_change change, enum hotline_change_kind kind)
{
    change.kind = kind;
    if (!inbox->ignores_changes)
        hotline_collector_add_change(collector, &change);
}

static void release(struct hotline_slot *slot)
{
    slot->positions.head = slot->positions.tail = 0;
    slot->tid = 0;
    slot->image_ns = 0;
    slot->finished = slot->superseded = slot->mappings_missed = false;
    slot->pid = 0;
}

static void drain_slot(struct hotline_inbox *inbox, size_t index, uint64_t now_ns,
                       struct hotline_collector *collector)
{
    struct hotline_slot *slot = &inbox->channel.header->slots[index];
    struct hotline_slot_memory *memory = &inbox->slots[index];
    struct hotline_change sender = {.time_ns = now_ns, .pid = slot->pid};
    if (!sender.pid)
        return;
    /* Learn of the end first, so that no last message is left behind. */
    bool ended = slot->finished;
    if (!ended && now_ns - memory->checked_ns >= SILENCE_BEFORE_CHECK_NS) {
        ended = has_died(slot);
        memory->checked_ns = now_ns;
    }
    const bool missed = slot->mappings_missed && atomic_exchange(&slot->mappings_missed, false);
    const bool spoke = read_messages(inbox, slot, &sender, collector);
    sender.tid = slot->tid;
    if (spoke && !sender.tid)
        memory->process = (pid_t)sender.pid;
    if (missed)
        add_change(inbox, collector, sender, HOTLINE_CHANGE_MAPPINGS_UNKNOWN);
    if (ended) {
        if (sender.tid && !slot->superseded)
            add_change(inbox, collector, sender, HOTLINE_CHANGE_EXIT);
        *memory = (struct hotline_slot_memory){0};
        release(slot);
    } else if (spoke && sender.tid && now_ns - memory->named_ns >= NAME_LIFETIME_NS) {
        /* Threads are renamed without the agent's knowledge. A new one may not have been yet,
         * and a first thread's name may already be that of the next program. */
        memory->named_ns = memory->named_ns ? now_ns : now_ns - NAME_LIFETIME_NS;
        sender.time_ns = hotline_now_ns();
        if (sender.tid != sender.pid &&
            hotline_read_task_name(sender.pid, sender.tid, &sender.name))
            add_change(inbox, collector, sender, HOTLINE_CHANGE_NAME);
    }
}

void hotline_inbox_drain(struct hotline_inbox *inbox, struct hotline_collector *collector)
{
    const uint64_t now_ns = hotline_now_ns();
    for (size_t index = 0; index < slots_in_use(inbox); index++)
        drain_slot(inbox, index, now_ns, collector);
}

pid_t hotline_inbox_next_process(const struct hotline_inbox *inbox, size_t *index)
{
    while (*index < slots_in_use(inbox)) {
        const pid_t pid = inbox->slots[(*index)++].process;
        if (pid > 0)
            return pid;
    }
    return 0;
}

bool hotline_inbox_has_thread(const struct hotline_inbox *inbox, pid_t tid)
{
    for (size_t i = 0, count = slots_in_use(inbox); i < count; i++)
        if (inbox->channel.header->slots[i].tid == (uint32_t)tid)
            return true;
    return false;
}

size_t hotline_inbox_count_threads(const struct hotline_inbox *inbox, pid_t pid)
{
    size_t threads = 0;
    for (size_t i = 0, count = slots_in_use(inbox); i < count; i++) {
        const struct hotline_slot *slot = &inbox->channel.header->slots[i];
        threads += slot->pid == (uint32_t)pid && slot->tid && !slot->finished;
    }
    return threads;
}

const struct hotline_channel_header *hotline_inbox_accounts(struct hotline_inbox *inbox)
{
    static struct hotline_channel_header empty; /* as a constant it would take room in the file */
    const struct hotline_channel_header *header = inbox->channel.header;
    if (header->magic == HOTLINE_CHANNEL_MAGIC && header->last_magic == HOTLINE_CHANNEL_MAGIC &&
        header->slots_in_use <= HOTLINE_CHANNEL_SLOTS)
        return header;
    inbox->saw_corruption = true;
    return &empty;
}
