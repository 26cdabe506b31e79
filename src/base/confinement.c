#include "base/confinement.h"

#include "base/descriptor.h"

#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>

/* 0 before Linux 5.9, and without /proc. */
static int seccomp_filter_count(void)
{
    static const char key[] = "Seccomp_filters:";
    FILE *status = hotline_open_to_read("/proc/self/status");
    if (!status)
        return 0;
    int count = 0;
    for (char line[64]; fgets(line, sizeof line, status);)
        if (strncmp(line, key, strlen(key)) == 0)
            count = (int)strtol(line + strlen(key), NULL, 10);
    fclose(status);
    return count;
}

int hotline_confinement(void)
{
    const int mode = prctl(PR_GET_SECCOMP, 0, 0, 0, 0);
    if (mode <= 0)
        return 0;
    const bool is_unprivileged = prctl(PR_GET_NO_NEW_PRIVS, 0, 0, 0, 0) > 0;
    return 2 * (mode + seccomp_filter_count()) + is_unprivileged;
}
