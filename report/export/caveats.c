#include "export/caveats.h"

#include "view/text.h"

char *hotline_export_event_name(const struct hotline_profile_event *event)
{
    const bool needs_mark =
        event->record.method == HOTLINE_METHOD_SIMULATED && !g_strrstr(event->label, "simulated");
    g_autofree char *name = g_strconcat(event->label, needs_mark ? ":simulated" : "", NULL);
    return hotline_text_printable(name);
}

void hotline_export_add_facts(GPtrArray *caveats, const struct hotline_profile_event *event,
                              const struct hotline_account *account)
{
    g_autofree char *name = hotline_export_event_name(event);
    struct hotline_account_text words;
    hotline_account_describe(account, &words);
    for (size_t i = 0; i < words.fact_count; i++)
        g_ptr_array_add(caveats, g_strdup_printf("%s: %s", name, words.facts[i].sentence));
}

GPtrArray *hotline_export_caveats(const struct hotline_profile *profile, const GPtrArray *warnings)
{
    GPtrArray *caveats = g_ptr_array_new_with_free_func(g_free);
    for (guint i = 0; i < profile->caveats->len; i++)
        g_ptr_array_add(caveats, hotline_text_printable(profile->caveats->pdata[i]));
    for (guint i = 0; i < profile->warnings->len; i++)
        g_ptr_array_add(caveats, hotline_text_printable(profile->warnings->pdata[i]));
    for (guint i = 0; warnings && i < warnings->len; i++)
        g_ptr_array_add(caveats, hotline_text_printable(warnings->pdata[i]));
    return caveats;
}
