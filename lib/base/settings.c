#include "base/settings.h"

const wm_setting *wm_settings_find(const wm_settings *settings, const char *name) {
    for (int i = 0; i < settings->count; i++)
        if (g_str_equal(settings->at[i].name, name))
            return &settings->at[i];
    return NULL;
}

const char *wm_settings_get(const wm_settings *settings, const char *name) {
    const wm_setting *setting = wm_settings_find(settings, name);
    return setting ? setting->values->pdata[setting->values->len - 1] : NULL;
}

static GPtrArray *values_of(wm_settings *settings, const char *name) {
    const wm_setting *setting = wm_settings_find(settings, name);
    if (setting)
        return setting->values;
    GPtrArray *values = g_ptr_array_new_with_free_func(g_free);
    settings->at = g_renew(wm_setting, settings->at, settings->count + 1);
    settings->at[settings->count++] = (wm_setting){g_strdup(name), values};
    return values;
}

void wm_settings_add(wm_settings *settings, const char *name, const char *value) {
    g_ptr_array_add(values_of(settings, name), g_strdup(value));
}

void wm_settings_set(wm_settings *settings, const char *name, const char *value) {
    GPtrArray *values = values_of(settings, name);
    g_ptr_array_add(values, g_strdup(value));
    g_ptr_array_remove_range(values, 0, values->len - 1);
}

void wm_settings_copy(wm_settings *to, const wm_settings *from) {
    for (int i = 0; i < from->count; i++)
        wm_settings_set(to, from->at[i].name, wm_settings_get(from, from->at[i].name));
}

void wm_settings_clear(wm_settings *settings) {
    for (int i = 0; i < settings->count; i++) {
        g_free(settings->at[i].name);
        g_ptr_array_unref(settings->at[i].values);
    }
    g_free(settings->at);
    *settings = (wm_settings){0};
}
