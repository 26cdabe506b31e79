/* The commands that hotline-measure runs. argv[0] is the command's name. */
#ifndef HOTLINE_CLI_COMMANDS_H
#define HOTLINE_CLI_COMMANDS_H

enum hotline_command_status {
    HOTLINE_COMMAND_OK,
    HOTLINE_COMMAND_FAILED,
    HOTLINE_COMMAND_USAGE,
};

int hotline_doctor_main(int argc, char **argv);
int hotline_events_main(int argc, char **argv);
int hotline_record_main(int argc, char **argv);
int hotline_stat_main(int argc, char **argv);

#endif
