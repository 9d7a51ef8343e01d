#include "base/random.h"

#include <math.h>

double wm_random_normal(wm_random *random) {
    double radius = sqrt(-2 * log(1 - wm_random_uniform(random)));
    return radius * cos(2 * M_PI * wm_random_uniform(random));
}

void wm_shuffle(wm_random *random, int32_t *values, int32_t count) {
    for (int32_t i = count - 1; i > 0; i--) {
        int32_t other = wm_random_below(random, i + 1), value = values[other];
        values[other] = values[i];
        values[i] = value;
    }
}

void wm_permutation(wm_random *random, int32_t *order, int32_t count) {
    for (int32_t i = 0; i < count; i++)
        order[i] = i;
    wm_shuffle(random, order, count);
}
