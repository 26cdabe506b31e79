#ifndef HOTLINE_AGENT_STACK_COPY_H
#define HOTLINE_AGENT_STACK_COPY_H

#include "agent/agent.h"

/* Sends the sample with the interrupted registers and a copy of the stack. False if that does not
 * fit the ring, or would take the room that samples without a stack may need. */
HOTLINE_SIGNAL_SAFE bool hotline_send_with_stack(const struct hotline_agent_thread *thread,
                                                 const struct hotline_sample_message *sample,
                                                 const ucontext_t *context);

#endif
