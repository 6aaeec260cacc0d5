#include "check.h"

#include "common/base/linalg.h"
#include "common/base/memory.h"
#include "master/search/local/policy/regression.h"
#include "master/search/numerics/eigenmap.h"
#include "master/search/numerics/variational.h"
#include "master/search/starts/cluster/partition.h"

enum { COUNT = 240, COMPONENTS = 3 };

/* Point i lies in blob i % blobs. The blobs lie on a grid three wide, 1 apart. */
static void draw_blobs(size_t blobs, double spread, double *points) {
    struct rng rng = rng_make(1, 0);
    rng_normals(&rng, 2 * COUNT, points);
    for (size_t i = 0; i < COUNT; i++) {
        div_t place = div((int)(i % blobs), 3);
        points[2 * i] = spread * points[2 * i] + place.rem;
        points[2 * i + 1] = spread * points[2 * i + 1] + place.quot;
    }
}

static void assert_labels_follow(size_t groups, const size_t *labels) {
    for (size_t i = 0; i < COUNT; i++)
        for (size_t j = 0; j < groups; j++)
            assert_int_equal(labels[i] == labels[j], i % groups == j);
}

static void fit_from_thirds(struct variational *mixture, const struct weighted_points *data,
                            double dirichlet_prior) {
    variational_init(mixture, data, COMPONENTS, dirichlet_prior);
    for (size_t k = 0; k < COMPONENTS; k++) {
        double *row = variational_add(mixture, 0);
        for (size_t i = 0; i < data->count; i++)
            row[i] = floor(clamp(data->points[2 * i] + 0.3, 0, 2)) == (double)k;
    }
    variational_fit(mixture, 15, 0);
}

static void integer_weights_equal_repeated_rows(void **state) {
    (void)state;
    double points[2 * COUNT], weights[COUNT], repeated[2 * 3 * COUNT], ones[3 * COUNT];
    size_t rows = 0;
    draw_blobs(COMPONENTS, 0.3, points);
    vector_fill(LENGTH(ones), ones, 1);
    for (size_t i = 0; i < COUNT; i++) {
        weights[i] = (double)(i % 4);
        for (size_t copy = 0; copy < i % 4; copy++)
            vector_copy(2, repeated + 2 * rows++, points + 2 * i);
    }
    for (int prior = 0; prior <= 1; prior++) {
        struct variational weighted, plain;
        fit_from_thirds(&weighted, &(struct weighted_points){COUNT, 2, points, weights}, prior);
        fit_from_thirds(&plain, &(struct weighted_points){rows, 2, repeated, ones}, prior);
        assert_int_equal(weighted.count, COMPONENTS);
        for (size_t k = 0; k < COMPONENTS; k++) {
            const struct component *first = &weighted.components[k], *second = &plain.components[k];
            assert_near(first->mass, second->mass, 1e-9);
            assert_near(vector_distance2(2, first->posterior.mean, second->posterior.mean), 0,
                        1e-20);
            assert_near(
                vector_distance2(4, first->posterior.covariance, second->posterior.covariance), 0,
                1e-18);
        }
        variational_free(&weighted);
        variational_free(&plain);
    }
}

static void every_clusterer_counts_the_blobs(void **state) {
    (void)state;
    clusterer *const clusterers[] = {cluster_by_vbem, cluster_by_corduneanu_bishop,
                                     cluster_by_splitting, cluster_by_nearest_better};
    double points[2 * COUNT], weights[COUNT];
    size_t labels[COUNT];
    vector_fill(COUNT, weights, 1);
    for (size_t k = 0; k < LENGTH(clusterers); k++)
        for (size_t blobs = 1; blobs <= 5; blobs++) {
            struct rng rng = rng_make(k, blobs);
            /* Without rewards to sort by, only the longest nearest-better edges mean anything. */
            size_t most = clusterers[k] == cluster_by_nearest_better ? blobs : 8;
            draw_blobs(blobs, 0.05, points);
            clusterers[k](&(struct cluster_task){{COUNT, 2, points, weights}, most, 1e-3}, &rng,
                          labels);
            assert_labels_follow(blobs, labels);
        }
}

