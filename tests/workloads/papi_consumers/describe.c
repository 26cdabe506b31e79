/* Prints what the structures and enumerations give. With any PAPI's headers it must be the same. */
#include <papi.h>
#include <stdio.h>
#include <string.h>

static void print_event(int code)
{
    struct {
        PAPI_event_info_t info;
        char after;
    } guarded;
    const PAPI_event_info_t *info = &guarded.info;
    memset(&guarded, 'x', sizeof guarded);
    if (PAPI_get_event_info(code, &guarded.info) != PAPI_OK)
        return;
    printf("%s|%s|%s|%s|%s|%#x|%u|%s\n", info->symbol, info->long_descr, info->units, info->derived,
           info->note, info->event_type / PAPI_PRESET_BIT_MSC, info->count,
           info->count ? info->name[info->count - 1] : "");
    printf("last byte %d, next %c\n", ((const char *)(info + 1))[-1], guarded.after);
}

static void print_events(int code, int modifier)
{
    while (PAPI_enum_event(&code, modifier) == PAPI_OK)
        print_event(code);
}

static void print_component(const PAPI_component_info_t *info)
{
    printf("%s %d %d %d %d %d %d %s %d %d\n", info->name, info->disabled, info->CmpIdx,
           info->num_cntrs, info->num_native_events, info->default_domain, info->hardware_intr_sig,
           info->pmu_names[0] ? info->pmu_names[0] : "", info->hardware_intr, info->inherit);
}

int main(void)
{
    int with_masks;
    PAPI_option_t option;
    if (PAPI_library_init(PAPI_VER_CURRENT) != PAPI_VER_CURRENT ||
        PAPI_get_opt(PAPI_LIB_VERSION, NULL) != PAPI_VERSION ||
        PAPI_event_name_to_code("perf::PERF_COUNT_HW_CACHE_L1D", &with_masks) != PAPI_OK ||
        PAPI_get_opt(PAPI_COMPONENTINFO, &option) != PAPI_OK)
        return 1;
    print_component(option.cmp_info);
    for (int i = 0; i < PAPI_num_components(); i++)
        print_component(PAPI_get_component_info(i));
    print_events(PAPI_PRESET_MASK, PAPI_PRESET_ENUM_AVAIL);
    print_events(PAPI_PRESET_MASK, PAPI_PRESET_ENUM_FP);
    print_events(with_masks, PAPI_NTV_ENUM_UMASKS);
    printf("%d %d\n", PAPI_num_hwctrs(), PAPI_get_opt(PAPI_MAX_MPX_CTRS, NULL));
    const PAPI_hw_info_t *hardware = PAPI_get_hardware_info();
    printf("%d %s %d\n", hardware->totalcpus, hardware->model_string, hardware->virtualized);
    return 0;
}
