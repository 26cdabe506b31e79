#include "agent/agent.h"

#include <link.h>
#include <sys/prctl.h>
#include <unistd.h>

/* The agent's code lies between this and its dynamic section. */
extern const char __ehdr_start[] __attribute__((visibility("hidden")));

struct hotline_agent hotline_agent;
HOTLINE_THREAD_LOCAL struct hotline_agent_thread *hotline_this_thread;
HOTLINE_THREAD_LOCAL volatile uintptr_t hotline_delayed_tick_ip;

bool hotline_agent_owns_process(void)
{
    return hotline_agent.loaded && getpid() == hotline_agent.pid;
}

bool hotline_agent_has_code(uintptr_t ip)
{
    return ip >= (uintptr_t)__ehdr_start && ip < (uintptr_t)_DYNAMIC;
}

bool hotline_agent_is_recording(void)
{
    return hotline_agent.slot && !hotline_agent.channel.header->closed;
}

void hotline_agent_fall_short(enum hotline_shortfall shortfall)
{
    hotline_agent.channel.header->shortfalls[shortfall]++;
}

void hotline_agent_announce(struct hotline_slot *slot, enum hotline_message_kind kind,
                            uint64_t time_ns, pid_t parent)
{
    struct hotline_task_message message = {
        .header = {sizeof message, kind}, .time_ns = time_ns, .parent_pid = (uint32_t)parent};
    if (!hotline_agent.has_filter)
        prctl(PR_GET_NAME, message.name);
    else if (kind == HOTLINE_MESSAGE_NAME)
        return; /* the recorder also reads names from /proc */
    hotline_channel_send(&hotline_agent.channel, slot, &message.header);
}
