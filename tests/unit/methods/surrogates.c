#include "check.h"

#include "common/base/linalg.h"
#include "common/base/memory.h"
#include "master/search/methods/surrogate/ucb.h"
#include "master/search/numerics/gp.h"

static void gp_of_two_points_has_its_closed_form(void **state) {
    (void)state;
    struct gp gp;
    gp_init(&gp, 1, 4);
    gp.lengths[0] = 0.5;
    gp.noise = 0.1;
    gp_train(&gp, 2, (double[]){0, 1}, (double[]){1, 5});
    /* K = [a b; b a], and the centred values (-2, 2) are its eigenvector for a - b. */
    double a = 1.1, b = exp(-2), signal = 4 / (a - b), points[] = {0.2, 1, 40}, means[3],
           variances[3];
    gp_predict(&gp, 3, points, means, variances);
    for (size_t i = 0; i < 3; i++) {
        double left = exp(-2 * pow(points[i], 2)), right = exp(-2 * pow(points[i] - 1, 2));
        double explained =
            (a * (left * left + right * right) - 2 * b * left * right) / (a * a - b * b);
        assert_near(means[i], 3 + 2 * (right - left) / (a - b), 1e-12);
        assert_near(variances[i], signal * (1 - explained), 1e-12);
    }
    assert_near(gp_log_likelihood(&gp), -1 - log(2 * M_PI * signal) - log(a * a - b * b) / 2,
                1e-12);
    gp_free(&gp);
}

enum { COUNT = 60, DIM = 3 };

/* The last axis has no effect. */
static double wave(const double *x) {
    return sin(5 * x[0]) + x[1] * x[1];
}

static void sample_wave(struct rng *rng, double *points, double *values) {
    rng_uniforms(rng, COUNT * DIM, points);
    for (size_t i = 0; i < COUNT; i++)
        values[i] = wave(points + i * DIM);
}

static void gp_grown_point_by_point_equals_one_trained_at_once(void **state) {
    (void)state;
    struct rng rng = rng_make(1, 0);
    double points[COUNT * DIM], values[COUNT], means[2][COUNT], variances[2][COUNT];
    sample_wave(&rng, points, values);
    /* Both halves get the mean 0, as adding a point keeps the mean. */
    for (size_t i = 0; i < COUNT; i += 2)
        values[i + 1] = -values[i];
    struct gp gps[2];
    for (size_t k = 0; k < 2; k++) {
        gp_init(&gps[k], DIM, COUNT);
        vector_fill(DIM, gps[k].lengths, 0.3);
        gps[k].noise = 1e-3;
        gp_train(&gps[k], k ? COUNT / 2 : COUNT, points, values);
    }
    for (size_t i = COUNT / 2; i < COUNT; i++)
        assert_true(gp_add(&gps[1], points + i * DIM, values[i]));
    assert_false(gp_add(&gps[1], points, 0));
    sample_wave(&rng, points, values);
    for (size_t k = 0; k < 2; k++) {
        gp_predict(&gps[k], COUNT, points, means[k], variances[k]);
        gp_free(&gps[k]);
    }
    for (size_t i = 0; i < COUNT; i++) {
        assert_near(means[1][i], means[0][i], 1e-9);
        assert_near(variances[1][i], variances[0][i], 1e-9);
    }
}

static void gp_survives_equal_points_and_values(void **state) {
    (void)state;
    double points[COUNT] = {0}, values[COUNT], mean, variance;
    vector_fill(COUNT, values, 2);
    struct gp gp;
    gp_init(&gp, 1, COUNT);
    gp_tune(&gp, COUNT, points, values, 25, true);
    gp_predict(&gp, 1, (double[]){0.5}, &mean, &variance);
    assert_near(mean, 2, 1e-6);
    assert_near(variance, 0, 1e-6);
    gp_free(&gp);
}

/* Returns the root mean squared error at new points. */
static double learn_wave(const struct surrogate *surrogate) {
    struct rng rng = rng_make(2, 0);
    double points[COUNT * DIM], values[COUNT], means[COUNT], variances[COUNT], far_mean, far;
    sample_wave(&rng, points, values);
    void *model = surrogate->create(DIM, COUNT);
    surrogate->fit(model, &(struct training_set){COUNT, points, values}, &rng);
    sample_wave(&rng, points, values);
    surrogate->predict(model, COUNT, points, means, variances);
    surrogate->predict(model, 1, (double[]){3, 3, 0.5}, &far_mean, &far);
    assert_true(far > 10 * values_quantile(COUNT, variances, 0.5));
    surrogate->destroy(model);
    return sqrt(vector_distance2(COUNT, means, values) / COUNT);
}

static void surrogates_predict_and_know_where_they_cannot(void **state) {
    (void)state;
    assert_near(learn_wave(&gp_surrogate), 0, 0.005);
    assert_near(learn_wave(&network_surrogate), 0, 0.15);
}

static void optimism_chooses_the_unknown(void **state) {
    (void)state;
    struct rng rng = rng_make(3, 0);
    struct pool samples = {.dim = 1};
    for (size_t i = 0; i < 20; i++) {
        double x = 0.01 * (double)i;
        pool_add(&samples, &x, (struct individual){.reward = sin(50 * x), .row = i});
    }
    pool_keep_best(&samples, samples.count);
    const double means[] = {0.095, 0.031, 0.9}; /* a trough, a crest and no data */
    for (size_t optimism = 0; optimism <= 10; optimism += 10) {
        struct ucb *ucb =
            ucb_create(&(struct search_problem){.dim = 1, .options.optimism = (double)optimism});
        ucb_restart(ucb, &samples, &rng);
        assert_int_equal(ucb_choose(ucb, 3, means), optimism ? 2 : 1);
        for (size_t i = 0; i < 500; i++)
            ucb_learn(ucb, (double[]){0.9 + 1e-5 * (double)i}, (struct individual){.reward = -0.9});
        assert_int_equal(ucb_choose(ucb, 3, means), 1);
        ucb_destroy(ucb);
    }
    pool_free(&samples);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(gp_of_two_points_has_its_closed_form),
        cmocka_unit_test(gp_grown_point_by_point_equals_one_trained_at_once),
        cmocka_unit_test(gp_survives_equal_points_and_values),
        cmocka_unit_test(surrogates_predict_and_know_where_they_cannot),
        cmocka_unit_test(optimism_chooses_the_unknown),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
