/* Written with stdio: a JSON library would be loaded into every program that uses PAPI. */
#include "papi/high/region_json.h"

#include <locale.h>
#include <string.h>
#include <wchar.h>

/* Needs a UTF-8 locale. Bytes that are not UTF-8 become U+FFFD. */
static void write_string(FILE *out, const char *text)
{
    enum {
        LAST_CODE_POINT = 0x10ffff
    };
    fputc('"', out);
    for (size_t left = strlen(text), size; left > 0; text += size, left -= size) {
        wchar_t character;
        size = mbrtowc(&character, text, left, &(mbstate_t){0});
        if (size > left || character > LAST_CODE_POINT) {
            fputs("\\ufffd", out);
            size = 1;
        } else if (character < ' ' || character == '"' || character == '\\') {
            fprintf(out, "\\u%04x", (unsigned)character);
        } else {
            fwrite(text, 1, size, out);
        }
    }
    fputc('"', out);
}

static void write_column(FILE *out, const char *name, const struct papi_region *region,
                         size_t column, size_t width)
{
    fputs(",\n          ", out);
    write_string(out, name);
    if (region->row_count == 1) {
        fprintf(out, ":\"%lld\"", region->rows[column]);
        return;
    }
    fprintf(out, ":{\n            \"region_value\":\"%lld\"", region->rows[column]);
    for (size_t row = 1; row < region->row_count; row++)
        fprintf(out, ",\n            \"read_%zu\":\"%lld\"", row,
                region->rows[row * width + column]);
    fputs("\n          }", out);
}

static void write_region(FILE *out, const struct papi_region_events *chosen,
                         const struct papi_region_log *log, size_t index)
{
    const struct papi_region *region = &log->regions.items[index];
    size_t width = PAPI_REGION_EVENTS + (size_t)chosen->count;
    /* If the parent never ended, neither did any of its own ancestors. */
    bool has_parent = region->parent != PAPI_NO_REGION && log->regions.items[region->parent].ended;
    fprintf(out, "\n        \"%zu\":{\n          \"name\":", index);
    write_string(out, region->name);
    fprintf(out, ",\n          \"parent_region_id\":\"%ld\"",
            has_parent ? region->parent : PAPI_NO_REGION);
    if (PAPI_get_hardware_info()->cpu_max_mhz > 0)
        write_column(out, "cycles", region, PAPI_REGION_CYCLES, width);
    write_column(out, "real_time_nsec", region, PAPI_REGION_REAL_NS, width);
    for (int i = 0; i < chosen->count; i++)
        write_column(out, chosen->events[i].name, region, PAPI_REGION_EVENTS + (size_t)i, width);
    fputs("\n        }", out);
}

static void write_regions(FILE *out, const struct papi_region_events *chosen,
                          struct papi_region_log *log)
{
    const char *separator = "";
    pthread_mutex_lock(&log->lock);
    for (size_t i = 0; i < log->regions.count; i++) {
        if (log->regions.items[i].ended) {
            fputs(separator, out);
            write_region(out, chosen, log, i);
            separator = ",";
        }
    }
    pthread_mutex_unlock(&log->lock);
}

static void write_heading(FILE *out, const struct papi_region_events *chosen)
{
    const PAPI_hw_info_t *hardware = PAPI_get_hardware_info();
    fprintf(out, "  \"papi_version\":\"%d.%d.%d.%d\",\n  \"cpu_info\":",
            PAPI_VERSION_MAJOR(PAPI_VERSION), PAPI_VERSION_MINOR(PAPI_VERSION),
            PAPI_VERSION_REVISION(PAPI_VERSION), PAPI_VERSION_INCREMENT(PAPI_VERSION));
    write_string(out, hardware->model_string);
    fprintf(out, ",\n  \"max_cpu_rate_mhz\":\"%d\",\n  \"min_cpu_rate_mhz\":\"%d\",\n",
            hardware->cpu_max_mhz, hardware->cpu_min_mhz);
    fputs("  \"event_definitions\":{", out);
    for (int i = 0; i < chosen->count; i++) {
        fputs(i ? ",\n    " : "\n    ", out);
        write_string(out, chosen->events[i].name);
        fprintf(out, ":{\n      \"component\":\"perf_event\",\n      \"type\":\"%s\"\n    }",
                chosen->events[i].instant ? "instant" : "delta");
    }
    fputs("\n  },\n", out);
}

void papi_region_json(FILE *out, const struct papi_region_events *chosen,
                      struct papi_region_log *logs)
{
    /* For this thread only. Without that locale, uselocale(0) changes nothing. */
    locale_t utf8 = newlocale(LC_CTYPE_MASK, "C.UTF-8", (locale_t)0);
    locale_t programs_own = uselocale(utf8);

    fputs("{\n", out);
    write_heading(out, chosen);
    fputs("  \"threads\":{", out);
    size_t thread = 0;
    for (struct papi_region_log *log = logs; log; log = log->next, thread++) {
        fprintf(out, "%s\n    \"%zu\":{\n      \"regions\":{", thread ? "," : "", thread);
        write_regions(out, chosen, log);
        fputs("\n      }\n    }", out);
    }
    fputs("\n  }\n}\n", out);

    uselocale(programs_own);
    if (utf8)
        freelocale(utf8);
}
