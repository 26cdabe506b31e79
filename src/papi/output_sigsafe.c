#include "papi/output.h"

static void add_count(const struct papi_sender *sender, int id, int64_t value)
{
    hotline_papi_requests_of(&sender->channel)->events[id].counted += value;
}

void papi_send_sample(struct hotline_counters_observer *observer, size_t event,
                      const struct hotline_perf_sample *sample)
{
    struct papi_sender *sender = (struct papi_sender *)observer;
    const int id = sender->events[event].id;
    if (id == PAPI_NOT_RECORDED || sender->channel.header->closed)
        return;
    const struct hotline_sample_message message = {
        .header = {offsetof(struct hotline_sample_message, access), HOTLINE_MESSAGE_SAMPLE},
        .time_ns = sample->time_ns,
        .ip = sample->ip,
        .weight = sample->weight,
        .event = (uint32_t)id,
        .in_kernel = sample->in_kernel};
    sender->events[event].advance += (int64_t)sample->weight;
    add_count(sender, id, (int64_t)sample->weight);
    if (!papi_sender_has_slot(sender) ||
        !hotline_channel_send(&sender->channel, sender->slot, &message.header))
        papi_send_loss(observer, event, 1);
}

void papi_send_loss(struct hotline_counters_observer *observer, size_t event, uint64_t samples)
{
    const struct papi_sender *sender = (struct papi_sender *)observer;
    if (sender->events[event].id != PAPI_NOT_RECORDED)
        sender->channel.header->lost_samples[sender->events[event].id] += samples;
}

void papi_send_count(struct hotline_counters_observer *observer, size_t event, int64_t value)
{
    struct papi_sender *sender = (struct papi_sender *)observer;
    struct papi_sent_event *sent = &sender->events[event];
    if (sent->id != PAPI_NOT_RECORDED)
        add_count(sender, sent->id, value - atomic_exchange(&sent->advance, 0));
}
