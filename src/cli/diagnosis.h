/* hotline doctor's reasoning: from facts to findings and remedies. It looks at nothing itself. */
#ifndef HOTLINE_CLI_DIAGNOSIS_H
#define HOTLINE_CLI_DIAGNOSIS_H

#include "cli/debug_info.h"
#include "cli/machine_facts.h"

#define HOTLINE_FINDING_BYTES 512

enum hotline_check_verdict {
    HOTLINE_VERDICT_OK,
    HOTLINE_VERDICT_LIMITED,
    HOTLINE_VERDICT_UNKNOWN, /* another obstacle hides it */
};

enum hotline_topic {
    HOTLINE_TOPIC_COUNTERS,
    HOTLINE_TOPIC_PARANOID,
    HOTLINE_TOPIC_SECCOMP,
    HOTLINE_TOPIC_LOCKED_MEMORY,
    HOTLINE_TOPIC_WALL,
    HOTLINE_TOPIC_VALGRIND,
    HOTLINE_TOPIC_COUNT,
};

enum hotline_optional_library {
    HOTLINE_LIBRARY_ZYDIS,
    HOTLINE_LIBRARY_PROTOBUF_C,
    HOTLINE_LIBRARY_NCURSES,
    HOTLINE_LIBRARY_COUNT,
};

struct hotline_finding {
    const char *topic;
    enum hotline_check_verdict verdict;
    char text[HOTLINE_FINDING_BYTES];
    char remedy[HOTLINE_FINDING_BYTES]; /* may be empty, unless the verdict is "limited" */
};

struct hotline_finding hotline_diagnose(const struct hotline_machine_facts *machine,
                                        enum hotline_topic topic);
struct hotline_finding hotline_diagnose_missing(enum hotline_optional_library library);
struct hotline_finding hotline_diagnose_c_library(enum hotline_debug_check info);
struct hotline_finding hotline_diagnose_program(enum hotline_debug_check info);

/* One sentence on how `hotline record` will sample CPU time. */
const char *hotline_diagnose_recording(const struct hotline_machine_facts *machine);

#endif
