/* How regions and pauses reach the recorder under the cache simulator.
 *
 * Callgrind's counts have no times to look up in a log. So at each mark the program has it dump the
 * counts so far, and gives one of these texts as the reason, which the dump repeats. */
#ifndef HOTLINE_CHANNEL_SIMULATED_MARKS_H
#define HOTLINE_CHANNEL_SIMULATED_MARKS_H

/* In the name of the simulation's folder, and so in Valgrind's arguments. */
#define HOTLINE_SIMULATION_SIGN "/hotline-sim-"

/* In the dump of one thread. The path of the region that it enters follows, or none. */
#define HOTLINE_SIMULATED_ENTER "hotline-enter:"
/* In the dumps of all threads. */
#define HOTLINE_SIMULATED_PAUSE "hotline-pause"
#define HOTLINE_SIMULATED_RESUME "hotline-resume"
#define HOTLINE_SIMULATED_GIVE_UP "hotline-give-up" /* no more marks follow */

#define HOTLINE_SIMULATED_PATH_BYTES 2048
/* Each dump is a file and takes milliseconds, which a hot loop could not afford. */
#define HOTLINE_MOST_SIMULATED_STAYS 500  /* in one region; later ones are unknown */
#define HOTLINE_MOST_SIMULATED_DUMPS 4000 /* of a process */

#endif
