#include "eval/curves.h"

bool wm_next_curve(wm_section *model, size_t *cursor, wm_curve *curve) {
    while (*cursor < model->fields.count) {
        const char *loss = model->fields.at[(*cursor)++].name;
        if (!g_pattern_match_simple("curve/*/loss", loss))
            continue;
        size_t length = strlen(loss) - strlen("curve//loss");
        char *net = wm_keep_new(&model->kept, char, length + 1);
        g_strlcpy(net, loss + strlen("curve/"), length + 1);
        curve->net = net;
        g_autofree char *mrr = g_strdup_printf("curve/%s/mrr", net);
        g_autofree char *best = g_strdup_printf("curve/%s/best", net);
        curve->epochs = wm_get_count(model, loss);
        curve->loss = wm_get(model, loss, WM_F64, curve->epochs);
        curve->mrr = wm_get(model, mrr, WM_F64, curve->epochs);
        curve->best = (int32_t)wm_get_int(model, best, 1, curve->epochs);
        return !model->fault;
    }
    return false;
}
