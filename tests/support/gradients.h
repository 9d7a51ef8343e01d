/* Checks a tape's gradients against finite differences, on the CPU back end. */
#pragma once

#include "nn/net.h"

/* `pass` runs a forward pass that ends in a loss. Each parameter is nudged along its gradient and
 * in random directions. Fails the test if a slope differs, or if a parameter gets no gradient. */
void assert_gradients(wm_net *net, void (*pass)(void *context), void *context);
