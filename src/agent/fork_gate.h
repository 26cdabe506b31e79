/* Keeps a fork from copying the loader's lock while only the agent holds it.
 *
 * Any number of threads may be inside, as one may come from a dl_iterate_phdr callback with the
 * loader's lock held already. It is not a pthread_rwlock_t, which a forked child cannot unlock. */
#ifndef HOTLINE_AGENT_FORK_GATE_H
#define HOTLINE_AGENT_FORK_GATE_H

void hotline_fork_gate_enter(void);
void hotline_fork_gate_leave(void);

/* Before a fork. Gives up after a second, because those inside may be waiting for this very
 * thread, if it forks from a dl_iterate_phdr callback or a signal handler. */
void hotline_fork_gate_close(void);
void hotline_fork_gate_open_in_parent(void);
void hotline_fork_gate_open_in_child(void);

#endif
