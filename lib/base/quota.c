#include "base/quota.h"

#include <glib.h>
#include <math.h>

/* Empty if the group has no such file. */
static char *setting_of(const char *mount, const char *group, const char *name) {
    g_autofree char *path = g_build_filename(mount, group, name, NULL);
    char *text;
    return g_file_get_contents(path, &text, NULL, NULL) ? text : g_strdup("");
}

/* Version 2 of cgroups has the quota and its period in one file, and version 1 in two. */
static double quota_of(const char *mount, const char *group) {
    g_autofree char *both = setting_of(mount, group, "cpu.max");
    g_autofree char *quota = setting_of(mount, group, "cpu.cfs_quota_us");
    g_autofree char *period = setting_of(mount, group, "cpu.cfs_period_us");
    g_autofree char *text = g_strconcat(both, quota, period, NULL);
    char *rest;
    double allowed = g_ascii_strtod(text, &rest);
    return allowed > 0 ? allowed / g_ascii_strtod(rest, NULL) : INFINITY;
}

double wm_cpu_quota(const char *root) {
    g_autofree char *listing = setting_of(root, "proc/self", "cgroup");
    g_auto(GStrv) lines = g_strsplit(listing, "\n", -1);
    double cpus = INFINITY;
    for (char **line = lines; *line; line++) {
        g_auto(GStrv) fields = g_strsplit(*line, ":", 3); /* number, controllers, group */
        if (g_strv_length(fields) < 3)
            continue;
        g_autofree char *mount = g_build_filename(root, "sys/fs/cgroup", fields[1], NULL);
        char *group = fields[2];
        for (char *end = group + strlen(group); end; end = strrchr(group, '/')) {
            *end = '\0';
            cpus = fmin(cpus, quota_of(mount, group));
        }
    }
    return cpus;
}
