#include "event/pmu.h"

#include "base/array.h"
#include "base/descriptor.h"
#include "event/text.h"

#include <ctype.h>
#include <dirent.h>
#include <errno.h>
#include <limits.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define LINE_BYTES 1024
#define CONFIG_BITS 64

static const char kernel_directory[] = "/sys/bus/event_source/devices";
const char *hotline_pmu_directory = kernel_directory;

/* Extends `path` by its entry that is called `name`, in whatever letter case. */
static bool descend(char path[PATH_MAX], const char *name)
{
    DIR *directory = hotline_open_folder(path);
    if (!directory)
        return false;
    const struct dirent *entry;
    do
        entry = readdir(directory);
    while (entry && strcasecmp(entry->d_name, name) != 0);
    const bool found = entry != NULL;
    if (found)
        hotline_event_append(path, PATH_MAX, "/%s", entry->d_name);
    closedir(directory);
    return found;
}

static bool read_line(const struct hotline_pmu *pmu, const char *folder, const char *name,
                      char line[LINE_BYTES])
{
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/%s/%s", hotline_pmu_directory, pmu->name, folder);
    FILE *file = descend(path, name) ? hotline_open_to_read(path) : NULL;
    if (!file)
        return false;
    const bool found = fgets(line, LINE_BYTES, file) != NULL;
    fclose(file);
    return found;
}

/* Takes the next range from a list such as "0-7,32". */
static bool next_range(char **list, unsigned long *first, unsigned long *last)
{
    if (!isdigit((unsigned char)**list))
        return false;
    *first = *last = strtoul(*list, list, 10);
    if (**list == '-')
        *last = strtoul(*list + 1, list, 10);
    *list += **list == ',';
    return true;
}

static bool load(const char *name, struct hotline_pmu *pmu)
{
    char line[LINE_BYTES];
    if (snprintf(pmu->name, sizeof pmu->name, "%s", name) >= (int)sizeof pmu->name ||
        !read_line(pmu, ".", "type", line))
        return false;
    pmu->type = (uint32_t)strtoul(line, NULL, 10);
    /* Only core PMUs have "cpus"; those of a whole socket have "cpumask". */
    const bool lists_cpus = read_line(pmu, ".", "cpus", line);
    pmu->is_core = lists_cpus || pmu->type == PERF_TYPE_RAW;
    memset(&pmu->cpus, lists_cpus ? 0 : 0xff, sizeof pmu->cpus);
    char *list = line;
    for (unsigned long cpu, last; lists_cpus && next_range(&list, &cpu, &last);)
        for (; cpu <= last && cpu < CPU_SETSIZE; cpu++)
            CPU_SET(cpu, &pmu->cpus);
    return true;
}

static int by_type(const void *a, const void *b)
{
    const struct hotline_pmu *left = a, *right = b;
    return HOTLINE_COMPARE(left->type, right->type);
}

/* False if it could not even read the software PMU, which every kernel has. */
static bool read_core_pmus(struct hotline_core_pmus *cores)
{
    bool is_readable = false;
    cores->count = 0;
    DIR *directory = hotline_open_folder(hotline_pmu_directory);
    if (!directory)
        return false;
    for (const struct dirent *entry;
         cores->count < HOTLINE_MAX_CORE_PMUS && (entry = readdir(directory));) {
        struct hotline_pmu *pmu = &cores->items[cores->count];
        if (!load(entry->d_name, pmu))
            continue;
        is_readable |= pmu->type == PERF_TYPE_SOFTWARE;
        if (pmu->is_core && CPU_COUNT(&pmu->cpus))
            cores->count++;
    }
    closedir(directory);
    qsort(cores->items, cores->count, sizeof cores->items[0], by_type);
    return is_readable;
}

/* Naming or opening any event asks, and reading takes a dozen system calls for each PMU. */
void hotline_core_pmus(struct hotline_core_pmus *cores)
{
    static struct hotline_core_pmus known;
    static atomic_bool is_claimed, is_known;
    if (hotline_pmu_directory != kernel_directory) {
        read_core_pmus(cores);
    } else if (is_known) {
        *cores = known;
    } else if (read_core_pmus(cores) && !atomic_exchange(&is_claimed, true)) {
        known = *cores;
        is_known = true;
    }
}

