/* Fortran: what there is to know about events, the machine and the process. */
#include "papi/component.h"
#include "papi/event_info.h"
#include "papi/fortran/routine.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

PAPI_FORTRAN(query_event, QUERY_EVENT, const int *code, int *status)
{
    *status = PAPI_query_event(*code);
}

PAPI_FORTRAN(query_named_event, QUERY_NAMED_EVENT, const char *name, int *status,
             papi_fortran_length length)
{
    *status = PAPI_query_named_event(PAPI_FORTRAN_TEXT(name, length));
}

PAPI_FORTRAN(enum_event, ENUM_EVENT, int *code, const int *modifier, int *status)
{
    *status = papi_next_event(PAPI_LANGUAGE_FORTRAN, code, *modifier, PAPI_THE_COMPONENT);
}

PAPI_FORTRAN(event_name_to_code, EVENT_NAME_TO_CODE, const char *name, int *code, int *status,
             papi_fortran_length length)
{
    *status = PAPI_event_name_to_code(PAPI_FORTRAN_TEXT(name, length), code);
}

PAPI_FORTRAN(event_code_to_name, EVENT_CODE_TO_NAME, const int *code, char *name, int *status,
             papi_fortran_length length)
{
    char text[PAPI_HUGE_STR_LEN] = "";
    *status = PAPI_event_code_to_name(*code, text);
    papi_fortran_export(name, length, text);
}

PAPI_FORTRAN(get_event_info, GET_EVENT_INFO, const int *code, char *symbol, char *description,
             char *label, int *count, char *note, int *flags, int *status,
             papi_fortran_length symbol_length, papi_fortran_length description_length,
             papi_fortran_length label_length, papi_fortran_length note_length)
{
    PAPI_event_info_t info;
    if ((*status = papi_describe_event(*code, &info)) != PAPI_OK)
        return;
    papi_fortran_export(symbol, symbol_length, info.symbol);
    papi_fortran_export(description, description_length, info.long_descr);
    papi_fortran_export(label, label_length, info.short_descr);
    papi_fortran_export(note, note_length, info.note);
    *count = (int)info.count;
    *flags = (int)papi_version_export_kinds(PAPI_LANGUAGE_FORTRAN, info.event_type);
}

/** PAPIF_get_clockrate stores the `cpu_max_mhz` of PAPI_get_hardware_info. */
PAPI_FORTRAN(get_clockrate, GET_CLOCKRATE, int *mhz)
{
    *mhz = PAPI_get_hardware_info()->cpu_max_mhz;
}

PAPI_FORTRAN(get_hardware_info, GET_HARDWARE_INFO, int *cpus_in_node, int *nodes, int *cpus,
             int *vendor, char *vendor_name, int *model, char *model_name, float *revision,
             float *mhz, papi_fortran_length vendor_length, papi_fortran_length model_length)
{
    const PAPI_hw_info_t *info = PAPI_get_hardware_info();
    *cpus_in_node = info->ncpu;
    *nodes = info->nnodes;
    *cpus = info->totalcpus;
    *vendor = info->vendor;
    *model = info->model;
    *revision = info->revision;
    *mhz = info->mhz;
    papi_fortran_export(vendor_name, vendor_length, info->vendor_string);
    papi_fortran_export(model_name, model_length, info->model_string);
}

/** PAPIF_get_exe_info stores the fields of PAPI_get_executable_info. */
PAPI_FORTRAN(get_exe_info, GET_EXE_INFO, char *path, char *name, long long *text_start,
             long long *text_end, long long *data_start, long long *data_end, long long *bss_start,
             long long *bss_end, int *status, papi_fortran_length path_length,
             papi_fortran_length name_length)
{
    const PAPI_exe_info_t *info = PAPI_get_executable_info();
    const PAPI_address_map_t *map = &info->address_info;
    papi_fortran_export(path, path_length, info->fullname);
    papi_fortran_export(name, name_length, map->name);
    *text_start = (intptr_t)map->text_start;
    *text_end = (intptr_t)map->text_end;
    *data_start = (intptr_t)map->data_start;
    *data_end = (intptr_t)map->data_end;
    *bss_start = (intptr_t)map->bss_start;
    *bss_end = (intptr_t)map->bss_end;
    *status = PAPI_OK;
}

/** `values` has PAPIF_DMEM_MAXVAL elements, with indexes such as PAPIF_DMEM_RESIDENT. */
PAPI_FORTRAN(get_dmem_info, GET_DMEM_INFO, PAPI_dmem_info_t *values, int *status)
{
    *status = PAPI_get_dmem_info(values);
}

/* A pointer does not fit an INTEGER, so the only kind of device has the handle 0. */
static void *_Atomic device_kind;

PAPI_FORTRAN(enum_dev_type, ENUM_DEV_TYPE, const int *filter, int *handle, int *status)
{
    void *kind;
    if ((*status = PAPI_enum_dev_type(*filter, &kind)) == PAPI_OK) {
        device_kind = kind;
        *handle = 0;
    }
}

PAPI_FORTRAN(get_dev_type_attr, GET_DEV_TYPE_ATTR, const int *handle,
             const PAPI_dev_type_attr_e *attribute, int *number, char *string, int *status,
             papi_fortran_length length)
{
    bool is_text = *attribute == PAPI_DEV_TYPE_ATTR__CHAR_NAME ||
                   *attribute == PAPI_DEV_TYPE_ATTR__CHAR_STATUS;
    const char *text = "";
    *status = PAPI_get_dev_type_attr(*handle == 0 ? device_kind : NULL, *attribute,
                                     is_text ? (void *)&text : number);
    if (is_text)
        papi_fortran_export(string, length, text);
}

/** An attribute is stored in `number` or in `string`, by its type. */
PAPI_FORTRAN(get_dev_attr, GET_DEV_ATTR, const int *handle, const int *device,
             const PAPI_dev_attr_e *attribute, int *number, char *string, int *status,
             papi_fortran_length length)
{
    bool is_text = *attribute == PAPI_DEV_ATTR__CPU_CHAR_NAME;
    const char *text = "";
    *status = PAPI_get_dev_attr(*handle == 0 ? device_kind : NULL, *device, *attribute,
                                is_text ? (void *)&text : number);
    if (is_text)
        papi_fortran_export(string, length, text);
}
