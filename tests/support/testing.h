/* cmocka, with the headers that it needs before it. */
#pragma once

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#define TEST(name) static void name(void **state __attribute__((unused)))

/* cmocka's assert_float_equal takes NaN for equal to anything. */
#define assert_within(got, wanted, tolerance) \
    assert_true(__builtin_fabs((double)(got) - (wanted)) <= (tolerance))
