#include "base/lines.h"

#include <errno.h>

enum { CELLS_AT_ONCE = 1 << 15 };

void wm_write_lines(FILE *file, size_t things, size_t cells, wm_composer *compose,
                    const void *context) {
    size_t step = CELLS_AT_ONCE / MAX(cells, 1) + 1;
    int failure = 0; /* each thread has an errno of its own */
#pragma omp parallel if (things > step)
    {
        g_autoptr(GString) text = g_string_new(NULL);
#pragma omp for ordered schedule(dynamic)
        for (size_t first = 0; first < things; first += step) {
            g_string_truncate(text, 0);
            size_t end = g_atomic_int_get(&failure) ? first : MIN(first + step, things);
            for (size_t thing = first; thing < end; thing++)
                compose(context, thing, text);
#pragma omp ordered
            if (fwrite(text->str, 1, text->len, file) < text->len)
                g_atomic_int_set(&failure, errno);
        }
    }
    errno = failure ?: errno;
}