bool hotline_pmu_find(const char *name, struct hotline_pmu *pmu)
{
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s", hotline_pmu_directory);
    return descend(path, name) && load(strrchr(path, '/') + 1, pmu);
}

bool hotline_lacks_counters(void)
{
    struct hotline_core_pmus cores;
    struct hotline_pmu software;
    hotline_core_pmus(&cores);
    return !cores.count && hotline_pmu_find("software", &software);
}

bool hotline_pmu_has_event(const struct hotline_pmu *pmu, const char *name)
{
    char line[LINE_BYTES];
    return read_line(pmu, "events", name, line);
}

bool hotline_pmu_capability(const struct hotline_pmu *pmu, const char *name, char *text,
                            size_t size_bytes)
{
    char line[LINE_BYTES];
    if (!read_line(pmu, "caps", name, line))
        return false;
    snprintf(text, size_bytes, "%s", hotline_event_trim(line));
    return true;
}

static __u64 *config_named(const char *name, struct perf_event_attr *attr)
{
    return strcasecmp(name, "config") == 0    ? &attr->config
           : strcasecmp(name, "config1") == 0 ? &attr->config1
           : strcasecmp(name, "config2") == 0 ? &attr->config2
                                              : NULL;
}

/* Spreads the value over the bits of a format such as "config:0-7,32-35". */
static bool deposit(char *format, uint64_t value, struct perf_event_attr *attr)
{
    __u64 *config = config_named(strsep(&format, ":"), attr);
    if (!config || !format)
        return false;
    for (unsigned long bit, last; next_range(&format, &bit, &last);)
        for (; bit <= last && bit < CONFIG_BITS; bit++, value >>= 1)
            *config = (*config & ~(1ULL << bit)) | (value & 1) << bit;
    return value == 0;
}

static bool parse_value(const char *text, uint64_t *value)
{
    char *end;
    errno = 0;
    *value = strtoull(text, &end, strncasecmp(text, "0x", 2) == 0 ? 16 : 10);
    return isdigit((unsigned char)*text) && !*end && !errno;
}

static bool set_field(const struct hotline_pmu *pmu, char *term, struct perf_event_attr *attr,
                      struct hotline_error *error)
{
    const char *name = hotline_event_trim(strsep(&term, "="));
    const char *text = term ? hotline_event_trim(term) : "1";
    char format[LINE_BYTES];
    if (config_named(name, attr))
        snprintf(format, sizeof format, "%s:0-63", name);
    else if (!read_line(pmu, "format", name, format))
        return hotline_fail(error, HOTLINE_ERROR_NOT_FOUND,
                            "the PMU %s has no event or term '%s'; %s/%s lists them under "
                            "events and format",
                            pmu->name, name, hotline_pmu_directory, pmu->name);
    uint64_t value;
    if (!parse_value(text, &value))
        return hotline_fail(error, HOTLINE_ERROR_INVALID,
                            "%s=%s is not valid: it takes a decimal number, or 0x and a "
                            "hexadecimal one",
                            name, text);
    return deposit(format, value, attr) ||
           hotline_fail(error, HOTLINE_ERROR_INVALID, "%s=%s does not fit that field of %s", name,
                        text, pmu->name);
}

static bool take_term(const struct hotline_pmu *pmu, char *term, struct perf_event_attr *attr,
                      struct hotline_error *error)
{
    char fields[LINE_BYTES];
    if (!read_line(pmu, "events", term, fields))
        return set_field(pmu, term, attr, error);
    for (char *rest = fields; rest;)
        if (!set_field(pmu, strsep(&rest, ","), attr, error))
            return false;
    return true;
}

bool hotline_pmu_encode(const struct hotline_pmu *pmu, const char *terms,
                        struct perf_event_attr *attr, struct hotline_error *error)
{
    attr->type = pmu->type;
    attr->config = attr->config1 = attr->config2 = 0;
    char copy[HOTLINE_EVENT_NAME_BYTES];
    snprintf(copy, sizeof copy, "%s", terms);
    for (char *rest = copy; rest;) {
        char *term = strsep(&rest, ":");
        if (*term && !take_term(pmu, term, attr, error))
            return false;
    }
    return true;
}
