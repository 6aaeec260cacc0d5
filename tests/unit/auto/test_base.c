#include "check.h"

#include "common/base/axis.h"
#include "common/base/codec.h"
#include "common/base/memory.h"
#include "common/base/rng.h"

static void bounds_are_reached_exactly(void **state) {
    (void)state;
    const struct axis axes[] = {
        {0.1, 0.7, 0, false}, {1e-3, 10, 0, true}, {-1e300, 1e300, 0, false}};
    for (size_t i = 0; i < LENGTH(axes); i++) {
        assert_true(axis_from_unit(&axes[i], 0) == axes[i].min);
        assert_true(axis_from_unit(&axes[i], 1) == axes[i].max);
        assert_near(axis_to_unit(&axes[i], axis_from_unit(&axes[i], 0.3)), 0.3, 1e-15);
    }
    assert_near(axis_from_unit(&axes[1], 0.5), 0.1, 1e-15);
}

static void steps_are_the_numbers_a_person_would_write(void **state) {
    (void)state;
    struct axis tenths = {0, 0.7, 0.1, false}, uneven = {1, 10, 4, false};
    assert_true(axis_levels(&tenths) == 8);
    assert_true(axis_from_unit(&tenths, 0.43) == 0.3);
    assert_true(axis_from_unit(&tenths, 1) == 0.7);
    assert_true(axis_from_unit(&uneven, 1) == 9);
}

static void normals_have_the_right_moments(void **state) {
    (void)state;
    enum { COUNT = 100001 };
    double *values = NEW(double, COUNT), moments[3] = {0};
    struct rng rng = rng_make(1, 2), other = rng_make(1, 3);
    rng_normals(&rng, COUNT, values);
    for (size_t i = 0; i < COUNT; i++) {
        moments[0] += values[i] / COUNT;
        moments[1] += pow(values[i], 2) / COUNT;
        moments[2] += pow(values[i], 4) / COUNT;
    }
    assert_near(moments[0], 0, 0.015);
    assert_near(moments[1], 1, 0.02);
    assert_near(moments[2], 3, 0.15);
    rng = rng_make(1, 2);
    assert_true(rng_bits(&rng) != rng_bits(&other));
    free(values);
}

static void a_cut_or_impossible_load_fails(void **state) {
    (void)state;
    double saved[] = {1, 2, 3}, *items = saved, *loaded = NULL;
    size_t count = LENGTH(saved), capacity = 0, index = 7;
    struct codec saver = codec_saver();
    CODEC_ARRAY(&saver, items, count, capacity);
    codec_index(&saver, &index, 8);
    for (size_t size = 0; size <= saver.size; size++) {
        struct codec loader = codec_loader(saver.output, size);
        CODEC_ARRAY(&loader, loaded, count, capacity);
        codec_index(&loader, &index, 8);
        assert_int_equal(loader.failed, size < saver.size);
    }
    assert_memory_equal(loaded, saved, sizeof saved);
    struct codec loader = codec_loader(saver.output, saver.size);
    CODEC_ARRAY(&loader, loaded, count, capacity);
    codec_index(&loader, &index, 7);
    assert_true(loader.failed);
    free(loaded);
    free(saver.output);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(bounds_are_reached_exactly),
        cmocka_unit_test(steps_are_the_numbers_a_person_would_write),
        cmocka_unit_test(normals_have_the_right_moments),
        cmocka_unit_test(a_cut_or_impossible_load_fails),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
