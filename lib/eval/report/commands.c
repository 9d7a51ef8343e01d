/* The commands that made each section, rebuilt from its header. A header holds no paths, so files
 * are named after digests. */
#include "eval/report/parts.h"

static void append_word(GString *line, const char *word) {
    static const char PLAIN[] = G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "-_.,/:=@";
    g_autofree char *quoted = *word && !word[strspn(word, PLAIN)] ? NULL : g_shell_quote(word);
    g_string_append_printf(line, " %s", quoted ? quoted : word);
}

/* Options with a dot are those of a stage upstream. */
static void append_options(GString *line, const wm_settings *options) {
    for (const wm_setting *option = options->at; option < options->at + options->count; option++) {
        if (strchr(option->name, '.') || g_str_equal(option->name, "shard"))
            continue;
        for (guint i = 0; i < option->values->len; i++) {
            g_string_append_printf(line, " --%s", option->name);
            if (!g_str_equal(option->values->pdata[i], "yes"))
                append_word(line, option->values->pdata[i]);
        }
    }
}

static void append_command(GString *text, const wm_section *section, const char *made) {
    g_string_append(text, section->tool);
    append_options(text, &section->options);
    if (section->kind == WM_RANKING && !wm_settings_get(&section->parents, "model"))
        g_string_append(text, " --import TABLE");
    g_string_append_printf(text, " -o %s-%.6s.mp", WM_KINDS[section->kind].name, made);
    for (int i = 0; i < section->parents.count; i++) {
        const wm_setting *kind = &section->parents.at[i];
        for (guint j = 0; j < kind->values->len; j++)
            g_string_append_printf(text, " %s-%.6s.mp", kind->name, (char *)kind->values->pdata[j]);
    }
    g_string_append(text, section->kind == WM_DATASET ? " TABLE\n" : "\n");
}

static void write_block(const char *text, FILE *file) {
    g_autofree char *escaped = wm_markup_escape(text, WM_AS_HTML);
    fprintf(file, "<pre>%s</pre>\n", escaped);
}

void wm_report_commands(const wm_report *report, FILE *file) {
    g_autoptr(GString) text = g_string_new(NULL);
    for (int kind = 0; kind < WM_RANKING; kind++)
        for (size_t i = 0; i < report->sections->count; i++)
            if ((int)report->sections->at[i]->kind == kind)
                append_command(text, report->sections->at[i], report->sections->at[i]->digest);
    int number = 0;
    for (size_t s = 0; report->comparison && s < report->comparison->systems.count; s++) {
        const wm_runs *runs = &report->comparison->systems.at[s].runs;
        for (size_t r = 0; r < runs->count; r++) {
            g_autofree char *made = g_strdup_printf("%d", ++number);
            append_command(text, runs->at[r]->opening, made);
        }
    }
    fputs("<section id=\"commands\"><h2>Commands</h2>\n", file);
    if (report->commands)
        write_block(report->commands, file);
    fputs("<p>From the sections' headers, which hold neither file names nor the options that say "
          "how a table was saved. Waymark " WM_VERSION ".</p>\n",
          file);
    write_block(text->str, file);
    fputs("</section>\n", file);
}
