/* PAPI_get_opt and PAPI_set_opt, and their shorthands. */
#include "papi/component.h"
#include "papi/component_info.h"
#include "papi/library.h"
#include "papi/set_options.h"
#include "papi/versions.h"

static bool belongs_to_a_set(int option)
{
    return option == PAPI_DOMAIN || option == PAPI_GRANUL || option == PAPI_MULTIPLEX ||
           option == PAPI_INHERIT || option == PAPI_ATTACH || option == PAPI_DETACH ||
           option == PAPI_CPU_ATTACH;
}

static bool is_unsupported(int option)
{
    return option == PAPI_DATA_ADDRESS || option == PAPI_INSTR_ADDRESS ||
           option == PAPI_USER_EVENTS_FILE || option == PAPI_DEF_MPX_NS;
}

static int get_into(int option, PAPI_option_t *value, int component)
{
    switch (option) {
    case PAPI_DEBUG:
        value->debug = papi_debug;
        return PAPI_OK;
    case PAPI_DEF_ITIMER:
        value->itimer = papi_defaults.timer;
        return PAPI_OK;
    case PAPI_DEF_ITIMER_NS:
        value->itimer.ns = papi_defaults.timer.ns;
        return PAPI_OK;
    case PAPI_PRELOAD:
        value->preload = (PAPI_preload_info_t){"LD_PRELOAD", ' ', "LD_LIBRARY_PATH", ':'};
        return PAPI_OK;
    case PAPI_HWINFO:
        value->hw_info = (PAPI_hw_info_t *)PAPI_get_hardware_info();
        return value->hw_info ? PAPI_OK : PAPI_ESYS;
    case PAPI_EXEINFO:
        value->exe_info = (PAPI_exe_info_t *)PAPI_get_executable_info();
        return value->exe_info ? PAPI_OK : PAPI_ESYS;
    case PAPI_SHLIBINFO:
        value->shlib_info = (PAPI_shlib_info_t *)PAPI_get_shared_lib_info();
        return value->shlib_info ? PAPI_OK : PAPI_ESYS;
    case PAPI_COMPONENTINFO:
        value->cmp_info = (PAPI_component_info_t *)PAPI_get_component_info(component);
        return PAPI_OK;
    default:
        if (belongs_to_a_set(option))
            return papi_set_get_option(option, value);
        return is_unsupported(option) ? PAPI_ENOSUPP : PAPI_EINVAL;
    }
}

static int get(int option, PAPI_option_t *value, int component)
{
    if (!papi_is_ready && option != PAPI_DEBUG && option != PAPI_LIB_VERSION)
        return PAPI_ENOINIT;
    switch (option) {
    case PAPI_LIB_VERSION:
        return papi_version(PAPI_LANGUAGE_C);
    case PAPI_DEFDOM:
        return papi_defaults.domain;
    case PAPI_DEFGRN:
        return papi_defaults.granularity;
    case PAPI_MAX_HWCTRS:
        return papi_describe_component(component)->num_cntrs;
    case PAPI_MAX_MPX_CTRS:
        return papi_describe_component(component)->num_mpx_cntrs;
    case PAPI_CLOCKRATE:
    case PAPI_MAX_CPUS: {
        const PAPI_hw_info_t *hardware = PAPI_get_hardware_info();
        if (!hardware)
            return PAPI_ESYS;
        return option == PAPI_CLOCKRATE ? hardware->cpu_max_mhz : hardware->totalcpus;
    }
    default:
        return value ? get_into(option, value, component) : PAPI_EINVAL;
    }
}

int PAPI_get_opt(int option, PAPI_option_t *value)
{
    return PAPI_get_cmp_opt(option, value, PAPI_THE_COMPONENT);
}

int PAPI_get_cmp_opt(int option, PAPI_option_t *value, int component)
{
    const bool exists = component >= 0 && component < PAPI_COMPONENT_COUNT;
    return papi_result(exists ? get(option, value, component) : PAPI_ECMP);
}

static int set_timer(PAPI_itimer_option_t wanted)
{
    if (wanted.ns < 0)
        return PAPI_EINVAL;
    if (wanted.ns == 0)
        wanted.ns = papi_defaults.timer.ns;
    papi_defaults.timer = wanted;
    return PAPI_OK;
}

static int set(int option, const PAPI_option_t *value)
{
    if (!papi_is_ready && option != PAPI_DEBUG)
        return PAPI_ENOINIT;
    if (!value)
        return PAPI_EINVAL;
    struct papi_defaults *defaults = &papi_defaults;
    switch (option) {
    case PAPI_DEBUG:
        return papi_set_debug_option(value->debug);
    case PAPI_DEFDOM:
        if (value->defdomain.def_cidx != PAPI_THE_COMPONENT)
            return PAPI_ENOCMP;
        return papi_check_domain(value->defdomain.domain, &defaults->domain);
    case PAPI_DEFGRN:
        if (value->defgranularity.def_cidx != PAPI_THE_COMPONENT)
            return PAPI_ENOCMP;
        return papi_check_granularity(value->defgranularity.granularity, &defaults->granularity);
    case PAPI_DEF_ITIMER:
        return set_timer(value->itimer);
    case PAPI_DEF_ITIMER_NS: {
        PAPI_itimer_option_t timer = defaults->timer;
        timer.ns = value->itimer.ns;
        return set_timer(timer);
    }
    default:
        if (belongs_to_a_set(option))
            return papi_set_set_option(option, value);
        return is_unsupported(option) ? PAPI_ENOSUPP : PAPI_EINVAL;
    }
}

int PAPI_set_opt(int option, PAPI_option_t *value)
{
    return papi_result(set(option, value));
}

int PAPI_set_cmp_domain(int domain, int component)
{
    PAPI_option_t value = {.defdomain = {.def_cidx = component, .domain = domain}};
    return PAPI_set_opt(PAPI_DEFDOM, &value);
}

int PAPI_set_domain(int domain)
{
    return PAPI_set_cmp_domain(domain, PAPI_THE_COMPONENT);
}

int PAPI_set_cmp_granularity(int granularity, int component)
{
    PAPI_option_t value = {.defgranularity = {.def_cidx = component, .granularity = granularity}};
    return PAPI_set_opt(PAPI_DEFGRN, &value);
}

int PAPI_set_granularity(int granularity)
{
    return PAPI_set_cmp_granularity(granularity, PAPI_THE_COMPONENT);
}

int PAPI_num_cmp_hwctrs(int component)
{
    return PAPI_get_cmp_opt(PAPI_MAX_HWCTRS, NULL, component);
}

int PAPI_num_hwctrs(void)
{
    return PAPI_num_cmp_hwctrs(PAPI_THE_COMPONENT);
}
