/* The tests of the kernel interface. Each checks the back end that the rig is using. */
#pragma once

#define KERNEL_TESTS(X)    \
    X(test_memory)         \
    X(test_product)        \
    X(test_sparse_product) \
    X(test_gather)         \
    X(test_sum_rows)       \
    X(test_fill)           \
    X(test_combine)        \
    X(test_activate)       \
    X(test_recur)          \
    X(test_attend)         \
    X(test_pool)           \
    X(test_fuse)           \
    X(test_classify)       \
    X(test_listwise_loss)  \
    X(test_logistic)       \
    X(test_adam)           \
    X(test_select)         \
    X(test_predict)        \
    X(test_ensemble_top_k)

#define KERNEL_TEST(name) void name(void **state __attribute__((unused)))

#define DECLARE(name) KERNEL_TEST(name);
KERNEL_TESTS(DECLARE)
#undef DECLARE
