#include "check.h"

#include "common/base/linalg.h"
#include "common/base/memory.h"
#include "master/search/numerics/warp.h"

enum { DIM = 3, COUNT = 30 };
static const double slope[DIM] = {0.3, -0.2, 0.1};
static const double hessian[DIM * DIM] = {2, 0.5, 0, 0.5, 1, -0.3, 0, -0.3, 3};

static double quadratic(const double *offset) {
    double pushed[DIM];
    matrix_apply(DIM, DIM, hessian, offset, pushed);
    return vector_dot(DIM, slope, offset) + vector_dot(DIM, offset, pushed) / 2;
}

/* Random samples, or ones that never leave the plane of the first two parameters. */
static struct taylor_gp place(bool in_a_plane, double *values) {
    struct taylor_gp gp = {0};
    struct rng rng = rng_make(1, 0);
    taylor_gp_resize(&gp, DIM, COUNT);
    for (size_t i = 0; i < (size_t)COUNT * DIM; i++)
        gp.offsets[i] = in_a_plane && i % DIM == 2 ? 0 : 2 * rng_uniform(&rng) - 1;
    for (size_t i = 0; i < COUNT; i++)
        values[i] = quadratic(gp.offsets + i * DIM);
    double axes[DIM * DIM];
    matrix_set_identity(DIM, axes, 1);
    taylor_gp_place(&gp, axes);
    assert_true(taylor_gp_factor(&gp, 1e-3, 0));
    return gp;
}

static void a_quadratic_is_recovered(void **state) {
    (void)state;
    double values[COUNT], gradient[DIM], axes[DIM * DIM], fitted[DIM * DIM];
    struct taylor_gp gp = place(false, values);
    matrix_set_identity(DIM, axes, 1);
    taylor_gp_solve(&gp, 1, values, gradient);
    taylor_gp_hessian(&gp, values, axes, fitted);
    for (size_t i = 0; i < DIM; i++)
        assert_near(gradient[i], slope[i], 1e-3);
    for (size_t i = 0; i < LENGTH(fitted); i++)
        assert_near(fitted[i], hessian[i], 1e-2);
    taylor_gp_free(&gp);
}

static void an_unprobed_slope_stays_uncertain(void **state) {
    (void)state;
    double values[COUNT], covariance[DIM * DIM];
    struct taylor_gp gp = place(true, values);
    taylor_gp_gradient_covariance(&gp, covariance);
    assert_true(covariance[0] < 1e-3 && covariance[DIM + 1] < 1e-3);
    assert_true(covariance[DIM * DIM - 1] > 1e5);
    taylor_gp_free(&gp);
}

/* The error in the slope along the first parameter, after one sample has soared to 1e4. */
static double slope_error_beside_a_pole(double height) {
    double values[COUNT], gradient[DIM], axes[DIM * DIM];
    struct taylor_gp gp = place(false, values);
    gp.of_residuals = true;
    vector_fill(COUNT, gp.heights, 1);
    gp.heights[0] = height;
    values[0] = 1e4;
    matrix_set_identity(DIM, axes, 1);
    taylor_gp_place(&gp, axes);
    assert_true(taylor_gp_factor(&gp, 1e-3, 0));
    taylor_gp_solve(&gp, 1, values, gradient);
    taylor_gp_free(&gp);
    return fabs(gradient[0] - slope[0]);
}

static void a_sample_that_soars_does_not_spoil_the_slope(void **state) {
    (void)state;
    assert_true(slope_error_beside_a_pole(1) > 10);
    assert_near(slope_error_beside_a_pole(1e8), 0, 1e-2);
}

static struct warp fit_warp(bool gaussian) {
    double costs[COUNT], values[COUNT];
    struct taylor_gp gp = place(false, costs);
    struct rng rng = rng_make(2, 0);
    struct warp warp = {0};
    for (size_t i = 0; i < COUNT; i++)
        costs[i] = gaussian ? 7 - exp(-costs[i]) : 6 + costs[i];
    for (int round = 0; round < 30; round++)
        warp_fit(&warp, &gp, &rng, 6, costs, values);
    taylor_gp_free(&gp);
    return warp;
}

static void a_gaussian_peak_gets_a_logarithm_and_a_bowl_no_warp(void **state) {
    (void)state;
    struct warp warp = fit_warp(true);
    assert_near(warp.pole, 7, 0.02);
    assert_near(warp.order, 1, 0.05);
    assert_near(warp_gain(&warp, 6, -warp_apply(&warp, 6, 5.5)), 0.5, 1e-12);
    assert_true(fit_warp(false).order == 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_quadratic_is_recovered),
        cmocka_unit_test(an_unprobed_slope_stays_uncertain),
        cmocka_unit_test(a_sample_that_soars_does_not_spoil_the_slope),
        cmocka_unit_test(a_gaussian_peak_gets_a_logarithm_and_a_bowl_no_warp),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