static void eigenmap_parts_two_rings(void **state) {
    (void)state;
    double points[2 * COUNT], coordinates[COUNT];
    size_t sides[COUNT];
    for (size_t i = 0; i < COUNT; i++) {
        double angle = 2 * M_PI * (double)i / COUNT, radius = i % 2 ? 1 : 2;
        points[2 * i] = radius * cos(angle);
        points[2 * i + 1] = radius * sin(angle);
    }
    assert_true(eigenmap_embed(COUNT, 2, points, 6, 1, coordinates));
    for (size_t i = 0; i < COUNT; i++) {
        /* Constant on each ring, and v' D v = 1 with every degree 6. */
        assert_near(fabs(coordinates[i]), 1 / sqrt(6 * COUNT), 1e-9);
        sides[i] = coordinates[i] > 0;
    }
    assert_labels_follow(2, sides);
}

static void eigenmap_keeps_every_piece_of_a_split_graph(void **state) {
    (void)state;
    enum { BLOBS = 12, VECTORS = 8 };
    double points[2 * COUNT], coordinates[COUNT * VECTORS];
    draw_blobs(BLOBS, 0.01, points);
    assert_true(eigenmap_embed(COUNT, 2, points, 10, VECTORS, coordinates));
    for (size_t i = 0; i < COUNT; i++)
        for (size_t j = 0; j < BLOBS; j++) {
            double gap2 =
                vector_distance2(VECTORS, coordinates + i * VECTORS, coordinates + j * VECTORS);
            assert_true(i % BLOBS == j ? gap2 < 1e-20 : gap2 > 1e-6);
        }
}

static void importance_weights_follow_the_report(void **state) {
    (void)state;
    struct pool samples = {.dim = 1};
    const struct individual individuals[] = {
        {.reward = 30}, {.reward = 25, .log_density = -2}, {.reward = 10}};
    for (size_t i = 0; i < 3; i++)
        pool_add(&samples, (double[]){0}, individuals[i]);
    double *weights = reward_weights(&samples, 0), sum = 1 + exp(-0.5) + exp(-10);
    assert_near(weights[0], 3 / sum, 1e-14);
    assert_near(weights[1], 3 * exp(-0.5) / sum, 1e-14);
    assert_near(weights[2], 3 * exp(-10) / sum, 1e-14);
    free(weights);
    for (size_t i = 0; i < 3; i++)
        samples.individuals[i] = (struct individual){.reward = 1e308};
    weights = reward_weights(&samples, 0);
    assert_near(weights[2], 1, 0);
    free(weights);
    pool_free(&samples);
}

static void regression_follows_the_report(void **state) {
    (void)state;
    struct gaussian gaussian;
    gaussian_init(&gaussian, 1);
    regression_fit(&gaussian,
                   &(struct weighted_points){3, 1, (double[]){0, 1, 4}, (double[]){1, 2, 1}}, 1);
    assert_near(gaussian.mean[0], 1.5, 1e-15);
    /* Z = (4^2 - 6) / 4 */
    assert_near(gaussian.covariance[0], (2.25 + 2 * 0.25 + 6.25) / 2.5, 1e-14);
    gaussian_free(&gaussian);
}

static void draws_report_their_density(void **state) {
    (void)state;
    struct rng rng = rng_make(1, 0);
    struct gaussian gaussian;
    gaussian_init(&gaussian, 2);
    vector_copy(4, gaussian.covariance, (double[]){2, 1, 1, 3});
    gaussian_factorize(&gaussian);
    double x[2];
    gaussian_draw(&gaussian, &rng, x);
    double log_density = gaussian_log_density(&gaussian, x);
    double distance2 = (3 * x[0] * x[0] - 2 * x[0] * x[1] + 2 * x[1] * x[1]) / 5;
    assert_near(log_density, -distance2 / 2 - log(2 * M_PI * sqrt(5)), 1e-14);
    gaussian_free(&gaussian);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(integer_weights_equal_repeated_rows),
        cmocka_unit_test(every_clusterer_counts_the_blobs),
        cmocka_unit_test(eigenmap_parts_two_rings),
        cmocka_unit_test(eigenmap_keeps_every_piece_of_a_split_graph),
        cmocka_unit_test(importance_weights_follow_the_report),
        cmocka_unit_test(regression_follows_the_report),
        cmocka_unit_test(draws_report_their_density),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
