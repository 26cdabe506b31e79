/* PAPI 7.2 added fields in the middle of the component's description and at the end of an event's.
 * It also put three new ways to enumerate among the old ones, which moved the bits of the kinds of
 * preset. Nothing else differs among 7.0, 7.1 and 7.2. */
#include "papi/versions.h"

#include "papi/component.h"

#include <dlfcn.h>
#include <stdatomic.h>
#include <stddef.h>
#include <stdio.h>
#include <string.h>

enum {
    VERSION_7_0 = PAPI_VERSION_NUMBER(7, 0, 0, 0),
    VERSION_7_1 = PAPI_VERSION_NUMBER(7, 1, 0, 0),
    VERSION_7_2 = PAPI_VERSION_NUMBER(7, 2, 0, 0),
};

enum papi_modifier_7_2 {
    FIRST_OF_OTHER_COMPONENTS = 2,
    PRESETS_OF_CPU = 16,
    AVAILABLE_PRESETS_OF_CPU = 17,
};

#define QUALIFIERS_7_2 8

struct papi_event_info_7_2 {
    PAPI_event_info_t common;
    int num_quals;
    char quals[QUALIFIERS_7_2][PAPI_HUGE_STR_LEN];
    char quals_descrs[QUALIFIERS_7_2][PAPI_HUGE_STR_LEN];
};

#define FIELD_AT(name) offsetof(PAPI_component_info_t, name)

struct papi_component_info_7_2 {
    char before_initialized[FIELD_AT(initialized)];
    char partially_disabled_reason[PAPI_HUGE_STR_LEN];
    int partially_disabled;
    char numbers[FIELD_AT(component_type) + sizeof(int) - FIELD_AT(initialized)];
    _Alignas(char *) char from_pmu_names[sizeof(PAPI_component_info_t) - FIELD_AT(pmu_names)];
};

static atomic_int chosen[PAPI_LANGUAGE_COUNT];
static int version_of_soname = VERSION_7_0;

/* A program that starts with a high-level call never tells its version. */
__attribute__((constructor)) static void read_soname(void)
{
    Dl_info library;
    if (!dladdr(&version_of_soname, &library) || !library.dli_fname)
        return;
    const char *name = basename(library.dli_fname);
    if (strcmp(name, "libpapi.so.7.1") == 0)
        version_of_soname = VERSION_7_1;
    else if (strcmp(name, "libpapi.so.7.2") == 0)
        version_of_soname = VERSION_7_2;
}

/* Fortran shares no structures with the library, so it may also be of 5.0 to 5.7, or 6.0. */
static bool is_served(enum papi_language language, int version)
{
    if (version == VERSION_7_0 || version == VERSION_7_1 || version == VERSION_7_2)
        return true;
    return language == PAPI_LANGUAGE_FORTRAN && !(version & 0xffff) &&
           (version == PAPI_VERSION_NUMBER(6, 0, 0, 0) ||
            (PAPI_VERSION_MAJOR(version) == 5 && PAPI_VERSION_MINOR(version) <= 7));
}

static int refuse(int version, const char *reason)
{
    fprintf(stderr,
            "hotline: PAPI_library_init was given the version %d.%d (%#x), %s. Compile the program "
            "with Hotline's PAPI headers, and pass PAPI_VER_CURRENT.\n",
            PAPI_VERSION_MAJOR(version), PAPI_VERSION_MINOR(version), (unsigned)version, reason);
    return PAPI_EINVAL;
}

int papi_version_choose(enum papi_language language, int version)
{
    if (!is_served(language, version))
        return refuse(version, "but this library has the structures of 7.0, 7.1 and 7.2");
    int earlier = 0;
    if (atomic_compare_exchange_strong(&chosen[language], &earlier, version) ||
        (earlier == VERSION_7_2) == (version == VERSION_7_2))
        return PAPI_OK;
    return refuse(version, "but another part of the program uses one with other structures");
}

void papi_versions_forget(void)
{
    for (int language = 0; language < PAPI_LANGUAGE_COUNT; language++)
        chosen[language] = 0;
}

int papi_version(enum papi_language language)
{
    const int version = chosen[language];
    return version ? version : version_of_soname;
}

bool papi_version_import_modifier(enum papi_language language, int *modifier)
{
    if (papi_version(language) != VERSION_7_2 || *modifier < FIRST_OF_OTHER_COMPONENTS)
        return true;
    if (*modifier == FIRST_OF_OTHER_COMPONENTS)
        return false;
    if (*modifier == PRESETS_OF_CPU)
        *modifier = PAPI_ENUM_EVENTS;
    else if (*modifier == AVAILABLE_PRESETS_OF_CPU)
        *modifier = PAPI_PRESET_ENUM_AVAIL;
    else /* less the new ones below it */
        *modifier -= *modifier < PRESETS_OF_CPU ? 1 : 3;
    return true;
}

unsigned papi_version_export_kinds(enum papi_language language, unsigned kinds)
{
    return papi_version(language) == VERSION_7_2 ? kinds << 1 : kinds;
}

void papi_version_export_event(PAPI_event_info_t *info)
{
    info->event_type = papi_version_export_kinds(PAPI_LANGUAGE_C, info->event_type);
    if (papi_version(PAPI_LANGUAGE_C) == VERSION_7_2)
        memset(info + 1, 0, sizeof(struct papi_event_info_7_2) - sizeof *info);
}

const PAPI_component_info_t *papi_version_export_component(const PAPI_component_info_t *info)
{
    static struct papi_component_info_7_2 copies[PAPI_COMPONENT_COUNT];
    if (papi_version(PAPI_LANGUAGE_C) != VERSION_7_2)
        return info;
    struct papi_component_info_7_2 *copy = &copies[info->CmpIdx];
    const char *bytes = (const char *)info;
    memcpy(copy->before_initialized, bytes, sizeof copy->before_initialized);
    memcpy(copy->numbers, bytes + FIELD_AT(initialized), sizeof copy->numbers);
    memcpy(copy->from_pmu_names, bytes + FIELD_AT(pmu_names), sizeof copy->from_pmu_names);
    return (const void *)copy;
}
